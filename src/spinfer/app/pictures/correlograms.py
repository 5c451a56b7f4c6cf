"""Each link's correlogram, with its fit."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from spinfer.app.pictures.lettering import Lettering
from spinfer.style import BLACK, COLUMN, GREY, NEGATIVE, PAGE, POSITIVE

_COLUMNS, _ON_A_PAGE = 4, 24
_SHOWN = 20  # ms on either side


def pages(
    curves: pd.DataFrame, links: pd.DataFrame, label: Lettering
) -> Iterator[tuple[str, Figure]]:
    """The surest links come first."""
    total, links = len(links), links.set_index(["target", "source"])
    pairs = list(curves.groupby(["target", "source"], sort=False))
    for page, start in enumerate(range(0, len(pairs), _ON_A_PAGE), 1):
        shown = pairs[start : start + _ON_A_PAGE]
        columns, rows = min(len(shown), _COLUMNS), math.ceil(len(shown) / _COLUMNS)
        height = 1.45 * rows + (1.7 if columns < 3 else 0.9)
        figure = Figure(figsize=(PAGE if columns > 1 else COLUMN, height))
        for i, ((target, source), curve) in enumerate(shown):
            axes, link = figure.add_subplot(rows, columns, i + 1), links.loc[target, source]
            curve = curve[curve["lag"].abs() <= _SHOWN / 1000]
            lags, colour = 1000 * curve["lag"], POSITIVE if link["estimate"] > 0 else NEGATIVE
            axes.fill_between(lags, curve["count"], step="mid", color="0.8", linewidth=0)
            axes.axvline(0, color=GREY, linewidth=0.5)
            axes.plot(lags, curve["baseline"], color=BLACK, linewidth=0.7, linestyle="--")
            axes.plot(lags, curve["fit"], color=colour, linewidth=1)
            axes.set(xlim=(-_SHOWN, _SHOWN), ylim=(0, None))
            axes.tick_params(labelsize=8)
            ends = label(source), label(target)
            names = (" → " if len("".join(ends)) < 22 else " →\n").join(ends)
            size = f"gain {link['gain']:.2g}, {1000 * link['delay']:.1f} ms"
            axes.set_title(f"{names}\n{size}", fontsize=8)
            if i >= len(shown) - columns:
                axes.set_xlabel("lag (ms)", fontsize=9)
        some = f"Links {start + 1} to {start + len(shown)} of {total:,}"
        which = "All links" if len(shown) == total else some
        figure.suptitle(f"{which}, with the fit and its baseline (dashed)")
        figure.supylabel("the target's spikes, timed from the source's", fontsize=9)
        yield "correlograms" + (f".{page}" if page > 1 else ""), figure
