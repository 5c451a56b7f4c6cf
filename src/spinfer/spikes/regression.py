"""Poisson regression of one correlogram on a smooth baseline and a few sharp shapes.

The mean is exp(b(t)), for a baseline b with a penalty on its second differences, times a factor
exp(θ shape(t)) for each shape. The spikes that excitation brings add up, so a synapse with θ > 0
has the factor 1 + (exp(θ) - 1) shape(t) instead.
"""

from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.kernels import kernel

STIFFNESS = 20_000.0  # the precision of the baseline's second differences
RIDGE = 0.1  # the precision of each θ, which keeps it finite

_compiled = kernel(nogil=True, fastmath=True, error_model="numpy")


class Curve(NamedTuple):
    """A fitted model. `slopes` has a column for each of its shapes."""

    baseline: Array
    theta: Array
    slopes: Array  # of log(mean), by θ
    mean: Array
    likelihood: float  # its logarithm, less the penalties

    def covariance(self) -> Array:
        """Of θ."""
        information = _less_baseline(self.mean, self.slopes).T * self.mean @ self.slopes
        return np.linalg.inv(information + RIDGE * np.eye(len(self.theta)))


@_compiled
def factor(theta: float, shape: Any, synaptic: bool) -> tuple[Any, Any]:
    """A shape's factor, and the slope of its logarithm by θ."""
    if synaptic and theta > 0:
        value = 1 + np.expm1(theta) * shape
        return value, np.exp(theta) * shape / value
    return np.exp(theta * shape), shape


@_compiled
def fit(
    counts: Array, shapes: Array, synaptic: Array, columns: Array, start: Array
) -> tuple[Any, ...]:
    """The `Curve` of these columns, by Fisher's scoring from a baseline.

    No step exceeds 1, and one that lowers the likelihood is halved.
    """
    n, width = len(counts), len(columns)
    baseline, theta, moves = start.copy(), np.zeros(width), np.zeros(n + width)
    mean, slopes, working = np.empty(n), np.empty((n, width)), np.empty((n, 1))
    best = -1e300
    for _ in range(200):
        likelihood = -RIDGE * (theta**2).sum() / 2
        for t in range(n):
            mean[t], working[t, 0] = np.exp(baseline[t]), baseline[t]
            for i, k in enumerate(columns):
                value, slopes[t, i] = factor(theta[i], shapes[t, k], synaptic[k])
                mean[t] *= value
                working[t, 0] += slopes[t, i] * theta[i]
            working[t, 0] += counts[t] / mean[t] - 1
            bend = baseline[t - 2] - 2 * baseline[t - 1] + baseline[t] if t > 1 else 0.0
            likelihood += counts[t] * np.log(mean[t]) - mean[t] - STIFFNESS * bend**2 / 2
        if likelihood < best - 1e-6:
            moves /= 2
            baseline -= moves[:n]
            theta -= moves[n:]
            continue
        best = likelihood
        solution, residuals = _regress(mean, slopes, working)
        for t in range(n):
            moves[t] = working[t, 0] - residuals[t, 0] - baseline[t]
            for i in range(width):
                moves[t] -= slopes[t, i] * solution[i, 0]
        for i in range(width):
            moves[n + i] = solution[i, 0] - theta[i]
        longest = np.abs(moves).max()
        if longest < 1e-5:
            break
        moves /= max(longest, 1)
        baseline += moves[:n]
        theta += moves[n:]
    return baseline, theta, slopes, mean, best


@_compiled
def score(counts: Array, means: Array, slopes: Array, shapes: Array) -> Array:
    """For adding each shape to a model: rows of its score, information and skew.

    The skew is the score's third moment over its second.
    """
    contrasts = _regress(means, slopes, shapes)[1]
    found = np.zeros((4, shapes.shape[1]))
    scores, information, skew, second = found[0], found[1], found[2], found[3]
    for t, mean in enumerate(means):
        surprise, shape, contrast = counts[t] - mean, shapes[t], contrasts[t]
        for k in range(len(scores)):
            scores[k] += surprise * shape[k]
            information[k] += mean * contrast[k] * shape[k]
            second[k] += mean * contrast[k] ** 2
            skew[k] += mean * contrast[k] ** 3
    for k in range(len(scores)):  # the model may leave nothing of a shape
        information[k], skew[k] = max(information[k], 1e-12), skew[k] / max(second[k], 1e-12)
    return found[:3]


@_compiled
def _regress(weights: Array, columns: Array, responses: Array) -> tuple[Array, Array]:
    """Penalized least squares on a baseline and the columns: their θ, and the residuals."""
    residuals, width = _less_baseline(weights, responses), columns.shape[1]
    if not width:
        return np.empty((0, responses.shape[1])), residuals
    rough = _less_baseline(weights, columns)
    weighted = np.empty((width, len(weights)))
    for i in range(width):
        for t in range(len(weights)):
            weighted[i, t] = weights[t] * rough[t, i]
    information = weighted @ columns
    for i in range(width):
        information[i, i] += RIDGE
    theta = np.linalg.inv(information) @ (weighted @ responses)
    residuals -= rough @ theta
    return theta, residuals


@_compiled
def _less_baseline(weights: Array, columns: Array) -> Array:
    """Each column less its Whittaker smooth (Eilers, Anal. Chem. 75, 3631).

    That solves (W + STIFFNESS D'D) x = W column, where D takes second differences. The matrix has
    five bands, and is factored as L diag(pivot) L'. L has the bands `near` and `far`.
    Every array has two rows of padding at each end.
    """
    n, width = columns.shape
    pivot, near, far = np.zeros((3, n + 4))
    smooth = np.zeros((n + 4, width))
    for t in range(2, n + 2):
        # Which of the second differences that start at t - 2, t - 1 and t exist.
        before, across, after = int(t >= 4), int(3 <= t <= n), int(t < n)
        pivot[t] = weights[t - 2] + STIFFNESS * (before + 4 * across + after)
        pivot[t] -= near[t - 1] ** 2 * pivot[t - 1] + far[t - 2] ** 2 * pivot[t - 2]
        near[t] = -2 * STIFFNESS * (across + after) - near[t - 1] * far[t - 1] * pivot[t - 1]
        near[t], far[t] = near[t] / pivot[t], STIFFNESS * after / pivot[t]
        weight, a, b = weights[t - 2], near[t - 1], far[t - 2]
        row, one, two, given = smooth[t], smooth[t - 1], smooth[t - 2], columns[t - 2]
        for k in range(width):
            row[k] = weight * given[k] - a * one[k] - b * two[k]
    for t in range(n + 1, 1, -1):
        weight, a, b = 1 / pivot[t], near[t], far[t]
        row, one, two = smooth[t], smooth[t + 1], smooth[t + 2]
        for k in range(width):
            row[k] = weight * row[k] - a * one[k] - b * two[k]
    return columns - smooth[2:-2]
