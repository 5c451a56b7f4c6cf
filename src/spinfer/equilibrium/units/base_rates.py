"""Whether the units of a group are up equally often, as one field a group requires."""

import numpy as np

from spinfer.core.arrays import Array

_LEVEL = 0.001  # a difference that this test misses moves J by far less than its error


def p_value(spins: Array, labels: Array, weights: Array) -> float:
    """Cochran's Q (Biometrika 37, 256), summed over the groups.

    It compares units within each row, so it holds at any coupling. With missing answers its
    variances are those of Mantel & Haenszel (J. Natl. Cancer Inst. 22, 719), without covariances.
    """
    from scipy.special import chdtrc

    squares = weights**2 if (weights % 1).any() else weights  # whole weights count rows
    statistic, freedom = 0.0, 0
    for group in np.unique(labels):
        members = spins[:, labels == group]
        present = members != 0
        mean = members.sum(axis=1) / np.maximum(present.sum(axis=1), 1)
        excess = _totals(weights, members) - _totals(weights * mean, present)
        variance = _totals(squares * (1 - mean**2), present)
        compared = variance > 0
        count = int(compared.sum())
        if count > 1:
            statistic += (excess[compared] ** 2 / variance[compared]).sum() * (count - 1) / count
            freedom += count - 1
    return float(chdtrc(freedom, statistic)) if freedom else 1.0


def difference(spins: Array, labels: Array, weights: Array | None = None) -> str | None:
    """A description of how the rates differ, if they do."""
    weights = np.ones(len(spins)) if weights is None else weights
    if p_value(spins, labels, weights) >= _LEVEL:
        return None
    up, seen = _totals(weights, spins > 0), _totals(weights, spins != 0)
    rates, labels = up[seen > 0] / seen[seen > 0], labels[seen > 0]
    widest = max((rates[labels == group] for group in np.unique(labels)), key=np.ptp)
    return f"base rates differ within a group (from {widest.min():.0%} to {widest.max():.0%} up)"


def _totals(weights: Array, table: Array) -> Array:
    return np.asarray(np.einsum("t,ti->i", weights, table))  # `@` would copy the table as floats
