"""Fit the kinetic model, and check its predictions on steps that it has not seen."""

from typing import Any

import numpy as np
import pandas as pd

from spinfer import kinetic
from spinfer.app.analysis import Analysis
from spinfer.app.options import Options
from spinfer.data.dataset import Spins

_QUICK_ERRORS = 2e12  # steps × units³, the cost of standard errors: about a minute


def analyse(data: Spins, options: Options) -> Analysis:
    trials = data.stretches if data.stretches.any() else None
    shared: dict[str, Any] = {"trials": trials, "names": data.names}
    settings = {**shared, "missing": options.missing or "drop", **options.method_options}
    fit = kinetic.fit(data.values, options.method, **settings)
    if np.isnan(fit.J).all():
        units = "; check --bin and --time-unit" * bool(options.bin)
        raise ValueError(f"no coupling has an estimate. {'. '.join(fit.notes)}{units}")
    quick = fit.steps * len(data.names) ** 3 <= _QUICK_ERRORS
    errors = quick if options.errors is None else options.errors
    # A fit prints its intervals only once its errors have been asked for.
    has_errors = errors and fit.J_se is not None
    lines = [str(fit)]
    if options.method == "likelihood" and options.errors is None and not quick:
        lines.append("Standard errors would take minutes or more; --errors yes computes them.")

    checks = {}
    try:
        held_out = kinetic.hold_out(data.values, options.method, **settings)
    except ValueError as error:
        lines.append(f"Check: none, as the first 80% of the steps give no fit: {error}.")
    else:
        calibration = held_out.calibration.eval("se = sqrt(predicted * (1 - predicted) / count)")
        checks = {"held_out": held_out.scores, "calibration": calibration}
        lines.append(_verdict(held_out.scores, held_out.steps))
    if options.compare:
        try:
            lines.append(str(kinetic.compare(data.values, **shared)))
        except ValueError as error:
            lines.append(f"No comparison with VDAR: {error}.")
    return Analysis("\n".join(lines), lambda: {"parameters": fit.to_frame(has_errors), **checks})


def _verdict(scores: pd.DataFrame, steps: int) -> str:
    gain = (scores["model"] - scores["independent"]).dropna() / np.log(2)
    if gain.empty:
        return "Check: none, as the first 80% of the steps give no unit an estimate."
    text = (
        f"Check: fitted again without the last {steps:,} steps, the model predicts them better "
        f"than\nindependent units for {(gain > 0).sum()} of {len(gain)} units; the mean gain is "
        f"{gain.mean():.2g} bits a unit and step."
    )
    warning = "\nThe couplings do not help to predict: they may be noise, or too many for the data."
    return text + warning * bool(gain.mean() <= 0)
