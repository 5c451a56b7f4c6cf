"""Links chosen by the lasso, the first of the sparse methods that CLMT name."""

import numpy as np

from spinfer.kinetic.adjustment import select_links
from spinfer.kinetic.design import design_of, estimate_from
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic import lasso


def estimate(data: Transitions, penalty: float | None = None) -> KineticEstimate:
    """With a `penalty`, the penalized maximum of the plain model."""
    if penalty is None:
        return select_links(data, lasso.fit_all)
    design = design_of(data)
    return estimate_from(data, design, np.array(lasso.fit_all(design, penalty)))
