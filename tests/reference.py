"""Slow, obvious versions of what the library does quickly. Tests and benchmarks compare to them."""

import itertools

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import ndtr

EQ26 = {"J": [[1.4, 0.98], [0.98, 1.4]], "h": [0.001, 0.002]}
EQ27 = {"J": [[2.8, 0.7], [0.7, 2.8]], "h": [0.32, -0.32]}


def all_states(N):
    return np.array(list(itertools.product([-1, 1], repeat=N)))


def boltzmann(J, h, sizes):
    """The probability of each m, by summing over every configuration (FV, Eq. 20)."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    spins, J, h = all_states(len(group)), np.array(J)[np.ix_(group, group)], np.array(h)[group]
    weights = np.exp(((spins @ J) * spins).sum(axis=1) / (2 * len(group)) + spins @ h)
    probability = np.zeros(np.add(sizes, 1))
    up = tuple((spins[:, group == g] > 0).sum(axis=1) for g in range(len(sizes)))
    np.add.at(probability, up, weights / weights.sum())
    return probability


def spins_with(m, sizes):
    """A table of single spins that has these magnetizations."""
    up = np.rint((1 + m) * sizes / 2)
    return np.hstack([np.where(np.arange(n) < up[:, [g]], 1, -1) for g, n in enumerate(sizes)])


def spin_regression(spins, sizes):
    """Pseudo-likelihood's inputs and outcomes, one row a spin. A zero is an absent spin."""
    k, group = len(sizes), np.repeat(np.arange(len(sizes)), sizes)
    own = np.eye(k)[group]
    others = ((spins @ own)[:, None, :] - spins[:, :, None] * own) / len(group)
    columns = [
        own[:, a] * others[..., b] + (a != b) * own[:, b] * others[..., a]
        for a, b in zip(*np.triu_indices(k), strict=True)
    ]
    inputs = np.dstack([*columns, np.broadcast_to(own, others.shape)])
    return inputs[spins != 0], spins[spins != 0] > 0


def density_peaks(m, sizes):
    """A label for each sample, comparing every pair of distinct values."""
    values, which, counts = np.unique(m, axis=0, return_inverse=True, return_counts=True)
    sigma, step = np.sqrt(m.var(axis=0).sum()), 2 / min(sizes)
    distance = np.linalg.norm(values[:, None] - values, axis=2)
    density = np.exp(-((distance / max(0.3 * sigma, step)) ** 2)) @ counts
    order, labels = np.argsort(-density), np.arange(len(values))
    for rank, i in enumerate(order[1:], 1):
        j = order[distance[i, order[:rank]].round(12).argmin()]
        far = distance[i, j] > max(sigma, 2 * step) + 1e-12
        if not (far and (density[i] >= 5 or distance[i, j] > 3 * sigma)):
            labels[i] = labels[j]
    return labels[which.ravel()]


def simulate_kim(J, h, T, rng):
    rng = np.random.default_rng(rng)
    state, spins = np.where(rng.random(len(J)) < 0.5, 1.0, -1.0), np.empty((T, len(J)), np.int8)
    for t in range(T):
        state = np.where(J @ state + h > np.arctanh(2 * rng.random(len(J)) - 1), 1.0, -1.0)
        spins[t] = state
    return spins


def simulate_vdar(nu, lam, chi, T, rng):
    rng = np.random.default_rng(rng)
    state, spins = rng.random(len(lam)) < 0.5, np.empty((T, len(lam)), np.int8)
    for t in range(T):
        state = rng.random(len(lam)) < nu * (lam @ state) + (1 - nu) * chi
        spins[t] = 2 * state - 1
    return spins


def moments(spins):
    """The means of the past and the present, C and D."""
    values, n = spins.astype(float), len(spins) - 1
    past, present = values[:-1], values[1:]
    a, b = past.mean(axis=0), present.mean(axis=0)
    return a, b, past.T @ past / n - np.outer(a, a), present.T @ past / n - np.outer(b, a)


def regression(spins):
    past, present, C, D = moments(spins)
    return past, present, np.linalg.solve(C, D.T).T


def mean_field_root(m, gamma):
    """u and a for one spin, by bracketing, with the average taken over the field itself."""
    y = np.linspace(-25, 25, 5001)
    slope = (y[1] - y[0]) / np.cosh(y) ** 2

    def at(sigma):
        u = brentq(lambda u: slope @ ndtr((u - y) / sigma) - 1 - m, -400, 400, xtol=1e-13)
        return u, slope @ np.exp(-(((u - y) / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))

    return at(brentq(lambda sigma: (sigma * at(sigma)[1]) ** 2 - gamma, 0.02, 50, xtol=1e-13))


def mean_field_from(past, present, B):
    """By fixed-point iteration on a Gauss-Hermite rule, which suits moderate couplings."""
    x, w = np.polynomial.hermite_e.hermegauss(60)
    gamma, u, a = B**2 @ (1 - past**2), np.arctanh(present), 1 - present**2
    for _ in range(1000):
        t, before = np.tanh(u[:, None] + np.outer(np.sqrt(gamma) / a, x)), a
        a = (1 - t**2) @ w / w.sum()
        u = u + (present - t @ w / w.sum()) / a
        if np.abs(a - before).max() < 1e-10:
            break
    J = B / a[:, None]
    return J, u - J @ past


def eq9(psi, floor, clip=0.0):
    """J and h, by solving CLMT's linear system as printed."""
    rows, columns = np.indices((len(psi) + 1,) * 2)
    M = np.where(rows + columns < len(psi), 1.0, -1.0)
    p = np.clip(psi @ (M[:, :-1] < 0).T + floor[:, None], clip, 1 - clip)
    solution = np.linalg.solve(M, np.log(1 / p - 1).T / 2).T
    return solution[:, :-1], solution[:, -1]


def eq9_by_differences(psi, floor, clip=0.0):
    """The same without a solve, as plain NumPy at its best would do it."""
    p = np.cumsum(np.column_stack([floor, psi[:, ::-1]]), axis=1)[:, ::-1]
    field = np.arctanh(2 * np.clip(p, clip, 1 - clip) - 1)
    return -np.diff(field, axis=1) / 2, (field[:, 0] + field[:, -1]) / 2


def yule_walker_from(past, present, B, clip):
    return eq9_by_differences(B, (1 + present - B @ (1 + past)) / 2, clip)


def firth(inputs, up):
    """Weights and model errors that maximize log L + ½ log det H, by a general optimizer."""

    def hessian(weights):
        return (inputs.T / np.cosh(inputs @ weights) ** 2) @ inputs

    def loss(weights):
        margin = 2 * (inputs @ weights) * np.where(up, 1, -1)
        return np.logaddexp(0, -margin).sum() - np.linalg.slogdet(hessian(weights))[1] / 2

    weights = minimize(loss, np.zeros(inputs.shape[1]), jac="3-point", tol=1e-9).x
    return weights, np.linalg.inv(hessian(weights)).diagonal() ** 0.5


def simulate_lagged(J, h, weights, inputs, rng):
    rng, (lags, N, _) = np.random.default_rng(rng), J.shape
    spins = list(np.where(rng.random((lags, N)) < 0.5, 1, -1))
    for row in inputs:
        field = h + weights @ row + sum(J[lag] @ spins[-1 - lag] for lag in range(lags))
        spins.append(np.where(field > np.arctanh(2 * rng.random(N) - 1), 1, -1))
    return np.array(spins[lags:])
