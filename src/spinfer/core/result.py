"""The result that every fit builds on: its notes, its table and how it prints."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from spinfer.core.arrays import Array

if TYPE_CHECKING:
    import pandas as pd

Z95 = 1.959963984540054  # a 95% interval is the estimate ± Z95 standard errors


class NoEstimate(ValueError):
    """The data are well formed, but this method can estimate nothing from them."""


class Result:
    """Estimates by `method` for the units or groups in `names`. `notes` explains any NaN."""

    method: str
    names: tuple[str, ...]
    notes: tuple[str, ...]

    def parameters(self) -> dict[str, tuple[Array, Array | None]]:
        """Each parameter's estimates, a vector or a square matrix, and their standard errors."""
        raise NotImplementedError

    def summary(self) -> list[str]:
        """A line for each paragraph, and an indented one for each row of a table."""
        raise NotImplementedError

    def to_frame(self) -> pd.DataFrame:
        """The columns parameter, target, source, estimate and se."""
        return tabulate(self.names, self.parameters())

    def lines(self) -> list[str]:
        return self.summary() + [f"Note: {note}." for note in self.notes]

    def __repr__(self) -> str:
        return wrapped(self.lines())


def wrapped(lines: Iterable[str]) -> str:
    """Paragraphs broken for a terminal, and the indented rows of tables left whole."""
    wrapper = textwrap.TextWrapper(100, break_on_hyphens=False, break_long_words=False)
    return "\n".join(line if line.startswith(" ") else wrapper.fill(line) for line in lines)


def q_in_words(q: float) -> str:
    return f"q = {q:.2g}" if q > 1e-99 else "q < 1e-99"


def tabulate(
    names: Sequence[str], parameters: Mapping[str, tuple[Array, Array | None]]
) -> pd.DataFrame:
    """One row for each entry [target, source] of a matrix, and each [target] of a vector."""
    import pandas as pd

    labels, each = pd.array(list(names), dtype="string"), np.arange(len(names))
    parts = []
    for parameter, (values, errors) in parameters.items():
        if values.ndim == 2:
            target, source = each.repeat(len(each)), np.tile(each, len(each))
        else:
            target, source = each, np.full(len(each), -1)
        columns = {
            "parameter": pd.array([parameter], dtype="string").repeat(values.size),
            "target": labels.take(target),
            "source": labels.take(source, allow_fill=True),
            "estimate": values.ravel(),
            "se": np.nan if errors is None else errors.ravel(),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def describe(
    labels: Sequence[str], values: Sequence[float], errors: Sequence[float], digits: int = 5
) -> list[str]:
    """Aligned lines of estimates, each with its 95% interval where it has one."""
    width, form = max(map(len, labels), default=0), f"#.{digits}g"
    lines = []
    for label, value, error in zip(labels, values, errors, strict=True):
        estimate = "no estimate" if np.isnan(value) else f"{value:{form}}"
        line = f"  {label:<{width}}  {estimate:>{digits + 5}}"
        if np.isfinite(error):
            line += f"   95% interval {value - Z95 * error:{form}} to {value + Z95 * error:{form}}"
        lines.append(line)
    return lines
