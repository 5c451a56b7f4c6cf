"""Fit a table of single units, each with a field of its own."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core.arrays import Array, listed
from spinfer.core.result import NoEstimate
from spinfer.equilibrium import pseudo_likelihood, runs
from spinfer.equilibrium.answers import Table, table_of
from spinfer.equilibrium.histogram import Histogram, Rows, cluster_labels, row_weights
from spinfer.equilibrium.model import group_sizes
from spinfer.equilibrium.parameters import Parameters
from spinfer.equilibrium.regression import of_units
from spinfer.equilibrium.results import UnitFit


def fit_units(
    answers: Any,
    groups: Any = None,
    *,
    weights: ArrayLike | None = None,
    names: Iterable[object] | None = None,
    clusters: Any = None,
) -> UnitFit:
    """Estimate the couplings J between groups, and each unit's field, by pseudo-likelihood.

    `answers` is an (M, N) table, in which a missing answer is absent. `groups` has one label a
    column, or maps the columns' names to labels. `weights` and `clusters` are as for `fit`.
    """
    table = table_of(answers, groups, names)
    counts = row_weights(weights, len(table.spins))
    kept = (counts > 0) & table.spins.any(axis=1)
    if not kept.any():
        raise ValueError("every answer is missing")
    table = table._replace(spins=table.spins[kept])
    rows = Rows(np.arange(kept.sum()), counts[kept], cluster_labels(clusters, kept))
    data = unmerged(table, rows.weights)
    if clusters is not None or (weights is None and not runs.is_sorted_table(table.spins)):
        data = replace(data, rows=rows)

    # A unit that never varies has an infinite field, and so no say in any coupling.
    varies = table.varies()
    labels = table.labels[varies]
    if constant := [name for group, name in enumerate(table.names) if group not in labels]:
        raise NoEstimate(
            f"every unit of group {listed(constant)} is constant, so no method has an estimate;"
            " collect more samples, or leave the group out"
        )
    outcomes = of_units(table.spins[:, varies], labels, len(table.names))
    informative = np.column_stack([each.counts[0].sum(axis=0) for each in outcomes])
    parameters = Parameters(replace(data, present=informative))
    estimate, *fitted = pseudo_likelihood.with_outcomes(data, outcomes, parameters)
    fields, errors = np.full((2, len(varies)), np.nan)
    units = np.flatnonzero(varies)[np.argsort(labels, kind="stable")]
    fields[units], errors[units] = fitted
    if not varies.all():
        note = f"no field for {listed(np.array(table.units)[~varies])}: the answer never varies"
        estimate = estimate._replace(notes=(*estimate.notes, note))
    return UnitFit(data, table, estimate, fields, errors)


def unmerged(table: Table, weights: Array) -> Histogram:
    """The groups' sums, with a value for each row of the table."""
    m, sizes, present, names = table.tally()
    return Histogram(np.rint(m * sizes).astype(int), present, weights, group_sizes(sizes), names)
