"""Find the groups, and set the group model beside the pairwise one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer import equilibrium
from spinfer.core.arrays import as_spins, listed
from spinfer.data.dataset import Spins
from spinfer.data.wording import counted
from spinfer.pairwise import beside_groups

_SURE = 0.9


class Found(NamedTuple):
    data: Spins  # with the units in the order of their groups, and any reversed ones turned over
    table: pd.DataFrame
    lines: list[str]


def find(data: Spins, k: int | None, either_sign: bool) -> Found:
    labels, certainty = equilibrium.find_groups(
        data.values,
        k,
        weights=data.weights,
        clusters=data.clusters,
        either_sign=either_sign,
        return_certainty=True,
    )
    order = np.argsort(labels, kind="stable")
    names, groups = [data.names[i] for i in order], [str(label + 1) for label in labels[order]]
    values = data.values[:, order]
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
    if either_sign:
        table["reversed"] = equilibrium.reversed_units(values, groups, weights=data.weights)
        turned = listed(table.loc[table["reversed"], "unit"], 20) or "none"
        lines.append(f"Units that oppose their group, and are turned over for the fit: {turned}.")
        values = np.ma.masked_equal(as_spins(values)[0] * np.where(table["reversed"], -1, 1), 0)
    elif mirrored := equilibrium.mirrored_groups(values, groups, weights=data.weights):
        pairs = listed(f"{a} and {b}" for a, b in mirrored)
        lines.append(
            f"Groups {pairs} mirror each other. If they are one scale with some items reversed,"
            " --either-sign joins them."
        )
    return Found(replace(data, values=values, names=names, groups=groups), table, lines)


def compare(data: Spins) -> tuple[str, dict[str, pd.DataFrame]]:
    """How each model predicts an answer from the rest of its row, in rows that it has not seen."""
    k, rows = len(set(data.groups or ())), {"weights": data.weights, "clusters": data.clusters}
    try:
        scores = pd.Series(beside_groups.held_out_scores(data.values, k, **rows))
    except ValueError as error:
        return f"No check on held-out rows: {error}.", {}
    bits = -scores
    text = (
        f"Check: in held-out rows, the rest of its row leaves"
        f" {bits['grouped']:.3f} bits of doubt about an answer with these groups,"
        f" {bits['pairwise']:.3f} with a coupling for each pair, and {bits['independent']:.3f}"
        " for independent units."
    )
    return text, {"scores": scores.rename_axis("model").reset_index(name="score")}


def unit_couplings(data: Spins, fit: equilibrium.Fit) -> dict[str, pd.DataFrame]:
    """Each pair's own coupling, beside that of its two groups over N."""
    try:
        free = beside_groups.couplings(data.values, weights=data.weights, clusters=data.clusters)
    except ValueError:  # which `compare` has reported
        return {}
    labels, count = [fit.names.index(group) for group in data.groups or ()], len(data.names)
    grouped = fit.J[np.ix_(labels, labels)] / count
    np.fill_diagonal(grouped, 0)
    names = pd.Categorical(data.names)
    ends = {"target": names.repeat(count), "source": names[np.tile(np.arange(count), count)]}
    couplings = {"pairwise": free.ravel(), "grouped": grouped.ravel()}
    return {"unit_couplings": pd.DataFrame(ends | couplings)}
