"""Slow, obvious versions of what the library does quickly. Tests and benchmarks compare to them."""

import itertools

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.spatial.distance import squareform
from scipy.special import expit, kl_div, logsumexp, ndtr, softmax
from scipy.stats import norm, zscore
from scipy.stats import t as student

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


# What the two default fits share.


def shares_of_laws(log_density):
    """By EM, from a row for each estimate and a column for each law."""
    shares = np.full(log_density.shape[1], 1 / log_density.shape[1])
    for _ in range(100):
        belongs = softmax(log_density + np.log(shares), axis=1)
        shares = (belongs.sum(axis=0) + 1 / len(shares)) / (len(belongs) + 1)
    return shares


def mixture(estimates, variances, deviations):
    """Each posterior mean as a share of its estimate, and the evidence against all being zero."""
    totals = variances[:, None] + np.square(deviations)
    log_density = norm.logpdf(estimates[:, None], 0, np.sqrt(totals))
    log_joint = log_density + np.log(shares_of_laws(log_density))
    kept = (softmax(log_joint, axis=1) * np.square(deviations) / totals).sum(axis=1)
    return kept, (logsumexp(log_joint, axis=1) - log_density[:, 0]).sum()


def regress(X, spin, priors, firth=False):
    """Weights under normal priors of these precisions, their covariance, and the rows' scores."""
    weights = np.zeros(X.shape[1])
    for _ in range(200):
        mean = np.tanh(X @ weights)
        covariance = np.linalg.inv((X.T * (1 - mean**2)) @ X + np.diag(priors))
        leverage = firth * (1 - mean**2) * ((X @ covariance) * X).sum(axis=1)
        score = spin - mean - leverage * mean
        step = covariance @ (X.T @ score - priors * weights)
        weights += step / max(1, 3 * np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            return weights, covariance, score
    raise AssertionError("no convergence")


def skews(X, weights):
    mean = np.tanh(X @ weights)
    centred = X - np.average(X, axis=0, weights=1 - mean**2)
    return (-2 * mean * (1 - mean**2)) @ centred**3 / ((1 - mean**2) @ centred**2 + 1e-12)


def poisson(score, information, skew, weight=0):
    """The observed and expected counts that have these derivatives at `weight`, and their z."""
    fitted = information / skew**2
    observed, expected = np.maximum(fitted + score / skew, 0), fitted * np.exp(-skew * weight)
    z = np.sign(skew * (observed - expected)) * np.sqrt(2 * kl_div(observed, expected).clip(0))
    return observed, expected, z


# The pairwise default, for complete and independent rows.


def pairwise_default(spins):
    """For each pair: J, its error, its p-value and its shrunken value."""
    N, upper = spins.shape[1], np.triu_indices(spins.shape[1], 1)
    priors, shrunken = np.full(len(upper[0]), 16.0), 0
    for turn in range(12):
        ends, precisions = np.zeros((3, N, N)), squareform(priors) + 0.01 * np.eye(N)
        for i in range(N):
            X = np.where(np.arange(N) == i, 1.0, spins)  # a unit's own column is its constant
            weights, covariance, _ = regress(X, spins[:, i], precisions[i])
            precision = np.maximum(1 / covariance.diagonal() - precisions[i], 0.25)
            ends[:, i] = precision, weights / covariance.diagonal(), precision * skews(X, weights)
        precision, evidence, third = ((end + end.T)[upper] / 2 for end in ends)
        earlier, shrunken = shrunken, evidence / (precision + priors)
        if turn and 2 * np.sum((shrunken - earlier) ** 2 * precision) < (0.02 * N) ** 2:
            break
        kept, _ = mixture(evidence / precision, 1 / precision, [0, *2.0 ** np.arange(-5, 1)])
        pace = 2 / (turn + 2)
        priors = priors ** (1 - pace) * (precision * (1 / kept.clip(1e-4) - 1)) ** pace
    _, expected, z = poisson(
        evidence - precision * shrunken, precision, third / precision, shrunken
    )
    sides = np.where(z**2 > 2 * expected, 1, 2)
    return evidence / precision, precision**-0.5, sides * ndtr(-np.abs(z)), shrunken


# The kinetic default, for one complete series with links at one lag. It takes the instruments as
# strong, and the guess at the bias as not too large.


def back(values, lag):
    """The rows `lag` before, and zero where there are none."""
    rows = np.arange(len(values)) - lag
    return (values[rows.clip(0, len(values) - 1)].T * ((rows >= 0) & (rows < len(values)))).T


def of_scores(z):
    return mixture(z.ravel(), np.ones(z.size), [0, *2.0 ** np.arange(-1, 6)])


def evidence(z):
    return of_scores(z)[1]


def kinetic_regression(spins, i):
    """One target's couplings, their variances, influences and skews; its field; history's z."""
    N, target, own = spins.shape[1], spins[1:, i], spins[:, i] - spins[1:, i].mean()
    ends = np.unique(np.minimum(2 ** np.arange(9), len(target) // 10))
    windows = [
        sum(back(own, lag) for lag in range(a + 1, b + 1)) for a, b in itertools.pairwise(ends)
    ]
    history, X = zscore(np.transpose(windows)[1:]), np.c_[spins[:-1], np.ones(len(target))]
    mean = np.tanh(X @ regress(X, target, np.zeros(N + 1), firth=True)[0])
    z = (target - mean) @ history / np.sqrt((1 - mean**2).sum())
    variance = np.clip((np.mean(z**2) - 1) / (1 - mean**2).sum(), 1e-12, 1)
    X, priors = np.c_[X, history], np.r_[np.zeros(N + 1), np.full(len(z), 1 / variance)]
    weights, covariance, score = regress(X, target, priors, firth=True)
    curvature, blocks = np.cosh(X @ weights) ** -2, np.eye(50)[np.arange(len(X)) * 50 // len(X)].T
    held = blocks @ (curvature * (X - np.average(X, 0, curvature)).T[:N] ** 2).T
    influences = (blocks @ (score * X.T).T @ covariance)[:, :N] / (1 - held / held.sum(axis=0))
    links = weights[:N], covariance.diagonal()[:N], influences, skews(X, weights)[:N]
    return *links, X @ weights, z


def shapes(lags, fading, frequency):
    waves = np.cos(frequency * lags), lags * np.sinc(frequency * lags / np.pi)
    return np.array(waves) * fading ** np.abs(lags)


def interpolation(*course):
    return np.linalg.pinv(shapes(np.array([-3, -2, 2, 3]), *course)) @ shapes(1, *course)


def learned_interpolation(surprises):
    lags, pairs = np.r_[2:6, -2:-6:-1], np.triu_indices(surprises.shape[1], 1)
    scaled = surprises / np.linalg.norm(surprises, axis=0) * len(surprises) ** 0.25
    z = np.array([(scaled.T @ back(scaled, lag))[pairs] for lag in lags])

    def loss(course):
        bend = np.sum((interpolation(*course) - interpolation(1, 0)) ** 2)
        return np.linalg.lstsq(shapes(lags, *course).T, z)[1].sum() + 60 * len(z.T) ** 0.5 * bend

    grid = itertools.product(np.linspace(0.8, 1, 81), np.linspace(0, 1, 51))
    return interpolation(*min(grid, key=loss))


def drive_bias(X, present, fields, J):
    """Each coupling's bias and its variance, and the evidence of a drive between the units."""
    residuals, N = present - np.tanh(fields), X.shape[1]
    pairs, controls = np.triu_indices(N, 1), np.array([-3, -2, 2, 3])
    squares = (residuals**2).sum(axis=0)
    skew = np.outer(*[(residuals**3).sum(axis=0) / squares] * 2)
    information = np.cosh(fields.T) ** -2 @ back(residuals, 2) ** 2
    products = [residuals.T @ back(residuals, lag) for lag in range(2, 15)]
    z = sum(poisson(each, information, skew)[2] for each in products)

    def log_ratio(score, information):
        observed, expected, _ = poisson(score, information, skew)
        return np.log((observed + 0.5) / (expected + 0.5)) / skew, observed + 0.5, expected + 0.5

    partial = -np.linalg.inv(np.corrcoef(residuals.T)) * np.sqrt(np.outer(squares, squares))
    within, seen, _ = log_ratio(partial, information)
    others, noise = ~np.eye(N, dtype=bool), 1 / (seen * skew**2)
    kept = np.zeros((N, N))
    kept[others] = of_scores((within / np.sqrt(noise))[others])[0]
    shared = np.sqrt((kept * within) ** 2 + kept * noise)
    surprises = present - np.tanh(fields - X @ J.clip(-shared, shared).T)

    weights = learned_interpolation(surprises)
    around = sum(w * back(surprises, lag) for w, lag in zip(weights, controls, strict=True))
    stand_ins = X - back(surprises, 1) + around
    stand_ins -= stand_ins.mean(axis=0)
    relevance = (X - stand_ins).T @ X
    stand_ins -= X @ np.linalg.lstsq(X, stand_ins)[0]
    scale, unmixing = relevance.diagonal(), np.linalg.inv(relevance)
    effects, seen, expected = log_ratio(residuals.T @ stand_ins, information / squares * scale)
    bias = (effects * scale * others) @ unmixing.T * others
    variance = ((stand_ins @ unmixing.T) ** 2).sum(axis=0) * squares / information * expected / seen
    before, seen, _ = log_ratio(products[0] + products[1], 2 * information)
    excess = np.maximum((before.T - before) ** 2 - 2 * (1 / seen + 1 / seen.T) / skew**2, 0)
    variance += excess * (abs(before.T) > abs(before)) * weights[:2].sum() ** 2
    return (
        bias / (1 + variance),
        variance / (1 + variance),
        evidence((z + z.T)[pairs] / np.sqrt(26)),
    )


def kinetic_default(spins):
    """For each pair of different units: J, its error and its p-value."""
    each = (kinetic_regression(spins, i) for i in range(spins.shape[1]))
    J, variance, influences, skew, fields, history = map(np.array, zip(*each, strict=True))
    sources = spins[:-1] - spins[:-1].mean(axis=0)
    bias, of_bias, between = drive_bias(sources, spins[1:], fields.T, J)
    chance = expit(max(evidence(history), between) - 5)
    J, total = J - chance * bias, variance + chance * of_bias
    skew = skew * np.maximum(2 * variance / total - 1, 1e-4)
    z = poisson(-skew / 2, 1 / total, skew, J)[2]
    second, fourth = (influences**2).sum(axis=1), (influences**4).sum(axis=1)
    ratio = np.maximum(second / variance, 1)
    freedom = 2 * second**2 / fourth / np.maximum(1 - 1 / ratio, 1e-4) ** 2
    errors = np.sqrt(total * ratio) * student.isf(0.025, freedom) / norm.isf(0.025)
    p = 2 * student.sf(abs(z) / np.sqrt(ratio), freedom)
    return [values[~np.eye(len(J), dtype=bool)] for values in (J, errors, p)]
