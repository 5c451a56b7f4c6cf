"""Array types, and the checks on numbers and spins that both families of models share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]
type Seed = int | np.random.Generator | np.random.SeedSequence | None

_BLOCK = 1 << 22  # values recoded at a time, so that temporaries stay small


def finite(values: ArrayLike, name: str) -> Array:
    """The values as floats, none of them missing or infinite."""
    try:
        array = np.asarray(values, dtype=float)
    except TypeError, ValueError:
        raise ValueError(f"{name} must be numbers, in rows of equal length") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    if np.ma.is_masked(values) or not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, but holds a missing or infinite value")
    return array


def whole(value: Any, name: str) -> int:
    """One whole number, such as 1000 or 1e3."""
    number = finite(value, name)
    if number.ndim or number % 1 or number < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")
    return int(number)


def named(names: Iterable[object] | None, count: int) -> tuple[str, ...]:
    """One distinct name for each of `count` columns; their positions by default."""
    labels = tuple(map(str, range(count) if names is None else names))
    if len(labels) != count:
        raise ValueError(f"{len(labels)} names for {count} columns; give one for each")
    if len(set(labels)) != count:
        twice = next(label for label in labels if labels.count(label) > 1)
        raise ValueError(f"two columns are named {twice!r}; rename one")
    return labels


def labels_of(values: Any, count: int, name: str) -> Array:
    """`count` labels, none of them missing."""
    labels = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
    if labels.shape != (count,):
        raise ValueError(f"{name} must hold {count} labels, one each, not shape {labels.shape}")
    if labels.dtype.kind in "fOmM":
        blank = np.isin(labels.astype(str), ("nan", "None", "<NA>", "NaT"))
        blank[blank] = [not isinstance(label, str) for label in labels[blank]]  # "None" is a name
        if blank.any():
            raise ValueError(f"{name} has no label at position {blank.argmax()}; fill it in")
    return labels


def between(value: Any, name: str, low: float, high: float) -> float:
    """One number in a range."""
    number = finite(value, name)
    if number.ndim or not low <= number <= high:
        raise ValueError(f"{name} must be one number from {low:g} to {high:g}, not {value!r}")
    return float(number)


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when they are many."""
    labels = list(map(str, names))
    rest = f" and {len(labels) - most} more" if len(labels) > most else ""
    return ", ".join(labels[:most]) + rest


def independent_columns(values: Array) -> Array:
    """Which columns are neither constant nor determined by those before them."""
    centred = values - values.mean(axis=0)
    kept = np.ptp(values, axis=0) > 0
    products = centred.T @ centred
    scale = np.sqrt(np.where(kept, products.diagonal(), 1))
    correlations = products / np.outer(scale, scale)
    for column in np.flatnonzero(kept):
        so_far = np.flatnonzero(kept[: column + 1])
        rank = np.linalg.matrix_rank(correlations[np.ix_(so_far, so_far)], 1e-8)
        kept[column] = rank == len(so_far)
    return kept


def widen(values: Array, kept: Array, axes: tuple[int, ...]) -> Array:
    """An array whose `axes` run over the kept units, as one over all of them, with NaN between."""
    if kept.all():
        return values
    marks = [kept if axis in axes else np.ones(n, bool) for axis, n in enumerate(values.shape)]
    full = np.full(list(map(len, marks)), np.nan, values.dtype)
    full[np.ix_(*marks)] = values
    return full


def as_spins(table: Any, names: Iterable[object] | None = None) -> tuple[Array, tuple[str, ...]]:
    """Recode a table of 0/1 or -1/+1 as int8 spins, with 0 for NaN or a masked value."""
    if hasattr(table, "toarray"):  # a SciPy sparse matrix
        table = table.toarray()
    if hasattr(table, "to_frame") and hasattr(table, "dtype"):
        table = table.to_frame()
    if hasattr(table, "columns"):
        names = table.columns if names is None else names
        table = _from_frame(table)
    hidden = np.ma.getmask(table)
    try:
        values = np.asarray(table)
        values = values if values.dtype.kind in "biuf" else values.astype(object).astype(float)
    except TypeError, ValueError:
        raise ValueError("spins must be 0/1 or -1/+1, in rows of equal length") from None
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(f"spins must be a table with one column a spin, not shape {values.shape}")
    values = values.reshape(len(values), -1)
    labels = named(names, values.shape[1])
    if values.dtype == np.int8 and not hidden.any() and _already_spins(values):
        return np.ascontiguousarray(values), labels
    return _recode(values, hidden.reshape(values.shape) if hidden.any() else None, labels), labels


def _from_frame(frame: Any) -> Array:
    values = frame.to_numpy()
    if values.dtype.kind in "biuf":
        return values
    columns = []
    for name, column in frame.items():
        try:
            columns.append(column.to_numpy(dtype=float, na_value=np.nan))
        except TypeError, ValueError:
            raise ValueError(f"column {name} is not 0/1 or -1/+1; recode or drop it") from None
    return np.column_stack(columns)


def _already_spins(values: Array) -> bool:
    return values.min() >= -1 and values.max() <= 1 and np.count_nonzero(values) == values.size


def _recode(values: Array, hidden: Array | None, names: tuple[str, ...]) -> Array:
    spins = np.empty(values.shape, np.int8)
    has_zero = has_minus = False
    rows = max(_BLOCK // values.shape[1], 1)
    for start in range(0, len(values), rows):
        part = slice(start, start + rows)
        block = values[part]
        up, zero, minus, valid = block == 1, block == 0, block == -1, block != block
        if hidden is not None:
            up, zero, minus = (flags & ~hidden[part] for flags in (up, zero, minus))
            valid |= hidden[part]
        down = zero | minus
        valid |= up | down
        if not valid.all():
            row, column = np.argwhere(~valid)[0]
            raise ValueError(
                f"column {names[column]} holds {block[row, column]} in row {start + row};"
                " recode the spins as 0/1 or -1/+1, with NaN for missing"
            )
        has_zero, has_minus = has_zero or zero.any(), has_minus or minus.any()
        np.subtract(up.view(np.int8), down.view(np.int8), out=spins[part])
    if has_zero and has_minus:
        raise ValueError("spins hold both 0 and -1; use 0/1 or -1/+1, with NaN for missing")
    return spins
