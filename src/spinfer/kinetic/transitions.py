"""A history as its pairs of consecutive steps: all that any estimator sees."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from spinfer.core import limits
from spinfer.core.arrays import Array, as_spins, between, labels_of, listed
from spinfer.core.result import NoEstimate


class Estimate(NamedTuple):
    """What an estimator returns. `failures` maps each reason for a NaN to its spins.

    `errors` computes the standard errors: a row of J's followed by h's, for each spin.
    """

    J: Array
    h: Array
    failures: dict[str, Array]
    errors: Callable[[], Array] | None = None


@dataclass(frozen=True)
class Transitions:
    spins: Array  # (T, N) int8, with 0 for an absent spin
    starts: Array  # the rows that begin a pair
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def N(self) -> int:
        return len(self.names)

    @property
    def past(self) -> Array:
        return self._rows(0)

    @property
    def present(self) -> Array:
        return self._rows(1)

    def listed(self, spins: Array) -> str:
        return listed(np.array(self.names)[spins])

    def select(self, spins: Array) -> "Transitions":
        names = tuple(np.array(self.names)[spins].tolist())
        return Transitions(self.spins.compress(spins, axis=1), self.starts, names)

    def split(self, share: float) -> tuple["Transitions", "Transitions"]:
        """The earlier pairs, and the last `share` of them."""
        cut = round(len(self) * (1 - between(share, "share", 0, 1)))
        if not 0 < cut < len(self):
            raise ValueError(f"holding out {share} of {len(self)} steps leaves one part empty")
        return replace(self, starts=self.starts[:cut]), replace(self, starts=self.starts[cut:])

    def varying(self) -> Array:
        """Which spins are seen both up and down at the start of a pair."""
        up, down = np.zeros(self.N, bool), np.zeros(self.N, bool)
        first, size = 0, 64
        while first < len(self) and not (up & down).all():  # usually one short look is enough
            block = self.spins[self.starts[first : first + size]]
            up |= block.max(axis=0) > 0
            down |= block.min(axis=0) < 0
            first, size = first + size, min(2 * size, 4096)
        return up & down

    def require_steps(self) -> None:
        if len(self) < self.N + 2:
            raise NoEstimate(
                f"{len(self)} steps are too few for {self.N} spins, which need at least"
                f" {self.N + 2}; use method lasso, or fewer spins (a table has one row a step)"
            )

    def redundant(self, spin: int, others: Array) -> str:
        relation = "duplicates (or mirrors) spin" if len(others) == 1 else "is determined by spins"
        return (
            f"spin {self.names[spin]} {relation} {self.listed(others)}, so no method can tell"
            " their effects apart; drop one of them"
        )

    def _rows(self, lag: int) -> Array:
        first, last = self.starts[0] + lag, self.starts[-1] + lag
        if last - first + 1 == len(self):
            return self.spins[first : last + 1]
        return self.spins[self.starts + lag]


def transitions(
    table: Any, trials: Any = None, missing: str = "drop", names: Iterable[object] | None = None
) -> Transitions:
    """Check a history, and keep the pairs of steps that cross no gap and no change of trial."""
    if missing not in ("drop", "absent"):
        raise ValueError(f"missing must be 'drop' or 'absent', not {missing!r}")
    if len(getattr(table, "shape", ())) == 2:
        limits.check_history(*table.shape)
    spins, labels = as_spins(table, names)
    usable: Any = np.ones(len(spins), bool)
    if np.count_nonzero(spins) < spins.size:
        usable = spins.all(axis=1) if missing == "drop" else spins.any(axis=1)
    paired = usable[:-1] & usable[1:]
    if trials is not None:
        trials = labels_of(trials, len(spins), "trials")
        paired &= trials[:-1] == trials[1:]
    if not paired.any():
        gaps = (spins == 0).sum(axis=0)
        worst = [labels[i] for i in np.argsort(-gaps) if gaps[i]]
        cure = f"; drop spin {listed(worst)}, or fit with missing='absent'" if worst else ""
        raise NoEstimate(f"too few steps: no two consecutive rows of a trial are complete{cure}")
    return Transitions(spins, np.flatnonzero(paired), labels)
