"""The group model with a field for each unit."""

from functools import cached_property, reduce
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core import limits
from spinfer.core.arrays import Array, Seed, finite, labels_of, whole
from spinfer.equilibrium.answers import numbered
from spinfer.equilibrium.lattice import LatticeDistribution, enumerate_states
from spinfer.equilibrium.model import Model

_LARGEST_GROUP = 10_000  # to sample, for which a table of size² / 2 numbers is kept


class UnitModel:
    """N units with a field each, and couplings J, shape (k, k), between their groups.

    `groups` has one label a unit, and J follows the order in which the labels first appear.
    With S_l the sum of group l's spins::

        P(s) ∝ exp(Σ J_lr S_l S_r / 2N + Σ h_i s_i)
    """

    def __init__(self, J: ArrayLike, unit_fields: ArrayLike, groups: Any) -> None:
        self.unit_fields = np.ravel(finite(unit_fields, "unit_fields"))
        self.labels = numbered(labels_of(groups, len(self.unit_fields), "groups"))[0]
        checked = Model(J, 0, np.bincount(self.labels))
        self.J, self.sizes = checked.J, checked.sizes

    def __repr__(self) -> str:
        return f"UnitModel(J={self.J.tolist()}, sizes={self.sizes.tolist()})"

    def pair_couplings(self) -> Array:
        """The same couplings as those of a pairwise model, shape (N, N)."""
        J = self.J[np.ix_(self.labels, self.labels)] / len(self.labels)
        np.fill_diagonal(J, 0)
        return J

    def distribution(
        self, present: ArrayLike | None = None, missing: str = "absent"
    ) -> LatticeDistribution:
        """The exact distribution of m. `present` has a flag for each unit, if some are missing.

        Those are "absent", or they act on the others but are "unknown", and so not in m.
        """
        flags = np.ones(len(self.labels), bool) if present is None else np.asarray(present, bool)
        if flags.shape != self.labels.shape or missing not in ("absent", "unknown"):
            raise ValueError("present must be one flag a unit, and missing 'absent' or 'unknown'")
        counts = np.bincount(self.labels[flags], minlength=len(self.sizes))
        limits.check_lattice((counts if missing == "absent" else self.sizes).tolist())
        ways = self._ways(flags)
        if missing == "absent" or flags.all():
            return enumerate_states(self.J, np.zeros(len(counts)), self.sizes, counts, ways)[0]
        probability = self._whole.probability
        for seen, unseen in zip(ways, self._ways(~flags), strict=True):
            # Each pass takes the first axis from all a group's ups to those seen, and puts it last.
            split = np.full((len(seen) + len(unseen) - 1, len(seen)), -np.inf)
            up = np.arange(len(seen))
            split[up + np.arange(len(unseen))[:, None], up] = seen + unseen[:, None]
            split = np.exp(split - split.max(axis=1, keepdims=True))
            probability = np.tensordot(probability, split / split.sum(axis=1)[:, None], (0, 0))
        axes = (np.arange(-n, n + 1, 2) / size for n, size in zip(counts, self.sizes, strict=True))
        return LatticeDistribution(tuple(axes), probability)

    def sample(self, M: int, *, rng: Seed = None) -> Array:
        """M exact, independent draws of all the units, shape (M, N), as -1 or +1."""
        M, rng = whole(M, "the number of samples"), np.random.default_rng(rng)
        if M * len(self.labels) > limits.DRAWS or self.sizes.max() > _LARGEST_GROUP:
            raise ValueError(
                f"the limits of one draw are {limits.DRAWS:,} values and {_LARGEST_GROUP:,} units"
                " in a group; draw fewer"
            )
        probability = self._whole.probability
        drawn = rng.choice(probability.size, M, p=probability.ravel())
        spins = np.empty((len(self.labels), M), np.int8)
        for group, left in enumerate(np.unravel_index(drawn, probability.shape)):
            # Place the group's ups from its last unit to its first.
            units = np.flatnonzero(self.labels == group)
            ways = list(accumulate(self.unit_fields[units], _with_unit, initial=np.zeros(1)))
            for place, unit in reversed(list(enumerate(units))):
                chance = np.exp(ways[place] + self.unit_fields[unit] - ways[place + 1][1:])
                up = rng.random(M) < np.append(0, chance)[left]
                spins[unit], left = np.where(up, 1, -1), left - up
        return np.ascontiguousarray(spins.T)

    @cached_property
    def _whole(self) -> LatticeDistribution:
        return self.distribution()

    def _ways(self, flags: Array) -> list[Array]:
        members = (flags & (self.labels == group) for group in range(len(self.sizes)))
        return [reduce(_with_unit, self.unit_fields[each], np.zeros(1)) for each in members]


def _with_unit(ways: Array, field: float) -> Array:
    """Add a unit to log Σ exp(Σ h_i s_i) over the configurations with 0, 1, ... units up."""
    return np.asarray(
        np.logaddexp(np.append(ways - field, -np.inf), np.append(-np.inf, ways + field))
    )
