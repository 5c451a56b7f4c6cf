"""A fit whose couplings are links between units, and which of them are there."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from spinfer.core import robust
from spinfer.core.arrays import Array
from spinfer.core.result import Result, describe

if TYPE_CHECKING:
    import pandas as pd

    from spinfer.core.contrast import Contrast

FALSE_DISCOVERY_RATE = 0.05  # at which summaries and pictures call a link significant
_SHOWN = 20  # links in a printed summary


class Pairs(NamedTuple):
    """The pairs of different units, by position. A pair has one coupling for each of L lags."""

    target: Array
    source: Array
    couplings: Array  # (pairs, L)
    covariance: Array  # (pairs, L, L); NaN for a method without errors
    p: Array  # of all its couplings being zero


class Scale(NamedTuple):
    """The multiple of a pattern of couplings that suits a fit, and each cluster's influence."""

    value: float
    variance: float
    influences: Array


class Network(Result):
    """A subclass gives `pairs`. The other hooks let a contrast know more of its errors."""

    cluster_names: Array | None = None  # if the user named them, in the order of `influences`

    def pairs(self) -> Pairs:
        raise NotImplementedError

    def influences(self) -> Array:
        """Each cluster's influence on each coupling, shape (clusters, pairs, L).

        With no clusters, the pairs' errors are taken as independent.
        """
        return np.empty((0, *self.pairs().couplings.shape))

    @property
    def measured(self) -> tuple[str, ...]:
        """The units of which there are any data."""
        return self.names

    def comparable(self, names: tuple[str, ...], fits: Sequence["Network"]) -> "Network":
        """The fit of these units alone, in this order, with settings that suit all the `fits`."""
        return self if names == self.names else _Part(self, names)

    def scale_along(self, pattern: Array) -> Scale:
        """By weighted least squares of the couplings on the pattern."""
        pairs, used = self.pairs(), pattern.any(axis=1)
        weights = np.linalg.solve(pairs.covariance[used], pattern[used, :, None])[..., 0]
        information = np.vdot(weights, pattern[used])
        influences = np.tensordot(self.influences()[:, used], weights) / information
        value, variance = (
            float(np.vdot(weights, pairs.couplings[used]) / information),
            1 / information,
        )
        if len(influences):
            variance = robust.variance_of(influences)
        return Scale(value, variance, influences)

    def links(self) -> "pd.DataFrame":
        """A row for each pair of different units: target, source, estimate, se, p and q.

        q is the least false-discovery rate at which the link is significant.
        """
        pairs = self.pairs()
        errors = np.sqrt(pairs.covariance.sum(axis=(1, 2)))
        return links_table(self.names, pairs, pairs.couplings.sum(axis=1), errors, pairs.p)

    def contrast(self, *others: "Network") -> "Contrast":
        """Test whether the links differ between fits, on the units that all of them measured.

        The data must be independent, but for clusters that have the same name in several fits.
        """
        from spinfer.core.contrast import contrast

        return contrast([self, *others])

    def link_lines(self, arrow: str) -> list[str]:
        """For a summary: the significant links or, for a method without errors, the largest."""
        pairs = self.pairs()
        values, errors = pairs.couplings.sum(axis=1), np.sqrt(pairs.covariance.sum(axis=(1, 2)))
        q, rate = q_values(pairs.p), f"at a false-discovery rate of {FALSE_DISCOVERY_RATE:.0%}"
        if tested := np.isfinite(q).sum():
            found = np.flatnonzero(q < FALSE_DISCOVERY_RATE)
            found = found[np.lexsort((-np.abs(values[found]), pairs.p[found]))]
            count = f"{len(found):,}" if len(found) else "none"
            title = f"Links: {count} of {tested:,} pairs, {rate}"
        else:
            found = np.flatnonzero(np.nan_to_num(pairs.couplings).any(axis=1))
            title = f"Links, untested: {len(found):,} of {len(values):,} pairs have a coupling"
            if len(found) > _SHOWN:
                title += f"; the {_SHOWN} largest"
            found = found[np.argsort(-np.abs(values[found]))][:_SHOWN]
        shown = found[:_SHOWN]
        labels = [
            f"J[{self.names[pairs.target[k]]} {arrow} {self.names[pairs.source[k]]}]" for k in shown
        ]
        lines = describe(labels, values[shown].tolist(), errors[shown].tolist())
        if tested:
            lines = [
                f"{line}   q = {q[k]:.2g}" if q[k] > 1e-99 else f"{line}   q < 1e-99"
                for line, k in zip(lines, shown, strict=True)
            ]
        if pairs.couplings.shape[1] > 1 and lines:
            title += ".\nJ is the sum over the lags, and a test is of all of them"
            by_lag = [" ".join(f"{J:+.2f}" for J in pairs.couplings[k]) for k in shown]
            lines = [
                f"{line}\n      by lag: {each}" for line, each in zip(lines, by_lag, strict=True)
            ]
        if len(found) > _SHOWN:
            lines.append(f"  and {len(found) - _SHOWN:,} more")
        return [title + (":" if lines else "."), *lines] if len(values) else []


class _Part(Network):
    """Some units of a fit whose couplings do not depend on which other units it has."""

    def __init__(self, whole: Network, names: tuple[str, ...]) -> None:
        self.method, self.names, self.notes = whole.method, names, whole.notes
        self._whole, self.cluster_names = whole, whole.cluster_names
        pairs, number = whole.pairs(), {name: i for i, name in enumerate(names)}
        moved = np.array([number.get(name, -1) for name in whole.names])
        ends = np.array([moved[pairs.target], moved[pairs.source]])
        is_directed = (pairs.target > pairs.source).any()
        ends = ends if is_directed else np.sort(ends, axis=0)
        order = np.lexsort(ends[::-1])
        self._kept = order[(ends[:, order] >= 0).all(axis=0)]
        self._pairs = Pairs(*(values[self._kept] for values in (*ends, *pairs[2:])))

    def pairs(self) -> Pairs:
        return self._pairs

    def influences(self) -> Array:
        return self._whole.influences()[:, self._kept]

    def summary(self) -> list[str]:
        return self._whole.summary()


def links_table(
    names: Sequence[str], pairs: Pairs, estimate: Array, se: Array, p: Array
) -> "pd.DataFrame":
    import pandas as pd

    labels = pd.array(list(names), dtype="string")
    ends = {"target": labels.take(pairs.target), "source": labels.take(pairs.source)}
    return pd.DataFrame(ends | {"estimate": estimate, "se": se, "p": p, "q": q_values(p)})


def q_values(p: Array) -> Array:
    """Benjamini and Hochberg's adjustment, over the tests that have a p-value."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    rates = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return q
