"""The peaks of the exact distribution: one for each maximum of the pressure."""

from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.equilibrium.model import Model
from spinfer.equilibrium.solutions import Solution, nearest


class Peak(NamedTuple):
    """A state, and the lattice points around it with their probabilities."""

    state: Solution
    m: Array
    probability: Array

    @property
    def weight(self) -> float:
        return float(self.probability.sum())

    @property
    def mode(self) -> Array:
        return np.asarray(self.m[self.probability.argmax()])

    @property
    def width(self) -> float:
        """The root of the total variance within the peak."""
        share = self.probability / self.weight
        return float(np.sqrt(share @ ((self.m - share @ self.m) ** 2).sum(axis=1)))

    def sample(self, M: int, *, rng: np.random.Generator) -> Array:
        """Exact draws from this peak alone."""
        return rng.choice(self.m, M, p=self.probability / self.weight)


def find_peaks(model: Model) -> list[Peak]:
    """The peaks that have any probability, the most stable first.

    One group is cut at its unstable solution. With more, a point joins the nearest maximum.
    """
    solutions = model.solutions()
    states = [each for each in solutions if each.stability != "unstable"]
    m, probability = model.distribution().support()
    if len(model.h) == 1 and len(solutions) == 3:
        cut = solutions[-1].m[0]
        is_beside_second = (m[:, 0] > cut) == (states[1].m[0] > cut)
        owner = is_beside_second.astype(int)
    else:
        owner = nearest(m, states)
    peaks = [Peak(state, m[owner == i], probability[owner == i]) for i, state in enumerate(states)]
    return [peak for peak in peaks if peak.weight > 0]
