"""Pseudo-likelihood (Besag, Statistician 24, 179) as one regression, with couplings by group.

Given all the others, a spin s of group l is logistic with the field::

    h + Σ_r J_lr (S_r - s δ_lr) / N        S_r = the sum of group r's spins

where h is that of its group or its own. The parameters are J's upper triangle, then the fields.
Rows are the last axis of every array.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.newton import Point, full_step, maximize
from spinfer.equilibrium.histogram import Histogram
from spinfer.logistic.likelihood import derivatives, log_probability

_BLOCK = 1 << 16  # spins of one group at a time, which then stay in the cache
_FIELD_SPREAD = 3.0  # of the prior, so that a unit may be up in one row of millions


class Outcomes(NamedTuple):
    """A group's spins and how many have each, with the axes (kind, field, row).

    With one field there are two kinds, up and down. With a field a unit there is one.
    """

    spins: Array
    counts: Array


class GroupTerms(NamedTuple):
    """One group's terms of the likelihood, in some of the rows."""

    spins: Array
    counts: Array
    inputs: Array  # (k, rows): S / N
    own: Array  # (k, rows or 1): what a spin that is up adds to them
    couplings: Array  # the places of J_l among the parameters
    fields: slice  # and those of the group's fields

    def field(self, vectors: Array) -> Array:
        """Each spin's field, given a column of parameters for all the rows, or one for each."""
        J = vectors[self.couplings]
        if J.shape[1] == 1:
            pull, own = J.T @ self.inputs, J.T @ self.own
        else:
            pull, own = np.einsum("kt,kt->t", self.inputs, J), np.einsum("kt,kt->t", self.own, J)
        return np.asarray(vectors[self.fields] + pull - self.spins * own)

    def transposed(self, values: Array) -> tuple[Array, Array]:
        """Each row's sum of values times inputs: for the couplings, and for the fields."""
        signed = np.einsum("cft,cft->t", values, self.spins)
        return self.inputs * values.sum(axis=(0, 1)) - self.own * signed, values.sum(axis=0)

    def derivatives(self, vector: Array) -> tuple[Array, ...]:
        """The log-likelihood, its slope in the field, and its curvature."""
        values = derivatives(self.field(vector[:, None]), self.spins)
        return tuple(self.counts * each for each in values)


class Hessian:
    """The negated Hessian. No term has two fields, so their block is diagonal and is eliminated."""

    def __init__(self, couplings: Array, mixed: Array, fields: Array) -> None:
        self.couplings, self.mixed, self.fields = couplings, mixed, fields

    @cached_property
    def reduced(self) -> Array:
        """The Schur complement. Raises LinAlgError where the likelihood is flat."""
        if not (self.fields > 1e-200).all():
            raise np.linalg.LinAlgError
        reduced = self.couplings - (self.mixed / self.fields) @ self.mixed.T
        if not (reduced.diagonal() > 1e-12 * self.couplings.diagonal()).all():
            raise np.linalg.LinAlgError
        return np.asarray(reduced)

    @cached_property
    def _inverse(self) -> Array:
        return np.linalg.inv(self.reduced)

    def step(self, gradient: Array) -> Array:
        """Newton's step."""
        free = len(self.couplings)
        alone = gradient[free:] / self.fields  # the fields' step, were the couplings fixed
        J = full_step(gradient, Point(0, gradient[:free] - self.mixed @ alone, self.reduced))
        return np.concatenate([J, alone - J @ self.mixed / self.fields])

    def solve(self, columns: Array) -> Array:
        """H⁻¹ times many columns."""
        free, fields = len(self.couplings), self.fields[:, None]
        J = self._inverse @ (columns[:free] - (self.mixed / self.fields) @ columns[free:])
        return np.vstack([J, (columns[free:] - self.mixed.T @ J) / fields])


