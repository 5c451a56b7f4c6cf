"""Fit a table of single units, with one field a group or one a unit, as the table calls for."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from spinfer import methods
from spinfer.core.rows import checked_weights
from spinfer.equilibrium.fitting import fit
from spinfer.equilibrium.results import Fit
from spinfer.equilibrium.units import base_rates
from spinfer.equilibrium.units.fields import METHOD, fit_units
from spinfer.equilibrium.units.table import check_missing, table_of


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
    methods.find("equilibrium", method, options)
    check_missing(missing)
    if fields not in (None, "unit", "group"):
        raise ValueError(f"fields must be 'unit' or 'group', not {fields!r}")
    table = table_of(answers, groups, names)
    has_gaps = not table.spins.all()
    needs_units = fields == "unit" or (has_gaps and missing == "unknown")
    can_fit_units = method == METHOD and fields != "group"
    if needs_units and not can_fit_units:
        raise ValueError(
            "unknown answers and fields='unit' need a field for each unit, and so method"
            f" {METHOD}; use that, or missing='absent' with one field a group"
        )
    counts = checked_weights(weights, len(table.spins))
    difference = base_rates.difference(table.spins, table.labels, counts)
    shared: dict[str, Any] = {"weights": weights, "clusters": clusters}
    result: Fit
    if needs_units or (difference and can_fit_units):
        result = fit_units(answers, groups, missing=missing, names=table.units, **shared)
        remark = "so each unit has its own field; --fields group gives a group one"
    else:
        m, sizes, present, _ = table.tally()
        shared |= {"present": present if has_gaps else None, "names": table.names}
        result = fit(m, sizes, method, **shared, **options)
        remark = (
            "and one field a group takes that for a coupling, so J may be far off; the default"
            " method and fields allow for it"
        )
    if difference:
        result.notes = (f"{difference}, {remark}", *result.notes)
    return result
