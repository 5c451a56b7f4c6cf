"""How the links of several fits differ: one by one, and in their overall strength."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import chdtrc

from spinfer.core import prior
from spinfer.core.arrays import Array
from spinfer.core.network import FALSE_DISCOVERY_RATE, Network, Pairs, links_table, q_values
from spinfer.core.result import Z95, wrapped

if TYPE_CHECKING:
    import pandas as pd

# Each part's estimate also holds a little of its own prior, which the influences do not show.
_HIGHEST_CORRELATION = 0.95


@dataclass(frozen=True, repr=False)
class Contrast:
    """`p` is that of no change, in any one link or in the strength of all.

    `strengths` has each fit's strength along the pattern of links that the fits share. It estimates
    Σ|J| if their links are multiples of one pattern, and may be near zero or negative if they share
    none. `strength` is the first less the second or, among several, the largest less the smallest.
    `fits` are those that were compared, on the units that all measured.
    """

    p: float
    strengths: Array
    strength: float
    strength_se: float
    strength_p: float
    paired: int  # clusters that are in more than one fit
    fits: tuple[Network, ...]
    table: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """The columns of `links()`. The estimate is this fit's coupling less the other's or,
        among several, the largest less the smallest."""
        return self.table.copy()

    def lines(self) -> list[str]:
        changed = (self.table["q"] < FALSE_DISCOVERY_RATE).sum()
        strengths = ", ".join(f"{each:.3g}" for each in self.strengths)
        low, high = (self.strength + sign * Z95 * self.strength_se for sign in (-1, 1))
        paired = f", paired within {self.paired:,} clusters" if self.paired else ""
        return [
            f"Any change in the links: p = {self.p:.2g}{paired}.",
            f"Overall strength, along the pattern of links that the parts share: {strengths}.",
            f"The difference is {self.strength:.3g}"
            f" (95% interval {low:.3g} to {high:.3g}, p = {self.strength_p:.2g}).",
            f"Of {self.table['p'].count():,} pairs, {changed:,} changed, at a false-discovery rate"
            f" of {FALSE_DISCOVERY_RATE:.0%}.",
        ]

    def __repr__(self) -> str:
        return wrapped(self.lines())


def contrast(given: Sequence[Network]) -> Contrast:
    """Wald's test of equal values, for each link and for the strength, joined by Simes's rule."""
    fits = _comparable(given)
    parts = [fit.pairs() for fit in fits]
    couplings = np.array([part.couplings for part in parts])
    covariance = np.array([part.covariance for part in parts])
    tested = np.isfinite(couplings).all(axis=(0, 2)) & np.isfinite(covariance).all(axis=(0, 2, 3))
    if len(fits) < 2 or not tested.any():
        raise ValueError("a contrast needs two or more fits with errors; use the default method")

    shared = _shared_clusters(fits)
    influences = [fit.influences()[:, tested].sum(axis=2) for fit in fits] if shared else []
    joint = _joint(covariance[:, tested], influences, shared)
    changes = np.full((3, len(tested)), np.nan)
    changes[:, tested] = _differences(couplings[:, tested], joint)
    table = links_table(fits[0].names, parts[0], *changes)

    pattern = _common_pattern(parts, tested)
    scales = [fit.scale_along(pattern) for fit in fits]
    values = np.array([scale.value for scale in scales])
    variances = np.array([scale.variance for scale in scales])
    # The pattern was fitted to the same noise, which raises every part's scale alike.
    unit = np.abs(pattern).sum() / np.average(values, weights=1 / variances)
    influences = [scale.influences[:, None] for scale in scales] if shared else []
    joint = _joint(unit**2 * variances.reshape(-1, 1, 1, 1), influences, shared)
    [strength], [error], [p] = _differences(unit * values.reshape(-1, 1, 1), joint)

    overall = q_values(np.array([table["q"].min(), p])).min()
    paired = max((len(first) for first, _ in shared.values()), default=0)
    return Contrast(float(overall), unit * values, strength, error, p, paired, fits, table)


def _comparable(fits: Sequence[Network]) -> tuple[Network, ...]:
    if len({type(fit) for fit in fits}) > 1:
        raise ValueError("a contrast takes other fits of the same model")
    everywhere = set.intersection(*(set(fit.measured) for fit in fits))
    if not everywhere:
        raise ValueError("the fits have no units in common; give the units the same names")
    names = tuple(name for name in fits[0].names if name in everywhere)
    pairs, common = fits[0].pairs(), np.isin(fits[0].names, names)
    if not (common[pairs.target] & common[pairs.source]).any():
        raise ValueError(f"the fits have only unit {names[0]} in common, and so no link to compare")
    return tuple(fit.comparable(names, fits) for fit in fits)


def _shared_clusters(fits: Sequence[Network]) -> dict[tuple[int, int], tuple[Array, Array]]:
    """For each two fits that share named clusters, the numbers of those in both."""
    shared = {}
    for (a, first), (b, second) in combinations(enumerate(fit.cluster_names for fit in fits), 2):
        if first is not None and second is not None:
            _, in_a, in_b = np.intersect1d(first.astype(str), second.astype(str), True, True)
            if len(in_a):
                shared[a, b] = in_a, in_b
    return shared


def _joint(
    covariance: Array, influences: list[Array], shared: dict[tuple[int, int], tuple[Array, Array]]
) -> Array:
    """From each fit's covariance, shape (fits, pairs, L, L), that between any two fits.

    Two estimates are as correlated as the influences of their clusters.
    """
    fits, pairs = covariance.shape[:2]
    correlation = np.tile(np.eye(fits)[:, :, None], pairs)
    for (a, b), (in_a, in_b) in shared.items():
        sizes = np.linalg.norm(influences[a], axis=0) * np.linalg.norm(influences[b], axis=0)
        products = (influences[a][in_a] * influences[b][in_b]).sum(axis=0)
        correlation[a, b] = correlation[b, a] = products / np.maximum(sizes, 1e-30)
    highest = np.abs(correlation - np.eye(fits)[:, :, None]).max(axis=(0, 1))
    damping = _HIGHEST_CORRELATION / np.maximum(highest, _HIGHEST_CORRELATION)
    correlation = damping * correlation + (1 - damping) * np.eye(fits)[:, :, None]
    roots = np.linalg.cholesky(covariance)
    return np.asarray(np.einsum("abp,apij,bpkj->paibk", correlation, roots, roots))


def _differences(values: Array, joint: Array) -> tuple[Array, Array, Array]:
    """Of values of shape (fits, pairs, L): the difference of their sums, its error, and p."""
    fits, pairs, lags = values.shape
    less_first = np.kron(np.eye(fits)[1:] - np.eye(fits)[0], np.eye(lags))
    gaps = less_first @ values.transpose(1, 0, 2).reshape(pairs, -1, 1)
    spread = less_first @ joint.reshape(pairs, fits * lags, -1) @ less_first.T
    p = chdtrc(len(less_first), (gaps.mT @ np.linalg.solve(spread, gaps)).ravel())

    totals, of_totals, each = values.sum(axis=2), joint.sum(axis=(2, 4)), np.arange(pairs)
    a, b = (0, 1) if fits == 2 else (totals.argmax(axis=0), totals.argmin(axis=0))
    variance = of_totals[each, a, a] + of_totals[each, b, b] - 2 * of_totals[each, a, b]
    return totals[a, each] - totals[b, each], np.sqrt(variance), p


def _common_pattern(parts: Sequence[Pairs], tested: Array) -> Array:
    """The couplings that the fits share, shrunk by a learned prior, shape (pairs, L).

    Under equal couplings, this weighted mean is independent of their differences.
    """
    precisions = np.array([1 / part.covariance[tested].diagonal(0, 1, 2) for part in parts])
    means = np.average([part.couplings[tested] for part in parts], axis=0, weights=precisions)
    kept = prior.learn(means.ravel(), 1 / precisions.sum(axis=0).ravel()).kept
    pattern = np.zeros(parts[0].couplings.shape)
    pattern[tested] = means * kept.reshape(means.shape)
    return pattern
