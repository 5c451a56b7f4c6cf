"""Numerical checks of what CLMT prove about the map between the KIM and VDAR."""

import numpy as np
from scipy.special import logit

from spinfer.core.arrays import Array
from spinfer.kinetic import KIM, VDAR, largest_gap

COUNTER_EXAMPLE = VDAR(nu=0.6, lam=[[0.3, 0.7], [0.3, 0.7]], chi=0.2)


def even_vdar(N: int, nu: float, chi: float) -> VDAR:
    """The VDAR in which every spin copies every spin equally often."""
    return VDAR(nu, np.full((N, N), 1 / N), chi)


def all_pasts(N: int) -> Array:
    """Every state of N spins, in the order of the binary numbers."""
    return 2 * np.indices((2,) * N).reshape(N, -1).T - 1


def one_spin_gap(nu: float, chi: float) -> float:
    """The gap between DAR(1) and the KIM of Eqs. 7a-b, as printed."""
    h = np.log((chi / (1 - chi) + nu) / (1 / chi - (1 - nu))) / 4
    J = np.log(1 + nu / ((1 - nu) ** 2 * chi * (1 - chi))) / 4
    return largest_gap(VDAR(nu, 1, chi), KIM(J, h)).size


def determinant(n: int) -> float:
    """Of the matrix M_n in Eq. 9."""
    rows, columns = np.indices((n, n))
    return float(np.linalg.det(np.where(rows + columns < n - 1, 1, -1)))


def round_trip(N: int, rng: np.random.Generator) -> tuple[float, float]:
    """For random models: the largest error of there and back, and the least coupling mapped to."""
    vdar = VDAR(
        rng.uniform(0.01, 0.99, N), rng.dirichlet(np.ones(N), N), rng.uniform(0.01, 0.99, N)
    )
    kim = KIM(rng.uniform(0, 2 / N, (N, N)), rng.uniform(-1, 1, N))
    image = vdar.to_kim()
    vdar_again, kim_again = image.to_vdar(), kim.to_vdar().to_kim()
    errors = [getattr(vdar, name) - getattr(vdar_again, name) for name in ("nu", "lam", "chi")]
    errors += [kim.J - kim_again.J, kim.h - kim_again.h]
    return max(np.abs(error).max() for error in errors), image.J.min()


def count_transitions(
    model: KIM | VDAR, T: int, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Every past, how often a simulation met it, and how often the first spin then went up."""
    spins = model.simulate(T, rng=rng)
    past = np.ravel_multi_index(tuple((spins[:-1] > 0).T), (2,) * model.N)
    visits = np.bincount(past, minlength=2**model.N)
    ups = np.bincount(past, weights=spins[1:, 0] > 0, minlength=2**model.N)
    return all_pasts(model.N), visits, ups


def typical_gap(model: KIM | VDAR, rng: np.random.Generator, T: int = 2000) -> float:
    """The mean gap to the model's image under Eq. 9, over the pasts that the model visits."""
    image = model.to_vdar() if isinstance(model, KIM) else model.to_kim()
    pasts = model.simulate(T + 100, rng=rng)[100:]
    return float(np.abs(model.probability_up(pasts) - image.probability_up(pasts)).mean())


def gap_to_nearest_kim(N: int, nu: float, chi: float) -> float:
    """The least largest gap that any KIM, by Eq. 9 or not, leaves to `even_vdar`.

    The KIMs within a given gap form a convex set that permuting the spins maps to itself, so one
    of them has equal couplings. Its log-odds are a straight line in the number of up spins, and
    the question is whether a line fits between two curves.
    """
    p = nu * np.arange(N + 1) / N + (1 - nu) * chi
    left, right = np.triu_indices(N + 1, 1)
    too_small, enough = 0.0, 0.5
    for _ in range(40):
        gap = (too_small + enough) / 2
        low, high = logit(np.clip(p - gap, 0, 1)), logit(np.clip(p + gap, 0, 1))
        least_slope = ((low[right] - high[left]) / (right - left)).max()
        greatest_slope = ((high[right] - low[left]) / (right - left)).min()
        if least_slope <= greatest_slope:
            enough = gap
        else:
            too_small = gap
    return too_small
