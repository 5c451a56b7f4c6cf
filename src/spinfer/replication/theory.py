"""Numerical checks of what CLMT prove about the map."""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.newton import Point, maximize
from spinfer.kinetic.models import KIM, VDAR
from spinfer.kinetic.vdar.equivalence import largest_gap, pasts_numbered

COUNTER_EXAMPLE = VDAR(nu=0.6, lam=[[0.3, 0.7], [0.3, 0.7]], chi=0.2)


def one_spin_gap(nu: float, chi: float) -> float:
    """The gap between DAR(1) and the KIM of Eqs. 7a-b, as printed."""
    h = np.log((chi / (1 - chi) + nu) / (1 / chi - (1 - nu))) / 4
    J = np.log(1 + nu / ((1 - nu) ** 2 * chi * (1 - chi))) / 4
    return largest_gap(VDAR(nu, 1, chi), KIM(J, h)).size


def determinant(n: int) -> float:
    """Of the matrix M_n in Eq. 9."""
    rows, columns = np.indices((n, n))
    return float(np.linalg.det(np.where(rows + columns < n - 1, 1, -1)))


def round_trip(N: int, rng: np.random.Generator) -> tuple[float, float]:
    """For random models: the largest error of there and back, and the least coupling mapped to."""
    vdar = VDAR(
        rng.uniform(0.01, 0.99, N), rng.dirichlet(np.ones(N), N), rng.uniform(0.01, 0.99, N)
    )
    kim = KIM(rng.uniform(0, 2 / N, (N, N)), rng.uniform(-1, 1, N))
    image = vdar.to_kim()
    vdar_again, kim_again = image.to_vdar(), kim.to_vdar().to_kim()
    errors = [getattr(vdar, name) - getattr(vdar_again, name) for name in ("nu", "lam", "chi")]
    errors += [kim.J - kim_again.J, kim.h - kim_again.h]
    return max(np.abs(error).max() for error in errors), image.J.min()


def count_transitions(
    model: KIM | VDAR, T: int, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Every past, how often a simulation met it, and how often the first spin then went up."""
    spins = model.simulate(T, rng=rng)
    past = np.ravel_multi_index(tuple((spins[:-1] > 0).T), (2,) * model.N)
    visits, ups = (np.bincount(past, weights, 2**model.N) for weights in (None, spins[1:, 0] > 0))
    return pasts_numbered(np.arange(2**model.N), model.N), visits, ups


def entropy_shortfall(vdar: VDAR) -> float:
    """How much less entropy a step of VDAR has, in nats, than its moments allow.

    From VDAR's stationary pasts, the rule with the most entropy for the same means and lagged
    correlations is the KIM that matches them (CLMT, Eq. 4), found here by Newton's method.
    """
    pasts = pasts_numbered(np.arange(2**vdar.N), vdar.N)
    chain = np.array([vdar.transition_probability(pasts, past) for past in pasts])
    values, vectors = np.linalg.eig(chain.T)
    stationary = vectors[:, values.real.argmax()].real
    stationary = stationary / stationary.sum()
    inputs = np.column_stack([pasts, np.ones(len(pasts))])
    return sum(
        float(stationary @ (_entropy(_matching_logistic(inputs, stationary, up)) - _entropy(up)))
        for up in vdar.probability_up(pasts).T
    )


def _matching_logistic(inputs: Array, weights: Array, up: Array) -> Array:
    def evaluate(theta: Array) -> Point:
        field = inputs @ theta
        value = weights @ ((2 * up - 1) * field - np.logaddexp(field, -field))
        gradient = (weights * (2 * up - 1 - np.tanh(field))) @ inputs
        return Point(value, gradient, (inputs.T * weights / np.cosh(field) ** 2) @ inputs)

    return (1 + np.tanh(inputs @ maximize(evaluate, np.zeros(inputs.shape[1])).x)) / 2


def _entropy(p: Array) -> Array:
    return -p * np.log(p) - (1 - p) * np.log1p(-p)
