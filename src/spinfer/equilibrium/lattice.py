"""The exact distribution of the groups' magnetizations, which take values on a lattice."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.limits import check_lattice


class LatticeDistribution(NamedTuple):
    """`probability[i, j, ...]` is that of m = (axes[0][i], axes[1][j], ...)."""

    axes: tuple[Array, ...]
    probability: Array

    def support(self, floor: float = 0.0) -> tuple[Array, Array]:
        """The values of m, shape (n, k), with a probability above `floor`, and those."""
        index = np.nonzero(self.probability > floor)
        m = np.column_stack([axis[i] for axis, i in zip(self.axes, index, strict=True)])
        return m, self.probability[index]


def enumerate_states(
    J: Array, h: Array, sizes: Array, present: Array, log_ways: Sequence[Array] | None = None
) -> tuple[LatticeDistribution, float]:
    """The distribution of m and its log partition function (FV, Eqs. 13, 14 and 21).

    With S_l the sum of the spins present in group l, and N the full number of spins::

        P(S) ∝ Π_l binomial(present_l, (present_l + S_l) / 2) exp(S J S / 2N + h S)

    The exponent carries the factor N that Eq. 13 leaves out. `log_ways` replaces the logarithms
    of the binomials.
    """
    check_lattice(present.tolist())
    total = sizes.sum()
    sums = [np.arange(-n, n + 1, 2.0) for n in present]
    log_ways = log_ways or [_log_binomials(n) for n in present]
    weight = np.zeros(())  # its logarithm, which gains an axis with each group
    for group, S in enumerate(sums):
        pull = np.zeros(())
        for other in range(group):
            pull = np.add.outer(pull, J[group, other] / total * sums[other])
        grown = np.multiply.outer(pull, S)
        grown += weight[..., None]
        grown += log_ways[group] + (J[group, group] / (2 * total) * S + h[group]) * S
        weight = grown
    peak = weight.max()
    weight -= peak
    np.exp(weight, out=weight)
    mass = weight.sum()
    weight /= mass
    axes = tuple(S / size for S, size in zip(sums, sizes, strict=True))
    return LatticeDistribution(axes, weight), peak + math.log(mass)


def _log_binomials(n: int) -> Array:
    log_factorial = np.r_[0.0, np.log(np.arange(1, n + 1)).cumsum()]
    return log_factorial[n] - (log_factorial + log_factorial[::-1])
