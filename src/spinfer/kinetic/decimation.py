"""Links chosen by decimation, the second of the sparse methods that CLMT name."""

from spinfer.kinetic.adjustment import select_links
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic import decimation


def estimate(data: Transitions) -> KineticEstimate:
    return select_links(data, decimation.fit_all)
