"""A fit whose couplings are links between units: which are there, and which have changed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.core.result import Result, describe

if TYPE_CHECKING:
    import pandas as pd

FALSE_DISCOVERY_RATE = 0.05  # at which summaries and pictures call a link significant
_SHOWN = 20  # links in a printed summary


class Pairs(NamedTuple):
    """The pairs of different units, by position. A pair has one coupling for each of L lags."""

    target: Array
    source: Array
    couplings: Array  # (pairs, L)
    covariance: Array  # (pairs, L, L); NaN for a method without errors
    p: Array  # of all its couplings being zero


@dataclass(frozen=True, repr=False)
class Contrast:
    """How the links of several fits differ. `p` is that of no link having changed."""

    p: float
    table: "pd.DataFrame"

    def to_frame(self) -> "pd.DataFrame":
        """The columns of `links()`. The estimate is this fit's coupling less the other's or,
        among several, the largest less the smallest."""
        return self.table.copy()

    def __repr__(self) -> str:
        changed = (self.table["q"] < FALSE_DISCOVERY_RATE).sum()
        return (
            f"Any change in the links: p = {self.p:.2g}. Of {self.table['p'].count():,} pairs,"
            f" {changed:,} changed, at a false-discovery rate of {FALSE_DISCOVERY_RATE:.0%}."
        )


class Network(Result):
    def pairs(self) -> Pairs:
        raise NotImplementedError

    def links(self) -> "pd.DataFrame":
        """A row for each pair of different units: target, source, estimate, se, p and q.

        q is the least false-discovery rate at which the link is significant.
        """
        pairs = self.pairs()
        errors = np.sqrt(pairs.covariance.sum(axis=(1, 2)))
        return self._table(pairs, pairs.couplings.sum(axis=1), errors, pairs.p)

    def contrast(self, *others: "Network") -> Contrast:
        """Test whether the links differ between fits to independent data on the same units.

        Each pair has Cochran's test of equal couplings. The whole has Simes's test, which is the
        least q, and holds although the pairs' estimates are correlated.
        """
        own = self.pairs()
        parts = [own] + [self._aligned(own, other) for other in others]
        couplings = np.array([part.couplings for part in parts])
        covariance = np.array([part.covariance for part in parts])
        tested = np.isfinite(couplings).all(axis=(0, 2)) & np.isfinite(covariance).all((0, 2, 3))
        if not others or not tested.any():
            raise ValueError(
                "a contrast needs two or more fits with errors; use the default method"
            )
        p = np.full(len(tested), np.nan)
        p[tested] = _equal_couplings(couplings[:, tested], covariance[:, tested])

        totals, variances = couplings.sum(axis=2), covariance.sum(axis=(2, 3))
        each = np.arange(len(p))
        first, second = (0, 1) if len(parts) == 2 else (totals.argmax(0), totals.argmin(0))
        errors = np.sqrt(variances[first, each] + variances[second, each])
        table = self._table(own, totals[first, each] - totals[second, each], errors, p)
        return Contrast(float(table["q"].min()), table)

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

    def _aligned(self, own: Pairs, other: "Network") -> Pairs:
        """The other fit's pairs, in the order of this one's."""
        if type(other) is not type(self):
            raise ValueError("a contrast takes other fits of the same model")
        if unshared := sorted(set(self.names) ^ set(other.names)):
            raise ValueError(f"only one of the fits has {listed(unshared)}; fit the same units")
        pairs, place = other.pairs(), {name: i for i, name in enumerate(self.names)}
        if pairs.couplings.shape != own.couplings.shape:
            raise ValueError("the fits have different lags; fit both with the same")
        moved = np.array([place[name] for name in other.names])
        row = np.empty((len(moved),) * 2, int)
        # An undirected pair is listed once, either way round.
        row[moved[pairs.source], moved[pairs.target]] = np.arange(len(pairs.p))
        row[moved[pairs.target], moved[pairs.source]] = np.arange(len(pairs.p))
        return Pairs(own.target, own.source, *(v[row[own.target, own.source]] for v in pairs[2:]))

    def _table(self, pairs: Pairs, estimate: Array, se: Array, p: Array) -> "pd.DataFrame":
        import pandas as pd

        labels = pd.array(list(self.names), dtype="string")
        ends = {"target": labels.take(pairs.target), "source": labels.take(pairs.source)}
        return pd.DataFrame(ends | {"estimate": estimate, "se": se, "p": p, "q": q_values(p)})


def q_values(p: Array) -> Array:
    """Benjamini and Hochberg's adjustment, over the tests that have a p-value."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    rates = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return q


def _equal_couplings(couplings: Array, covariance: Array) -> Array:
    """The p-value of Cochran's Q. The axes are fit, pair and lag."""
    from scipy.special import chdtrc

    precision, values = np.linalg.inv(covariance), couplings[..., None]
    offsets = values - np.linalg.solve(precision.sum(axis=0), (precision @ values).sum(axis=0))
    statistic = (offsets.mT @ precision @ offsets).sum(axis=(0, 2, 3))
    return np.asarray(chdtrc((len(couplings) - 1) * couplings.shape[2], statistic))
