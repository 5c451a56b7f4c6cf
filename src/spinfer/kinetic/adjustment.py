"""Which units need terms for their own history, for earlier inputs or for a shared drive.

A drive and weak coupling between all the units look alike, so a term is added only if the data
reject the model without it: if steps before the model's lags still help to predict. A KIM has no
such memory, and keeps its plain design.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from spinfer.core.arrays import Array, listed
from spinfer.core.threads import in_parallel
from spinfer.kinetic.design import design_of, estimate_from
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.terms import DRIVES, Terms
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic.design import Design, Redundant
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import best_constant

_LEAST_GAIN = 1.5  # over what chance gives, for a term that all the units get
_OUTSTANDING = 4  # deviations, robustly estimated
_RARE = 0.25  # of the steps
_LEVEL = 1e-4  # at which that gain must also be significant


@dataclass(frozen=True)
class Adjustment:
    terms: Terms
    history: Array  # for each unit, whether it has that term
    latency: Array  # the same for earlier inputs
    drives: Array  # the same for the common and the local drive, shape (units, drives)
    clear_links: Array  # the couplings that stand out in the plain fit, shape (N, lags, N)

    def columns(self, unit: int, steps: Array) -> Array:
        """A unit's terms at these steps, standardized over the steps being fitted."""
        parts = [self.terms.history(unit)] if self.history[unit] else []
        if self.latency[unit]:
            parts.append(self.terms.earlier_inputs)
        parts += [
            self.terms.drive(int(k), unit, self.clear_links[:, :, unit].T)
            for k in np.flatnonzero(self.drives[unit])
        ]
        return self._standardized(parts, steps)

    def stand_ins(self, unit: int, steps: Array) -> Array:
        """What a model without links needs besides, to see a unit's drives as well."""
        drives = np.flatnonzero(self.drives[unit]).tolist()
        return self._standardized([self.terms.recent_drive(k, unit) for k in drives], steps)

    def _standardized(self, parts: list[Array], steps: Array) -> Array:
        columns = []
        for column in (column for part in parts for column in part):
            fitted = self.terms.data.at_steps(column)
            if (spread := fitted.std()) > 1e-9:
                wanted = fitted if steps is self.terms.data.steps else column[steps]
                columns.append((wanted - fitted.mean()) / spread)
        return np.array(columns, np.float32).reshape(-1, len(steps))

    def added_to(self, design: Design) -> Design:
        if not (self.history.any() or self.latency.any() or self.drives.any()):
            return design
        return replace(design, own_columns=lambda unit: self.columns(unit, self.terms.data.steps))

    def on(self, data: Transitions) -> "Adjustment":
        """The same choice of terms, built from other steps."""
        return replace(self, terms=Terms(data))

    def describe(self) -> tuple[str, ...]:
        names, said = np.array(self.terms.data.names), []
        if self.history.any():
            whose = "each unit" if self.history.all() else f"unit {listed(names[self.history])}"
            said.append(f"the history of {whose}, over its last {self.terms.history_reach} steps")
        if self.latency.any():
            said.append("earlier values of the inputs")
        if (driven := self.drives.any(axis=1)).any():
            which = "the units" if driven.all() else f"unit {listed(names[driven])} and the others"
            said.append(f"slow activity that {which} share")
        return tuple(said)

    def estimate_from(self, design: Design, rows: list[Array]) -> KineticEstimate:
        """The parameters, from the weights of each target's own regression.

        The terms are no part of a KIM, so h is the field that gives each unit its observed rate
        without them. That also undoes the pull of bias reduction on the rate of a rare unit.
        """

        def split(unit: int) -> tuple[Array, Array]:
            shared, (up, down) = design.without_own(rows[unit]), design.outcomes(unit)
            own = np.append(np.nan_to_num(rows[unit][len(shared) - 1 : -1]), 0)
            rare = min(up.sum(), down.sum()) < _RARE * (up.sum() + down.sum())
            if np.isnan(shared[:-1]).all() or not (len(own) > 1 or rare):
                return shared, own
            if np.isnan(shared[-1]) and np.isnan(shared[:-1]).any():  # an infinite coupling
                return shared, own
            field = design.matrix.fields(np.append(np.nan_to_num(shared[:-1]), 0))
            shared[-1] = best_constant(field, up, down)
            if data.causal and len(own) > 1:
                field += own[:-1] @ self.columns(unit, data.steps)
                own[-1] = best_constant(field, up, down) - shared[-1]
            return shared, own

        data = self.terms.data
        shared, own = zip(*in_parallel(split, range(data.N), "fields", design.large), strict=True)
        estimate = estimate_from(data, design, np.array(shared))
        return estimate._replace(adjustment=self, adjustment_weights=list(own))


