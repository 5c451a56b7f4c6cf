"""Estimates of VDAR's own parameters."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spinfer.core.arrays import Array, widen
from spinfer.core.result import NoEstimate, Result, describe
from spinfer.kinetic.design import explain
from spinfer.kinetic.fitting import notes_on, without_constant
from spinfer.kinetic.models import VDAR
from spinfer.kinetic.transitions import Transitions, transitions
from spinfer.kinetic.vdar import mapping
from spinfer.logistic.design import Redundant

_METHODS = ("likelihood", "yule-walker")


@dataclass(frozen=True, repr=False)
class VDARFit(Result):
    """Estimates of ν, λ and χ. With several lags, λ has shape (lags, N, N)."""

    nu: Array
    lam: Array
    chi: Array
    method: str
    names: tuple[str, ...]
    steps: int
    notes: tuple[str, ...]

    @property
    def model(self) -> VDAR:
        if self.notes:
            raise NoEstimate(f"the fit is not a whole model: {'; '.join(self.notes)}")
        return VDAR(self.nu, self.lam, self.chi)

    def parameters(self) -> dict[str, tuple[Array, Array | None]]:
        values = {"lam": self.lam}
        if self.lam.ndim == 3:
            values = {f"lam at lag {lag}": lam for lag, lam in enumerate(self.lam, 1)}
        values |= {"nu": self.nu, "chi": self.chi}
        return {name: (each, None) for name, each in values.items()}

    def summary(self) -> list[str]:
        order = len(self.lam) if self.lam.ndim == 3 else 1
        labels = [f"{symbol}[{name}]" for symbol in ("nu", "chi") for name in self.names[:10]]
        return [
            f"VDAR({order}) fit by {self.method}: {len(self.names):,} units, {self.steps:,} steps",
            *describe(labels, [*self.nu[:10], *self.chi[:10]], [np.nan] * len(labels)),
        ]


def fit_vdar(
    spins: Any,
    method: str = "likelihood",
    *,
    trials: Any = None,
    names: Iterable[object] | None = None,
    lags: int = 1,
    signed: bool = False,
) -> VDARFit:
    """Estimate ν, λ and χ by `likelihood`, which keeps them probabilities, or `yule-walker`.

    If `signed`, a spin may also copy the opposite of a source, which makes that λ negative.
    """
    return fit_transitions(transitions(spins, trials, "drop", names, lags), method, signed)


def fit_transitions(data: Transitions, method: str = "likelihood", signed: bool = False) -> VDARFit:
    from spinfer.kinetic.vdar import likelihood

    if method not in _METHODS:
        raise ValueError(f"unknown VDAR method {method!r}; choose from {', '.join(_METHODS)}")
    varying, kept = without_constant(data.dense())
    psi, floor = _yule_walker(kept)
    if method == "likelihood":
        psi, floor = likelihood.solve(kept, psi, signed)
    nu, lam, chi = mapping.split(psi, floor, signed)
    if method == "likelihood":  # against rounding
        nu, chi = nu.clip(0, 1), chi.clip(0, 1)
    every = np.column_stack([nu, np.abs(lam) if signed else lam, chi])
    outside = (every.min(axis=1) < 0) | (every.max(axis=1) > 1)
    failures = {
        "the iteration did not converge; use method yule-walker": np.isnan(nu),
        "some estimates are not probabilities; use method likelihood": outside,
    }
    notes = notes_on(data.names, {"constant, so no method can estimate its parameters": ~varying})
    notes += notes_on(kept.names, failures)
    lam = widen(lam.reshape(kept.N, data.lags, kept.N).swapaxes(0, 1), varying, (1, 2))
    nu, chi = (widen(values, varying, (0,)) for values in (nu, chi))
    return VDARFit(nu, lam if data.lags > 1 else lam[0], chi, method, data.names, len(data), notes)


def _yule_walker(data: Transitions) -> tuple[Array, Array]:
    """Ψ, with a column for each unit at each lag, and the floor."""
    from spinfer.kinetic.closed_form import yule_walker

    data.require_steps()
    # The last L steps side by side are a history with one lag.
    stacked = np.hstack([np.roll(data.spins, lag, axis=0) for lag in range(data.lags)])
    try:
        psi, floor = yule_walker.solve(
            replace(data, spins=stacked, names=data.names * data.lags, lags=1)
        )
    except Redundant as redundant:
        raise explain(redundant, data) from None
    return psi[: data.N], floor[: data.N]
