"""The plain maximum of the KIM's likelihood, with textbook errors: one regression a unit."""

from functools import partial

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.threads import in_parallel
from spinfer.kinetic.design import (
    design_of,
    estimate_from,
    field_contrast,
    input_units,
    link_places,
)
from spinfer.kinetic.estimate import Errors, KineticEstimate
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic import maximum
from spinfer.logistic.design import Design

_SLOW = 2e12  # multiplications for all the targets' curvatures: about a minute


def estimate(data: Transitions) -> KineticEstimate:
    data.require_steps()
    design = design_of(data)
    weights = maximum.fit_all(design)
    errors = partial(
        _errors, design, weights, link_places(data), field_contrast(data, design), input_units(data)
    )
    slow = data.N * design.matrix.gram_cost > _SLOW
    return estimate_from(data, design, weights)._replace(errors=errors, slow_errors=slow)


def _errors(design: Design, weights: Array, links: Array, contrast: Array, units: Array) -> Errors:
    from scipy.special import chdtrc

    from spinfer.logistic import inference

    def errors_of(target: int) -> tuple[Array, ...]:
        own = weights[target]
        covariance = maximum.covariance(design, target, own)
        infinite = np.flatnonzero(np.isnan(own[:-1]))
        covariance[infinite, infinite] = 1  # any value: their errors are NaN like their weights
        errors, blocks = np.sqrt(covariance.diagonal()), inference.blocks_of(covariance, links)
        p = chdtrc(links.shape[1], inference.chi_squared(own[links] / errors[links], blocks))
        h = np.sqrt(contrast @ covariance @ contrast)
        return blocks, p, errors[design.links : -1] / units, h

    rows = in_parallel(errors_of, range(design.targets), "standard errors", design.large)
    return Errors(*map(np.array, zip(*rows, strict=True)))
