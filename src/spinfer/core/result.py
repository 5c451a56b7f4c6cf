"""The result that every fit builds on: its notes, its table and how it prints."""

from collections.abc import Mapping, Sequence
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
        """The lines that are printed above the notes."""
        raise NotImplementedError

    def to_frame(self) -> "pd.DataFrame":
        """The columns parameter, target, source, estimate and se."""
        return tabulate(self.names, self.parameters())

    def __repr__(self) -> str:
        return "\n".join(self.summary() + [f"Note: {note}." for note in self.notes])


def tabulate(
    names: Sequence[str], parameters: Mapping[str, tuple[Array, Array | None]]
) -> "pd.DataFrame":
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


def describe(labels: Sequence[str], values: Sequence[float], errors: Sequence[float]) -> list[str]:
    """Aligned lines of estimates, each with its 95% interval where it has one."""
    width = max(map(len, labels), default=0)
    lines = []
    for label, value, error in zip(labels, values, errors, strict=True):
        line = f"  {label:<{width}}  " + ("no estimate" if np.isnan(value) else f"{value:#10.5g}")
        if np.isfinite(error):
            line += f"   95% interval {value - Z95 * error:#.5g} to {value + Z95 * error:#.5g}"
        lines.append(line)
    return lines
