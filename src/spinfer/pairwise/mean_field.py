"""The naive mean-field inversion: a closed form, valid for weak couplings."""

import numpy as np

from spinfer.core.result import NoEstimate
from spinfer.pairwise.answers import Answers
from spinfer.pairwise.estimate import PairwiseEstimate, Parameters


def estimate(data: Answers) -> PairwiseEstimate:
    """J = -C⁻¹ off the diagonal, and h = atanh m - J m.

    After Kappen & Rodríguez, Neural Computation 10, 1137. Each covariance is taken over the rows
    that have both answers.
    """
    m, rows = data.means(), data.weights.sum()
    if not data.complete:
        answered = (data.spins != 0) * np.sqrt(data.weights)[:, None]
        rows = np.maximum(answered.T @ answered, 1e-300)
    C = data.scatter / rows
    try:
        singular = (np.linalg.cholesky(C).diagonal() ** 2 < 1e-10 * C.diagonal()).any()
    except np.linalg.LinAlgError:
        singular = True
    if singular:
        raise NoEstimate(
            "the covariance of the answers has no positive inverse: some units repeat others, or"
            " the rows are too few or have too many gaps; use method pseudo-likelihood"
        )
    precision = np.linalg.inv(C)
    J = -(precision + precision.T) / 2
    np.fill_diagonal(J, 0)
    return PairwiseEstimate(Parameters(J, (np.arctanh(m) - J @ m)[:, None]))
