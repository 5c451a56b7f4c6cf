"""A history as its distinct pasts, with how often each spin then went up and down.

Sparse spikes, and long histories of few spins, repeat the same past many times.
"""

import numpy as np

from spinfer.core.arrays import Array
from spinfer.kinetic.logistic import Spin
from spinfer.kinetic.transitions import Transitions


class Design:
    def __init__(self, data: Transitions) -> None:
        self.data = data
        past, present = data.past, data.present
        order, first = _group_equal_rows(past)
        self.counts = np.diff(first, append=len(order))
        self.inputs = np.ones((data.N + 1, len(first)), np.int8)  # the last row is for h
        self.inputs[:-1] = past[order[first]].T
        present, dtype = present[order].T.copy(), np.min_scalar_type(self.counts.max())
        self.up, self.down = (
            flags.view(np.uint8)
            if len(first) == len(order)
            else np.add.reduceat(flags, first, axis=1, dtype=dtype)
            for flags in (present > 0, present < 0)
        )

    @property
    def large(self) -> bool:
        """Whether one spin's regression is long enough for threads to pay."""
        return self.inputs.size > 200_000

    def spin(self, i: int) -> Spin:
        """Spin i's regression. A step at which it is absent has no term."""
        spin = Spin(self.inputs, self.up[i].astype(float), self.down[i].astype(float))
        seen = spin.up + spin.down > 0
        return spin if seen.all() else spin.at(seen)


def _group_equal_rows(spins: Array) -> tuple[Array, Array]:
    """An order that puts equal rows together, and where each group starts in it."""
    bits = [spins > 0] + ([] if np.count_nonzero(spins) == spins.size else [spins == 0])
    packed = np.hstack([np.packbits(each, axis=1) for each in bits])
    words = np.zeros((len(spins), (packed.shape[1] + 7) // 8), np.uint64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    order = np.argsort(words[:, 0]) if words.shape[1] == 1 else np.lexsort(words.T)
    words = words[order]
    return order, np.flatnonzero(np.r_[True, (words[1:] != words[:-1]).any(axis=1)])
