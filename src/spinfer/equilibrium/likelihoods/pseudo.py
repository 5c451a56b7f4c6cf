"""Pseudo-likelihood (Aurell & Ekeberg, Phys. Rev. Lett. 108, 090201), summed over groups."""

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.core.result import NoEstimate
from spinfer.equilibrium.histogram import GroupEstimate, Histogram
from spinfer.equilibrium.likelihoods import jackknife
from spinfer.equilibrium.likelihoods.regression import GroupRegression, Hessian, of_groups
from spinfer.equilibrium.parameters import Parameters


def estimate(data: Histogram) -> GroupEstimate:
    """The maximum, with one field a group.

    It never uses the weights of the peaks, so it is right however they were sampled.
    """
    data.require_spread()
    parameters = Parameters(data)
    regression = GroupRegression(data, of_groups(data), parameters.paired)
    vector, hessian, converged = regression.maximum()
    if not converged:
        narrow = [name for name, S in zip(data.names, data.sums.T, strict=True) if len(set(S)) < 4]
        raise NoEstimate(
            f"the spins of group {listed(narrow or data.names)} are perfectly separated by the"
            " others, so the likelihood has no finite maximum; collect more samples, or use"
            " method standard for a rough estimate"
        )
    return with_errors(parameters, regression, vector, hessian)[0]


def with_errors(
    parameters: Parameters, regression: GroupRegression, vector: Array, hessian: Hessian
) -> tuple[GroupEstimate, Array]:
    """The estimate, whose h are the groups' mean fields, and the error of every field."""
    J, fields = np.split(vector, [regression.n_couplings])
    errors = jackknife.Jackknife(np.full((len(parameters),) * 2, np.nan), fields * np.nan)
    if regression.data.has_errors:
        errors = jackknife.errors(regression, vector, hessian)
    reported = np.concatenate([J, regression.mean_fields(vector)])
    result = parameters.estimate(reported, errors.covariance, errors.influences)
    return result, np.sqrt(errors.field_variances)
