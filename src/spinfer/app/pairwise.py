"""Fit the pairwise model, and check it on what it was not fitted to."""

import math
from typing import Any

import pandas as pd

from spinfer import pairwise
from spinfer.app import parts
from spinfer.app.analysis import Analysis
from spinfer.app.options import Options
from spinfer.data.dataset import Spins

_SCALE = (
    "J and h are for answers of -1 and +1. For answers of 0 and 1, as IsingFit reports them, the"
    " weights\nare 4J and the thresholds are 2(h - ΣJ)."
)


def analyse(data: Spins, options: Options) -> Analysis:
    inputs, lines = parts.inputs_of(data, options)
    settings: dict[str, Any] = {"weights": data.weights, "clusters": data.clusters}
    settings |= {"names": data.names, "inputs": inputs, **options.method_options}
    fit = pairwise.fit(data.values, options.method, **settings)
    lines += [str(fit), _SCALE]
    checks = {}
    try:
        lines.append(_verdict(pairwise.hold_out(data.values, options.method, **settings)))
    except ValueError as error:
        lines.append(f"No check on held-out rows: {error}.")
    try:
        check = pairwise.check(fit)
    except ValueError as error:
        lines.append(f"No check by simulation: {error}.")
    else:
        lines.append(str(check))
        checks = {"units_up": check.units_up}
        if len(check.triplets):
            checks["triplets"] = check.triplets

    def tables() -> dict[str, pd.DataFrame]:
        return {"parameters": fit.to_frame(), **checks}

    return Analysis("\n".join(lines), tables, fit)


def _verdict(held_out: pairwise.HeldOutRows) -> str:
    with_links, without = -held_out.model / math.log(2), -held_out.independent / math.log(2)
    text = (
        f"Check: in {held_out.rows:,} held-out rows, the rest of its row leaves {with_links:.3f}"
        f" bits of doubt about an\nanswer, against {without:.3f} for independent units."
    )
    if with_links >= without:
        text += " The couplings do not help to predict: they may be noise."
    return text
