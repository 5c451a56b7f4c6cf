"""Averages of a series around each step, which never cross the edge of a trial."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel


@kernel(nogil=True, fastmath=True)
def past_means(series: Array, edges: Array, lags: Array) -> Array:
    """Row k has, at each t, the mean over the lags from lags[k] + 1 to lags[k + 1].

    The series is centred, so steps before the trial began count as zero.
    """
    means, sums = np.zeros((len(lags) - 1, len(series)), np.float32), np.zeros(len(series) + 1)
    for t, value in enumerate(series):
        sums[t + 1] = sums[t] + value
    for k, mean in enumerate(means):
        near, far = lags[k], lags[k + 1]
        scale = 1 / (far - near)
        for trial in range(len(edges) - 1):
            first, last = edges[trial], edges[trial + 1]
            for t in range(first + near, min(first + far, last)):
                mean[t] = scale * (sums[t - near] - sums[first])
            whole, recent, old = mean[first + far : last], sums[first + far - near :], sums[first:]
            for t in range(len(whole)):
                whole[t] = scale * (recent[t] - old[t])
    return means


@kernel(nogil=True, fastmath=True)
def two_sided_means(series: Array, edges: Array, times: Array) -> Array:
    """Row k has, at each t, the mean of the other steps, weighted by exp(-distance / times[k])."""
    means, decay = np.empty((len(times), len(series)), np.float32), np.exp(-1 / times)
    total, gain = np.empty(len(times)), (1 - decay) / 2
    for trial in range(len(edges) - 1):
        total[:] = 0
        for t in range(edges[trial], edges[trial + 1]):
            for k in range(len(times)):
                means[k, t] = total[k]
                total[k] = decay[k] * total[k] + gain[k] * series[t]
        total[:] = 0
        for t in range(edges[trial + 1] - 1, edges[trial] - 1, -1):
            for k in range(len(times)):
                means[k, t] += total[k]
                total[k] = decay[k] * total[k] + gain[k] * series[t]
    return means
