"""Exact maximum likelihood for the KIM: N logistic regressions on one design matrix."""

from functools import partial

import numpy as np
from scipy.linalg import lapack

from spinfer.arrays import Array
from spinfer.kinetic.design import Design
from spinfer.kinetic.logistic import collect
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
    N, pasts = design.up.shape
    weights, size = np.empty((N, N + 1)), max(400_000 // pasts, 32)
    with one_thread(N < 200):
        inputs, mean, precision = _centred(design)
        for first in track(range(0, N, size), "fitting"):
            up, down = (c[first : first + size].astype(float) for c in (design.up, design.down))
            block, settled = _conjugate_gradients(inputs, up - down, up + down, precision)
            block[:, -1] -= block[:, :-1] @ mean
            # Steps at which a spin is absent may be the only ones that tell its inputs apart.
            settled &= up.sum(axis=1) + down.sum(axis=1) == len(design.data)
            for i in np.flatnonzero(~settled).tolist():
                block[i] = design.spin(first + i).fit(block[i]).weights
            weights[first : first + size] = block
    return weights


def standard_errors(design: Design, weights: Array) -> Array:
    """Roots of the diagonal of each spin's inverse Hessian, laid out like the weights."""
    errors, finite = np.full(weights.shape, np.nan), np.isfinite(weights)
    with one_thread(len(weights) < 200):
        for i in track(np.flatnonzero(finite.any(axis=1)).tolist(), "standard errors"):
            spin = design.spin(i)
            at = spin.objective()(weights[i]) if finite[i].all() else spin.fit()
            errors[i, finite[i]] = np.linalg.inv(at.curvature).diagonal()[: finite[i].sum()] ** 0.5
    return errors


def _centred(design: Design) -> tuple[Array, Array, Array]:
    """The inputs less their means, those means, and the inverse of the inputs' sums of products."""
    inputs, n = design.inputs.astype(float), len(design.data)
    spins, root = inputs[:-1], np.sqrt(design.counts)
    mean = spins @ design.counts / n
    spins -= mean[:, None]
    spins *= root
    upper = np.triu(lapack.dpotri(factorize(spins @ spins.T, design.data))[0])
    spins /= root
    precision = np.eye(len(inputs)) / n
    precision[:-1, :-1] = upper + np.triu(upper, 1).T
    return inputs, mean, precision


def _conjugate_gradients(
    inputs: Array, net: Array, seen: Array, precision: Array
) -> tuple[Array, Array]:
    """The weights of some spins, from their up minus down counts, and which of them converged.

    Every spin's Hessian is close to a multiple of C, so C⁻¹ preconditions them all, and the
    first step points at the naive mean-field estimate.
    """
    count, width = len(net), len(inputs)
    result, settled, active = np.zeros((count, width)), np.zeros(count, bool), np.arange(count)
    steps, observed = seen.sum(axis=1) + 1, net @ inputs.T
    weights, direction, last = np.zeros((3, count, width))
    weights[:, -1] = np.arctanh(net.sum(axis=1) / steps)
    field, last_size = np.repeat(weights[:, -1:], net.shape[1], axis=1), np.ones(count)
    response, move = np.empty((2, *net.shape))
    for _ in range(30 + width):  # beyond this, Newton's method would have been cheaper
        np.multiply(seen, np.tanh(field, out=move), out=response)
        gradient = observed - response @ inputs.T
        scaled = gradient @ precision
        size = np.vecdot(gradient, scaled)
        bend = np.subtract(seen, np.multiply(response, move, out=response), out=response)
        done = size * steps <= (_TOLERANCE * bend.sum(axis=1)) ** 2
        momentum = np.maximum(size - np.vecdot(last, scaled), 0) / last_size
        direction, last, last_size = scaled + momentum[:, None] * direction, gradient, size
        if done.any():
            result[active[done]] = weights[done]
            settled[active[done]] = np.abs(field[done]).max(axis=1) < _SUSPECT
            if done.all():
                return result, settled
            state = (
                active,
                weights,
                observed,
                direction,
                last,
                last_size,
                field,
                bend,
                seen,
                steps,
            )
            active, weights, observed, direction, last, last_size, field, bend, seen, steps = (
                array[~done] for array in state
            )
            response, move = response[: len(active)], move[: len(active)]

        np.matmul(direction, inputs, out=move)
        curvature = np.vecdot(np.multiply(bend, move, out=bend), move) + 1e-100
        reach = np.maximum(move.max(axis=1), -move.min(axis=1)) + 1e-100
        # Newton's step along the direction, cut short where the curvature would change much.
        step = (np.vecdot(last, direction) / curvature).clip(-2 / reach, 2 / reach)[:, None]
        weights += step * direction
        move *= step
        field += move
    result[active] = weights
    return result, settled
