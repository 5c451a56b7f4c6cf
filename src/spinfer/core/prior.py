"""A prior that is learned from many noisy estimates: a mixture of normal laws about zero.

That is adaptive shrinkage (Stephens, Biostatistics 18, 275), with the shares fitted by EM.
"""

from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array

_COUPLINGS = np.array([0, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1])  # the laws' deviations
_SCORES = np.array([0, 1 / 2, 1, 2, 4, 8, 16, 32])  # the same, in standard errors
_ROUNDS = 100
_BLOCK = 8192  # estimates at a time, which then stay in cache


class Learned(NamedTuple):
    kept: Array  # the posterior mean of each value, as a share of its estimate
    evidence: float  # the log-likelihood of the mixture, less that of all values being zero
    variance: Array  # of each value's posterior


def learn(estimates: Array, variances: Array, deviations: Array = _COUPLINGS) -> Learned:
    """One imagined value, spread over all the laws, keeps a few estimates from ruling any out."""
    squares = deviations[:, None] ** 2  # one row a law, so that the long axis is contiguous
    totals = squares + variances
    log_densities = -(estimates**2 / totals + np.log(totals)) / 2
    peaks = log_densities.max(axis=0)
    densities = np.exp(log_densities - peaks)
    blocks = np.array_split(densities, 1 + len(estimates) // _BLOCK, axis=1)
    shares = np.full(len(deviations), 1 / len(deviations))
    for _ in range(_ROUNDS):
        counts = shares * sum(block @ (1 / (shares @ block)) for block in blocks)
        shares = (counts + 1 / len(deviations)) / (len(estimates) + 1)
    mixed = shares @ densities
    laws, kept_by_law = densities * shares[:, None] / mixed, squares / totals
    kept = (laws * kept_by_law).sum(axis=0)
    variance = kept * variances + estimates**2 * (laws * (kept_by_law - kept) ** 2).sum(axis=0)
    return Learned(kept, float((np.log(mixed) + peaks - log_densities[0]).sum()), variance)


def evidence(scores: Array) -> float:
    """In nats, that normal scores are not all noise, be it that many are faint or a few clear."""
    return learn(scores.ravel(), np.ones(scores.size), _SCORES).evidence


def expected_squares(estimates: Array, variances: Array) -> Array:
    """Of the true values, under the normal prior that shrinks each as the mixture does."""
    kept = learn(estimates / np.sqrt(variances), np.ones(len(estimates)), _SCORES).kept
    return np.asarray((kept * estimates) ** 2 + kept * variances)
