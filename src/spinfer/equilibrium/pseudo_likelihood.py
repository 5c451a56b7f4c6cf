"""Pseudo-likelihood (Aurell & Ekeberg, Phys. Rev. Lett. 108, 090201), summed over groups."""

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.core.result import NoEstimate
from spinfer.equilibrium import jackknife
from spinfer.equilibrium.histogram import Estimate, Histogram
from spinfer.equilibrium.parameters import Parameters
from spinfer.equilibrium.regression import Outcomes, Regression, of_groups


def estimate(data: Histogram) -> Estimate:
    """With one field a group.

    It never uses the weights of the peaks, so it is right however they were sampled.
    """
    return with_outcomes(data, of_groups(data), Parameters(data))[0]


def with_outcomes(
    data: Histogram, outcomes: list[Outcomes], parameters: Parameters
) -> tuple[Estimate, Array, Array]:
    """The estimate, whose h are the groups' mean fields, and all the fields with their errors."""
    data.require_spread()
    regression = Regression(data, outcomes, parameters.paired)
    vector, hessian, converged = regression.maximum()
    if not converged:
        narrow = [name for name, S in zip(data.names, data.sums.T, strict=True) if len(set(S)) < 4]
        raise NoEstimate(
            f"the spins of group {listed(narrow or data.names)} are perfectly separated by the"
            " others, so the likelihood has no finite maximum; collect more samples, or use"
            " method standard for a rough estimate"
        )
    J, fields = np.split(vector, [regression.couplings])
    errors = jackknife.Errors(np.full((len(parameters),) * 2, np.nan), fields * np.nan)
    if data.has_errors:
        errors = jackknife.errors(regression, vector, hessian)
    reported = np.concatenate([J, regression.mean_fields(vector)])
    result = parameters.estimate(reported, errors.covariance, *errors.notes)
    return result, fields, np.sqrt(errors.field_variances)
