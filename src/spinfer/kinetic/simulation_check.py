"""Set a simulation of the fit beside the data, on what the fit claims: lagged correlations.

The simulation is given the data's inputs, and all that the fit adjusted for. A pair's correlation
at a lag is measured above its mean at the two lags past the model's, on both sides, where a drive
shows and a link does not. A KIM has no correlations within a step, so those are not judged.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from spinfer.core.arrays import Array, Seed
from spinfer.core.result import NoEstimate
from spinfer.kinetic.design import link_fields, link_matrix
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.fitting import Fit
from spinfer.kinetic.models import KIM
from spinfer.kinetic.transitions import Transitions

if TYPE_CHECKING:
    import pandas as pd

_BLOCKS = 20
_MOST_VALUES = 10_000_000
_BURN_IN = 100


class Statistic(NamedTuple):
    """`differs` means by over four standard errors, and by over a third."""

    name: str
    observed: float
    simulated: float
    differs: bool


@dataclass(frozen=True, repr=False)
class SimulationCheck:
    """Tables of `observed` and `fitted` values: for each unit, for each pair at each lag and within
    a step, and for each number of units up."""

    rates: pd.DataFrame
    lagged: pd.DataFrame
    correlations: pd.DataFrame
    units_up: pd.DataFrame
    statistics: list[Statistic]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        lines = ["Simulating the fitted model:"]
        for name, observed, simulated, differs in self.statistics:
            line = f"  {name:<33}  data {observed:<9.3g}  model {simulated:.3g}"
            lines.append(f"{line}   the model fails here" if differs else line)
        return lines


def check_simulation(fit: Fit, *, rng: Seed = None) -> SimulationCheck:
    """Simulate the fit's couplings and fields, with the data's gaps.

    Long data are compared on stretches spread over their length.
    """
    import pandas as pd

    data, found = fit.data.select(fit.varying), fit.estimate
    if np.isnan(found.h).any() or len(data) < _BLOCKS:
        raise NoEstimate("some units have no estimate, or the steps are too few")
    length = max(_MOST_VALUES // data.N // _BLOCKS, 1)
    steps = np.concatenate([each[:length] for each in np.array_split(data.steps, _BLOCKS)])
    data = replace(data, steps=steps)
    observed, outside = data.before(0), _outside_fields(data, found)
    outside = np.vstack([outside[:1].repeat(_BURN_IN, axis=0), outside])
    model = KIM(np.nan_to_num(found.J), 0, np.eye(data.N))
    simulated = model.simulate(len(outside), rng=rng, initial=observed[0] > 0, inputs=outside)
    sides = {"observed": observed, "fitted": simulated[_BURN_IN:] * (observed != 0)}

    links = model.J.reshape(data.lags, data.N, data.N) * (1 - np.eye(data.N))
    measured = {side: _Measured(spins, data, links) for side, spins in sides.items()}
    names, (a, b) = pd.Categorical(data.names), np.triu_indices(data.N, 1)
    lag, target, source = np.nonzero(np.ones(links.shape) - np.eye(data.N))
    rates, same_step = {"unit": data.names}, {"a": names[a], "b": names[b]}
    lagged = {"target": names[target], "source": names[source], "lag": lag + 1}
    tables: list[dict] = [rates, lagged, same_step, {"count": np.arange(data.N + 1)}]
    for side, each in measured.items():
        values = each.rates, each.lagged[lag, target, source], each.same_step[a, b], each.units_up
        for table, column in zip(tables, values, strict=True):
            table[side] = column
    real, drawn = (each.statistics for each in measured.values())
    statistics = [_compare(name, real[name], drawn[name]) for name in real]
    rates, lagged, same_step, units_up = map(pd.DataFrame, tables)
    return SimulationCheck(rates, lagged, same_step, units_up, statistics)


def _outside_fields(data: Transitions, found: KineticEstimate) -> Array:
    """Each unit's field at each step, but for the couplings, shape (steps, N)."""
    fields = np.tile(found.h, (len(data), 1))
    if found.input_weights is not None:
        fields += data.inputs[data.steps] @ found.input_weights.T
    if found.adjustment is None:
        return fields
    from spinfer.logistic import ridge

    links, couplings = link_matrix(data), found.J.reshape(data.lags, data.N, data.N)
    for unit, field in enumerate(fields.T):
        field += found.adjustment.field(unit, data, links)
        spins = data.at_steps(data.series(unit))
        offset = field + link_fields(links, couplings[:, unit])
        field += ridge.best_constant(offset, 1.0 * (spins > 0), 1.0 * (spins < 0))
    return fields


class _Measured:
    """`statistics` has, for each, the values at each step of which it is the mean."""

    def __init__(self, spins: Array, data: Transitions, links: Array) -> None:
        up, seen = spins > 0, spins != 0
        self.units_up = np.bincount(up.sum(axis=1), minlength=data.N + 1) / len(spins)
        self.rates = up.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        spread = np.sqrt(self.rates * (1 - self.rates)).astype(np.float32)
        scores = (up - self.rates.astype(np.float32)) * seen / np.where(spread > 0, spread, 1)
        shared = len(spins) if seen.all() else seen.T.astype(np.float32) @ seen.astype(np.float32)
        self.same_step = (scores.T @ scores / np.maximum(shared, 1)).astype(float)

        def before(lag: int) -> Array:
            usable = data.reaches(lag) & (data.steps - np.roll(data.steps, lag) == lag)
            return np.roll(scores, lag, axis=0) * (usable / np.float32(usable.mean() or 1))[:, None]

        around = sum(before(sign * (data.lags + k)) for sign in (1, -1) for k in (1, 2)) / 4
        # Each link counts by its coupling, on the scale of a correlation.
        weights = (links * np.outer(spread, spread)).astype(np.float32)
        self.lagged, along_links = np.empty(links.shape), np.zeros(len(spins))
        for lag in range(data.lags):
            peaks = before(lag + 1) - around
            self.lagged[lag] = scores.T @ peaks / np.maximum(shared, 1)
            along_links += np.vecdot(scores, peaks @ weights[lag].T)
        self.statistics = {"share of the units up": up.sum(axis=1) / seen.sum(axis=1).mean()}
        if weights.any():
            self.statistics["lagged correlation of the links"] = along_links / np.abs(weights).sum()


def _compare(name: str, observed: Array, simulated: Array) -> Statistic:
    blocks = [block.mean() for block in np.array_split(observed, _BLOCKS)]
    ours, theirs = float(observed.mean()), float(simulated.mean())
    error = np.sqrt(2 * np.var(blocks, ddof=1) / _BLOCKS)  # a right model scatters as the data do
    differs = abs(ours - theirs) > max(4 * error, max(abs(ours), abs(theirs)) / 3)
    return Statistic(name, ours, theirs, bool(differs))
