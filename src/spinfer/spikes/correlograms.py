"""Count the pairs of spikes at each lag, in one pass over all the units' spikes."""

from itertools import pairwise

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.core.kernels import kernel
from spinfer.core.limits import check_memory
from spinfer.core.threads import in_parallel
from spinfer.progress import track
from spinfer.spikes.trains import Trains, checked, tick

STEP = 0.0005  # seconds
REACH = 60  # steps, on either side of zero
COARSEST = 0.00101  # seconds: the tick of the coarsest clock that can show a synapse
_CHUNK = 2**20  # spikes that are merged at a time
_THINNING = 1024  # one spike in so many tells where the chunks end
_AROUND = 4  # steps, up to which a pair shows how often its spikes meet by chance


def steps_of(train: Array, clock_tick: float) -> Array:
    """Each spike's nearest step. Spikes on a coarser clock are spread over its tick."""
    times = train.astype(float)
    if clock_tick > 1.01 * STEP:
        times += clock_tick * (np.random.default_rng(len(train)).random(len(train)) - 0.5)
        times.sort()
    # With 0.5, a time halfway between two steps would go to either, by its rounding error.
    return np.floor(times / STEP + 0.49).astype(np.int64)


def count(steps: list[Array], reach: int = REACH) -> Array:
    """[i, j, k] is how often a spike of j comes k steps after one of i, for k from 0 to `reach`."""
    n = len(steps)
    check_memory(4 * n * n * (reach + 1), f"counting the correlograms of {n:,} units")
    counts = np.zeros((n, n, reach + 1), np.int32)
    thinned = np.sort(np.concatenate([train[::_THINNING] for train in steps]))
    last = max(train[-1] for train in steps if len(train))
    edges = np.unique(np.r_[thinned[:: _CHUNK // _THINNING], last + 1])
    for begin, end in track(list(pairwise(edges)), "Counting"):
        pieces = [train[slice(*train.searchsorted([begin, end + reach]))] for train in steps]
        _add_chunk(counts, pieces, end)
    counts[np.arange(n), np.arange(n), 0] -= list(map(len, steps))  # each spike with itself
    return counts


def _add_chunk(counts: Array, pieces: list[Array], end: int) -> None:
    """Add the pairs whose earlier spike comes before `end`."""
    merged = np.concatenate(pieces)
    order = merged.argsort()
    units = np.repeat(np.arange(len(pieces), dtype=np.int32), list(map(len, pieces)))[order]
    merged = merged[order]

    def add(source: int) -> None:
        _add_source(counts[source], pieces[source], end, merged, units)

    in_parallel(add, range(len(pieces)), "Counting", worthwhile=len(merged) > _CHUNK / 4)


@kernel(nogil=True)
def _add_source(counts: Array, source: Array, end: int, merged: Array, units: Array) -> None:
    for step in source[source < end]:
        later = np.searchsorted(merged, step)
        while later < len(merged) and merged[later] - step < counts.shape[1]:
            counts[units[later], merged[later] - step] += 1
            later += 1


def between(counts: Array, source: int, targets: Array | int) -> Array:
    """The correlograms from -reach to +reach: a target's spikes, timed from the source's."""
    return np.concatenate([counts[targets, source, :0:-1], counts[source, targets]], axis=-1)


def autocorrelograms(steps: list[Array]) -> Array:
    """The mean number of a unit's spikes at each lag from one of them, itself included.

    They reach twice as far as a correlogram, to cover the distance between any two of its lags.
    """
    found = np.zeros((len(steps), 2 * REACH + 1))
    for own, train in zip(found, steps, strict=True):
        counts = np.zeros((1, len(own)), np.int32)
        _add_source(counts, train, np.iinfo(np.int64).max, train, np.zeros(len(train), np.int32))
        own[:] = counts[0] / max(len(train), 1)
    found[:, 0] = found[:, 0].clip(1)
    return np.c_[found[:, :0:-1], found]


def duplicates(trains: Trains) -> list[tuple[str, str, float]]:
    """The pairs that are likely to be one cell, or to share one's spikes, as sorters can make them.

    Each comes with the share of the sparser unit's spikes that the other one repeats.
    """
    times, names = checked(trains)
    if (clock_tick := tick(times)) > COARSEST:
        return []
    steps = [steps_of(train, clock_tick) for train in times]
    shares = repeated(count(steps, _AROUND), np.array(list(map(len, steps))))
    return [(names[i], names[j], float(shares[i, j])) for i, j in np.argwhere(np.triu(shares))]


def repeated(counts: Array, totals: Array) -> Array:
    """For each pair, the share of the sparser unit's spikes that the other has within a step.

    It is 0 unless it passes chance by a tenth. What a unit shares with most others does not count,
    since that comes from a stimulus or an artefact.
    """
    near = counts[..., 0] + counts[..., 1] + counts[..., 1].T
    around = counts[..., 2 : _AROUND + 1].mean(axis=2)
    expected = 3 * (around + around.T) / 2  # by chance, at the lags -1, 0 and 1
    excess, sparser = near - expected, np.minimum.outer(totals, totals).clip(1)
    np.fill_diagonal(excess, -np.inf)
    usual = np.sort(excess)[:, (len(totals) - 1) // 2].clip(0)  # the median over a unit's pairs
    own = excess - np.minimum.outer(usual, usual)
    likely = (own > 0.1 * sparser) & (own > 10 * np.sqrt(expected + 1))
    return np.where(likely, (excess / sparser).clip(max=1), 0)


def in_words(pairs: list[tuple[str, str, float]]) -> str:
    named = listed(f"{first} and {second} ({share:.0%})" for first, second, share in pairs)
    return (
        f"likely duplicates, with the share of spikes that both have within {STEP * 1000:g} ms:"
        f" {named}. Merge them in the sorter, or leave one out"
    )
