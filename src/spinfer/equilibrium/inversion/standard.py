"""The inversion formulas for a single state."""

import numpy as np

from spinfer.equilibrium.histogram import GroupEstimate, Histogram


def estimate(data: Histogram) -> GroupEstimate:
    """FV, Eqs. 23-24, of which Eqs. 11-12 are the case of one group::

        J = (P⁻¹ - χ⁻¹) D_α⁻¹        P = diag(1 - m²),  χ_lr = N_r cov(m_l, m_r)
        h = atanh(m) - J D_α m

    Exact as N grows, for a sample that stays in one state.
    """
    data.require_large_groups()
    data.require_spread()
    m, covariance = data.moments()
    shares = data.sizes / data.sizes.sum()
    J = (np.diag(1 / (1 - m**2)) - np.linalg.inv(covariance * data.sizes)) / shares
    J = (J + J.T) / 2
    return GroupEstimate(J, np.arctanh(m) - J @ (shares * m))
