"""The one style of every figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, YELLOW, BLACK, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#000000", "#777777"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, BLACK, GREY, YELLOW)
MARKERS = "osD^vP*Xh"
SEQUENTIAL, DIVERGING = "viridis", "RdBu"
POSITIVE, NEGATIVE = "#1B5FAA", "#C0202B"  # as at the two ends of DIVERGING
COLUMN, PAGE = 4.2, 7.0  # widths, in inches

_SETTINGS: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.linewidth": 0.7,
    "axes.titlesize": 10,
    "axes.formatter.use_mathtext": True,
    "axes.formatter.useoffset": False,
    "errorbar.capsize": 2,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 10,
    "font.family": "STIXGeneral",
    "font.size": 10,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
}


@contextmanager
def style() -> Iterator[None]:
    """Draw and save inside this, so that a user's own Matplotlib settings change nothing."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        yield


def panels(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, Any]:
    """A figure one or two columns wide, and its two-dimensional array of axes."""
    figure = Figure(figsize=(COLUMN if columns == 1 else PAGE, height))
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def literal(text: object) -> str:
    """A user's text, kept from being read as mathematics."""
    return str(text).replace("$", r"\$")
