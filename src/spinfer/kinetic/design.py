"""A history as a design for regressions: a column for each unit at each lag, and inputs."""

from typing import Any

import numpy as np

from spinfer.core import limits
from spinfer.core.arrays import Array, listed
from spinfer.core.result import NoEstimate
from spinfer.kinetic.estimate import KineticEstimate
from spinfer.kinetic.transitions import Transitions
from spinfer.logistic.design import Design, Label, Redundant
from spinfer.logistic.matrix import Matrix

_SPARSE_SHARE = 0.1  # of the spins up, below which a step costs less by its spikes
_MOST_MERGED = 64  # columns, up to which sparse steps repeat so often that merging them wins

_SEPARATED = (
    "perfectly separated by the past, so the likelihood has no finite maximum; use method"
    " adjusted, unless the unit is the same in every step"
)
_PARTLY_SEPARATED = (
    "never up (or never down) after one state of some source, so that coupling and h are infinite"
    " and left NaN, while the other couplings hold; method adjusted gives finite estimates"
)
_NEVER_TOGETHER = "never present after some source was, or too rarely to estimate that coupling"


def design_of(data: Transitions, ordered: bool = False) -> Design:
    """Unless its rows must stay `ordered` in time, steps with equal pasts may share a row."""
    labels = [Label(unit, lag + 1) for lag in range(data.lags) for unit in range(data.N)]
    labels += [Label(input=name) for name in data.input_names]
    merge = not ordered and not data.input_names

    spikes = None if merge and len(labels) <= _MOST_MERGED else _spikes(data)
    size = 100 * len(labels) ** 2  # bytes for the curvatures, with those of the errors
    if spikes is None:
        size += 20 * len(data) * (len(labels) + 1)
        limits.check_memory(size, "a regression on these steps")
        past, present = data.pasts(), data.before(0).T.copy()
        up, down = (present > 0).view(np.uint8), (present < 0).view(np.uint8)
        if merge:
            past, up, down = _merged(past, up, down)
        matrix = _dense_matrix(past)
    else:
        size += 15 * spikes.nnz * data.lags + 600 * len(data)
        limits.check_memory(size, "a regression on these spikes")
        matrix, up, down = _sparse_matrix(spikes, data), spikes[data.steps].T.tocsr(), None
    if data.input_names:
        mean, scale = _input_scales(data)
        matrix = matrix.extended(((data.inputs[data.steps] - mean) / scale).T.astype(np.float32))
    return Design(matrix, labels, up, down)


def link_matrix(data: Transitions) -> Matrix:
    """The design's links and its constant, with a row for each step."""
    spikes = _spikes(data)
    return _dense_matrix(data.pasts()) if spikes is None else _sparse_matrix(spikes, data)


def link_fields(links: Matrix, couplings: Array) -> Array:
    """Σ J s at each step of a `link_matrix`, from one target's couplings of shape (L, N)."""
    weights = np.nan_to_num(couplings.ravel())  # where h is finite, NaN is a source never present
    return links.fields(np.append(weights, -weights[: links.sparse_width].sum()))


def link_places(data: Transitions) -> Array:
    """The columns of each source, shape (N, L)."""
    return np.arange(data.lags * data.N).reshape(data.lags, data.N).T


def field_contrast(data: Transitions, design: Design) -> Array:
    """The combination of the weights that is h, since the columns are shifted from the model's."""
    mean, scale = _input_scales(data)
    return np.r_[np.full(design.links, bool(design.matrix.sparse_width)), -mean / scale, 1]


def input_units(data: Transitions) -> Array:
    return _input_scales(data)[1]


def estimate_from(data: Transitions, design: Design, weights: Array) -> KineticEstimate:
    """The model's parameters, from one row of weights a target."""
    J = weights[:, : design.links].reshape(data.N, data.lags, data.N).transpose(1, 0, 2).copy()
    contrast = field_contrast(data, design)
    h = weights[:, contrast != 0] @ contrast[contrast != 0]
    missing = np.isnan(weights)
    wholly = missing.all(axis=1)
    failures = {
        _SEPARATED: wholly,
        _PARTLY_SEPARATED: np.isnan(h) & ~wholly,
        _NEVER_TOGETHER: missing.any(axis=1) & ~np.isnan(h),
    }
    return KineticEstimate(J, h, failures, weights[:, design.links : -1] / input_units(data))


def explain(redundant: Redundant, data: Transitions) -> NoEstimate:
    """Name the columns that cannot be told apart."""
    names = [f"unit {name}" for name in data.names]
    if data.lags > 1:
        names = [f"{name} at lag {lag + 1}" for lag in range(data.lags) for name in names]
    names += [f"input {name}" for name in data.input_names]
    relation = "duplicates (or mirrors)" if len(redundant.others) == 1 else "is determined by"
    return NoEstimate(
        f"{names[redundant.column]} {relation} {listed(names[j] for j in redundant.others)}, so no"
        " method can tell their effects apart; drop one of them"
    )


def _input_scales(data: Transitions) -> tuple[Array, Array]:
    """Inputs are standardized in the design, so that their origin and unit cannot matter."""
    values = data.inputs[data.steps]
    if (constant := np.ptp(values, axis=0) == 0).any():
        names = listed(np.array(data.input_names)[constant])
        raise NoEstimate(f"input {names} is constant in the steps fitted, like h; drop it")
    return values.mean(axis=0), values.std(axis=0)


def _spikes(data: Transitions) -> Any:
    """The history as a CSR array, if few spins are up and none is absent."""
    if data.is_sparse:
        few = data.spins.nnz < _SPARSE_SHARE * np.prod(data.spins.shape)
        return data.spins.tocsr() if few else None
    if data.spins.mean(dtype=np.float32) > 2 * _SPARSE_SHARE - 1:
        return None
    from scipy.sparse import csr_array

    rows = [data.steps - lag for lag in range(data.lags + 1)]
    complete = np.asarray(data.spins.all(axis=1))
    return csr_array((data.spins > 0).view(np.int8)) if complete[rows].all() else None


def _sparse_matrix(spikes: Any, data: Transitions) -> Matrix:
    from scipy.sparse import hstack

    pasts = hstack([spikes[data.steps - lag - 1] for lag in range(data.lags)], "csr")
    return Matrix(np.ones((1, len(data)), np.int8), pasts)


def _dense_matrix(past: Array) -> Matrix:
    columns = np.ones((past.shape[1] + 1, len(past)), np.int8)
    columns[:-1] = past.T
    return Matrix(columns)


def _merged(past: Array, up: Array, down: Array) -> tuple[Array, Array, Array]:
    """The distinct pasts, and each target's ups and downs after them. Rows are sorted as bits."""
    bits = [past > 0] if past.all() else [past > 0, past == 0]
    packed = np.hstack([np.packbits(each, axis=1) for each in bits])
    words = np.zeros((len(past), (packed.shape[1] + 7) // 8), np.uint64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    order = np.argsort(words[:, 0]) if words.shape[1] == 1 else np.lexsort(words.T)
    words = words[order]
    firsts = np.flatnonzero(np.r_[True, (words[1:] != words[:-1]).any(axis=1)])
    if len(firsts) == len(past):
        return past, up, down
    dtype = np.min_scalar_type(len(past))
    up, down = (np.add.reduceat(each.take(order, axis=1), firsts, 1, dtype) for each in (up, down))
    return past[order[firsts]], up, down
