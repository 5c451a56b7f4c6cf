"""What is known of each row besides its answers: numbers, and levels such as a site."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from spinfer.core.arrays import Array, finite, labels_of, named


@dataclass(frozen=True)
class Inputs:
    """A unit's *terms* are its weights on the numbers, its constant, and a field for each level.

    `reported` turns those into a weight for each of `names`, and then h. A level's weight is its
    field less the first level's, and h is for the first levels, with all the numbers at zero.
    """

    numbers: Array  # (K, M), standardized
    levels: Any  # a sparse array of shape (M, levels) that marks each row's, or None
    names: tuple[str, ...]
    reported: Any

    @property
    def width(self) -> int:
        return int(self.reported.shape[1])

    def fields(self, terms: Array) -> Array:
        """Each unit's field in each row, shape (M, N), or (1, N) if the rows are alike."""
        weights, constant, of_levels = np.split(terms.T, [len(self.numbers), len(self.numbers) + 1])
        fields = constant + self.numbers.T @ weights if len(weights) else constant
        return fields if self.levels is None else fields + self.levels @ of_levels

    def of_rows(self, rows: Array) -> Inputs:
        levels = None if self.levels is None else self.levels[rows]
        return replace(self, numbers=self.numbers[:, rows], levels=levels)


def checked_inputs(inputs: Any, M: int, kept: Array) -> Inputs:
    """Those of the rows that are `kept`. A column of text or of categories holds levels."""
    numbers, indicators, names = [], [], []
    number_scales, level_names = [], []
    for name, column in _columns(inputs, M).items():
        if column.dtype.kind in "biuf":
            values = finite(column, f"input {name}")[kept]
            if not np.ptp(values):
                raise ValueError(f"input {name} is constant in the rows fitted, like h; drop it")
            numbers.append((values - values.mean()) / values.std())
            number_scales.append((float(values.mean()), float(values.std())))
            names.append(name)
        else:
            labels = labels_of(column, M, f"input {name}")[kept].astype(str)
            labels, level = np.unique(labels, return_inverse=True)
            indicators.append(sparse.eye_array(len(labels), format="csr")[level])
            level_names += [f"{name}={label}" for label in labels[1:]]
    levels = sparse.hstack(indicators, "csr") if indicators else None
    reported = _reported(number_scales, [each.shape[1] for each in indicators])
    return Inputs(np.reshape(numbers, (-1, len(kept))), levels, (*names, *level_names), reported)


def _columns(inputs: Any, M: int) -> dict[str, Any]:
    if inputs is None:
        return {}
    import pandas as pd

    if np.ndim(inputs) not in (1, 2) or len(inputs) != M:
        raise ValueError(
            f"inputs must have one row for each of {M:,} rows, not shape {np.shape(inputs)}"
        )
    if np.ma.is_masked(inputs):
        raise ValueError("inputs must have no missing value; fill them in, or drop those rows")
    frame = pd.DataFrame(inputs).infer_objects()
    columns = (column for _, column in frame.items())
    return dict(zip(named(frame.columns, frame.shape[1]), columns, strict=True))


def _reported(number_scales: list[tuple[float, float]], level_counts: list[int]) -> Any:
    """`Inputs.reported`, from each number's mean and deviation and each input's count of levels."""
    means, deviations = np.reshape(number_scales, (-1, 2)).T
    each = sparse.eye_array(len(means) + 1 + sum(level_counts), format="csr")
    rows, first = [each[: len(means)] / deviations[:, None]], len(means) + 1
    h = np.r_[-means / deviations, 1, np.zeros(sum(level_counts))]
    for count in level_counts:
        rows.append(each[first + 1 : first + count] - each[np.full(count - 1, first)])
        h[first] = 1
        first += count
    return sparse.vstack([*rows, h[None]], "csr")
