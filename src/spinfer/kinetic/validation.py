"""Judge fits on steps that they have not seen."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spinfer import methods
from spinfer.core import runs
from spinfer.core.arrays import Array, widen
from spinfer.core.network import FALSE_DISCOVERY_RATE, q_values
from spinfer.core.result import Z95, NoEstimate
from spinfer.core.scores import NATS_A_BIT, error_of_mean, ratio
from spinfer.core.threads import in_parallel
from spinfer.kinetic.design import link_fields, link_matrix
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.fitting import Fit, without_constant
from spinfer.kinetic.models import copying_probability
from spinfer.kinetic.transitions import Transitions, transitions
from spinfer.kinetic.vdar.fitting import fit_transitions
from spinfer.logistic.likelihood import log_probability
from spinfer.logistic.matrix import Matrix
from spinfer.logistic.regression import Regression

if TYPE_CHECKING:
    import pandas as pd

_BLOCKS = 20  # of held-out steps; their scatter gives an error that allows for correlations
_BINS = 20
_ROUNDING = 1e-9  # bits; with one spin the two models are the same


class HeldOut(NamedTuple):
    """How a fit to the earlier steps predicts the last `steps`.

    `scores` has each unit's mean log₂-likelihood: under the `model`, under the `baseline`, which is
    the same model without links between different units, and as an `independent` coin. It also has
    the unit's `gain` from the links, and `gain_se`; the fields of those names are for all units.
    `calibration` has the predicted and observed shares of up spins, in bins of the prediction.
    """

    steps: int
    scores: pd.DataFrame
    calibration: pd.DataFrame
    gain: float
    gain_se: float


@dataclass(frozen=True, repr=False)
class Comparison:
    """Held-out log-likelihoods, in bits for one spin and step. `se` is of their difference."""

    kim: float
    vdar: float
    se: float
    steps: int
    spins: int

    @property
    def preferred(self) -> str:
        """`KIM` or `VDAR` if the difference passes its 95% interval, or else `neither`."""
        if np.isfinite(self.vdar) and abs(self.kim - self.vdar) <= Z95 * self.se + _ROUNDING:
            return "neither"
        return "KIM" if self.kim > self.vdar else "VDAR"

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        difference = f"difference {self.kim - self.vdar:+.5f} ± {self.se:.5f}"
        if not np.isfinite(self.vdar):
            difference = "VDAR gave probability zero to something that happened"
        return [
            f"Held-out log-likelihood over {self.steps:,} steps of {self.spins:,} units, in bits:",
            f"  KIM {self.kim:.5f}, VDAR {self.vdar:.5f}; {difference}",
            f"  Preferred: {self.preferred}",
        ]


def hold_out(
    spins: Any,
    method: str = methods.DEFAULT["kinetic"],
    *,
    share: float = 0.2,
    trials: Any = None,
    missing: str = "drop",
    names: Iterable[object] | None = None,
    lags: int | None = None,
    inputs: Any = None,
    **options: Any,
) -> HeldOut:
    """Fit the KIM without the last `share` of the steps, and predict those.

    Given a `Fit` in place of the spins, repeat that fit. Nothing of it is carried over.
    """
    import pandas as pd

    if isinstance(spins, Fit):
        early, late = spins.given.split(share)
        fit = spins.repeated_on(early)
    else:
        methods.find("kinetic", method, absent=missing == "absent")
        early, late = transitions(spins, trials, missing, names, lags, inputs).split(share)
        fit = Fit(early, method, **options)
    units = late.names
    early, late = (part.select(fit.varying) for part in (fit.data, late.with_lags(fit.data.lags)))
    blocks = runs.blocks(len(late), _BLOCKS)
    predict = _Predictor(_with_sure_links(fit), early, late)

    def score(unit: int) -> tuple[Array, Array]:
        outcome = late.series(unit)[late.steps]
        fields, seen = predict(unit), outcome != 0
        if np.isnan(fields).any():
            return np.zeros((4, _BLOCKS)), np.zeros((3, _BINS))
        values = [*log_probability(fields, outcome) / NATS_A_BIT, 1]
        up = (1 + np.tanh(fields[0])) / 2
        bins = np.minimum((up * _BINS).astype(int), _BINS - 1)
        return (
            np.array([np.bincount(blocks, seen * value, _BLOCKS) for value in values]),
            np.array([np.bincount(bins, seen * value, _BINS) for value in (up, outcome > 0, 1)]),
        )

    scored = in_parallel(score, range(late.N), "predicting", len(early) > 20_000)
    totals, bins = map(np.array, zip(*scored, strict=True))
    model, baseline, independent, sizes = totals.transpose(1, 2, 0)  # each [block, unit]
    counts = sizes.sum(axis=0)
    columns = {"model": model, "baseline": baseline, "independent": independent}
    columns = {name: ratio(values.sum(axis=0), counts) for name, values in columns.items()}
    columns["gain"], columns["gain_se"] = _mean_and_error(model - baseline, sizes)
    scores = pd.DataFrame({name: widen(each, fit.varying, (0,)) for name, each in columns.items()})
    scores.insert(0, "unit", units)
    predicted, observed, count = bins.sum(axis=0)[:, bins[:, 2].any(axis=0)]
    shares = {
        "predicted": predicted / count,
        "observed": observed / count,
        "count": count.astype(int),
    }
    gain, error = _mean_and_error((model - baseline).sum(axis=1), sizes.sum(axis=1))
    return HeldOut(len(late), scores, pd.DataFrame(shares), float(gain), float(error))


def compare(
    spins: Any,
    *,
    share: float = 0.2,
    trials: Any = None,
    names: Iterable[object] | None = None,
    lags: int = 1,
    signed: bool = False,
) -> Comparison:
    """Fit both models by maximum likelihood without the last steps, and score them on those."""
    early, late = transitions(spins, trials, "drop", names, lags).dense().split(share)
    varying, early = without_constant(early)
    late = late.select(varying)
    kim, vdar = Fit(early, "likelihood"), fit_transitions(early, signed=signed)
    fitted = np.isfinite(kim.h) & np.isfinite(vdar.nu)
    if not fitted.any() or len(late) < _BLOCKS:
        why = "; ".join(kim.notes + vdar.notes) or f"{len(late)} held-out steps are too few"
        raise NoEstimate(f"the models cannot be compared: {why}")
    J, totals = np.hstack(list(np.nan_to_num(kim.J_by_lag))), []
    for steps in np.array_split(late.steps, max(_BLOCKS, len(late) * late.N // 1_000_000)):
        block = replace(late, steps=steps)
        past, present = block.pasts(), block.before(0)
        up = copying_probability(vdar.nu, vdar.lam, vdar.chi, past)
        with np.errstate(divide="ignore"):
            copied = np.log(np.where(present > 0, up, 1 - up).clip(0))
        logistic = log_probability(past @ J.T + kim.h, present)
        totals.append(
            [logistic[:, fitted].sum(), copied[:, fitted].sum(), len(steps) * fitted.sum()]
        )
    logistic, copied, sizes = np.transpose(totals) / [[NATS_A_BIT], [NATS_A_BIT], [1]]
    se = _mean_and_error(logistic - copied, sizes)[1] if np.isfinite(copied).all() else np.nan
    means = (float(total.sum() / sizes.sum()) for total in (logistic, copied))
    return Comparison(next(means), next(means), float(se), len(late), int(fitted.sum()))


def _with_sure_links(fit: Fit) -> KineticEstimate:
    """Under a drive, the couplings that are no links count toward the drive.

    Their noise is that of the bias with the sign reversed, so they would seem to help.
    """
    found, others = fit.estimate, ~np.eye(len(fit.names), dtype=bool)
    if found.adjustment is None or not found.adjustment.bias.any() or fit.J_se is None:
        return found
    doubtful = np.zeros(others.shape, bool)
    doubtful[others] = q_values(fit.pairs().p) >= FALSE_DISCOVERY_RATE
    moved = np.where(doubtful[np.ix_(fit.varying, fit.varying)], found.J, 0)
    adjustment = replace(found.adjustment, bias=found.adjustment.bias + moved.swapaxes(0, 1))
    return found._replace(J=found.J - moved, adjustment=adjustment)


class _Predictor:
    """A unit's fields at the late steps: by the model, without its links, and by its mean alone."""

    def __init__(self, estimate: KineticEstimate, early: Transitions, late: Transitions) -> None:
        self.estimate, self.early, self.late = estimate, early, late
        self.both = replace(early, steps=np.r_[early.steps, late.steps])
        self.links = link_matrix(self.both)

    def __call__(self, unit: int) -> Array:
        early, both, estimate = self.early, self.both, self.estimate
        series, inputs = early.series(unit), both.inputs[both.steps]
        up, down = ((series[early.steps] == spin).astype(float) for spin in (1, -1))
        model = link_fields(self.links, estimate.J.reshape(-1, both.N, both.N)[:, unit])
        model += estimate.h[unit]
        if estimate.input_weights is not None:
            model += inputs @ estimate.input_weights[unit]
        adjusted = []
        if estimate.adjustment and np.isfinite(model).all():
            adjusted = [estimate.adjustment.field(unit, both, self.links)]
            model = self._fitted(adjusted, up, down, model)
        own = [series[both.steps - lag - 1] for lag in range(both.lags)]
        baseline = self._fitted([*own, *inputs.T, *adjusted], up, down, np.zeros(len(both)))
        coin = np.log(up.sum() / down.sum()) / 2 if up.any() and down.any() else np.nan
        return np.array([model, baseline, np.full(len(both), coin)])[:, len(early) :]

    def _fitted(self, columns: list[Array], up: Array, down: Array, offset: Array) -> Array:
        """The field at all the steps, by a regression on the early ones."""
        from spinfer.logistic import ridge

        count = len(self.early)
        scaled = [(each - each[:count].mean()) / (each[:count].std() or 1) for each in columns]
        dense = np.array([*scaled, np.ones(len(offset))], np.float32)
        early = Regression(Matrix(dense[:, :count].copy()), up, down, 0, offset=offset[:count])
        return offset + Matrix(dense).fields(ridge.fit(early, 1e-3, firth=True).weights)


def _mean_and_error(totals: Array, sizes: Array) -> tuple[Array, Array]:
    """The mean over all the blocks, which run along the first axis, and its standard error."""
    count = sizes.sum(axis=0)
    mean = ratio(totals.sum(axis=0), count)
    return mean, error_of_mean(totals, sizes, mean, count)
