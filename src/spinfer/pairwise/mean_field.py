"""The naive mean-field inversion: a closed form, valid for weak couplings."""

import numpy as np

from spinfer.core.result import NoEstimate
from spinfer.pairwise.answers import Answers
from spinfer.pairwise.estimate import PairwiseEstimate, Parameters


def estimate(data: Answers) -> PairwiseEstimate:
    """J = -C⁻¹ off the diagonal, and h = atanh m - J m.

    Each covariance is taken over the rows that have both answers.
    """
    m, root, answered = data.means(), np.sqrt(data.weights)[:, None], data.spins != 0
    centred = (data.spins - m) * root
    if data.complete:
        C = centred.T @ centred / data.weights.sum()
    else:
        centred, present = centred * answered, root * answered
        C = centred.T @ centred / np.maximum(present.T @ present, 1e-300)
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
