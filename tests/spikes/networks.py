"""Spike trains whose synapses are known. Times are in seconds, and matrices [target, source]."""

from typing import NamedTuple

import numba
import numpy as np
from scipy.signal import lfilter

TICK = 0.0005


class Network(NamedTuple):
    trains: list
    J: np.ndarray
    delay: np.ndarray


def network(rng, units=20, seconds=1800, rates=(2, 10), drive=0.6, rhythm=0.0, bursts=0.0):
    """Refractory units whose log rates follow their synapses and a shared drive.

    A tenth of the pairs are linked, and every fourth unit inhibits. The drive reaches each unit
    after a latency of its own. With `rhythm`, it swings at that many Hz. With `bursts`, a spike
    is followed by another 3 to 6 ms later, with that probability. No kernel is one of the fit's.
    """
    linked = (rng.random((units, units)) < 0.1) & ~np.eye(units, dtype=bool)
    peaks = linked * rng.uniform(0.5, 1.5, linked.shape) * np.where(np.arange(units) % 4, 1, -1.5)
    lags, decays = rng.integers(1, 9, linked.shape), rng.uniform(0.001, 0.004, units)
    since = (np.arange(48) - lags[..., None]).clip(0) * TICK
    kernels = -np.expm1(-since / 0.0006) * np.exp(-since / decays[:, None])
    kernels *= peaks[..., None] / kernels.max(axis=2, keepdims=True)

    pole = np.exp(TICK * (-1 / 0.03 + 2j * np.pi * rhythm))
    shared = lfilter([1], [1, -pole], rng.normal(size=round(seconds / TICK) + 80)).real
    shared = np.exp(drive * shared / shared.std() - drive**2 / 2)
    chances = rng.permutation(np.geomspace(*rates, units)) * TICK * (1 - bursts)
    times, owners = _fire(kernels, shared, rng.integers(80, size=units), chances, bursts, rng)
    return Network([times[owners == unit] for unit in range(units)], peaks / 4, lags * TICK)


@numba.njit(cache=True)
def _fire(kernels, shared, latencies, chances, bursts, rng):
    units, _, length = kernels.shape
    inputs, last, again = np.zeros((units, 64)), np.full(units, -99), np.full(units, -99)
    times, owners = [], []
    for step in range(len(shared) - 80):
        for unit in range(units):
            chance = (
                chances[unit] * shared[step + latencies[unit]] * np.exp(inputs[unit, step % 64])
            )
            inputs[unit, step % 64] = 0
            if step == again[unit] or (step > last[unit] + 4 and rng.random() < chance):
                times.append((step + rng.random()) * TICK)
                owners.append(unit)
                last[unit] = step
                if rng.random() < bursts:
                    again[unit] = step + 6 + int(7 * rng.random())
                for target in range(units):
                    for lag in range(1, length):
                        inputs[target, (step + lag) % 64] += kernels[target, unit, lag]
    return np.array(times), np.array(owners)


def poisson(rng, rate, seconds=600):
    return np.sort(rng.uniform(0, seconds, rng.poisson(rate * seconds)))


def bursting(rng, rate, seconds=600):
    """Bursts of 2.5 spikes on average, 4 ms apart."""
    spikes = [poisson(rng, rate / 2.5, seconds)]
    while len(spikes[-1]):
        kept = spikes[-1][rng.random(len(spikes[-1])) < 0.6]
        spikes.append(kept + rng.normal(0.004, 0.0004, len(kept)))
    return np.sort(np.concatenate(spikes))


def following(rng, source, gain, delay, jitter=0.0003, rate=5, seconds=600):
    """A Poisson train, with one more spike after a share `gain` of the source's."""
    caused = source[rng.random(len(source)) < gain]
    caused = caused + delay + rng.gamma(2, jitter, len(caused))
    return np.sort(np.r_[poisson(rng, rate, seconds), caused])


def synchronous(rng, units, jitter, share=0.25):
    events = poisson(rng, 5)
    shared = [events[rng.random(len(events)) < share] for _ in range(units)]
    return [
        np.sort(np.r_[poisson(rng, 5), each + rng.normal(0, jitter, len(each))]) for each in shared
    ]


def shadowed(trains, gap):
    """As a sorter gives them, which misses a spike that comes within `gap` of an earlier one."""
    merged = np.sort(np.concatenate(trains))
    return [np.intersect1d(train, merged[np.diff(merged, prepend=-1) > gap]) for train in trains]
