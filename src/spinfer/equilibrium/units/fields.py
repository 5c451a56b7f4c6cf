"""Fit a table of single units, each with a field of its own."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core.arrays import Array, listed, widen
from spinfer.core.result import NoEstimate, tabulate
from spinfer.core.rows import Rows, checked_rows, lists_every_state
from spinfer.equilibrium.histogram import GroupEstimate, Histogram
from spinfer.equilibrium.lattice import LatticeDistribution
from spinfer.equilibrium.likelihoods import pseudo
from spinfer.equilibrium.likelihoods.regression import GroupRegression, of_units
from spinfer.equilibrium.parameters import Parameters
from spinfer.equilibrium.results import Fit
from spinfer.equilibrium.units import unknown
from spinfer.equilibrium.units.model import UnitModel
from spinfer.equilibrium.units.table import UnitTable, check_missing, table_of, varying

if TYPE_CHECKING:
    import pandas as pd

    from spinfer.core.contrast import Contrast

METHOD = "pseudo-likelihood"  # the one that can give each unit a field
_CERTAIN = 20.0  # the field of a unit that never varies


class UnitFit(Fit):
    """A fit with a field for each unit, in `unit_fields`. h holds each group's mean field."""

    def __init__(self, table: UnitTable, rows: Rows, missing: str) -> None:
        each_row = np.arange(len(table.spins))
        data = replace(table.histogram(rows.weights), rows=rows, value_of_row=each_row)
        estimate, self.unit_fields, self.unit_fields_se = _estimate(data, table, missing)
        super().__init__(METHOD, data, estimate)
        self.units, self._table, self._rows, self._missing = table.units, table, rows, missing
        self._measured = set(np.array(table.units)[table.spins.any(axis=0)])

    def observed(self) -> tuple[Array, Array, Array]:
        return self._data.sums, self._table.spins != 0, self._data.weights

    def distribution(self, present: Array) -> LatticeDistribution:
        return self.model.distribution(present, missing=self._missing)

    def contrast(self, *others: Fit) -> Contrast:
        """As for any fit, on the units that all the fits measured."""
        fits = [fit for fit in (self, *others) if isinstance(fit, UnitFit)]
        shared = set.intersection(*(fit._measured for fit in fits))
        all_have_units = len(fits) == 1 + len(others)
        if all_have_units and shared and any(fit._measured != shared for fit in fits):
            return Fit.contrast(*(fit._on_units(shared) for fit in fits))
        return super().contrast(*others)

    def _on_units(self, units: set[str]) -> UnitFit:
        table, kept = self._table, np.isin(self.units, list(units))
        return fit_units(
            np.ma.masked_equal(table.spins[:, kept], 0),
            np.array(table.names)[table.labels[kept]],
            missing=self._missing,
            weights=self._rows.weights,
            names=np.array(table.units)[kept],
            clusters=self._rows.labels,
        )

    @cached_property
    def model(self) -> UnitModel:
        certain = _CERTAIN * np.sign(self._table.spins.sum(axis=0))
        fields = np.where(np.isnan(self.unit_fields), certain, self.unit_fields)
        return UnitModel(np.nan_to_num(self.J), fields, self._table.labels)

    def to_frame(self) -> pd.DataFrame:
        """The groups' J and h, then a row `unit_field` for each unit."""
        import pandas as pd

        units = tabulate(self.units, {"unit_field": (self.unit_fields, self.unit_fields_se)})
        return pd.concat([super().to_frame(), units], ignore_index=True)

    def summary(self) -> list[str]:
        low, high = np.nanargmin(self.unit_fields), np.nanargmax(self.unit_fields)
        ends = (f"{self.unit_fields[unit]:+.2f} ({self.units[unit]})" for unit in (low, high))
        fields = f"The units' fields run from {' to '.join(ends)}; h is a group's mean."
        return [*super().summary(), fields]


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
    if missing == "unknown":  # a unit that never varies has its one answer in every row
        constant = ~varying(table.spins)
        table.spins[:, constant] = np.sign(table.spins[:, constant].sum(axis=0))
    return UnitFit(table, rows, missing)


def _estimate(
    data: Histogram, table: UnitTable, missing: str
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

    has_unknown = missing == "unknown" and not table.spins[:, varies].all()
    maximum = unknown.maximum if has_unknown else GroupRegression.maximum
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
    by_unit = np.argsort(labels, kind="stable").argsort()  # the regression has them by group
    fields = widen(regression.unpack(vector)[1][by_unit], varies, (0,))
    fields_se = widen(errors[by_unit], varies, (0,))
    return estimate._replace(notes=(*estimate.notes, *notes)), fields, fields_se


def _on_constant_units(table: UnitTable, varies: Array) -> list[str]:
    units, answered = np.array(table.units), table.spins.any(axis=0)
    reasons = {"the answer never varies": answered & ~varies, "never answered": ~answered}
    return [f"no field for {listed(units[of])}: {why}" for why, of in reasons.items() if of.any()]
