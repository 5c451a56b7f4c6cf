"""`--by`: split the rows into parts, and test how the fits to them differ."""

import re
import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd

from spinfer.app.analysis import Analysis
from spinfer.core.arrays import Array, listed
from spinfer.core.network import FALSE_DISCOVERY_RATE, Network, Pairs
from spinfer.data.cells import natural_order

_MOST_PARTS, _SHOWN = 24, 20


def rows_of(parts: pd.Categorical, column: str) -> dict[str, Array]:
    """Each part's rows, with the parts in natural order."""
    names = sorted(parts.remove_unused_categories().categories, key=natural_order)
    if not 1 < len(names) <= _MOST_PARTS:
        raise ValueError(
            f"--by takes a column with 2 to {_MOST_PARTS} values, but {column!r} has "
            f"{listed(names)}; name another column, or change --where"
        )
    return {name: np.flatnonzero(parts == name) for name in names}


def suffixes(names: list[str]) -> list[str]:
    """Endings for file names: the parts' own names if all are plain, and otherwise numbers."""
    plain = all(re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name) for name in names)
    return [f"-{name if plain else i}" for i, name in enumerate(names, 1)]


class _Groups(Network):
    """The couplings within and between groups, so that they are compared as links are."""

    def __init__(self, parameters: pd.DataFrame) -> None:
        self.table = parameters[parameters["parameter"] == "J"]
        self.names = tuple(self.table["target"].unique())

    def pairs(self) -> Pairs:
        target, source = np.triu_indices(len(self.names))
        cells = self.table.iloc[target * len(self.names) + source]
        J, se = cells["estimate"].to_numpy(float), cells["se"].to_numpy(float)
        return Pairs(target, source, J[:, None], se[:, None, None] ** 2, np.full(len(J), np.nan))


def compare(analyses: Mapping[str, Analysis]) -> tuple[str, pd.DataFrame | None]:
    """The contrast in words, and as a table that also has each part's estimate."""
    fits = [a.network or _Groups(a.tables()["parameters"]) for a in analyses.values()]
    names, title = list(analyses), f"Contrast of {listed(analyses)}"
    try:
        contrast = fits[0].contrast(*fits[1:])
    except ValueError as error:
        return f"{title}: none, as {error}.", None
    own = {
        f"estimate in {name}": fit.links()["estimate"]
        for name, fit in zip(names, fits, strict=True)
    }
    table = contrast.to_frame().assign(**own)
    changed = table[table["q"] < FALSE_DISCOVERY_RATE].sort_values("p")
    n = len(fits[0].names)
    joint = ", " if isinstance(fits[0], _Groups) else " ← " if len(table) == n * (n - 1) else " – "
    labels = [f"J[{target}{joint}{source}]" for target, source in changed.iloc[:_SHOWN, :2].values]
    lines = [title, textwrap.fill(str(contrast), 100)]
    for label, (_, link) in zip(labels, changed.iterrows(), strict=False):
        values = "   ".join(f"{name}: {link[f'estimate in {name}']:6.3f}" for name in names)
        q = f"q = {link['q']:.2g}" if link["q"] > 1e-99 else "q < 1e-99"
        lines.append(f"  {label:<{max(map(len, labels))}}   {values}   {q}")
    if len(changed) > _SHOWN:
        lines.append(f"  and {len(changed) - _SHOWN:,} more")
    return "\n".join(lines), table
