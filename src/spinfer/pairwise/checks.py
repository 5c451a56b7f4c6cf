"""Set a fit against what it was not fitted to: how many units are up, triplets, and new rows."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from spinfer import methods
from spinfer.core.arrays import Array, Seed
from spinfer.core.newton import Point, maximize
from spinfer.core.result import Z95, NoEstimate
from spinfer.pairwise.answers import Answers, checked
from spinfer.pairwise.fitting import Fit
from spinfer.pairwise.model import Model

if TYPE_CHECKING:
    import pandas as pd

_BUDGET = 3e11  # multiplications, about ten seconds, to bring chains to equilibrium
_TRIPLETS = 1000  # at most, drawn at random
_BINS = 10  # the distribution of the number of units up is judged at the edges of so many


@dataclass(frozen=True, repr=False)
class Check:
    """The data beside draws from the fit, and what of the data the draws do not reproduce.

    Near an ordered state, a small error in J or h shifts much weight between states. So the
    `failures` are those of the `mismatches` that remain when the draws are reweighted to the
    data's main means and variances, which an exact fit would have.
    """

    units_up: "pd.DataFrame"  # count, observed, fitted, independent
    triplets: "pd.DataFrame"  # a, b, c, observed, fitted, se
    mismatches: tuple[str, ...]
    failures: tuple[str, ...]

    def __repr__(self) -> str:
        table, triplets = self.units_up, self.triplets
        fitted, independent = (
            (table["observed"] - table[model]).cumsum().abs().max()
            for model in ("fitted", "independent")
        )
        lines = [
            "Check: the cumulative distribution of the number of units up is off by at most"
            f" {fitted:.1%} in the model,\nand {independent:.1%} for independent units."
        ]
        if len(triplets):
            outside = (triplets["observed"] - triplets["fitted"]).abs() > Z95 * triplets["se"]
            lines.append(
                f"Of {len(triplets):,} correlations of three units, {outside.mean():.1%} differ"
                " from the model's; chance gives up to 5%."
            )
        if self.failures:
            lines.append(f"The model does not reproduce {' or '.join(self.failures)}.")
        elif self.mismatches:
            lines.append(
                "These gaps may come from the shares of the model's states alone, which the data"
                " fix poorly.\nThey do not speak against the links, but simulations will be off."
            )
        return "\n".join(lines)


class HeldOutRows(NamedTuple):
    """The mean log-probability of an answer, given the rest of its row, in `rows` unseen rows."""

    model: float
    independent: float
    rows: int


def check(
    fit: Fit, answers: Any, *, weights: Any = None, clusters: Any = None, rng: Seed = 0
) -> Check:
    """Compare the answers with draws from the fit, in which the same answers are missing."""
    import pandas as pd

    data, model = _estimated(fit, checked(answers, weights, clusters, fit.names))
    rng, (M, N), total = np.random.default_rng(rng), data.spins.shape, data.weights.sum()
    draws = int(np.clip(4 * total, 1000, np.clip(1e7 / N**2, 1000, 100_000)))
    answered = data.spins[rng.choice(M, draws, p=data.weights / total)] != 0
    simulated = model.sample(draws, rng=rng, budget=_BUDGET) * answered
    independent = (2 * rng.random((draws, N)) - 1 < data.means()) & answered

    chosen, equal = _some_triplets(N, rng), np.full(draws, 1 / draws)
    thirds, mismatches = _judged(data, simulated, equal, chosen)
    failures = mismatches and _judged(data, simulated, _tilt(data, simulated, model), chosen)[1]
    units_up = {
        "count": np.arange(N + 1),
        "observed": np.bincount((data.spins > 0).sum(axis=1), data.weights / total, N + 1),
        "fitted": np.bincount((simulated > 0).sum(axis=1), equal, N + 1),
        "independent": np.bincount(independent.sum(axis=1), equal, N + 1),
    }
    triplets = dict(zip("abc", np.array(data.names)[chosen.T], strict=True))
    triplets |= dict(zip(("observed", "fitted", "se"), thirds, strict=True))
    return Check(pd.DataFrame(units_up), pd.DataFrame(triplets), mismatches, failures)


def hold_out(
    answers: Any,
    method: str = methods.DEFAULT["pairwise"],
    *,
    weights: Any = None,
    clusters: Any = None,
    names: Iterable[object] | None = None,
    **options: Any,
) -> HeldOutRows:
    """Fit without every fifth cluster, or run of rows, and score the answers left out."""
    data = checked(answers, weights, clusters, names)
    if data.clusters is None:
        raise NoEstimate("rows that are counted by weights cannot be held out")
    unseen = data.clusters % 5 == 4
    if not unseen.any():
        raise NoEstimate("the rows are too few to hold any out")
    seen = data.of_rows(~unseen)
    fit = Fit(seen, method, **options)
    test, model = _estimated(fit, data.of_rows(unseen))
    independent = Model(0 * model.J, np.arctanh(_estimated(fit, seen)[0].means()))
    table, answered = np.ma.masked_equal(test.spins, 0), np.count_nonzero(test.spins, axis=1)
    with_links, without = (
        test.weights @ np.nansum(each.log_pseudo_likelihood(table), 1) / (test.weights @ answered)
        for each in (model, independent)
    )
    return HeldOutRows(float(with_links), float(without), len(test.spins))


def _estimated(fit: Fit, data: Answers) -> tuple[Answers, Model]:
    """The units that have a field, and their model, with zero for a coupling that has none."""
    kept = np.isfinite(fit.h)
    if kept.sum() < 2:
        raise NoEstimate("fewer than two units have estimates")
    return data.of_units(kept), Model(np.nan_to_num(fit.J[np.ix_(kept, kept)]), fit.h[kept])


def _some_triplets(N: int, rng: np.random.Generator) -> Array:
    if math.comb(N, 3) <= _TRIPLETS:
        return np.array(list(itertools.combinations(range(N), 3)), int).reshape(-1, 3)
    drawn = np.unique(np.sort(rng.integers(N, size=(4 * _TRIPLETS, 3))), axis=0)
    return rng.permutation(drawn[np.diff(drawn).all(axis=1)])[:_TRIPLETS]


def _judged(
    data: Answers, simulated: Array, shares: Array, triplets: Array
) -> tuple[Array, tuple[str, ...]]:
    """The triplets' comparison, and which statistics are well beyond chance."""
    up, up_simulated = (data.spins > 0).sum(axis=1), (simulated > 0).sum(axis=1)
    edges = np.unique(np.quantile(up, np.arange(1, _BINS) / _BINS))
    counts = _compared(data, shares, ((up <= edge, up_simulated <= edge) for edge in edges))
    real, drawn = _centred(data.spins, data.weights), _centred(simulated, shares)
    thirds = _compared(data, shares, ((real[t].prod(0), drawn[t].prod(0)) for t in triplets))
    beyond = {
        "how many units are up": _squared_scores(*counts).max(initial=0) > 3**2,
        "the correlations of triplets": _squared_scores(*thirds).sum()
        > 1.25 * len(triplets) + 5 * math.sqrt(2 * len(triplets)),
    }
    return thirds, tuple(name for name, failed in beyond.items() if failed)


