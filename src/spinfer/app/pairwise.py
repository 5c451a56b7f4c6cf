"""Fit the pairwise model, and check it on what it was not fitted to."""

from typing import Any

from spinfer import pairwise
from spinfer.app import parts
from spinfer.app.analysis import Analysis
from spinfer.app.options import Options
from spinfer.data.dataset import Spins

_SCALE = (
    "J and h are for answers of -1 and +1. For answers of 0 and 1, as IsingFit reports them, the"
    " weights are 4J and the thresholds are 2(h - ΣJ)."
)


def analyse(data: Spins, options: Options) -> Analysis:
    inputs, lines = parts.inputs_of(data, options)
    settings: dict[str, Any] = {"weights": data.weights, "clusters": data.clusters}
    settings |= {"names": data.names, "inputs": inputs, **options.method_options}
    fit = pairwise.fit(data.values, options.method, **settings)
    checks, tables = [], {}
    try:
        checks.append(_verdict(fit.held_out))
    except ValueError as error:
        checks.append(f"No check on held-out rows: {error}.")
    try:
        check = pairwise.check(fit)
    except ValueError as error:
        checks.append(f"No check by simulation: {error}.")
    else:
        checks += check.lines()
        tables = {"units_up": check.units_up}
        if len(check.triplets):
            tables["triplets"] = check.triplets
    return Analysis(fit, [*lines, *fit.lines(), _SCALE], checks, lambda: tables)


def _verdict(held_out: pairwise.HeldOutRows) -> str:
    text = (
        f"Check: in {held_out.rows:,} held-out rows, the rest of its row leaves"
        f" {-held_out.model:.3f} bits of doubt about an answer, against"
        f" {-held_out.independent:.3f} for independent units."
    )
    if held_out.model <= held_out.independent:
        text += " The couplings do not help to predict: they may be noise."
    return text
