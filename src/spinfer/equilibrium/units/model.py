"""The group model with a field for each unit."""

from functools import cached_property, reduce
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer.core import limits
from spinfer.core.arrays import Array, Seed, finite, labels_of, whole
from spinfer.core.rows import numbered
from spinfer.equilibrium.lattice import LatticeDistribution, enumerate_states
from spinfer.equilibrium.model import Model
from spinfer.equilibrium.units.table import check_missing

_LARGEST_GROUP = 10_000  # to sample, for which a table of size² / 2 numbers is kept


class UnitModel:
    """N units with a field each, and couplings J, shape (k, k), between their groups.

    `groups` has one label a unit, and J follows the order in which the labels first appear.
    With S_l the sum of group l's spins::

        P(s) ∝ exp(Σ J_lr S_l S_r / 2N + Σ h_i s_i)
    """

    def __init__(self, J: ArrayLike, unit_fields: ArrayLike, groups: Any) -> None:
        self.unit_fields = np.ravel(finite(unit_fields, "unit_fields"))
        self.labels = numbered(labels_of(groups, len(self.unit_fields), "groups"))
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
        if flags.shape != self.labels.shape:
            raise ValueError(f"present must be one flag for each of {len(self.labels)} units")
        check_missing(missing)
        counts = np.bincount(self.labels[flags], minlength=len(self.sizes))
        limits.check_lattice((counts if missing == "absent" else self.sizes).tolist())
        ways = self._ways(flags)
        if missing == "absent" or flags.all():
            return enumerate_states(self.J, np.zeros(len(counts)), self.sizes, counts, ways)[0]
        probability = self._whole.probability
        for seen, unseen in zip(ways, self._ways(~flags), strict=True):
            # This replaces the first axis, and puts the new one last.
            probability = np.tensordot(probability, _seen_given_all(seen, unseen), (0, 0))
        axes = (np.arange(-n, n + 1, 2) / size for n, size in zip(counts, self.sizes, strict=True))
        return LatticeDistribution(tuple(axes), probability)

    def sample(self, M: int, *, rng: Seed = None) -> Array:
        """M exact, independent draws of all the units, shape (M, N), as -1 or +1.

        Each group's number of up spins is drawn first. They are then placed from its last unit to
        its first, as in Chen, Dempster & Liu, Biometrika 81, 457.
        """
        M, rng = whole(M, "the number of samples"), np.random.default_rng(rng)
        if M * len(self.labels) > limits.DRAWS or self.sizes.max() > _LARGEST_GROUP:
            raise ValueError(
                f"the limits of one draw are {limits.DRAWS:,} values and {_LARGEST_GROUP:,} units"
                " in a group; draw fewer"
            )
        probability = self._whole.probability
        drawn = rng.choice(probability.size, M, p=probability.ravel())
        spins = np.empty((len(self.labels), M), np.int8)
        for group, to_place in enumerate(np.unravel_index(drawn, probability.shape)):
            units = np.flatnonzero(self.labels == group)
            ways = list(accumulate(self.unit_fields[units], _with_unit, initial=np.zeros(1)))
            for place, unit in reversed(list(enumerate(units))):
                # The chance that this unit is up, with 1, 2, ... up spins still to place.
                chance = np.exp(ways[place] + self.unit_fields[unit] - ways[place + 1][1:])
                up = rng.random(M) < np.append(0, chance)[to_place]
                spins[unit] = np.where(up, 1, -1)
                to_place = to_place - up
        return np.ascontiguousarray(spins.T)

    @cached_property
    def _whole(self) -> LatticeDistribution:
        return self.distribution()

    def _ways(self, flags: Array) -> list[Array]:
        """For each group, log Σ exp(Σ h_i s_i) over its flagged units, with 0, 1, ... up."""
        members = (flags & (self.labels == group) for group in range(len(self.sizes)))
        return [reduce(_with_unit, self.unit_fields[each], np.zeros(1)) for each in members]


def _with_unit(ways: Array, field: float) -> Array:
    """The `ways` of one more unit, which is either down or up."""
    down, up = np.append(ways - field, -np.inf), np.append(-np.inf, ways + field)
    return np.asarray(np.logaddexp(down, up))


def _seen_given_all(seen: Array, unseen: Array) -> Array:
    """[a, b] is the chance that b of the units seen are up, if a of all are. From their `ways`."""
    up_seen, up_unseen = np.arange(len(seen)), np.arange(len(unseen))[:, None]
    logs = np.full((len(seen) + len(unseen) - 1, len(seen)), -np.inf)
    logs[up_seen + up_unseen, up_seen] = seen + unseen[:, None]
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1)[:, None])