def _tilt(data: Answers, simulated: Array, model: Model) -> Array:
    """Shares for the draws, as from a nearby pairwise model that matches the data in its energy,
    and in the first two moments of the sum of the spins and of their leading mode."""
    centred = _centred(data.spins, data.weights) * np.sqrt(data.weights, dtype=np.float32)
    mode = np.linalg.eigh(centred @ centred.T)[1][:, -1]

    def statistics(spins: Array) -> Array:
        sums = spins @ np.column_stack([np.ones(len(mode)), mode])
        return np.column_stack([sums, sums**2, np.einsum("ti,ti->t", spins @ model.J, spins)])

    values = statistics(simulated)
    gaps = values - np.average(statistics(data.spins), axis=0, weights=data.weights)
    gaps /= np.maximum(values.std(axis=0), 1e-9)

    def evaluate(tilt: Array) -> Point:
        shares, ridge = softmax(gaps @ tilt), 1e-3  # for data outside the range of the draws
        mean = shares @ gaps
        spread = (gaps.T * shares) @ gaps - np.outer(mean, mean) + ridge * np.eye(len(tilt))
        value = -logsumexp(gaps @ tilt) - ridge * tilt @ tilt / 2
        return Point(value, -mean - ridge * tilt, spread)

    return np.asarray(softmax(gaps @ maximize(evaluate, np.zeros(gaps.shape[1])).x))


def _centred(spins: Array, weights: Array) -> Array:
    """One row a unit, less its mean, and zero where it is missing."""
    answered = spins != 0
    means = weights @ spins / np.maximum(weights @ answered, 1e-300)
    return np.ascontiguousarray(((spins - means) * answered).T, np.float32)


def _compared(data: Answers, shares: Array, statistics: Iterable[tuple[Array, Array]]) -> Array:
    """For each statistic of a row, its observed and simulated means and the error of their gap."""
    total, found = data.weights.sum(), []
    for real, simulated in statistics:
        observed, fitted = data.weights @ real / total, shares @ simulated
        gaps, scatter = data.weights * (real - observed), shares @ (simulated - fitted) ** 2
        variance = max(scatter, gaps @ (real - observed) / total) / total
        if data.clusters is not None:
            variance = max(variance, np.square(np.bincount(data.clusters, gaps) / total).sum())
        found.append((observed, fitted, math.sqrt(variance + scatter * (shares @ shares))))
    return np.array(found).reshape(-1, 3).T


def _squared_scores(observed: Array, fitted: Array, errors: Array) -> Array:
    return np.square((observed - fitted) / np.maximum(errors, 1e-9))
