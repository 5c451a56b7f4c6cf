"""Each unit's place in a network, with 95% intervals.

Strength is the sum of a unit's |J| (Barrat et al., PNAS 101, 3747), and expected influence that of
its J (Robinaugh et al., J. Abnorm. Psychol. 125, 747).
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import erf

from spinfer.core import prior
from spinfer.core.arrays import Array
from spinfer.core.network import Network, Pairs
from spinfer.core.result import Z95

if TYPE_CHECKING:
    import pandas as pd


class Posterior(NamedTuple):
    """Of each pair's coupling, summed over the lags. It is NaN for a pair without errors."""

    mean: Array
    variance: Array

    @property
    def size(self) -> Array:
        """The mean of |J|, for a normal law with these moments."""
        spread = np.sqrt(2 * self.variance).clip(1e-12)
        z = self.mean / spread
        return np.asarray(spread * np.exp(-(z**2)) / np.sqrt(np.pi) + self.mean * erf(z))


def posterior(pairs: Pairs) -> Posterior:
    """Under the mixture of `prior`, which is learned from the couplings at all the lags."""
    estimates, variances = pairs.couplings, pairs.covariance.diagonal(0, 1, 2)
    known = np.isfinite(estimates + variances)
    moments = np.full((2, *known.shape), np.nan)
    if known.any():
        learned = prior.learn(estimates[known], variances[known])
        moments[:, known] = learned.kept * estimates[known], learned.variance
    return Posterior(*moments.sum(axis=2))


def centrality(fit: Network) -> pd.DataFrame:
    """The errors of a unit's links are taken as independent.

    Faint links cannot be told from none. So the interval of a strength starts from the shrunken
    couplings, which leave them out, and ends beyond the mean of |J|, which counts them.
    """
    import pandas as pd

    pairs, N = fit.pairs(), len(fit.names)
    J, believed = fit.shrunken[pairs.target, pairs.source], posterior(pairs)
    squared_error = believed.variance + (believed.mean - J) ** 2
    estimated = np.isfinite(J)

    def total(ends: list[Array], values: Array) -> Array:
        sums = sum(np.bincount(end[estimated], values[estimated], N) for end in ends)
        has_links = np.isin(np.arange(N), [end[estimated] for end in ends])
        return np.where(has_links, sums, np.nan)

    sides = {"": [pairs.target, pairs.source]}
    if fit.directed:
        sides = {"in_": [pairs.target], "out_": [pairs.source]}
    measures = {}
    for side, ends in sides.items():
        margin = Z95 * np.sqrt(total(ends, squared_error))
        strength, influence = total(ends, np.abs(J)), total(ends, J)
        most = np.maximum(total(ends, believed.size), strength)
        measures[f"{side}strength"] = strength, np.maximum(strength - margin, 0), most + margin
        measures[f"{side}expected_influence"] = influence, influence - margin, influence + margin
    gain, error = fit.predictability()
    measures["predictability"] = gain, gain - Z95 * error, gain + Z95 * error

    columns = {"unit": pd.array(list(fit.names), dtype="string")}
    for name, (value, low, high) in measures.items():
        columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return pd.DataFrame(columns)