def choose(data: Transitions, design: Design, weights: Array) -> Adjustment:
    """Add each term in turn where its score test, at the plain model's `weights`, calls for it.

    All the units get a term that is clearly needed on average. Otherwise each follows its own BIC.
    """
    if len(data) < 2 * design.matrix.width + 50:  # too few steps to test anything
        return _unadjusted(data)
    terms = Terms(data)
    latency = _unexplained(design, data.at_steps(terms.earlier_inputs).copy())
    common = _unexplained(design, data.at_steps(terms.old_common_drive()))

    def score_and_variance(unit: int) -> tuple[Array, Array, list[int]]:
        _, score, curvature = design.regression(unit).at(design.matrix.fields(weights[unit]))
        own = terms.centred(unit)
        known = [np.ones(len(data), np.float32)] + [
            data.at_steps(own, lag + 1) for lag in range(data.lags)
        ]
        local = _unexplained(design, data.at_steps(terms.old_local_drive(unit)))
        parts = [np.array(known), data.at_steps(terms.history(unit)), latency, common, local]
        matrix = Matrix(np.vstack(parts))
        # Half of the variance is the observed one, which keeps single rare spikes from deciding.
        variance = matrix.gram((curvature + score**2) / 2, np.float32)
        return matrix.products(score), variance, list(map(len, parts))

    tests = in_parallel(score_and_variance, range(data.N), "testing for memory", design.large)
    score, variance, (sizes, *_) = map(np.array, zip(*tests, strict=True))
    known, *candidates = np.split(np.arange(sizes.sum()), sizes.cumsum()[:-1])

    chance = 1 + design.matrix.width / len(data)  # the gain in 2 log L of one useless column
    included, needed = np.zeros(score.shape, bool), []
    included[:, known] = True
    for place, columns in enumerate(candidates):
        trial = included.copy()
        trial[:, columns] = True
        gain = _statistic(score, variance, trial) - _statistic(score, variance, included)
        total = len(columns) * data.N
        everywhere = total > 0 and gain.sum() > max(
            _LEAST_GAIN * chance * total, chdtri(total, _LEVEL)
        )
        needed.append(everywhere | (gain > len(columns) * np.log(len(data)) + 2 * np.log(data.N)))
        # A unit's own past is part of the common drive here, so the later tests allow for it.
        included[:, columns] = needed[-1][:, None] if place else True
    return Adjustment(
        terms,
        needed[0],
        needed[1],
        np.column_stack(needed[2:]),
        _clear_links(design, weights, variance[:, 0, 0]),
    )


def select_links(data: Transitions, fit_all: Callable[[Design], list[Array]]) -> KineticEstimate:
    """Let a sparse method choose the links, and choose again beside any terms that are needed."""
    plain, chosen = design_of(data, ordered=True), _unadjusted(data)
    weights = fit_all(plain)
    with suppress(Redundant):  # a sparse model may have an estimate where the test has none
        chosen = choose(data, plain, np.nan_to_num(weights))
    design = chosen.added_to(plain)
    if design is plain:
        return estimate_from(data, plain, np.array(weights))._replace(adjustment=chosen)
    return chosen.estimate_from(design, fit_all(design))


def _unadjusted(data: Transitions) -> Adjustment:
    none = np.zeros((data.N, 2 + len(DRIVES)), bool)
    return Adjustment(Terms(data), none[:, 0], none[:, 1], none[:, 2:], np.empty(0))


def _clear_links(design: Design, weights: Array, curvature: Array) -> Array:
    """The couplings that stand out from their rows and columns and from their reverse, as those
    that a drive gives do not. The others are zero."""
    N, precision = design.targets, design.moments[1].diagonal()[: design.links]
    errors = np.sqrt(np.outer(design.matrix.rows / curvature, precision)).reshape(N, -1, N)
    excess = np.nan_to_num(weights[:, : design.links]).reshape(N, -1, N)
    for axis in (2, 0):
        excess = excess - np.median(excess, axis=axis, keepdims=True)
    margins = (np.abs(excess) - np.abs(excess.T)) / np.maximum(errors, errors.T)
    return np.asarray(excess * (margins > _OUTSTANDING * max(1.48 * np.median(np.abs(margins)), 1)))


def _unexplained(design: Design, columns: Array) -> Array:
    """The columns less their least-squares fit on the design."""
    mean, precision = design.moments
    for column in columns:
        centred = column - column.mean(dtype=float)
        slopes = precision @ design.matrix.products(centred)[:-1]
        column[:] = centred - design.matrix.fields(np.append(slopes, -slopes @ mean))
    return columns


def _statistic(score: Array, variance: Array, used: Array) -> Array:
    """Each unit's score statistic, for the columns that it uses."""
    scale = used / np.sqrt(np.diagonal(variance, axis1=1, axis2=2) + 1e-30)
    correlation = variance * scale[:, :, None] * scale[:, None, :] + 1e-4 * np.eye(score.shape[1])
    scaled = (score * scale)[..., None]
    return np.asarray((scaled.mT @ np.linalg.solve(correlation, scaled))[:, 0, 0])
