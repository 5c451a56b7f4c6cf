"""What the drawings share: the scale of the couplings, the units' groups, and room on the axes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from spinfer.core.arrays import listed
from spinfer.core.network import Network

Groups = Mapping[Any, Any] | Sequence[Any] | None  # by the units' names, or in their order
SMALLEST_TYPE = 4.5  # points
_BEYOND_NOISE = 10  # standard errors; noise reaches about a third as far


def largest(*fits: Network) -> float:
    """The |J| that is drawn at full strength.

    It is that of the strongest links, but for the top hundredth. Where no link is significant, it
    is beyond the reach of the noise, which therefore stays pale.
    """
    links = [checked(fit).found() for fit in fits]
    sizes = np.abs(np.concatenate([each["weight"] for each in links]))
    top = np.quantile(sizes, 0.99, method="higher") if len(sizes) else 0
    if any(each["q"].count() for each in links):
        return float(top)
    return float(max(top, *(_BEYOND_NOISE * fit.typical_error for fit in fits)) or 1)


def checked(fit: object) -> Network:
    if not isinstance(fit, Network):
        raise ValueError(f"give a pairwise, kinetic or spikes fit, not a {type(fit).__name__}")
    return fit


def by_unit(names: Sequence[str], values: Any, what: str) -> list[Any]:
    """A value for each unit, from a mapping by name or a sequence in the units' order."""
    if hasattr(values, "iterrows"):  # a DataFrame, indexed by name
        values = dict(values.iterrows())
    if not hasattr(values, "items"):
        if len(values) != len(names):
            raise ValueError(f"{what} has {len(values)} entries for {len(names)} units")
        return list(values)
    named = {str(name): value for name, value in values.items()}
    if lacking := [name for name in names if name not in named]:
        raise ValueError(f"{what} lacks the units {listed(lacking)}")
    return [named[name] for name in names]


def groups_of(fit: Network, groups: Groups) -> list[str] | None:
    return None if groups is None else list(map(str, by_unit(fit.names, groups, "groups")))


def given_or_current(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.gca()


def room_on(ax: Axes) -> tuple[float, float]:
    """The axes' width and height, in points."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return 72 * box.width / ax.figure.dpi, 72 * box.height / ax.figure.dpi
