"""The couplings as a matrix, with its units ordered by group and its significant links marked."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from spinfer.core.arrays import Array
from spinfer.core.network import FALSE_DISCOVERY_RATE, Network
from spinfer.plot import scales
from spinfer.plot.scales import SMALLEST_TYPE, Groups
from spinfer.style import BLACK, DIVERGING, GREY, literal

if TYPE_CHECKING:
    import pandas as pd

_MOST_UNSORTED = 20  # units, which stay in the order of the data


class Frame(NamedTuple):
    """The rows and columns of one or more matrices, in `order`, along `room` points.

    Each has its name. If there is no room for that, they keep the data's order, and are numbered.
    """

    names: Sequence[str]
    groups: Sequence[str] | None
    order: Array
    room: float
    label: Callable[[str], str]

    @property
    def named(self) -> bool:
        return self.room / len(self.names) >= SMALLEST_TYPE

    @property
    def units(self) -> Array:
        return self.order if self.named else np.arange(len(self.names))

    def draw(self, ax: Axes, J: Array, largest: float) -> AxesImage:
        n, colours = len(J), colormaps[DIVERGING].with_extremes(bad=GREY)
        look: dict[str, Any] = {"cmap": colours, "vmin": -largest, "vmax": largest}
        extent = (0.5, n + 0.5, n + 0.5, 0.5)
        image = ax.imshow(J[np.ix_(self.units, self.units)], extent=extent, **look)
        ax.spines[:].set_visible(True)
        if not self.named:
            ax.xaxis.set_major_locator(MaxNLocator(integer=True))
            ax.yaxis.set_major_locator(MaxNLocator(integer=True))
            return image
        size, texts = min(0.95 * self.room / n, 9), [self.label(self.names[i]) for i in self.units]
        crowded = 0.6 * size * max(map(len, texts)) > self.room / n
        ax.set_xticks(range(1, n + 1), texts, rotation=90 if crowded else 0, fontsize=size)
        ax.set_yticks(range(1, n + 1), texts, fontsize=size)
        ax.tick_params(length=1.5, pad=1.5, width=0.4)
        if self.groups:
            self._divide(ax, np.array(self.groups)[self.units])
        return image

    def mark(self, ax: Axes, links: pd.DataFrame, directed: bool) -> None:
        """A dot on each of the links that is significant."""
        found = links[links["q"] < FALSE_DISCOVERY_RATE]
        place = {self.names[unit]: i for i, unit in enumerate(self.units)}
        y, x = (found[end].map(place).to_numpy(int) for end in ("target", "source"))
        if not directed:
            x, y = np.r_[x, y], np.r_[y, x]
        image, width = ax.images[-1], min(0.35 * self.room / len(self.names), 4)
        dark = np.abs(np.asarray(image.get_array())[y, x]) > 0.6 * image.get_clim()[1]
        colours = np.where(dark, "white", BLACK).tolist() or None
        ax.scatter(x + 1, y + 1, width**2, colours, linewidths=0, rasterized=len(x) > 2000)

    def _divide(self, ax: Axes, groups: Array) -> None:
        starts = np.flatnonzero(np.r_[True, groups[1:] != groups[:-1]])
        for edge in starts[1:] + 0.5:
            ax.axhline(edge, color=BLACK, linewidth=0.6)
            ax.axvline(edge, color=BLACK, linewidth=0.6)
        middles = (starts + np.r_[starts[1:], len(groups)] + 1) / 2
        side = ax.secondary_yaxis("right")
        side.set_ticks(middles, list(map(self.label, groups[starts])), fontsize=8)
        side.tick_params(length=0)


def matrix(
    fit: Network,
    ax: Axes | None = None,
    *,
    groups: Groups = None,
    largest: float | None = None,
    label: Callable[[str], str] = literal,
) -> Axes:
    """Draw the shrunken couplings, with a row for each target and a dot on each significant link.

    Grey has no estimate. `groups` orders the units, and `largest` is the |J| of full colour.
    """
    ax, labels = scales.given_or_current(ax), scales.groups_of(scales.checked(fit), groups)
    frame = Frame(fit.names, labels, ordering(fit, labels), min(scales.room_on(ax)), label)
    image = frame.draw(ax, fit.shrunken, largest or scales.largest(fit))
    frame.mark(ax, fit.links(), fit.directed)
    numbers = "" if frame.named else ", numbered in the order of the data"
    if fit.directed:
        ax.set(xlabel=f"Source{numbers}", ylabel="Target")
    elif numbers:
        ax.set(xlabel=f"Unit{numbers}")
    colour_bar(image, [ax], "Coupling $J$" if fit.shrunken is fit.J else "Shrunken coupling $J$")
    return ax


def ordering(fit: Network, groups: Sequence[str] | None) -> Array:
    """The units in order of their groups or, in a large symmetric fit, beside their partners."""
    if groups:
        return np.argsort(list(map(list(groups).index, groups)), kind="stable")
    if len(fit.names) <= _MOST_UNSORTED or fit.directed:
        return np.arange(len(fit.names))
    from scipy.cluster.hierarchy import leaves_list, linkage

    couplings = np.nan_to_num(fit.shrunken)[np.triu_indices(len(fit.names), 1)]
    return np.asarray(leaves_list(linkage(couplings.max() - couplings, "average")))


def colour_bar(image: AxesImage, axes: Sequence[Axes], title: str) -> None:
    """A bar for these axes, with a pointed end on any side where values lie beyond it."""
    values = np.ma.array([ax.images[-1].get_array() for ax in axes]).filled(0)
    low, high = image.get_clim()
    below, above = values.min() < low, values.max() > high
    extend = ("both" if above else "min") if below else ("max" if above else "neither")
    shrink = min(250 / scales.room_on(axes[0])[1], 0.7)
    axes[0].figure.colorbar(
        image, ax=list(axes), label=title, extend=extend, shrink=shrink, fraction=0.04, pad=0.02
    )
