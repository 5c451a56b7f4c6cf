"""Judge fits on steps that they have not seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spinfer import methods
from spinfer.core.arrays import Array
from spinfer.core.result import Z95, NoEstimate
from spinfer.kinetic.fitting import Fit, without_constant
from spinfer.kinetic.models import copying_probability
from spinfer.kinetic.transitions import Transitions, transitions
from spinfer.kinetic.vdar_fitting import fit_transitions

if TYPE_CHECKING:
    import pandas as pd

_BLOCKS = 20  # of held-out steps; their scatter gives an error that allows for correlations
_BINS = 20


class HeldOut(NamedTuple):
    """How a fit to the earlier steps predicts the last `steps`.

    `scores` has each unit's mean log-likelihood, under the model and as an independent coin.
    `calibration` has the predicted and observed shares of up spins, in bins of the prediction.
    """

    steps: int
    scores: "pd.DataFrame"
    calibration: "pd.DataFrame"


@dataclass(frozen=True, repr=False)
class Comparison:
    """Held-out log-likelihoods, in nats for one spin and step. `se` is of their difference."""

    kim: float
    vdar: float
    se: float
    steps: int
    spins: int

    @property
    def preferred(self) -> str:
        """`KIM` or `VDAR` if the difference passes its 95% interval, or else `neither`."""
        if np.isfinite(self.vdar) and abs(self.kim - self.vdar) <= Z95 * self.se:
            return "neither"
        return "KIM" if self.kim > self.vdar else "VDAR"

    def __repr__(self) -> str:
        difference = f"difference {self.kim - self.vdar:+.5f} ± {self.se:.5f}"
        if not np.isfinite(self.vdar):
            difference = "VDAR gave probability zero to something that happened"
        return (
            f"Held-out log-likelihood over {self.steps:,} steps of {self.spins:,} spins, in nats:\n"
            f"  KIM {self.kim:.5f}, VDAR {self.vdar:.5f}; {difference}\n"
            f"  Preferred: {self.preferred}"
        )


def hold_out(
    spins: Any,
    method: str = methods.DEFAULT["kinetic"],
    *,
    share: float = 0.2,
    trials: Any = None,
    missing: str = "drop",
    names: Iterable[object] | None = None,
    **options: Any,
) -> HeldOut:
    """Fit the KIM without the last `share` of the steps, and predict those."""
    import pandas as pd

    methods.find("kinetic", method, absent=missing == "absent")
    early, late = transitions(spins, trials, missing, names).split(share)
    fit, seen = Fit(early, method, **options), early.present
    mean = seen.sum(axis=0) / np.maximum(np.count_nonzero(seen, axis=0), 1)
    coin = np.arctanh(np.where(np.isnan(fit.h), np.nan, mean))
    totals, bins = np.zeros((3, late.N)), np.zeros((3, _BINS))
    for past, present in _blocks(late):
        field = _field(fit, past)
        scored = (present != 0) & np.isfinite(field)
        for total, values in zip(totals, (field, coin), strict=False):
            total += _log_probability(values, present).sum(axis=0, where=scored)
        totals[2] += scored.sum(axis=0)
        up = (1 + np.tanh(field[scored])) / 2
        place = np.minimum((up * _BINS).astype(int), _BINS - 1)
        bins += [np.bincount(place, values, _BINS) for values in (up, present[scored] > 0, None)]
    model, independent = totals[:2] / np.where(totals[2] > 0, totals[2], np.nan)
    predicted, observed, count = bins[:, bins[2] > 0]
    return HeldOut(
        len(late),
        pd.DataFrame({"unit": late.names, "model": model, "independent": independent}),
        pd.DataFrame(
            {
                "predicted": predicted / count,
                "observed": observed / count,
                "count": count.astype(int),
            }
        ),
    )


def compare(
    spins: Any, *, share: float = 0.2, trials: Any = None, names: Iterable[object] | None = None
) -> Comparison:
    """Fit both models by maximum likelihood without the last steps, and score them on those."""
    early, late = transitions(spins, trials, "drop", names).split(share)
    varying, early = without_constant(early)
    late = late.select(varying)
    kim, vdar = Fit(early, "likelihood"), fit_transitions(early)
    fitted = np.isfinite(kim.h) & np.isfinite(vdar.nu)
    if not fitted.any() or len(late) < _BLOCKS:
        why = "; ".join(kim.notes + vdar.notes) or f"{len(late)} held-out steps are too few"
        raise NoEstimate(f"the models cannot be compared: {why}")
    scores, sizes = [], []
    for past, present in _blocks(late):
        up = copying_probability(vdar.nu, vdar.lam, vdar.chi, past)
        with np.errstate(divide="ignore"):
            copied = np.log(np.where(present > 0, up, 1 - up).clip(0))
        logistic = _log_probability(_field(kim, past), present)
        scores.append([logistic[:, fitted].mean(), copied[:, fitted].mean()])
        sizes.append(len(past))
    difference = np.subtract(*np.transpose(scores))
    se = difference.std(ddof=1) / len(scores) ** 0.5 if np.isfinite(difference).all() else np.nan
    means = np.average(scores, axis=0, weights=sizes).tolist()
    return Comparison(means[0], means[1], float(se), len(late), int(fitted.sum()))


def _blocks(data: Transitions) -> Iterator[tuple[Array, Array]]:
    count = min(max(_BLOCKS, len(data) * data.N // 1_000_000), len(data))
    for starts in np.array_split(data.starts, count):
        block = replace(data, starts=starts)
        yield block.past, block.present


def _field(fit: Fit, past: Array) -> Array:
    # Where h is finite, a NaN in J is a constant source, whose effect is part of h.
    return past.astype(float) @ np.nan_to_num(fit.J).T + fit.h


def _log_probability(field: Array, present: Array) -> Array:
    margin = 2 * field * present
    return np.minimum(margin, 0) - np.log1p(np.exp(-np.abs(margin)))
