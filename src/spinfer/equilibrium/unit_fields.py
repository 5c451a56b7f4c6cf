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
from spinfer.equilibrium import pseudo_likelihood, unknown
from spinfer.equilibrium.answers import UnitTable, table_of, varying
from spinfer.equilibrium.histogram import GroupEstimate, Histogram
from spinfer.equilibrium.model import group_sizes
from spinfer.equilibrium.parameters import Parameters
from spinfer.equilibrium.regression import GroupRegression, Hessian, of_units
from spinfer.equilibrium.results import UnitFit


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
    if missing not in ("unknown", "absent"):
        raise ValueError(f"missing must be 'unknown' or 'absent', not {missing!r}")
    table = table_of(answers, groups, names)
    answered = table.spins.any(axis=1)
    rows, kept = checked_rows(table.spins, weights, clusters, answered, lists_every_state)
    table = table._replace(spins=table.spins[kept])
    varies = varying(table.spins)
    if missing == "unknown":  # but the answer of a unit that never varies is known
        table.spins[:, ~varies] = np.sign(table.spins[:, ~varies].sum(axis=0))
    data = replace(unmerged(table, rows.weights), rows=rows, value_of_row=np.arange(kept.sum()))

    has_unknown = missing == "unknown" and not table.spins[:, varies].all()
    maximum = unknown.maximum if has_unknown else GroupRegression.maximum
    again = partial(_on_units, table, rows, missing)
    return UnitFit(data, table, *_estimate(data, table, maximum), missing, again)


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
    varies, notes = varying(table.spins), []
    labels = table.labels[varies]
    if not varies.all():  # such a unit has an infinite field, and so no say in any coupling
        units, answered = np.array(table.units), table.spins.any(axis=0)
        reasons = {"the answer never varies": answered & ~varies, "never answered": ~answered}
        notes += [
            f"no field for {listed(units[u])}: {why}" for why, u in reasons.items() if u.any()
        ]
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

    estimate, errors = pseudo_likelihood.with_errors(parameters, regression, vector, hessian)
    fields = np.full((2, len(varies)), np.nan)
    units = np.flatnonzero(varies)[np.argsort(labels, kind="stable")]
    fields[:, units] = regression.unpack(vector)[1], errors
    return estimate._replace(notes=(*estimate.notes, *notes)), fields[0], fields[1]


def unmerged(table: UnitTable, weights: Array) -> Histogram:
    """The groups' sums, with a value for each row of the table."""
    m, sizes, present, names = table.tally()
    return Histogram(np.rint(m * sizes).astype(int), present, weights, group_sizes(sizes), names)
