"""Fit the KIM to a history by any method."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from spinfer import methods
from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate, describe, parameter_frame
from spinfer.kinetic.models import KIM
from spinfer.kinetic.transitions import Transitions, transitions

if TYPE_CHECKING:
    import pandas as pd

_CONSTANT = "constant, so no method can estimate its field or its couplings"
_SHOWN = 10  # couplings, and as many fields, in the printed summary


class Fit:
    """Estimated couplings J, where J[i, j] is the effect of spin j on spin i, and fields h.

    `steps` counts the pairs of consecutive steps used, and `notes` explains any NaN.
    """

    def __init__(self, data: Transitions, method: str, **options: Any) -> None:
        options = {name: value for name, value in options.items() if value is not None}
        estimator = methods.find("kinetic", method, options).load()
        self.method, self.names, self.steps = method, data.names, len(data)
        self._varying, kept = without_constant(data)
        J, h, failures, self._compute_errors = estimator(kept, **options)
        notes = [(data, ~self._varying, _CONSTANT)]
        notes += [(kept, spins, why) for why, spins in failures.items()]
        self.notes = tuple(f"spin {of.listed(s)}: {why}" for of, s, why in notes if s.any())
        self.J, self.h = widen(J, self._varying), widen(h, self._varying)

    @property
    def J_se(self) -> Array | None:
        """Standard errors, computed when first asked for; None unless the method is likelihood."""
        return None if self._errors is None else widen(self._errors[:, :-1], self._varying)

    @property
    def h_se(self) -> Array | None:
        return None if self._errors is None else widen(self._errors[:, -1], self._varying)

    @property
    def model(self) -> KIM:
        if self.notes:
            raise NoEstimate(f"the fit is not a whole model: {'; '.join(self.notes)}")
        return KIM(self.J, self.h)

    def to_frame(self, errors: bool = True) -> "pd.DataFrame":
        """The columns parameter, target, source, estimate and se."""
        J_se, h_se = (self.J_se, self.h_se) if errors else (None, None)
        return parameter_frame(self.names, self.J, self.h, J_se, h_se)

    def __repr__(self) -> str:
        names, N = self.names, len(self.names)
        known = self.__dict__.get("_errors") is not None  # printing never starts long work
        J_se, h_se = (self.J_se, self.h_se) if known else (None, None)
        size = np.nan_to_num(np.abs(self.J)).ravel()
        largest = np.argpartition(size, -min(_SHOWN, N * N))[-_SHOWN:]
        pairs = [divmod(place, N) for place in largest[np.argsort(-size[largest])]]
        labels = [f"J[{names[i]} ← {names[j]}]" for i, j in pairs]
        labels += [f"h[{name}]" for name in names[:_SHOWN]]
        values = [self.J[pair] for pair in pairs] + list(self.h[:_SHOWN])
        errors = [np.nan] * len(values)
        if J_se is not None and h_se is not None:
            errors = [J_se[pair] for pair in pairs] + list(h_se[:_SHOWN])
        lines = [
            f"Kinetic Ising fit by {self.method}: {N:,} spins, {self.steps:,} steps",
            f"The {len(pairs)} largest of {N * N:,} couplings, and {min(N, _SHOWN)} of the fields:",
            *describe(labels, values, errors),
        ]
        return "\n".join(lines + [f"Note: {note}." for note in self.notes])

    @cached_property
    def _errors(self) -> Array | None:
        return self._compute_errors() if self._compute_errors else None


def fit(
    spins: Any,
    method: str = methods.DEFAULT["kinetic"],
    *,
    trials: Any = None,
    missing: str = "drop",
    names: Iterable[object] | None = None,
    **options: Any,
) -> Fit:
    """Estimate J and h from a (T, N) array or DataFrame of 0/1 or -1/+1.

    `trials` labels the rows: no pair of steps crosses a change of label. A missing value is NaN
    or masked. Its row is dropped, or with `missing="absent"` the spin alone is left out.
    Method yule-walker takes the option `clip`, and method lasso `penalty`.
    """
    methods.find("kinetic", method, absent=missing == "absent")
    return Fit(transitions(spins, trials, missing, names), method, **options)


def without_constant(data: Transitions) -> tuple[Array, Transitions]:
    """Which spins vary, and the history of those alone."""
    varying = data.varying()
    if not varying.any():
        raise NoEstimate(
            f"spin {data.listed(~varying)}: {_CONSTANT}; {len(data)} step(s) may be too few"
        )
    return varying, data if varying.all() else data.select(varying)


def widen(values: Array, kept: Array) -> Array:
    """A vector or matrix over the kept spins, as one over all of them, with NaN between."""
    if kept.all():
        return values
    full = np.full((len(kept),) * values.ndim, np.nan)
    full[np.ix_(*[kept] * values.ndim)] = values
    return full
