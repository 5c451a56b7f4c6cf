"""Fit the model to magnetizations by any method."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spinfer import methods
from spinfer.equilibrium.histogram import histogram
from spinfer.equilibrium.results import Fit


def fit(
    m: ArrayLike,
    sizes: ArrayLike,
    method: str = methods.DEFAULT["equilibrium"],
    *,
    weights: ArrayLike | None = None,
    present: ArrayLike | None = None,
    names: Iterable[object] | None = None,
    clusters: Any = None,
    **options: Any,
) -> Fit:
    """Estimate J and h from magnetizations, shape (M, k), of groups with the given sizes.

    Whole `weights` count rows, and others are sampling weights. `present`, shape (M, k), counts
    the spins behind each value when some were absent; m is still their sum over the full size.
    `clusters` has one label a row, and the errors then allow for dependence within each.
    Method clustering takes the option `width`, and sign-flip the option `flip`.
    """
    names = getattr(m, "columns", None) if names is None else names
    data = histogram(m, sizes, weights, present, names, clusters)
    absent = bool(np.any(data.present < data.sizes))
    found = methods.find("equilibrium", method, options, absent=absent)
    return Fit(method, data, found.load()(data, **found.checked(options)))