class GroupRegression:
    """`paired` marks the couplings to fit; the others are zero. With `prior`, each J/N is
    standard normal and each field a little broader, which keeps the maximum finite."""

    def __init__(
        self, data: Histogram, outcomes: list[Outcomes], paired: Array, prior: bool = False
    ) -> None:
        self.data, self.outcomes = data, outcomes
        N = float(data.sizes.sum())
        self.inputs = np.ascontiguousarray(data.sums.T / N)
        self.own = np.eye(len(paired))[..., None] / N
        first, second = np.nonzero(np.triu(paired))
        self.n_couplings = len(first)
        # Where each group's fields start among the parameters, and where the last ones end.
        self.bounds = np.cumsum([self.n_couplings] + [each.counts.shape[1] for each in outcomes])
        self.size = int(self.bounds[-1])
        spreads = np.where(np.arange(self.size) < self.n_couplings, N, _FIELD_SPREAD)
        self.precision = spreads**-2 if prior else np.zeros(self.size)
        # The couplings that are not fitted share a spare place, after the last parameter.
        self.places = np.full(paired.shape, -1)
        self.places[first, second] = self.places[second, first] = np.arange(self.n_couplings)

    def maximum(self, start: Array | None = None, **settings: Any) -> tuple[Array, Hessian, bool]:
        """The parameters, the Hessian there, and whether Newton's method converged."""

        def step(_: Array, point: Any) -> Array:
            return np.asarray(point.curvature.step(point.gradient))

        start = np.zeros(self.size) if start is None else start
        vector, point, converged = maximize(self._evaluate, start, step, **settings)
        hessian: Any = point.curvature
        return vector, hessian, converged

    def unpack(self, vector: Array) -> tuple[Array, Array]:
        """The matrix J, and the fields."""
        return np.append(vector, 0)[self.places], vector[self.n_couplings :]

    def log_p(self, vector: Array) -> Array:
        """Each row's log pseudo-likelihood."""
        column, total = np.append(vector, 0)[:, None], np.zeros(self.inputs.shape[1])
        for rows in self.blocks():
            for terms in self.terms(rows):
                log_p = log_probability(terms.field(column), terms.spins)
                total[rows] += (terms.counts * log_p).sum(axis=(0, 1))
        return total

    def mean_fields(self, vectors: Array) -> Array:
        """Each group's mean field."""
        totals = np.add.reduceat(vectors, self.bounds[:-1])
        return np.asarray((totals.T / np.diff(self.bounds)).T)

    def terms(self, rows: slice | Array) -> Iterator[GroupTerms]:
        inputs = self.inputs[:, rows]
        own = self.own if self.own.shape[2] == 1 else self.own[..., rows]
        for group, (spins, counts) in enumerate(self.outcomes):
            spins, counts = (each[..., rows].astype(float) for each in (spins, counts))
            fields = slice(*self.bounds[group : group + 2])
            yield GroupTerms(spins, counts, inputs, own[group], self.places[group], fields)

    def blocks(self) -> Iterator[slice]:
        widest = max(each.counts.shape[1] for each in self.outcomes)
        size = max(_BLOCK // max(len(self.inputs), 2, widest), 64)
        return (slice(start, start + size) for start in range(0, self.inputs.shape[1], size))

    def _evaluate(self, vector: Array) -> Point:
        free, padded = self.n_couplings, np.append(vector, 0)
        value, gradient, fields = 0.0, np.zeros(self.size + 1), np.zeros(self.size)
        couplings, mixed = np.zeros((free + 1,) * 2), np.zeros((free + 1, self.size))
        for rows in self.blocks():
            weights = self.data.weights[rows]
            for terms in self.terms(rows):
                log_p, score, curvature = terms.derivatives(padded)
                value += (log_p @ weights).sum()
                of_couplings, of_fields = terms.transposed(score)
                gradient[terms.couplings] += of_couplings @ weights
                gradient[terms.fields] += of_fields @ weights
                for spin in (1, -1):
                    inputs = terms.inputs - spin * terms.own
                    share = (curvature * (terms.spins == spin)).sum(axis=0) * weights
                    square = (inputs * share.sum(axis=0)) @ inputs.T
                    couplings[terms.couplings[:, None], terms.couplings] += square
                    mixed[terms.couplings, terms.fields] += inputs @ share.T
                    fields[terms.fields] += share.sum(axis=1)
        value -= float(self.precision @ vector**2) / 2
        gradient[:-1] -= self.precision * vector
        couplings[np.diag_indices(free)] += self.precision[:free]
        fields += self.precision
        hessian: Any = Hessian(couplings[:-1, :-1], mixed[:-1, free:], fields[free:])
        return Point(value, gradient[:-1], hessian)


def of_groups(data: Histogram) -> list[Outcomes]:
    """The outcomes for one field a group."""
    spins = np.broadcast_to(np.array([1, -1])[:, None, None], (2, 1, len(data.sums)))
    groups = zip(data.present.T, data.sums.T, strict=True)
    return [Outcomes(spins, (present + spins * sums) // 2) for present, sums in groups]


def of_units(spins: Array, labels: Array, k: int) -> list[Outcomes]:
    """The outcomes for one field a unit, in the order of the groups."""
    members = (np.ascontiguousarray(spins.T[labels == group])[None] for group in range(k))
    return [Outcomes(each, each != 0) for each in members]
