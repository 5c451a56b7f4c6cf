"""The regressions, at as many lags as the links take, less the bias that a drive gives them."""

from dataclasses import dataclass

import numpy as np

from spinfer.core import robust
from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.core.threads import in_parallel
from spinfer.kinetic.adjusted import controls
from spinfer.kinetic.adjusted.coincidences import Coincidences
from spinfer.kinetic.adjusted.constants import EVIDENCE
from spinfer.kinetic.adjusted.drives import Bias, bias_of, no_bias
from spinfer.kinetic.adjusted.regressions import Regressions, Target
from spinfer.kinetic.adjusted.terms import FittedTerms
from spinfer.kinetic.design import estimate_from, input_units, link_fields
from spinfer.kinetic.estimate import Errors, KineticEstimate
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic import inference, ridge
from spinfer.logistic.counts import count
from spinfer.logistic.design import Design, Redundant
from spinfer.logistic.matrix import Matrix

_CLOSE_TIE = 0.2  # a correlation of residuals within a step


@dataclass(frozen=True)
class Adjustment:
    """All that the fit puts down to anything but its links, fields and inputs."""

    terms: FittedTerms
    bias: Array  # (target, lag, source)
    description: tuple[str, ...]
    cautions: tuple[str, ...]

    def field(self, unit: int, steps: Transitions, links: Matrix) -> Array:
        """Its part in a unit's field, up to a constant. `links` is the steps' `link_matrix`."""
        return steps.at_steps(self.terms.field(unit)) + link_fields(links, self.bias[unit])


def estimate(data: Transitions, drives: str = "yes") -> KineticEstimate:
    with_drives = drives == "yes" and data.N > 1
    if with_drives:
        data.require_steps()
        controls.require(data)
    fitted, coincidences = _with_enough_lags(data)
    data, targets, N, L = fitted.data, fitted.targets, data.N, fitted.data.lags
    # A KIM has no memory past its lags, neither a unit's own nor between units.
    own_memory, late_responses = fitted.evidence_of_terms()
    evidence = max(own_memory, coincidences.evidence_of_drive())
    bias = bias_of(fitted.predictor(), coincidences, evidence) if with_drives else no_bias(data)

    couplings = (targets.shared[:, : N * L].reshape(N, L, N) - bias.couplings).mT
    # Firth's half count would turn two rare units that never coincide into a strong link.
    under_one_count = targets.covariance.diagonal(0, 2, 3) * targets.skew**2 > 1
    couplings = np.where(under_one_count & (targets.skew * couplings > 0), 0, couplings)
    errors = _errors(data, targets, couplings, bias)
    weights = np.hstack([couplings.mT.reshape(N, -1), targets.shared[:, N * L :]])
    found = estimate_from(data, fitted.design, with_observed_rates(fitted.design, weights))

    reach = fitted.terms.history_windows[-1]
    applied = {
        f"each unit's history, over its last {reach} steps": own_memory > EVIDENCE,
        "earlier values of the inputs": late_responses > EVIDENCE,
        "any differences between the trials, or between their steps": bool(fitted.terms.levels),
        "any activity that the units share": bias.chance > 0.5,
    }
    description = tuple(what for what, applies in applied.items() if applies)
    cautions = _cautions(couplings.mT, bias, coincidences, data)
    adjustment = Adjustment(fitted.fitted_terms(), bias.couplings, description, cautions)
    return found._replace(errors=errors, adjustment=adjustment)


