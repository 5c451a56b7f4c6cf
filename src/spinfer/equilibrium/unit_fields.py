"""Fit a table of single units, each with a field of its own."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core import order
from spinfer.core.arrays import Array, listed
from spinfer.core.result import NoEstimate
from spinfer.equilibrium import pseudo_likelihood, unknown
from spinfer.equilibrium.answers import UnitTable, table_of, varying
from spinfer.equilibrium.histogram import Histogram, Rows, cluster_labels, row_weights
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
    counts = row_weights(weights, len(table.spins))
    kept = (counts > 0) & table.spins.any(axis=1)
    if not kept.any():
        raise ValueError("every answer is missing")
    table = table._replace(spins=table.spins[kept])
    varies = varying(table.spins)
    if missing == "unknown":  # but the answer of a unit that never varies is known
        table.spins[:, ~varies] = np.sign(table.spins[:, ~varies].sum(axis=0))
    rows = Rows(np.arange(kept.sum()), counts[kept], cluster_labels(clusters, kept))
    data = unmerged(table, rows.weights)
    if clusters is not None or (weights is None and not order.is_sorted_table(table.spins)):
        data = replace(data, rows=rows)

    has_unknown = missing == "unknown" and not table.spins[:, varies].all()
    return _fit(data, table, unknown.maximum if has_unknown else GroupRegression.maximum)


def _fit(
    data: Histogram,
    table: UnitTable,
    maximum: Callable[[GroupRegression], tuple[Array, Hessian, bool]],
) -> UnitFit:
    data.require_spread()
    varies, notes = varying(table.spins), []
    labels = table.labels[varies]
    if not varies.all():  # such a unit has an infinite field, and so no say in any coupling
        notes.append(
            f"no field for {listed(np.array(table.units)[~varies])}: the answer never varies"
        )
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
    return UnitFit(data, table, estimate._replace(notes=(*estimate.notes, *notes)), *fields)


def unmerged(table: UnitTable, weights: Array) -> Histogram:
    """The groups' sums, with a value for each row of the table."""
    m, sizes, present, names = table.tally()
    return Histogram(np.rint(m * sizes).astype(int), present, weights, group_sizes(sizes), names)
