"""Estimates of VDAR's own parameters."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.core.result import NoEstimate, describe, parameter_frame
from spinfer.kinetic import mapping
from spinfer.kinetic.fitting import widen, without_constant
from spinfer.kinetic.models import VDAR
from spinfer.kinetic.transitions import Transitions, transitions

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class VDARFit:
    """Estimates of ν, λ and χ. `notes` names any spin for which they are not probabilities."""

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

    def to_frame(self) -> "pd.DataFrame":
        """The columns parameter, target, source, estimate and se."""
        import pandas as pd

        frame = parameter_frame(self.names, self.lam, self.nu, None, None)
        frame["parameter"] = frame["parameter"].replace({"J": "lam", "h": "nu"})
        chi = frame.tail(len(self.names)).assign(parameter="chi", estimate=self.chi)
        return pd.concat([frame, chi], ignore_index=True)

    def __repr__(self) -> str:
        names = self.names[:10]
        labels = [f"{symbol}[{name}]" for symbol in ("nu", "chi") for name in names]
        lines = [
            f"VDAR(1) fit by {self.method}: {len(self.names):,} spins, {self.steps:,} steps",
            *describe(labels, [*self.nu[:10], *self.chi[:10]], [np.nan] * len(labels)),
        ]
        return "\n".join(lines + [f"Note: {note}." for note in self.notes])


def fit_vdar(
    spins: Any,
    method: str = "likelihood",
    *,
    trials: Any = None,
    names: Iterable[object] | None = None,
) -> VDARFit:
    """Estimate ν, λ and χ by `likelihood`, which keeps them probabilities, or `yule-walker`."""
    return fit_transitions(transitions(spins, trials, "drop", names), method)


def fit_transitions(data: Transitions, method: str = "likelihood") -> VDARFit:
    from spinfer.kinetic import vdar_likelihood, yule_walker

    solvers = {"likelihood": vdar_likelihood.solve, "yule-walker": yule_walker.solve}
    if method not in solvers:
        raise ValueError(f"unknown VDAR method {method!r}; choose from {', '.join(solvers)}")
    varying, kept = without_constant(data)
    nu, lam, chi = mapping.split(*solvers[method](kept))
    if method == "likelihood":  # against rounding
        nu, chi = nu.clip(0, 1), chi.clip(0, 1)
    every, names = np.column_stack([nu, lam, chi]), np.array(kept.names)
    problems = {
        "constant, so no method can estimate its parameters": np.array(data.names)[~varying],
        "the iteration did not converge; use method yule-walker": names[np.isnan(nu)],
        "some estimates are not probabilities; use method likelihood": names[
            ((every < 0) | (every > 1)).any(axis=1)
        ],
    }
    notes = tuple(f"spin {listed(spins)}: {why}" for why, spins in problems.items() if len(spins))
    nu, lam, chi = (widen(values, varying) for values in (nu, lam, chi))
    return VDARFit(nu, lam, chi, method, data.names, len(data), notes)
