"""Set a fit against what it was not fitted to: how many units are up, and triplets."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import logsumexp, softmax

from spinfer.core import robust
from spinfer.core.arrays import Array, Seed
from spinfer.core.newton import Point, maximize
from spinfer.core.result import Z95, wrapped
from spinfer.pairwise import patterns
from spinfer.pairwise.answers import Answers, checked
from spinfer.pairwise.estimate import Parameters
from spinfer.pairwise.fitting import Fit
from spinfer.pairwise.model import Model

if TYPE_CHECKING:
    import pandas as pd

_BUDGET = 3e11  # multiplications, about ten seconds, to bring chains to equilibrium
_SWEEPS = 50  # of Gibbs sampling, from rows that are already near equilibrium
_TRIPLETS = 1000  # at most, drawn at random
_BINS = 10  # the distribution of the number of units up is judged at the edges of so many


@dataclass(frozen=True, repr=False)
class Check:
    """The data beside draws from the fit, and what of the data the draws do not reproduce.

    Near an ordered state, a small error in J or h shifts much weight between states. So the
    `failures` are those of the `mismatches` that remain when the draws are reweighted to the
    data's main means and variances, which an exact fit would have. `causes` are what the rows show
    of why it fails.
    """

    units_up: pd.DataFrame  # count, observed, fitted, independent
    triplets: pd.DataFrame  # a, b, c, observed, fitted, se
    mismatches: tuple[str, ...]
    failures: tuple[str, ...]
    causes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return wrapped(self.lines())

    def lines(self) -> list[str]:
        table, triplets = self.units_up, self.triplets
        fitted, independent = (
            (table["observed"] - table[model]).cumsum().abs().max()
            for model in ("fitted", "independent")
        )
        lines = [
            "Check: the cumulative distribution of the number of units up is off by at most"
            f" {fitted:.1%} in the model, and {independent:.1%} for independent units."
        ]
        if len(triplets):
            outside = (triplets["observed"] - triplets["fitted"]).abs() > Z95 * triplets["se"]
            lines.append(
                f"Of {len(triplets):,} correlations of three units, {outside.mean():.1%} differ"
                " from the model's; chance gives up to 5%."
            )
        if self.failures:
            lines.append(f"The model does not reproduce {' or '.join(self.failures)}.")
            lines += [f"A likely cause: {cause}." for cause in self.causes]
        elif self.mismatches:
            lines.append(
                "These gaps may come from the shares of the model's states alone, which the data"
                " fix poorly. They do not speak against the links, but simulations will be off."
            )
        return lines


def check(
    fit: Fit, answers: Any = None, *, weights: Any = None, clusters: Any = None, rng: Seed = 0
) -> Check:
    """Compare the answers, by default those that were fitted, with draws from the fit.

    Gaps are first filled by draws from the fit too. So they may depend on the answers given, as
    skipped questions do.
    """
    import pandas as pd

    given = fit.data if answers is None else checked(answers, weights, clusters, fit.names)
    if fit.input_names:
        if not np.array_equal(_sorted(given.spins), _sorted(fit.data.spins)):
            raise ValueError("a fit with inputs is checked on its own rows; give no answers")
        given = fit.data
    given, rng = given.of_units(fit.varying), np.random.default_rng(rng)
    J, fields = fit.best_guess.J, given.inputs.fields(fit.best_guess.terms)
    data = replace(given, spins=_redrawn(given.spins, given.spins == 0, J, fields, rng))
    N, total = len(J), data.weights.sum()
    draws = int(np.clip(4 * total, 1000, np.clip(1e7 / N**2, 1000, 100_000)))
    simulated = _draws(data, fit.best_guess, draws, rng)
    independent = 2 * rng.random((draws, N)) - 1 < data.means()

    chosen, equal = _some_triplets(N, rng), np.full(draws, 1 / draws)
    thirds, mismatches = _judged(data, simulated, equal, chosen)
    failures = mismatches and _judged(data, simulated, _tilt(data, simulated, J), chosen)[1]
    units_up = {
        "count": np.arange(N + 1),
        "observed": np.bincount((data.spins > 0).sum(axis=1), data.weights / total, N + 1),
        "fitted": np.bincount((simulated > 0).sum(axis=1), equal, N + 1),
        "independent": np.bincount(independent.sum(axis=1), equal, N + 1),
    }
    triplets = dict(zip("abc", np.array(data.names)[chosen.T], strict=True))
    triplets |= dict(zip(("observed", "fitted", "se"), thirds, strict=True))
    causes = patterns.causes(given) if failures else ()
    return Check(pd.DataFrame(units_up), pd.DataFrame(triplets), mismatches, failures, causes)


def _sorted(spins: Array) -> Array:
    """The rows in an order of their own, as a fit has put its rows in that of their clusters."""
    return np.asarray(spins[np.lexsort(spins.T)])


def _draws(data: Answers, model: Parameters, count: int, rng: np.random.Generator) -> Array:
    """With inputs, each draw has the fields of one of the rows, and starts from its answers."""
    fields = data.inputs.fields(model.terms)
    if len(fields) == 1:
        return Model(model.J, fields[0]).sample(count, rng=rng, budget=_BUDGET)
    rows = rng.choice(len(fields), count, p=data.weights / data.weights.sum())
    return _redrawn(data.spins[rows], data.spins[rows] != 0, model.J, fields[rows], rng)


def _redrawn(spins: Array, free: Array, J: Array, h: Array, rng: np.random.Generator) -> Array:
    """Draw the `free` answers anew, given the rest of their rows."""
    spins, h = spins.astype(np.float32), np.broadcast_to(h, spins.shape)
    rows_of = [(unit, np.flatnonzero(rows)) for unit, rows in enumerate(free.T) if rows.any()]
    for unit, rows in rows_of * _SWEEPS:
        mean = np.tanh(spins[rows] @ J[unit].astype(np.float32) + h[rows, unit])
        spins[rows, unit] = np.where(rng.uniform(-1, 1, len(rows)) < mean, 1, -1)
    return spins.astype(np.int8)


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


def _tilt(data: Answers, simulated: Array, J: Array) -> Array:
    """Shares for the draws, as from a nearby pairwise model that matches the data in its energy,
    and in the first two moments of the sum of the spins and of their leading mode."""
    centred = _centred(data.spins, data.weights) * np.sqrt(data.weights, dtype=np.float32)
    mode = np.linalg.eigh(centred @ centred.T)[1][:, -1]

    def statistics(spins: Array) -> Array:
        sums = spins @ np.column_stack([np.ones(len(mode)), mode])
        return np.column_stack([sums, sums**2, np.einsum("ti,ti->t", spins @ J, spins)])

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
    """One row a unit, less its mean."""
    return np.ascontiguousarray((spins - np.average(spins, 0, weights)).T, np.float32)


def _compared(data: Answers, shares: Array, statistics: Iterable[tuple[Array, Array]]) -> Array:
    """For each statistic of a row, its observed and simulated means and the error of their gap."""
    total, found = data.weights.sum(), []
    for real, simulated in statistics:
        observed, fitted = data.weights @ real / total, shares @ simulated
        gaps, scatter = data.weights * (real - observed), shares @ (simulated - fitted) ** 2
        variance = max(scatter, gaps @ (real - observed) / total) / total
        if data.edges is not None and variance > 0:
            variance *= robust.dispersion_of(data.rows.totals(gaps) / total, variance).widening ** 2
        found.append((observed, fitted, math.sqrt(variance + scatter * (shares @ shares))))
    return np.array(found).reshape(-1, 3).T


def _squared_scores(observed: Array, fitted: Array, errors: Array) -> Array:
    return np.square((observed - fitted) / np.maximum(errors, 1e-9))
