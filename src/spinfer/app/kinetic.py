"""Fit the kinetic model, and check it: on steps that it has not seen, and by simulation."""

from typing import Any

import numpy as np
import pandas as pd

from spinfer import kinetic
from spinfer.app import parts
from spinfer.app.analysis import Analysis
from spinfer.app.options import Options
from spinfer.core.result import Z95
from spinfer.data.dataset import Spins
from spinfer.kinetic.validation import HeldOut

_SIMULATED = ("rates", "lagged", "correlations", "units_up")
_TEXTBOOK = (
    "These errors are the textbook's: they hold only if the model is exact. Bursts or shared input"
    " then pass for links, which the default method guards against."
)


def analyse(data: Spins, options: Options) -> Analysis:
    trials = data.stretches if data.stretches.any() else None
    shared: dict[str, Any] = {"trials": trials, "names": data.names}
    inputs, lines = parts.inputs_of(data, options)
    fit = kinetic.fit(
        data.values,
        options.method,
        missing="absent" if options.absent else "drop",
        lags=options.lags,
        inputs=inputs,
        **shared,
        **options.method_options,
    ).with_errors(options.errors)
    fit = fit.without_links(data.duplicates, "they are likely duplicates")
    if np.isnan(fit.J).all():
        cure = "; check --bin and --time-unit" if options.bin else ""
        raise ValueError(f"no coupling has an estimate. {'. '.join(fit.notes)}{cure}")
    lines += fit.lines()
    if options.method == "likelihood" and fit.J_se is not None:
        lines.append(_TEXTBOOK)
    elif options.method == "likelihood" and options.errors is None:
        lines.append("Standard errors would take minutes or more; --errors yes computes them.")

    checks: list[str] = []
    tables: dict[str, pd.DataFrame] = {}
    try:
        held_out = fit.held_out
    except ValueError as error:
        checks.append(f"Check: none, as the first 80% of the steps give no fit: {error}.")
    else:
        calibration = held_out.calibration.eval("se = sqrt(predicted * (1 - predicted) / count)")
        tables |= {"held_out": held_out.scores, "calibration": calibration}
        checks.append(_verdict(held_out))
    try:
        check = kinetic.check_simulation(fit, rng=0)
    except ValueError as error:
        checks.append(f"No simulation of the fitted model: {error}.")
    else:
        tables |= {name: getattr(check, name) for name in _SIMULATED}
        checks += check.lines()
    if options.compare:
        try:
            checks += kinetic.compare(data.values, lags=len(fit.J_by_lag), **shared).lines()
        except ValueError as error:
            checks.append(f"No comparison with VDAR: {error}.")
    return Analysis(fit, lines, checks, lambda: tables)


def _verdict(held_out: HeldOut) -> str:
    gains = held_out.scores["gain"]
    if np.isnan(held_out.gain):
        return "Check: none, as the first 80% of the steps give no unit an estimate."
    if len(gains) == 1:
        return "Check: none of links, as one unit has no link to another."
    bits, error = held_out.gain, held_out.gain_se
    finding = "help" if bits > Z95 * error else "do not help"
    units = f"{(gains > 0).sum()} of {len(gains)} units gain"
    if gains.isna().any():
        units += f", and {gains.isna().sum()} have no estimate to check"
    return (
        f"Check: fitted again without the last {held_out.steps:,} steps, the links {finding} to"
        f" predict those. Over each unit's own past they gain {bits:.2g} ± {error:.2g} bits a unit"
        f" and step; {units}."
    )
