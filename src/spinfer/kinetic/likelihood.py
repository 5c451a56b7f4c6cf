"""Exact maximum likelihood for the KIM: N logistic regressions on one design matrix."""

from functools import partial

import numpy as np
from scipy.linalg import lapack

from spinfer.arrays import Array
from spinfer.kinetic.logistic import Design, collect
from spinfer.kinetic.regression import factorize
from spinfer.kinetic.transitions import Estimate, Transitions
from spinfer.progress import track
from spinfer.threads import one_thread

_TOLERANCE = 3e-9  # on the root mean square of the change still due in a spin's fields
_SUSPECT = 7.0  # a field this large may be on its way to infinity


def estimate(data: Transitions) -> Estimate:
    design = Design(data)
    weights = fit_all(design)
    return collect(weights)._replace(errors=partial(standard_errors, design, weights))


def fit_all(design: Design) -> Array:
    """Each spin's row of J followed by its h.

    Spins are iterated together, by matrix products. The few that converge slowly or look
    separated are then given to Newton's method, which is dearer but decides every case.
    """
    design.data.require_steps()
    N, n = design.outcomes.shape
    weights, size = np.empty((N, N + 1)), max(min(N, 1_000_000 // n), min(N, 32))
    with one_thread(N < 200):
        inputs, mean, precision = _centred(design)
        for first in track(range(0, N, size), "fitting"):
            block, settled = _conjugate_gradients(inputs, design.outcomes[first:][:size], precision)
            block[:, -1] -= block[:, :-1] @ mean
            # Steps at which a spin is absent may be the only ones that tell its inputs apart.
            settled &= design.outcomes[first:][:size].all(axis=1)
            for i in np.flatnonzero(~settled):
                solution = design.spin(first + i).fit(block[i])
                block[i] = np.nan if solution is None else solution.weights
            weights[first : first + size] = block
    return weights


def standard_errors(design: Design, weights: Array) -> Array:
    """Roots of the diagonal of each spin's inverse Hessian, laid out like the weights."""
    errors, finite = np.full(weights.shape, np.nan), np.isfinite(weights)
    with one_thread(len(weights) < 200):
        for i in track(np.flatnonzero(finite.any(axis=1)).tolist(), "standard errors"):
            spin = design.spin(i)
            at = spin.objective()(weights[i]) if finite[i].all() else spin.fit()
            assert at is not None
            errors[i, finite[i]] = np.linalg.inv(at.curvature).diagonal()[: finite[i].sum()] ** 0.5
    return errors


def _centred(design: Design) -> tuple[Array, Array, Array]:
    """The inputs less their means, those means, and the inverse of their second moments."""
    inputs = design.inputs.astype(float)
    spins = inputs[:-1]
    mean = spins.mean(axis=1)
    spins -= mean[:, None]
    upper = np.triu(lapack.dpotri(factorize(spins @ spins.T / spins.shape[1], design.data))[0])
    precision = np.eye(len(inputs))
    precision[:-1, :-1] = upper + np.triu(upper, 1).T
    return inputs, mean, precision


def _conjugate_gradients(inputs: Array, outcomes: Array, precision: Array) -> tuple[Array, Array]:
    """The weights of some spins, and which of them converged.

    Every spin's Hessian is close to a multiple of C, so C⁻¹ preconditions them all, and the
    first step lands on the naive mean-field estimate.
    """
    (count, n), N = outcomes.shape, len(inputs) - 1
    result, settled = np.zeros((count, N + 1)), np.zeros(count, bool)
    active, weights = np.arange(count), np.zeros((count, N + 1))
    target = outcomes.astype(float)
    seen = None if outcomes.all() else np.abs(target)
    mean = target.sum(axis=1) / np.maximum(np.count_nonzero(outcomes, axis=1), 1)
    weights[:, -1] = np.arctanh(mean.clip(-1 + 1 / n, 1 - 1 / n))
    field, move = np.repeat(weights[:, -1:], n, axis=1), np.empty((count, n))
    response, observed = np.empty((count, n)), target @ inputs.T
    direction, last, last_size = np.zeros_like(weights), np.zeros_like(weights), np.ones(count)
    for _ in range(30 + N):  # beyond this, Newton's method would have been cheaper
        np.tanh(field, out=response)
        if seen is not None:
            response *= seen
        gradient = (observed - response @ inputs.T) / n
        scaled = gradient @ precision
        size = np.vecdot(gradient, scaled)
        slope = np.subtract(
            1 if seen is None else seen, np.square(response, out=response), out=response
        )
        done = size <= (_TOLERANCE * slope.mean(axis=1)) ** 2
        if done.any():
            result[active[done]] = weights[done]
            settled[active[done]] = np.abs(field[done]).max(axis=1) < _SUSPECT
        momentum = np.maximum(size - np.vecdot(last, scaled), 0) / last_size
        direction, last, last_size = scaled + momentum[:, None] * direction, gradient, size
        if done.all():
            return result, settled
        if done.any():
            active, weights, observed, direction, last, last_size, field, slope = (
                array[~done]
                for array in (active, weights, observed, direction, last, last_size, field, slope)
            )
            seen = None if seen is None else seen[~done]
            response, move = response[: len(active)], move[: len(active)]

        np.matmul(direction, inputs, out=move)
        slope *= move
        curvature = np.maximum(np.vecdot(slope, move) / n, 1e-300)
        reach = np.maximum(np.maximum(move.max(axis=1), -move.min(axis=1)), 1e-300)
        # Newton's step along the direction, cut short where the curvature would change much.
        step = (np.vecdot(last, direction) / curvature).clip(-2 / reach, 2 / reach)[:, None]
        weights += step * direction
        move *= step
        field += move
    result[active] = weights
    return result, settled
