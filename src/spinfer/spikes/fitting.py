"""Find the synapses among spike trains."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core.arrays import Array, listed
from spinfer.core.limits import check_memory
from spinfer.core.network import FALSE_DISCOVERY_RATE, Network, Pairs, q_values
from spinfer.core.scores import NATS_A_BIT, ratio
from spinfer.core.threads import in_parallel
from spinfer.spikes import correlograms, shapes
from spinfer.spikes.pairs import Recording, Summary
from spinfer.spikes.trains import Trains, checked, spikes_while_observed, tick

if TYPE_CHECKING:
    import pandas as pd

_BYTES = 450  # for each ordered pair
_FEW = 30  # pairs of spikes in a correlogram, among which only a very strong link shows


@dataclass(frozen=True, repr=False)
class Fit(Network):
    """Each matrix is [target, source], and NaN on its diagonal.

    At its peak, a spike of the source multiplies the target's rate by exp(4 J), as in a kinetic
    model with short steps. The effect starts after `delay` seconds, and adds `gain` spikes.
    """

    directed = True
    names: tuple[str, ...]
    J: Array
    J_se: Array
    p: Array
    delay: Array
    gain: Array
    spikes: Array  # how many each unit has
    duplicates: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]
    recording: Recording
    method: str = "correlogram"

    def parameters(self) -> dict[str, tuple[Array, Array | None]]:
        return {"J": (self.J, self.J_se), "delay": (self.delay, None), "gain": (self.gain, None)}

    def pairs(self) -> Pairs:
        target, source = others = np.nonzero(~np.eye(len(self.names), dtype=bool))
        variances = self.J_se[others][:, None, None] ** 2
        return Pairs(target, source, self.J[others][:, None], variances, self.p[others])

    def links(self) -> pd.DataFrame:
        """The columns target, source, estimate, se, p and q, then delay (in seconds) and gain."""
        others = ~np.eye(len(self.names), dtype=bool)
        return super().links().assign(delay=self.delay[others], gain=self.gain[others])

    def correlogram(self, source: object, target: object) -> pd.DataFrame:
        """The target's spikes at each lag, in seconds, from the source's: count, fit, baseline."""
        import pandas as pd

        if str(source) == str(target) or not {str(source), str(target)} <= set(self.names):
            raise ValueError(f"name two different units among {listed(self.names)}")
        i, j = self.names.index(str(source)), self.names.index(str(target))
        [pair] = self.recording.pairs(i, np.array([j]))
        counts = correlograms.between(self.recording.counts, i, j)
        curves = {"count": counts, "fit": pair.whole.mean, "baseline": pair.baseline()}
        return pd.DataFrame({"lag": shapes.LAGS} | curves)

    def predictability(self) -> tuple[Array, Array]:
        """In bits a spike: the Poisson log-likelihood ratio of each link's fit to its baseline,
        at the lags after the source's spikes, summed over a unit's sources."""
        evidence, variance = np.zeros((2, len(self.names)))
        for target, source in self.found()[["target", "source"]].to_numpy():
            curves = self.correlogram(source, target)
            _, count, fitted, baseline = curves[curves["lag"] > 0].to_numpy().T
            log_ratio = np.log(fitted.clip(1e-12) / baseline)
            evidence[self.names.index(target)] += count @ log_ratio - (fitted - baseline).sum()
            variance[self.names.index(target)] += count @ log_ratio**2
        gain, error = ratio(np.array([evidence, np.sqrt(variance)]) / NATS_A_BIT, self.spikes)
        return gain, error

    def summary(self) -> list[str]:
        size = f"{len(self.names):,} units, {self.spikes.sum():,} spikes"
        return [f"Synapses in correlograms: {size}", *self.link_lines()]

    def _details(self, link: pd.Series, couplings: Array) -> str:
        return f"   delay {1000 * link['delay']:.1f} ms   gain {link['gain']:.4f}"


def fit(trains: Trains, *, observed: Mapping[Any, ArrayLike] | None = None) -> Fit:
    """Test each ordered pair of units for a synapse.

    `trains` is {name: times in seconds}, or a list of arrays of times. Put separate trials on one
    clock, a second or more apart. If some units were not followed throughout, `observed` gives
    their intervals, as {name: rows of start and stop}, so that gains count the shared time alone.
    """
    times, names = checked(trains)
    n, totals = len(names), np.array(list(map(len, times)))
    if np.count_nonzero(totals) < 2:
        raise ValueError("a link needs two units with spikes, and there is only one")
    if (clock_tick := tick(times)) > correlograms.COARSEST:
        raise ValueError(
            f"the times are multiples of {clock_tick:.3g} s, and a synapse shows only on a clock"
            " of 1 ms or finer; give them in seconds or, if they are, bin them for a kinetic fit"
        )
    check_memory(_BYTES * n * n + 8 * totals.sum(), f"a fit of {n:,} units")
    recording = Recording([correlograms.steps_of(train, clock_tick) for train in times])

    shares = correlograms.repeated(recording.counts, totals)
    causes = spikes_while_observed(times, names, observed or {})
    tested = (causes > 0) & (causes.T > 0) & (shares == 0) & ~np.eye(n, dtype=bool)
    found = _summaries(recording, tested)
    error = np.sqrt(found.variance)
    peak = np.maximum(1 + found.height, error / (1 + error))  # a lower one cannot be told from 0
    twins = [(names[i], names[j], shares[i, j]) for i, j in np.argwhere(np.triu(shares))]
    notes = [f"{correlograms.in_words(twins)}; such a pair is not tested"] if twins else []
    if not totals.all():
        notes.append(f"no spikes, and so no estimates, for {listed(np.array(names)[totals == 0])}")
    if apart := (np.minimum(causes, causes.T)[np.ix_(totals > 0, totals > 0)] == 0).sum() // 2:
        notes.append(f"no estimates for {apart:,} of the pairs, which were not observed together")
    return Fit(
        names=names,
        J=np.log(peak) / 4,
        J_se=error / peak / 4,
        p=p_values(found.excites, found.inhibits),
        delay=found.delay,
        gain=found.extra / causes.clip(1),
        spikes=totals,
        duplicates=tuple(pair[:2] for pair in twins),
        notes=(*notes, *_on_sparse_pairs(recording.counts, tested)),
        recording=recording,
    )


def _summaries(recording: Recording, tested: Array) -> Summary:
    found = np.full((len(Summary._fields), *tested.shape), np.nan)

    def fill(source: int) -> None:
        if len(targets := np.flatnonzero(tested[source, :source])):
            both = recording.summarize(source, targets)
            found[:, targets, source], found[:, source, targets] = both[..., 0], both[..., 1]

    # Long rows alternate with short ones, so that progress is even.
    sources = sorted(range(len(tested)), key=lambda i: min(i, len(tested) - 1 - i))
    in_parallel(fill, sources, "Fitting", worthwhile=len(tested) > 50)
    return Summary(*found)


def p_values(excites: Array, inhibits: Array) -> Array:
    """Wilson's harmonic mean p-value (PNAS 116, 1195) over the shapes and the two signs.

    A cell's synapses mostly share a sign (Dale's law). So the signs weigh equally at first, and
    then as they are counted among the source's other links, with half a link added to each.
    """
    evidence = np.stack([excites, inhibits])
    even = _harmonic(evidence.mean(axis=0))
    linked = q_values(even.ravel()).reshape(even.shape) < FALSE_DISCOVERY_RATE
    signs = linked & np.stack([excites > inhibits, excites < inhibits])
    weights = signs.sum(axis=1, keepdims=True) - signs + 0.5
    return _harmonic((weights * evidence).sum(axis=0) / weights.sum(axis=0))


def _harmonic(mean: Array) -> Array:
    """The chance of so large a mean of 1/p, by Wilson's Eq. 4."""
    from scipy.stats import landau

    return np.asarray(landau.sf(mean, np.log(2 * len(shapes.DELAYS)) + 0.874, np.pi / 2))


def _on_sparse_pairs(counts: Array, tested: Array) -> list[str]:
    met = counts.sum(axis=2)
    sparse = ((met + met.T < _FEW) & tested).sum()
    if 2 * sparse <= tested.sum():
        return []
    return [
        f"in {sparse / tested.sum():.0%} of the pairs, under {_FEW} spikes come within"
        f" {shapes.LAGS[-1] * 1000:g} ms of the other unit's, so only a very strong link would"
        " show. Record for longer, or check the unit of the times"
    ]
