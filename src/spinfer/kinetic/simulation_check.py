"""Set a simulation of the fitted model beside the data, on what the fit was not asked to match."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from spinfer.core.arrays import Array, Seed
from spinfer.core.result import NoEstimate
from spinfer.kinetic.fitting import Fit
from spinfer.kinetic.models import KIM

if TYPE_CHECKING:
    import pandas as pd

_BLOCKS = 20
_MOST_VALUES = 20_000_000
_BURN_IN = 100


class Statistic(NamedTuple):
    """`differs` means by over four standard errors, and by over a fifth."""

    name: str
    observed: float
    simulated: float
    differs: bool


@dataclass(frozen=True, repr=False)
class SimulationCheck:
    """Tables of `observed` and `fitted` values: for each unit, pair, and number of units up."""

    rates: "pd.DataFrame"
    correlations: "pd.DataFrame"
    units_up: "pd.DataFrame"
    statistics: list[Statistic]

    def __repr__(self) -> str:
        lines = [f"{'Simulating the fitted model':<42}{'data':>9}{'model':>9}"]
        for name, observed, simulated, differs in self.statistics:
            line = f"  {name:<40}{observed:9.3g}{simulated:9.3g}"
            lines.append(f"{line}   the model fails here" if differs else line)
        return "\n".join(lines)


def check_simulation(fit: Fit, *, rng: Seed = None) -> SimulationCheck:
    """Simulate the fit's couplings and fields, under the data's inputs and with their gaps.

    Long data are compared on stretches spread over their length.
    """
    import pandas as pd

    data, found = fit.data.select(fit.varying), fit.estimate
    if np.isnan(found.h).any() or len(data) < _BLOCKS:
        raise NoEstimate("some units have no estimate, or the steps are too few")
    length = max(_MOST_VALUES // data.N // _BLOCKS, 1)
    data = replace(
        data, steps=np.concatenate([s[:length] for s in np.array_split(data.steps, _BLOCKS)])
    )
    observed, inputs = data.before(0), data.inputs[data.steps]
    inputs = np.vstack([inputs[:1].repeat(_BURN_IN, axis=0), inputs])
    model = KIM(np.nan_to_num(found.J), found.h, found.input_weights)
    simulated = model.simulate(len(inputs), rng=rng, initial=observed[0] > 0, inputs=inputs)
    sides = {"observed": observed, "fitted": simulated[_BURN_IN:] * (observed != 0)}

    measured = {side: _Measured(spins) for side, spins in sides.items()}
    names, (a, b) = np.array(data.names), np.triu_indices(data.N, 1)
    rates = {"unit": names} | {side: each.rates for side, each in measured.items()}
    pairs = {"a": names[a], "b": names[b]} | {
        s: each.correlations[a, b] for s, each in measured.items()
    }
    units_up: dict[str, Array] = {"count": np.arange(data.N + 1)}
    for side, each in measured.items():
        units_up[side] = np.bincount(each.counts, minlength=data.N + 1) / len(data)
    many = max(np.quantile(measured["observed"].counts, 0.95, method="higher"), 2)
    series = [each.series(int(many)) for each in measured.values()]
    statistics = [_compare(name, series[0][name], series[1][name]) for name in series[0]]
    return SimulationCheck(
        pd.DataFrame(rates), pd.DataFrame(pairs), pd.DataFrame(units_up), statistics
    )


class _Measured:
    def __init__(self, spins: Array) -> None:
        up, seen = spins > 0, spins != 0
        self.counts, self.present = up.sum(axis=1), seen.sum(axis=1)
        self.rates = up.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        spread = np.sqrt(self.rates * (1 - self.rates)).astype(np.float32)
        scores = (up - self.rates.astype(np.float32)) * seen / np.where(spread > 0, spread, 1)
        shared = len(spins) if seen.all() else seen.T.astype(np.float32) @ seen.astype(np.float32)
        self.correlations = (scores.T @ scores / np.maximum(shared, 1)).astype(float)
        self.products = scores.sum(axis=1) ** 2 - np.einsum("tj,tj->t", scores, scores)

    def series(self, many: int) -> dict[str, Array]:
        """For each statistic, the values at each step of which it is the mean."""
        found = {"share of the units up": self.counts / self.present.mean()}
        if (pairs := (self.present * (self.present - 1)).mean()) > 0:
            found["mean correlation within a step"] = self.products / pairs
            found["share of steps with no unit up"] = self.counts == 0
            found[f"share of steps with {many} or more up"] = self.counts >= many
        return found


def _compare(name: str, observed: Array, simulated: Array) -> Statistic:
    blocks = np.array(
        [[b.mean() for b in np.array_split(s, _BLOCKS)] for s in (observed, simulated)]
    )
    ours, theirs = float(observed.mean()), float(simulated.mean())
    error = np.sqrt(blocks.var(axis=1, ddof=1).sum() / _BLOCKS)
    differs = abs(ours - theirs) > max(4 * error, max(abs(ours), abs(theirs)) / 5)
    return Statistic(name, ours, theirs, bool(differs))
