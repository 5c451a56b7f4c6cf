"""`--by`: split the rows into parts, and test how the fits to them differ."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from spinfer.app.analysis import Analysis, Difference
from spinfer.app.options import Options
from spinfer.core.arrays import Array, independent_columns, listed
from spinfer.core.network import FALSE_DISCOVERY_RATE, SHOWN
from spinfer.core.result import q_in_words
from spinfer.data.cells import natural_order
from spinfer.data.dataset import Spins

_MOST_PARTS = 24


def rows_of(parts: pd.Categorical, column: str) -> dict[str, Array]:
    """Each part's rows, with the parts in natural order."""
    names = sorted(parts.remove_unused_categories().categories, key=natural_order)
    if not 1 < len(names) <= _MOST_PARTS:
        raise ValueError(
            f"--by takes a column with 2 to {_MOST_PARTS} values, but {column!r} has "
            f"{listed(names)}; name another column, or change --where"
        )
    return {name: np.flatnonzero(parts == name) for name in names}


def inputs_of(data: Spins, options: Options) -> tuple[pd.DataFrame | None, list[str]]:
    """The inputs, less those that add nothing in one part of the data, and a line that says so."""
    if data.inputs is None or not options.by:
        return data.inputs, []
    numbers = data.inputs.select_dtypes("number")
    left_out = numbers.columns[~independent_columns(numbers.to_numpy())]
    lines = [f"Input {listed(left_out)} adds nothing in this part, and is left out."]
    return data.inputs.drop(columns=left_out), [] if left_out.empty else lines


def compare(analyses: Mapping[str, Analysis]) -> Difference:
    """The contrast in words, and as a table that also has each part's estimate."""
    fits = [analysis.fit for analysis in analyses.values()]
    names, title = list(analyses), f"Contrast of {listed(analyses)}"
    try:
        contrast = fits[0].contrast(*fits[1:])
    except ValueError as error:
        return Difference([f"{title}: none, as {error}."], None)
    own = {
        f"estimate in {name}": fit.links()["estimate"]
        for name, fit in zip(names, contrast.fits, strict=True)
    }
    table = contrast.to_frame().assign(**own)
    lines = [title]
    if left_out := listed(name for name in fits[0].names if name not in contrast.fits[0].names):
        lines.append(f"The parts are compared without {left_out}, which some never measured.")
    lines += contrast.lines()
    changed = table[table["q"] < FALSE_DISCOVERY_RATE].sort_values("p")
    shown = changed.head(SHOWN)
    labels = list(map(contrast.fits[0].label, shown["target"], shown["source"], strict=True))
    for label, (_, link) in zip(labels, shown.iterrows(), strict=True):
        values = "   ".join(f"{name}: {link[f'estimate in {name}']:6.3f}" for name in names)
        lines.append(f"  {label:<{max(map(len, labels))}}   {values}   {q_in_words(link['q'])}")
    if len(changed) > SHOWN:
        lines.append(f"  and {len(changed) - SHOWN:,} more")
    return Difference(lines, table)
