"""Maximum likelihood for VDAR(1), within the constraints that make it a model."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from spinfer.core.arrays import Array
from spinfer.core.newton import Point, maximize
from spinfer.core.threads import one_thread
from spinfer.kinetic.regression import regress
from spinfer.kinetic.transitions import Transitions
from spinfer.progress import track


def solve(data: Transitions) -> tuple[Array, Array]:
    """Ψ = ν λ and the floor (1 - ν) χ.

    By CLMT's Eq. 6 a spin is a mixture of N + 2 sources: each spin of the past, a constant +1
    and a constant -1. The log-likelihood is concave in the mixture's weights.
    """
    start = np.maximum(regress(data).B, 0)
    sources = np.vstack([data.past.T, np.full((2, len(data)), [[1], [-1]], np.int8)])
    outcomes, weights = data.present.T, np.empty((data.N, data.N + 2))
    with one_thread(data.N < 300):
        for i in track(range(data.N), "fitting VDAR"):
            guess = np.r_[start[i], 0.1, 0.1]
            weights[i] = _mixture((sources == outcomes[i]).astype(float), guess / guess.sum())
    return weights[:, :-2].copy(), weights[:, -2]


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
        curvature = point.curvature + 1e-10 * np.eye(len(weights))
        lower = np.linalg.cholesky(curvature)
        aim = solve_triangular(lower, point.gradient + curvature @ weights, lower=True)
        return nnls(lower.T, aim, maxiter=50 * len(aim))[0] - weights

    start = 0.8 * start + np.r_[np.zeros(len(start) - 2), 0.1, 0.1]
    found = maximize(evaluate, start, step, iterations=200)
    return found.x.clip(0) / found.x.clip(0).sum() if found.converged else start * np.nan
