"""Find the groups, and set the group model beside the pairwise one."""

import math
import textwrap
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer import equilibrium, pairwise
from spinfer.core import limits
from spinfer.core.arrays import Array, as_spins, listed
from spinfer.data.dataset import Spins
from spinfer.data.wording import counted
from spinfer.equilibrium import runs
from spinfer.equilibrium.answers import numbered, varying

_SURE = 0.9
_MOST_DENSE = 300  # units; beyond, the pairwise model is a sparse one


class Found(NamedTuple):
    data: Spins  # with the units in the order of their groups
    table: pd.DataFrame
    lines: list[str]


def find(data: Spins, k: int | None) -> Found:
    spins, clusters = _single_rows(data)
    labels, certainty = equilibrium.find_groups(
        _masked(spins), k, clusters=clusters, return_certainty=True
    )
    order = np.argsort(labels, kind="stable")
    names, groups = [data.names[i] for i in order], [str(label + 1) for label in labels[order]]
    table = pd.DataFrame({"unit": names, "group": groups, "certainty": certainty[order]})
    lines = [f"Found {counted(labels.max() + 1, 'group')}{', as asked' if k else ''}:"]
    for group, units in table.groupby("group", sort=False)["unit"]:
        lines.append(f"  {group} ({counted(len(units), 'unit')}): {listed(units, 12)}")
    if labels.any():
        unsure = table[table["certainty"] < _SURE].sort_values("certainty", kind="stable")
        doubts = listed(f"{row.unit} ({row.certainty:.0%})" for row in unsure.itertuples())
        lines.append(
            f"Labels that under {_SURE:.0%} of halves of the rows confirm: {doubts or 'none'}."
        )
    lines = [textwrap.fill(line, 100, subsequent_indent=" " * 4) for line in lines]
    return Found(
        replace(data, values=data.values[:, order], names=names, groups=groups), table, lines
    )


def compare(data: Spins) -> tuple[str, dict[str, pd.DataFrame]]:
    """How each model predicts an answer from the rest of its row, in a fifth of the rows.

    Both are fitted to the other rows, in which the groups are found anew.
    """
    spins, clusters = _single_rows(data)
    parts = runs.blocks(len(spins), 50) if clusters is None else np.unique(clusters, False, True)[1]
    held = parts % 5 == 4
    varies = varying(spins[~held])
    known, unseen = spins[~held][:, varies], spins[held][:, varies]
    try:
        groups = equilibrium.find_groups(_masked(known), len(set(data.groups or ())))
        grouped = equilibrium.fit_units(_masked(known), groups).model
        free = pairwise.fit(_masked(known), _pairwise_method(known))
    except ValueError as error:
        return f"No check on held-out rows: {error}.", {}
    alone = np.arctanh(known.sum(axis=0) / np.count_nonzero(known, axis=0))
    models = {
        "independent": pairwise.Model(np.zeros_like(free.J), alone),
        "grouped": pairwise.Model(grouped.pair_couplings(), grouped.unit_fields),
        "pairwise": pairwise.Model(np.nan_to_num(free.J), free.h),
    }
    log_p = {name: model.log_pseudo_likelihood(_masked(unseen)) for name, model in models.items()}
    scores = pd.Series({name: np.nanmean(each) for name, each in log_p.items()})
    bits = -scores / math.log(2)
    text = (
        f"Check: in {len(unseen):,} held-out rows, the rest of its row leaves"
        f" {bits['grouped']:.3f} bits of doubt about an answer\nwith these groups,"
        f" {bits['pairwise']:.3f} with a coupling for each pair, and {bits['independent']:.3f}"
        " for independent units."
    )
    return text, {"scores": scores.rename_axis("model").reset_index(name="score")}


def unit_couplings(data: Spins, fit: equilibrium.Fit) -> dict[str, pd.DataFrame]:
    """Each pair's own coupling, beside that of its two groups over N."""
    method, count = _pairwise_method(data.values), len(data.names)
    try:
        free = pairwise.fit(data.values, method, weights=data.weights, clusters=data.clusters).J
    except ValueError:  # which `compare` has reported
        return {}
    labels = numbered(data.groups or ())[0]
    grouped = fit.J[np.ix_(labels, labels)] / count
    np.fill_diagonal(grouped, 0)
    names = pd.Categorical(data.names)
    ends = {"target": names.repeat(count), "source": names[np.tile(np.arange(count), count)]}
    couplings = {"pairwise": free.ravel(), "grouped": grouped.ravel()}
    return {"unit_couplings": pd.DataFrame(ends | couplings)}


def _pairwise_method(spins: Array) -> str:
    return "pseudo-likelihood" if spins.shape[1] <= _MOST_DENSE else "lasso"


def _single_rows(data: Spins) -> tuple[Array, Array | None]:
    """The spins and clusters, with each row as often as it was counted."""
    spins = as_spins(data.values)[0]
    if data.weights is None:
        return spins, data.clusters
    if (data.weights % 1).any():
        raise ValueError("--find-groups takes only weights that count rows; leave out --weights")
    limits.check_memory(data.weights.sum() * (24 + 12 * spins.shape[1]), "finding groups")
    rows = np.repeat(np.arange(len(spins)), data.weights.astype(int))
    rows = np.random.default_rng(0).permutation(rows)  # counted rows have no order
    return spins[rows], None if data.clusters is None else data.clusters[rows]


def _masked(spins: Array) -> Array:
    return np.ma.masked_equal(spins, 0)
