"""Links chosen by the lasso or by decimation, the two sparse methods that CLMT name."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.adjusted import fitting
from spinfer.kinetic.adjusted.coincidences import Coincidences
from spinfer.kinetic.adjusted.constants import EVIDENCE
from spinfer.kinetic.adjusted.stretches import Predictor
from spinfer.kinetic.design import design_of, estimate_from, link_matrix
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic import decimation, lasso
from spinfer.logistic.design import Design


def by_lasso(data: Transitions, penalty: float | None = None) -> KineticEstimate:
    """With a `penalty`, the penalized maximum of the plain model."""
    if penalty is None:
        return _selected(data, lasso.fit_all)
    design = design_of(data)
    return estimate_from(data, design, np.array(lasso.fit_all(design, penalty)))


def by_decimation(data: Transitions) -> KineticEstimate:
    return _selected(data, decimation.fit_all)


def _selected(data: Transitions, select: Callable[[Design], list[Array]]) -> KineticEstimate:
    """If the links may leave a memory, choose again beside the default method's adjustment."""
    design = design_of(data, ordered=True)
    weights = np.array(select(design))
    if len(data) < 2 * design.matrix.width or not _leaves_memory(data, design, weights):
        return estimate_from(data, design, weights)
    adjustment = fitting.estimate(replace(data, lags_are_free=False)).adjustment
    links = link_matrix(data)
    beside = replace(design, own_columns=lambda unit: adjustment.field(unit, data, links)[None])
    weights = np.array([design.without_own(row) for row in select(beside)])
    found = estimate_from(data, design, fitting.with_observed_rates(design, weights))
    return found._replace(adjustment=adjustment)


def _leaves_memory(data: Transitions, design: Design, weights: Array) -> bool:
    if len(data.edges) > 2:  # short trials have no later lag to show that their base rates differ
        return True
    coincidences = Coincidences(Predictor.of(data, design, weights))
    return coincidences.evidence_of_drive() > EVIDENCE or coincidences.shows_own_memory()
