"""How far a chain is from the largest entropy that its means and lagged correlations allow.

Both measures are in nats a step, and exact: they enumerate the states, so N must be small.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr

from spinfer.core.arrays import Array
from spinfer.kinetic import KIM, VDAR
from spinfer.replication.studies.equivalence import all_pasts


def path_shortfall(chain: KIM | VDAR) -> float:
    """Among all stationary processes, which is the entropy that CLMT maximize.

    With x the products that they constrain, the maximum is the least value of log λ(θ) - θ·⟨x⟩,
    where λ is the largest eigenvalue of the transfer matrix exp(θ·x).
    """
    x, flow, entropy = _steps(chain)

    def normalized(weights: Array) -> tuple[float, Array]:
        value, right = _leading(weights)
        _, left = _leading(weights.T)
        return np.log(value), left[:, None] * weights * right / (value * left @ right)

    return _largest_entropy(x, flow, normalized) - entropy


def step_shortfall(chain: KIM | VDAR) -> float:
    """Among the transition rules that start from the chain's own stationary pasts.

    The maximum is then the least value of ⟨log Z(θ | past)⟩ - θ·⟨x⟩, which a KIM attains (Eq. 4).
    """
    x, flow, entropy = _steps(chain)
    stationary = flow.sum(axis=1)

    def normalized(weights: Array) -> tuple[float, Array]:
        Z = weights.sum(axis=1)
        return stationary @ np.log(Z), (stationary / Z)[:, None] * weights

    return _largest_entropy(x, flow, normalized) - entropy


def _steps(chain: KIM | VDAR) -> tuple[Array, Array, float]:
    """For each step from a past a to a present b: the products of Eqs. 2-3, and its stationary
    probability. Then the chain's entropy a step."""
    states = all_pasts(chain.N)
    rule = np.array([chain.transition_probability(states, past) for past in states])
    stationary = _leading(rule.T)[1]
    x = np.einsum("bi,aj->abij", states, np.column_stack([states, np.ones(len(states))]))
    entropy = float(stationary @ entr(rule).sum(axis=1))
    return x.reshape(*rule.shape, -1), stationary[:, None] * rule, entropy


def _leading(matrix: Array) -> tuple[float, Array]:
    """The largest eigenvalue of a positive matrix, and its vector, summing to one."""
    values, vectors = np.linalg.eig(matrix)
    top = values.real.argmax()
    return values[top].real, (vectors[:, top] / vectors[:, top].sum()).real


def _largest_entropy(
    x: Array, flow: Array, normalized: Callable[[Array], tuple[float, Array]]
) -> float:
    """By Lagrange duality. From the weights exp(θ·x) of the steps, `normalized` gives the
    logarithm of their normalization, and their probabilities."""
    moments = np.einsum("ab,abk->k", flow, x)

    def bound(theta: Array) -> tuple[float, Array]:
        log_norm, matched = normalized(np.exp(x @ theta))
        return log_norm - theta @ moments, np.einsum("ab,abk->k", matched, x) - moments

    return float(minimize(bound, np.zeros(len(moments)), jac=True, options={"gtol": 1e-7}).fun)
