"""What the fits of both families of models share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from spinfer.arrays import Array

if TYPE_CHECKING:
    import pandas as pd

Z95 = 1.959963984540054  # a 95% interval is the estimate ± Z95 standard errors


class NoEstimate(ValueError):
    """The data are well formed, but this method can estimate nothing from them."""


def parameter_frame(
    names: Sequence[str], J: Array, h: Array, J_se: Array | None, h_se: Array | None
) -> "pd.DataFrame":
    """One row for each J[target, source], then one for each h[target]."""
    import pandas as pd

    labels, each = pd.array(list(names), dtype="string"), np.arange(len(names))
    no_source = np.full(h.size, -1)
    return pd.DataFrame(
        {
            "parameter": pd.array(["J", "h"], dtype="string").repeat([J.size, h.size]),
            "target": labels.take(np.r_[each.repeat(h.size), each]),
            "source": labels.take(np.r_[np.tile(each, h.size), no_source], allow_fill=True),
            "estimate": np.r_[J.ravel(), h],
            "se": np.nan if J_se is None or h_se is None else np.r_[J_se.ravel(), h_se],
        }
    )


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
