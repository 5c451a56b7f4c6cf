"""Fit the model to magnetizations by any method, or to a table of single units."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer import methods
from spinfer.core.rows import checked_weights
from spinfer.equilibrium import base_rates
from spinfer.equilibrium.answers import table_of
from spinfer.equilibrium.histogram import histogram
from spinfer.equilibrium.results import Fit
from spinfer.equilibrium.unit_fields import fit_units

_UNIT_METHOD = "pseudo-likelihood"  # the one that can give each unit a field


def fit(
    m: ArrayLike,
    sizes: ArrayLike,
    method: str = methods.DEFAULT["equilibrium"],
    *,
    weights: ArrayLike | None = None,
    present: ArrayLike | None = None,
    names: Iterable[object] | None = None,
    clusters: Any = None,
    **options: Any,
) -> Fit:
    """Estimate J and h from magnetizations, shape (M, k), of groups with the given sizes.

    Whole `weights` count rows, and others are sampling weights. `present`, shape (M, k), counts
    the spins behind each value when some were absent; m is still their sum over the full size.
    `clusters` has one label a row, and the errors then allow for dependence within each.
    Method clustering takes the option `width`, and sign-flip the option `flip`.
    """
    names = getattr(m, "columns", None) if names is None else names
    data = histogram(m, sizes, weights, present, names, clusters)
    absent = bool(np.any(data.present < data.sizes))
    found = methods.find("equilibrium", method, options, absent=absent)
    return Fit(method, data, found.load()(data, **found.checked(options)))


def fit_table(
    answers: Any,
    groups: Any = None,
    method: str = methods.DEFAULT["equilibrium"],
    *,
    fields: str | None = None,
    missing: str = "unknown",
    weights: ArrayLike | None = None,
    names: Iterable[object] | None = None,
    clusters: Any = None,
    **options: Any,
) -> Fit:
    """Fit a table of single units as `spinfer fit equilibrium` does: by `fit_units` or by `fit`.

    `fields` is "unit" or "group". By default each unit has its own field if the base rates within
    a group differ, or if some answers are unknown.
    """
    if fields not in (None, "unit", "group"):
        raise ValueError(f"fields must be 'unit' or 'group', not {fields!r}")
    table = table_of(answers, groups, names)
    has_gaps, can_fit_units = not table.spins.all(), method == _UNIT_METHOD and fields != "group"
    needs_units = fields == "unit" or (has_gaps and missing != "absent")
    if needs_units and not can_fit_units:
        raise ValueError(
            "unknown answers and fields='unit' need a field for each unit, and so method"
            f" {_UNIT_METHOD}; use that, or missing='absent' with one field a group"
        )
    counts = checked_weights(weights, len(table.spins))
    difference = base_rates.difference(table.spins, table.labels, counts)
    shared: dict[str, Any] = {"weights": weights, "clusters": clusters}
    result: Fit
    if needs_units or (difference and can_fit_units):
        result = fit_units(answers, groups, missing=missing, names=names, **shared)
        remark = "so each unit has its own field; --fields group gives a group one"
    else:
        m, sizes, present, labels = table.tally()
        shared |= {"present": present if has_gaps else None, "names": labels}
        result = fit(m, sizes, method, **shared, **options)
        remark = (
            "and one field a group takes that for a coupling, so J may be far off; the default"
            " method and fields allow for it"
        )
    if difference:
        result.notes = (f"{difference}, {remark}", *result.notes)
    return result
