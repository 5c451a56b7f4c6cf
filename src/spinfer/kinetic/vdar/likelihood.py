"""Maximum likelihood for VDAR, within the constraints that make it a model."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from spinfer.core import limits
from spinfer.core.arrays import Array
from spinfer.core.newton import Point, maximize
from spinfer.core.threads import one_thread
from spinfer.kinetic.transitions import Transitions
from spinfer.progress import track


def solve(data: Transitions, start: Array, signed: bool) -> tuple[Array, Array]:
    """Ψ = ν λ and the floor, which is the probability of up when every source is down.

    By CLMT's Eq. 6 a spin is a mixture of sources: each spin of the past, its opposite if `signed`,
    a constant +1 and a constant -1. The log-likelihood is concave in the mixture's weights. Equal
    weights on a spin and on its opposite are a fair coin, so only the net weight is identified.
    """
    signs, past = (1, -1) if signed else (1,), data.pasts().T
    constants = np.full((2, len(data)), [[1], [-1]], np.int8)
    sources = np.vstack([*(sign * past for sign in signs), constants])
    limits.check_memory(17 * sources.size, "VDAR's likelihood")
    outcomes, weights = data.before(0).T, np.empty((data.N, len(sources)))
    with one_thread(len(sources) < 300):
        for i in track(range(data.N), "fitting VDAR"):
            guess = np.r_[np.maximum(np.outer(signs, start[i]), 0).ravel(), 0.1, 0.1]
            weights[i] = _mixture((sources == outcomes[i]).astype(float), guess / guess.sum())
    copying, opposing = weights[:, : len(past)].copy(), weights[:, len(past) : -2]
    psi = copying - opposing if signed else copying
    return psi, weights[:, -2] + opposing.sum(axis=1)


def _mixture(agrees: Array, start: Array) -> Array:
    """Maximize mean log(w · agrees) - Σ w over w ≥ 0, whose maximum has Σ w = 1."""
    n = agrees.shape[1]

    def evaluate(weights: Array) -> Point:
        probability = weights @ agrees
        if probability.min() < 0.1 / n:  # at the maximum, every step has at least 1 / n
            return Point(-np.inf, weights, weights)
        scaled = agrees / probability
        value = np.log(probability).mean() - weights.sum()
        return Point(value, scaled.mean(axis=1) - 1, scaled @ scaled.T / n)

    def step(weights: Array, point: Point) -> Array:
        """Newton's, within w ≥ 0. The likelihood is flat where weights cancel as a fair coin."""
        curvature = point.curvature + 1e-6 * np.eye(len(weights))
        lower = np.linalg.cholesky(curvature)
        aim = solve_triangular(lower, point.gradient + curvature @ weights, lower=True)
        return nnls(lower.T, aim, maxiter=50 * len(aim))[0] - weights

    start = 0.8 * start + np.r_[np.zeros(len(start) - 2), 0.1, 0.1]  # no step is impossible
    found = maximize(evaluate, start, step, iterations=200)
    return found.x.clip(0) / found.x.clip(0).sum() if found.converged else start * np.nan
