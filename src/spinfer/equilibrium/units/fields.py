"""Fit a table of single units, each with a field of its own."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core.arrays import Array, listed
from spinfer.core.result import NoEstimate
from spinfer.core.rows import Rows, checked_rows, lists_every_state
from spinfer.equilibrium.histogram import GroupEstimate, Histogram
from spinfer.equilibrium.likelihoods import pseudo
from spinfer.equilibrium.likelihoods.regression import GroupRegression, Hessian, of_units
from spinfer.equilibrium.parameters import Parameters
from spinfer.equilibrium.units import unknown
from spinfer.equilibrium.units.results import UnitFit
from spinfer.equilibrium.units.table import UnitTable, check_missing, table_of, varying


def fit_units(
    answers: Any,
    groups: Any = None,
    *,
    missing: str = "unknown",
    weights: ArrayLike | None = None,
    names: Iterable[object] | None = None,
    clusters: Any = None,
) -> UnitFit:
    """Estimate the couplings J between groups, and each unit's field, by pseudo-likelihood.

    `answers` is an (M, N) table. `groups` has one label a column, or maps the columns' names to
    labels. A missing answer is "unknown", or its unit is "absent" and has no effect on the others.
    `weights` and `clusters` are as for `fit`.
    """
    check_missing(missing)
    table = table_of(answers, groups, names)
    answered = table.spins.any(axis=1)
    rows, kept = checked_rows(table.spins, weights, clusters, answered, lists_every_state)
    table = table._replace(spins=table.spins[kept])
    varies = varying(table.spins)
    if missing == "unknown":  # but the answer of a unit that never varies is known
        table.spins[:, ~varies] = np.sign(table.spins[:, ~varies].sum(axis=0))
    data = replace(table.histogram(rows.weights), rows=rows, value_of_row=np.arange(kept.sum()))

    has_unknown = missing == "unknown" and not table.spins[:, varies].all()
    maximum = unknown.maximum if has_unknown else GroupRegression.maximum
    refit = partial(_on_units, table, rows, missing)
    return UnitFit(data, table, *_estimate(data, table, maximum), missing, refit)


def _on_units(table: UnitTable, rows: Rows, missing: str, units: set[str]) -> UnitFit:
    kept = np.isin(table.units, list(units))
    return fit_units(
        np.ma.masked_equal(table.spins[:, kept], 0),
        np.array(table.names)[table.labels[kept]],
        missing=missing,
        weights=rows.weights,
        names=np.array(table.units)[kept],
        clusters=rows.labels,
    )


def _estimate(
    data: Histogram,
    table: UnitTable,
    maximum: Callable[[GroupRegression], tuple[Array, Hessian, bool]],
) -> tuple[GroupEstimate, Array, Array]:
    """The estimate for the groups, and each unit's field and its error."""
    data.require_spread()
    varies = varying(table.spins)  # any other unit has an infinite field, and no say in J
    labels, notes = table.labels[varies], _on_constant_units(table, varies)
    if constant := [name for group, name in enumerate(table.names) if group not in labels]:
        raise NoEstimate(f"no unit of group {listed(constant)} ever varies; leave the group out")
    outcomes = of_units(table.spins[:, varies], labels, len(table.names))
    informative = np.column_stack([each.counts[0].sum(axis=0) for each in outcomes])
    parameters = Parameters(replace(data, present=informative))

    regression = GroupRegression(data, outcomes, parameters.paired)
    vector, hessian, converged = maximum(regression)
    if not converged:
        regression = GroupRegression(data, outcomes, parameters.paired, prior=True)
        vector, hessian, converged = maximum(regression)
        notes.append(
            "some answers follow from the others without exception, so a coupling would be"
            " infinite; a standard normal prior on each J/N holds it, and its size means little"
        )
    if not converged:
        raise NoEstimate("the fit did not converge; merge some groups, or collect more samples")

    estimate, errors = pseudo.with_errors(parameters, regression, vector, hessian)
    fitted = np.flatnonzero(varies)[np.argsort(labels, kind="stable")]  # in the regression's order
    fields, fields_se = np.full((2, len(varies)), np.nan)
    fields[fitted], fields_se[fitted] = regression.unpack(vector)[1], errors
    return estimate._replace(notes=(*estimate.notes, *notes)), fields, fields_se


def _on_constant_units(table: UnitTable, varies: Array) -> list[str]:
    units, answered = np.array(table.units), table.spins.any(axis=0)
    reasons = {"the answer never varies": answered & ~varies, "never answered": ~answered}
    return [f"no field for {listed(units[of])}: {why}" for why, of in reasons.items() if of.any()]
