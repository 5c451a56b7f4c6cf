"""What a fit with a field for each unit returns."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.result import tabulate
from spinfer.equilibrium.histogram import GroupEstimate, Histogram
from spinfer.equilibrium.lattice import LatticeDistribution
from spinfer.equilibrium.results import Fit
from spinfer.equilibrium.units.model import UnitModel
from spinfer.equilibrium.units.table import UnitTable

if TYPE_CHECKING:
    import pandas as pd

    from spinfer.core.contrast import Contrast

METHOD = "pseudo-likelihood"  # the one that can give each unit a field
_CERTAIN = 20.0  # the field of a unit that never varies


class UnitFit(Fit):
    """A fit with a field for each unit, in `unit_fields`. h holds each group's mean field."""

    def __init__(
        self,
        data: Histogram,
        table: UnitTable,
        estimate: GroupEstimate,
        fields: Array,
        errors: Array,
        missing: str,
        refit: Callable[[set[str]], "UnitFit"],
    ) -> None:
        super().__init__(METHOD, data, estimate)
        self.units, self.unit_fields, self.unit_fields_se = table.units, fields, errors
        self._labels, self._signs = table.labels, np.sign(table.spins.sum(axis=0))
        self._measured = set(np.array(table.units)[table.spins.any(axis=0)])
        self._present, self._missing, self._refit = table.spins != 0, missing, refit

    def observed(self) -> tuple[Array, Array, Array]:
        return self._data.sums, self._present, self._data.weights

    def distribution(self, present: Array) -> LatticeDistribution:
        return self.model.distribution(present, missing=self._missing)

    def contrast(self, *others: Fit) -> "Contrast":
        """As for any fit, on the units that all the fits measured."""
        fits = [fit for fit in (self, *others) if isinstance(fit, UnitFit)]
        shared = set.intersection(*(fit._measured for fit in fits))
        all_have_units = len(fits) == 1 + len(others)
        if all_have_units and shared and any(fit._measured != shared for fit in fits):
            return Fit.contrast(*(fit._refit(shared) for fit in fits))
        return super().contrast(*others)

    @cached_property
    def model(self) -> UnitModel:
        fields = np.where(np.isnan(self.unit_fields), _CERTAIN * self._signs, self.unit_fields)
        return UnitModel(np.nan_to_num(self.J), fields, self._labels)

    def to_frame(self) -> "pd.DataFrame":
        """The groups' J and h, then a row `unit_field` for each unit."""
        import pandas as pd

        units = tabulate(self.units, {"unit_field": (self.unit_fields, self.unit_fields_se)})
        return pd.concat([super().to_frame(), units], ignore_index=True)

    def summary(self) -> list[str]:
        low, high = np.nanargmin(self.unit_fields), np.nanargmax(self.unit_fields)
        ends = (f"{self.unit_fields[unit]:+.2f} ({self.units[unit]})" for unit in (low, high))
        fields = f"The units' fields run from {' to '.join(ends)}; h is a group's mean."
        return [*super().summary(), fields]
