"""A fit whose couplings are links between units, and which of them are there."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spinfer.core import robust
from spinfer.core.arrays import Array
from spinfer.core.result import Result, describe, q_in_words

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from spinfer.core.contrast import Contrast

FALSE_DISCOVERY_RATE = 0.05  # at which summaries and pictures call a link significant
SHOWN = 20  # links in a printed summary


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

    J: Array  # [target, source]
    held_out: Any  # how the same fit predicts rows that it has not seen
    directed = False
    observations: float = np.inf  # the rows or steps that were fitted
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

    def comparable(self, names: tuple[str, ...], fits: Sequence[Network]) -> Network:
        """The fit of these units alone, in this order, with settings that suit all the `fits`."""
        return self if names == self.names else _Part(self, names)

    def scale_along(self, pattern: Array) -> Scale:
        """By weighted least squares of the couplings on the pattern."""
        pairs, used = self.pairs(), pattern.any(axis=1)
        weights = np.linalg.solve(pairs.covariance[used], pattern[used, :, None])[..., 0]
        information = np.vdot(weights, pattern[used])
        influences = np.tensordot(self.influences()[:, used], weights) / information
        value = float(np.vdot(weights, pairs.couplings[used]) / information)
        variance = robust.variance_of(influences) if len(influences) else 1 / information
        return Scale(value, variance, influences)

    def links(self) -> pd.DataFrame:
        """A row for each pair of different units: target, source, estimate, se, p and q.

        q is the least false-discovery rate at which the link is significant.
        """
        pairs = self.pairs()
        errors = np.sqrt(pairs.covariance.sum(axis=(1, 2)))
        return links_table(self.names, pairs, pairs.couplings.sum(axis=1), errors, pairs.p)

    @cached_property
    def shrunken(self) -> Array:
        """The best guess at J: its posterior mean, or J itself where it has no errors."""
        from spinfer.core.centrality import posterior

        pairs = self.pairs()
        mean = posterior(pairs).mean
        known = np.isfinite(mean)
        J = self.J.copy() if known.any() else self.J
        J[pairs.target[known], pairs.source[known]] = mean[known]
        return J

    @property
    def typical_error(self) -> float:
        """The median error of a link or, without errors, the least that so many rows allow."""
        variances = self.pairs().covariance.sum(axis=(1, 2))
        known = variances[np.isfinite(variances)]
        return float(np.sqrt(np.median(known) if len(known) else 1 / self.observations))

    def found(self, q: float = FALSE_DISCOVERY_RATE) -> pd.DataFrame:
        """The significant rows of `links()` or, for a method without tests, all that are not zero.

        They gain the shrunken coupling as `weight`, and the surest or strongest comes first.
        """
        pairs, links = self.pairs(), self.links()
        links["weight"] = self.shrunken[pairs.target, pairs.source]
        links = links[links["q"] < q if links["q"].count() else links["weight"].abs() > 0]
        return links.iloc[np.lexsort((-links["weight"].abs(), links["p"]))]

    def to_networkx(self, q: float = FALSE_DISCOVERY_RATE, most: int | None = None) -> nx.Graph:
        """Every unit, and an edge from source to target for the `most` first links `found`."""
        import networkx as nx

        graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.names)
        for link in self.found(q).iloc[:most].dropna(axis=1, how="all").to_dict("records"):
            graph.add_edge(link.pop("source"), link.pop("target"), **link)
        return graph

    def predictability(self) -> tuple[Array, Array]:
        """The bits that the other units tell about each one, and the standard errors."""
        try:
            scores = self.held_out.scores
        except ValueError:  # the rows are too few to hold any out
            return np.full(len(self.names), np.nan), np.full(len(self.names), np.nan)
        return scores["gain"].to_numpy(), scores["gain_se"].to_numpy()

    def centrality(self) -> pd.DataFrame:
        """A row for each unit: its strength, expected influence and predictability.

        Directed links give the first two as `in_` and `out_`. Each has a 95% interval, in the
        columns that end in `_low` and `_high`.
        """
        from spinfer.core.centrality import centrality

        return centrality(self)

    def contrast(self, *others: Network) -> Contrast:
        """Test whether the links differ between fits, on the units that all of them measured.

        The data must be independent, but for clusters that have the same name in several fits.
        """
        from spinfer.core.contrast import contrast

        return contrast([self, *others])

    def label(self, target: str, source: str) -> str:
        return f"J[{target} {'←' if self.directed else '–'} {source}]"

    def link_lines(self) -> list[str]:
        """For a summary: the significant links or, for a method without errors, the largest."""
        pairs, found = self.pairs(), self.found()
        if not len(pairs.p):
            return []
        if tested := np.isfinite(pairs.p).sum():
            count = f"{len(found):,}" if len(found) else "none"
            title = f"Links: {count} of {tested:,} pairs,"
            title += f" at a false-discovery rate of {FALSE_DISCOVERY_RATE:.0%}"
        else:
            title = f"Links, untested: {len(found):,} of {len(pairs.p):,} pairs have a coupling"
        shown = found.head(SHOWN)
        labels = list(map(self.label, shown["target"], shown["source"], strict=True))
        rows = describe(labels, shown["estimate"].tolist(), shown["se"].tolist(), digits=3)
        lines = [title + (":" if rows else ".")]
        for row, q, (pair, link) in zip(rows, shown["q"], shown.iterrows(), strict=True):
            test = f"   {q_in_words(q)}" if tested else ""
            lines.append(row + test + self._details(link, pairs.couplings[pair]))
        if len(found) > SHOWN:
            lines.append(f"  and {len(found) - SHOWN:,} more")
        return lines

    def _details(self, link: pd.Series, couplings: Array) -> str:
        """What a summary adds to a link."""
        if len(couplings) == 1:
            return ""
        return f"\n      by lag: {' '.join(f'{J:+.2f}' for J in couplings)}"


class _Part(Network):
    """Some units of a fit whose couplings do not depend on which other units it has."""

    def __init__(self, whole: Network, names: tuple[str, ...]) -> None:
        self.method, self.names, self.notes = whole.method, names, whole.notes
        self._whole, self.cluster_names, self.directed = whole, whole.cluster_names, whole.directed
        pairs, number = whole.pairs(), {name: i for i, name in enumerate(names)}
        moved = np.array([number.get(name, -1) for name in whole.names])
        ends = np.array([moved[pairs.target], moved[pairs.source]])
        ends = ends if self.directed else np.sort(ends, axis=0)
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
) -> pd.DataFrame:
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
