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
    moments = np.einsum("ab,abk->k", flow, x)

    def bound(theta: Array) -> tuple[float, Array]:
        transfer = np.exp(x @ theta)
        (value, right), (_, left) = _leading(transfer), _leading(transfer.T)
        matched = left[:, None] * transfer * right / (value * left @ right)
        return np.log(value) - theta @ moments, np.einsum("ab,abk->k", matched, x) - moments

    return _least(bound, len(moments)) - entropy


def step_shortfall(chain: KIM | VDAR) -> float:
    """Among the transition rules that start from the chain's own stationary pasts.

    The maximum is then the least value of ⟨log Z(θ | past)⟩ - θ·⟨x⟩, which a KIM attains (Eq. 4).
    """
    x, flow, entropy = _steps(chain)
    moments, stationary = np.einsum("ab,abk->k", flow, x), flow.sum(axis=1)

    def bound(theta: Array) -> tuple[float, Array]:
        weights = np.exp(x @ theta)
        Z = weights.sum(axis=1)
        matched = (stationary / Z)[:, None] * weights
        gradient = np.einsum("ab,abk->k", matched, x) - moments
        return stationary @ np.log(Z) - theta @ moments, gradient

    return _least(bound, len(moments)) - entropy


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


def _least(bound: Callable[[Array], tuple[float, Array]], size: int) -> float:
    return float(minimize(bound, np.zeros(size), jac=True, options={"gtol": 1e-7}).fun)
