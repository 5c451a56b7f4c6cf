"""Patterns of answers that cannot occur, which no couplings can describe."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack, solve_triangular

from spinfer.core.arrays import Array, listed
from spinfer.core.result import NoEstimate
from spinfer.pairwise.answers import Answers

_BEYOND_CHANCE = 20  # rows that would break a pattern, if chance alone had made it
_LEAST_SLOPE = 0.1  # gaps that shrink a slope of -1 below this leave next to no whole rows
_MOST_SEARCHED = 200  # units; the search for a gate costs rows × units³


def twins(data: Answers) -> list[tuple[str, str]]:
    """Each unit whose answers equal an earlier one's, and that one."""
    first_with: dict[bytes, str] = {}
    found = []
    counts = _rarer(data.spins, data.weights)
    for name, answers, rarer in zip(data.names, data.spins.T, counts, strict=True):
        twin = first_with.setdefault(answers.tobytes(), name)
        if twin != name and rarer >= _BEYOND_CHANCE:
            found.append((name, twin))
    return found


def refuse_constant_sums(data: Answers) -> None:
    """Such as the choices of one question. Each follows from the others, which hides its links."""
    for members in _opposed(data):
        spins = data.spins[:, members]
        answered = spins.all(axis=1)
        spins, weights = spins[answered], data.weights[answered]
        offsetting = _rarer(spins, weights).sum() / 2  # pairs of answers that keep the sum
        if len(np.unique(spins.sum(axis=1))) == 1 and offsetting >= _BEYOND_CHANCE:
            raise NoEstimate(
                f"columns {data.listed(members)} have the same sum in every row, as the choices of"
                " one question do, so their links cannot be told apart; leave one of them out"
            )


def _opposed(data: Answers) -> Iterator[Array]:
    """Sets of units that may have a constant sum, from each unit's regression on those before it.

    The last of such a set has slopes of -1 on the rest. Gaps shrink those slopes alike.
    """
    factor, order, rank, _ = lapack.dpstrf(data.correlations, tol=1e-9)
    order = order - 1  # LAPACK counts from 1
    factor = factor[:rank] * np.sqrt(data.scatter.diagonal())[order]
    slopes = solve_triangular(factor[:, :rank], np.triu(factor, 1))
    for unit, slope in zip(order, slopes.T, strict=True):
        if slope.min() < -_LEAST_SLOPE:
            yield np.sort(np.append(order[:rank][slope < slope.min() / 2], unit))


def causes(data: Answers) -> tuple[str, ...]:
    """What the rows show of how they were chosen, or of questions that were skipped."""
    found = [_bound_on_sum(data, 1, "up"), _bound_on_sum(data, -1, "down")]
    if len(data.names) <= _MOST_SEARCHED:
        found += [_gate(data, 1, "up") or _gate(data, -1, "down")]
    return tuple(filter(None, found))


def _bound_on_sum(data: Answers, spin: int, word: str) -> str | None:
    """A floor on the number up, or down: many rows lie on it, and yet none below."""
    complete = data.spins.all(axis=1)
    counts, weights = (data.spins[complete] == spin).sum(axis=1), data.weights[complete]
    floor = counts.min(initial=len(data.names))
    on_floor, next_up = (weights[counts == floor + step].sum() for step in (0, 1))
    fall = min(on_floor / max(next_up, 1), 1)
    expected_below = on_floor * fall
    if floor == 0 or expected_below < 5 * _BEYOND_CHANCE:
        return None
    return (
        f"no row has fewer than {floor} {word}, and {on_floor:,.0f} have just that: the rows look"
        " chosen by their sum, which makes links negative; fit the rows that were left out too"
    )


def _gate(data: Answers, spin: int, word: str) -> str | None:
    """The one or two units without which the most others are never up, or never down."""
    on, off = data.spins == spin, (data.spins == -spin).astype(np.float32)
    # closed[a, b] counts the rows with both off, and blocked[i, a, b] says that i is on in none.
    closed, rates = (off.T * data.weights) @ off, np.average(on, axis=0, weights=data.weights)
    blocked = np.array(
        [
            (off[rows].T @ off[rows] == 0) & (rate * closed >= _BEYOND_CHANCE)
            for rows, rate in zip(on.T, rates, strict=True)
        ]
    )
    each = np.arange(len(blocked))
    blocked[each, each, :] = blocked[each, :, each] = False
    counts = blocked.sum(axis=0) + np.eye(len(blocked)) / 2  # one unit is the simpler account
    a, b = np.unravel_index(counts.argmax(), counts.shape)
    if not blocked[:, a, b].any():
        return None
    gate = " or ".join(data.names[unit] for unit in sorted({a, b}))
    return (
        f"{listed(np.array(data.names)[blocked[:, a, b]])}: never {word} unless {gate} is. If those"
        " questions were skipped, leave their answers blank"
    )


def _rarer(spins: Array, weights: Array) -> Array:
    """How often each unit gave its rarer answer."""
    up, down = (np.einsum("t,ti->i", weights, spins == spin) for spin in (1, -1))
    return np.asarray(np.minimum(up, down))
