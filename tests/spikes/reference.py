"""The test of one pair of trains, slowly: every pair of spikes, and dense matrices."""

import numpy as np
from scipy.linalg import block_diag, circulant
from scipy.optimize import minimize
from scipy.stats import landau, norm

from spinfer.spikes import shapes
from spinfer.spikes.model import ENTRY, MISFIT, PSEUDOCOUNT, STRONG
from spinfer.spikes.regression import RIDGE, STIFFNESS

LAGS = np.arange(-60, 61)  # in steps of 0.5 ms
BENDS = np.diff(np.eye(len(LAGS)), 2, axis=0)


def correlogram(source, target, lags=LAGS):
    first, second = (np.floor(train * 2000 + 0.49) for train in (source, target))
    differences = np.subtract.outer(second, first)
    near = differences[np.abs(differences) <= lags.max()]
    return np.array([(near == lag).sum() for lag in lags])


def autocorrelogram(train):
    """As a mapping from lag to the mean number of spikes. A spike's own step counts it once."""
    lags = np.arange(-120, 121)
    found = correlogram(train, train, lags) / len(train)
    found[120] = max(found[120] - 1, 0) + 1
    return dict(zip(lags, found, strict=True))


def synapses(source):
    own = autocorrelogram(source)
    echoed = np.array([[own[t - s] for s in LAGS] for t in LAGS]) @ shapes.SYNAPSES
    return echoed / echoed.max(axis=0)


def dispersion(source, target, mean, columns):
    """Each score's variance over Poisson's, for a flat correlogram whose lags close into a ring."""
    noise = np.eye(len(LAGS))
    for train in (source, target):
        own = autocorrelogram(train)
        level = np.mean([own[lag] for lag in range(-120, -60)])
        values, vectors = np.linalg.eigh(circulant(np.roll([own[t] - level for t in LAGS], -60)))
        noise = noise @ (vectors * values.clip(0)) @ vectors.T
    bends = circulant(np.r_[1, -2, 1, np.zeros(len(LAGS) - 3)])
    smoother = np.linalg.inv(np.eye(len(LAGS)) + STIFFNESS / mean * bends.T @ bends)
    passed = np.eye(len(LAGS)) - smoother
    return np.diag(columns.T @ passed @ (noise @ passed + smoother) @ columns) / np.diag(
        columns.T @ passed @ columns
    )


def fit(counts, links, terms):
    """A baseline, these links and these other terms: the loss, mean, slopes and information."""
    linear, size = np.column_stack([np.eye(len(LAGS)), *terms]), len(terms) + len(links)
    links = np.reshape(links, (-1, len(LAGS))).T
    penalty = block_diag(STIFFNESS * BENDS.T @ BENDS, RIDGE * np.eye(size))

    def mean_and_slopes(weights):
        others, theta = np.split(weights, [linear.shape[1]])
        factors = np.where(theta > 0, 1 + np.expm1(theta) * links, np.exp(theta * links))
        slopes = np.c_[linear, np.where(theta > 0, np.exp(theta) * links / factors, links)]
        return np.exp(linear @ others) * factors.prod(axis=1), slopes

    def loss(weights):
        mean, slopes = mean_and_slopes(weights)
        value = mean.sum() - counts @ np.log(mean) + weights @ penalty @ weights / 2
        return value, slopes.T @ (mean - counts) + penalty @ weights

    def hessian(weights):
        mean, slopes = mean_and_slopes(weights)
        return slopes.T * mean @ slopes + penalty

    start = np.r_[np.full(len(LAGS), np.log(counts.mean())), np.zeros(size)]
    weights = minimize(loss, start, jac=True, hess=hessian, method="trust-exact").x
    return loss(weights)[0], *mean_and_slopes(weights), hessian(weights)


def scores(counts, links, terms, candidates, dispersion):
    """The candidates' z beside such a fit, with this dispersion."""
    _, mean, slopes, information = fit(counts, links, terms)
    contrasts = candidates - slopes @ np.linalg.solve(information, slopes.T * mean @ candidates)
    score, variance = (counts - mean) @ candidates, mean @ (contrasts * candidates)
    scale = (mean @ contrasts**3) / (mean @ contrasts**2)
    scale /= np.where(score * scale < 0, dispersion.clip(1), 1)
    expected = variance / scale**2
    observed = np.maximum(expected + score / scale, expected / 1000)
    deviance = 2 * (observed * np.log(observed / expected) - observed + expected)
    return (
        score * np.sqrt(deviance * expected / variance / dispersion) / np.abs(observed - expected)
    )


def p_values(source, target):
    """Of the link from the source to the target, and of the reverse one."""
    counts = correlogram(source, target) + PSEUDOCOUNT
    families = {
        "forward": synapses(source),
        "backward": synapses(target)[::-1],
        "gap": shapes.GAPS,
        "synchrony": shapes.SYNCHRONY,
    }
    spread = {k: dispersion(source, target, counts.mean(), v) for k, v in families.items()}
    model, leak = {}, {"forward": 0, "backward": 0}

    def beside(name):
        links = [model[other] for other in model if other in leak and other != name]
        terms = [term for other in model if other not in leak for term in model[other]]
        return links, terms

    def z(name):
        return scores(counts, *beside(name), families[name], spread[name])

    signed = {"forward": np.abs, "backward": np.abs, "gap": np.negative, "synchrony": np.positive}
    while evidence := {name: signed[name](z(name)) for name in families if name not in model}:
        best = max(evidence, key=lambda name: evidence[name].max())
        if evidence[best].max() < ENTRY * np.sqrt(1 + sum(leak.values())):
            break
        if best in leak:
            (links, terms), most = beside(best), evidence[best].max()
            close = families[best].T[evidence[best] >= (most / 2 if most > STRONG else most)]
            model[best] = min(close, key=lambda shape: fit(counts, [*links, shape], terms)[0])
            leak[best] = (MISFIT * most) ** 2
        else:
            model |= {"gap": shapes.GAPS.T, best: families[best].T}

    found = []
    for name, reverse in (("forward", "backward"), ("backward", "forward")):
        tests = z(name) / np.sqrt(1 + leak[reverse])
        one_sided = np.r_[norm.sf(tests), norm.cdf(tests)]
        found.append(landau.sf(np.mean(1 / one_sided), np.log(len(one_sided)) + 0.874, np.pi / 2))
    return found
