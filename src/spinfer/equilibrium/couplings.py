"""The couplings within and between groups as a network, so that they are compared as links are."""

from collections.abc import Sequence

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.network import Network, Pairs, Scale


class GroupCouplings(Network):
    """`covariance` and the columns of `influences` start with the upper triangle of J."""

    def __init__(
        self,
        names: tuple[str, ...],
        J: Array,
        covariance: Array | None,
        influences: Array | None,
        cluster_names: Array | None,
    ) -> None:
        self.names, self.J, self.cluster_names = names, J, cluster_names
        self._ends = np.triu_indices(len(names))
        count = len(self._ends[0])
        if covariance is None:
            covariance = np.full((count, count), np.nan)
        self._covariance = covariance[:count, :count]
        self._influences = np.empty((0, count)) if influences is None else influences[:, :count]

    def pairs(self) -> Pairs:
        J, variances = self.J[self._ends], self._covariance.diagonal()
        return Pairs(*self._ends, J[:, None], variances[:, None, None], J * np.nan)

    def influences(self) -> Array:
        return self._influences[:, :, None]

    def comparable(self, names: tuple[str, ...], fits: Sequence[Network]) -> GroupCouplings:
        if len(names) < len(self.names):
            raise ValueError("the fits have different groups; fit the same groups in each")
        positions = [self.names.index(name) for name in names]
        order = np.ix_(positions, positions)
        place = np.zeros(self.J.shape, int)  # of each coupling in the upper triangle
        place[self._ends] = place[self._ends[::-1]] = np.arange(len(self._covariance))
        moved = place[order][self._ends]
        covariance, influences = self._covariance[np.ix_(moved, moved)], self._influences[:, moved]
        return GroupCouplings(names, self.J[order], covariance, influences, self.cluster_names)

    def scale_along(self, pattern: Array) -> Scale:
        """The couplings' sum, each with the pattern's sign, over that of the pattern."""
        used = np.flatnonzero(pattern)
        weights = np.sign(pattern[used, 0]) / np.abs(pattern).sum()
        variance = weights @ self._covariance[np.ix_(used, used)] @ weights
        return Scale(
            weights @ self.J[self._ends][used], variance, self._influences[:, used] @ weights
        )
