"""Exact maximum likelihood, by Newton's method on sums over every state."""

from functools import partial

import numpy as np
from scipy import sparse

from spinfer.core import robust
from spinfer.core.arrays import Array
from spinfer.core.newton import Point, maximize
from spinfer.core.result import NoEstimate
from spinfer.pairwise import enumeration
from spinfer.pairwise.answers import Answers
from spinfer.pairwise.estimate import Errors, PairwiseEstimate, Parameters

_MOST_COMPLETIONS = 20_000_000
_CURE = "use method pseudo-likelihood"


def estimate(data: Answers) -> PairwiseEstimate:
    N = len(data.names)
    enumeration.require_few(N, _CURE)
    _require_every_cell(data)
    rows = _Rows(data)
    start = enumeration.pack(np.zeros((N, N)), np.arctanh(data.means()))
    found = maximize(rows.evaluate, start, iterations=100)
    if not found.converged:
        raise NoEstimate(
            "the likelihood has no finite maximum, since some combinations of answers never"
            f" occur; {_CURE}"
        )
    covariance = np.linalg.inv(found.point.curvature)
    variance, influences = covariance.diagonal(), np.empty((0, len(covariance)))
    if (clusters := data.rows.clusters) is not None:
        influences = rows.scores(found.x, clusters) @ covariance
        influences *= len(influences) / (len(influences) - 1)  # as in the jackknife
    dispersion = robust.dispersion_of(influences, variance)
    J, h = enumeration.unpack(found.x, N)
    J_se, h_se = enumeration.unpack(np.sqrt(variance) * dispersion.widening, N)
    p = enumeration.unpack(dispersion.p_values(found.x**2 / variance), N)[0]
    errors = Errors(J_se, h_se[:, None], p, partial(np.asarray, influences[:, :-N]))
    return PairwiseEstimate(Parameters(J, h[:, None]), errors=errors)


def _require_every_cell(data: Answers) -> None:
    up, down = (data.spins > 0).astype(np.float32), (data.spins < 0).astype(np.float32)
    mixed = up.T @ down
    empty = (up.T @ up == 0) | (down.T @ down == 0) | (mixed == 0) | (mixed.T == 0)
    if np.triu(empty, 1).any():
        raise NoEstimate(
            f"one of the four combinations of answers never occurs for {data.listed_pairs(empty)},"
            f" so the likelihood has no finite maximum; {_CURE}"
        )


class _Rows:
    """The distinct rows, each as the list of states that it may be once its gaps are filled."""

    def __init__(self, data: Answers) -> None:
        self._N, self._weights = len(data.names), data.weights
        self._terms, bits = enumeration.terms(self._N), 1 << np.arange(self._N)
        codes = (data.spins < 0) @ bits | (data.spins == 0) @ bits << self._N
        codes, self._which = np.unique(codes, return_inverse=True)
        self._counts = np.bincount(self._which, data.weights)
        gaps, states = np.divmod(codes, 1 << self._N)
        self._sizes = 1 << np.bitwise_count(gaps).astype(int)
        if self._sizes.sum() > _MOST_COMPLETIONS:
            raise ValueError(f"too many answers are missing to sum over exactly; {_CURE}")
        owners = np.arange(len(codes))
        for bit in bits:
            open_ = gaps[owners] & bit > 0
            states, owners = np.r_[states, states[open_] | bit], np.r_[owners, owners[open_]]
        self._states = states[np.argsort(owners, kind="stable")].astype(np.int32)
        self._first = self._sizes.cumsum() - self._sizes

    def evaluate(self, parameters: Array) -> Point:
        log_p = enumeration.log_probabilities(parameters, self._N)
        log_likelihoods, shares = self._posterior(log_p)
        total = self._counts.sum()
        mean, products = self._moments(np.exp(log_p))
        mass = np.bincount(self._states, shares * self._counts.repeat(self._sizes), len(log_p))
        observed, observed_products = self._moments(mass)
        curvature = total * (products - np.outer(mean, mean))
        if len(self._states) > len(self._counts):
            # Take off the information that the gaps hide (Louis, JRSS B 44, 226). Far from the
            # maximum the rest may not be positive definite, and the complete rows' then serves.
            expected = self._expected(shares)
            reduced = curvature - observed_products + (expected.T * self._counts) @ expected
            if np.linalg.eigvalsh(reduced)[0] > 0:
                curvature = reduced
        return Point(float(self._counts @ log_likelihoods), observed - total * mean, curvature)

    def scores(self, parameters: Array, clusters: Array) -> Array:
        """The gradient of each cluster's log-likelihood."""
        log_p = enumeration.log_probabilities(parameters, self._N)
        each = self._expected(self._posterior(log_p)[1]) - self._moments(np.exp(log_p))[0]
        return sparse.csr_array((self._weights, (clusters, self._which))) @ each

    def _posterior(self, log_p: Array) -> tuple[Array, Array]:
        """Each row's log-likelihood, and the probability of each of its states given the row."""
        of_states = log_p[self._states]
        of_rows = np.logaddexp.reduceat(of_states, self._first)
        return of_rows, np.exp(of_states - of_rows.repeat(self._sizes))

    def _moments(self, mass: Array) -> tuple[Array, Array]:
        moments = enumeration.transform(mass)
        return moments[self._terms], moments[self._terms[:, None] ^ self._terms]

    def _expected(self, shares: Array) -> Array:
        """The mean of each term given each row."""
        each = (shares * enumeration.signs(self._states, term) for term in self._terms.tolist())
        return np.column_stack([np.add.reduceat(values, self._first) for values in each])