def _cautions(
    couplings: Array, bias: Bias, coincidences: Coincidences, data: Transitions
) -> tuple[str, ...]:
    """The signs of the cases that the method cannot mend."""
    cautions, others = [], ~np.eye(len(couplings), dtype=bool)
    if further := coincidences.further_lags:
        cautions.append(
            f"Some links act as late as lag {couplings.shape[1] + further}, and are missed."
            " Give more lags, or longer stretches without gaps."
        )
    elif data.lags > 1 and not data.lags_are_free and bias.chance > 0.5:
        cautions.append(
            "Under shared activity, each spare lag costs power. If the number of lags is left"
            " out, the fit takes only those that the links need."
        )
    tie = np.median(np.abs(coincidences.same_step * others).max(axis=1))
    if tie > max(_CLOSE_TIE, 5 / np.sqrt(len(data))):
        cautions.append(
            f"The units share noise within a step (a correlation of {tie:.2f} with the nearest)."
            " Shared input that lasts about a step can pass for links."
        )
    removed, left = (each.sum(axis=1)[others] for each in (bias.couplings, couplings))
    if np.nansum(removed**2) > np.nansum(left**2):
        cautions.append(
            "Most of the plain couplings were put down to shared activity. In a densely coupled"
            " network, units that were not recorded would look the same."
        )
    return tuple(cautions)


def with_observed_rates(design: Design, weights: Array) -> Array:
    """The weights, with the constant that gives each unit its observed rate without any terms."""

    def constant(unit: int) -> float:
        if np.isnan(weights[unit, -1]):
            return np.nan
        offset = design.matrix.fields(np.append(np.nan_to_num(weights[unit, :-1]), 0))
        return ridge.best_constant(*_pooled(offset, *design.outcomes(unit)))

    constants = in_parallel(constant, range(len(weights)), "fields", design.large)
    return np.c_[weights[:, :-1], constants]


def _pooled(fields: Array, up: Array, down: Array) -> tuple[Array, Array, Array]:
    """Rows whose fields are within 0.002 count as one, at their mean field."""
    bins = ((fields - fields.min()) * 500).astype(np.intp)
    totals, up, down = (np.bincount(bins, each) for each in (fields * (up + down), up, down))
    return totals / np.maximum(up + down, 1), up, down


def _with_enough_lags(data: Transitions) -> tuple[Regressions, Coincidences]:
    fitted = Regressions(data)
    while True:
        coincidences = Coincidences(fitted.predictor())
        if not data.lags_are_free or not (further := coincidences.further_lags):
            return fitted, coincidences
        try:
            longer = data.with_lags(fitted.data.lags + further)
            controls.require(longer)
            fitted = Regressions(longer)
        except NoEstimate, Redundant:  # these data cannot bear more lags
            return fitted, coincidences


def _errors(data: Transitions, targets: Target, couplings: Array, bias: Bias) -> Errors:
    covariance = targets.covariance + bias.covariance
    variances, of_regressions = (
        each.diagonal(0, 2, 3) for each in (covariance, targets.covariance)
    )
    influences = targets.influences.swapaxes(0, 1)
    shares = (influences**2 / of_regressions.astype(np.float32)).mean(axis=3)
    dispersion = robust.dispersion(shares.sum(axis=0, dtype=float), (shares**2).sum(axis=0))
    # The bias is a count as well, and its skew works against the coupling's.
    skew = targets.skew * np.maximum(2 * of_regressions / variances - 1, 0)
    # Firth's estimate is where the count, with a half added, is the expected one.
    z = count(-skew / 2, 1 / variances, skew, couplings).z
    if data.lags > 1:  # a joint test needs scores in line with their covariance, as Wald's are
        wald = couplings / np.sqrt(variances)
        z = z.clip(np.minimum(wald, 0), np.maximum(wald, 0))
    p = dispersion.p_values(inference.chi_squared(z, covariance), data.lags)

    others = robust.dispersion_of(targets.other_influences.swapaxes(0, 1), targets.other_variances)
    of_others = targets.other_variances * others.widening**2
    of_others[:, -1] += bias.covariance.sum(axis=(2, 3)) @ data.means**2
    inputs, h = np.sqrt(of_others[:, :-1]) / input_units(data), np.sqrt(of_others[:, -1])
    covariance *= dispersion.widening[..., None, None] ** 2
    return Errors(covariance, p, inputs, h, influences - bias.influences)
