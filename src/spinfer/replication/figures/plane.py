"""Each equilibrium method's error over the plane of J and h."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from spinfer.replication.figures.labels import EQUILIBRIUM, model_parameters, sampling
from spinfer.style import PAGE, SEQUENTIAL

_PAPERS = ["standard", "sign-flip", "clustering"]  # the critical formula holds at one point alone
_OURS = "pseudo-likelihood"


def draw(table: pd.DataFrame, experiments: list[dict[str, Any]]) -> Figure:
    table = table[table["N"] == table["N"].max()]
    methods = list(table["method"].unique())
    rivals = [method for method in _PAPERS if method in methods and _OURS in methods]
    errors = table.set_index(["parameter", "h", "J", "method"])["rmse"].unstack()
    heights = [1.9, 1.9, 3.0] if rivals else [1.9, 1.9]
    figure = Figure(figsize=(PAGE, sum(heights) + 0.3))
    parts = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
    for part, parameter in zip(parts, "Jh", strict=False):
        rmse = errors.loc[parameter]
        least, most = rmse.min(axis=None), rmse.max(axis=None)
        norm = LogNorm(max(least, most * 1e-6), most)
        row = part.subplots(1, len(methods), sharey=True, squeeze=False)[0]
        for axes, method in zip(row, methods, strict=True):
            image = _cells(axes, rmse[method].unstack(), norm, SEQUENTIAL, every=2)
            axes.set_title(EQUILIBRIUM.get(method, method), size=8.5)
        row[0].set_ylabel("$h$")
        part.colorbar(image, ax=row, label=rf"RMSE of $\hat {parameter}$", pad=0.01)
    if rivals:
        for axes, parameter in zip(parts[-1].subplots(1, 2), "Jh", strict=True):
            rmse = errors.loc[parameter]
            _ratios(axes, (rmse[rivals].min(axis=1) / rmse[_OURS]).unstack())
            title = f"Papers’ best RMSE of $\\hat {parameter}$ / pseudo-likelihood’s"
            axes.set(title=title, ylabel="$h$")
    fixed = model_parameters(experiments[0] | {"N": [table["N"].max()]})
    figure.suptitle(",  ".join([*fixed, sampling(experiments[0])]) + "; blank: no estimate")
    return figure


def _ratios(axes: Axes, ratios: pd.DataFrame) -> None:
    _cells(axes, ratios, LogNorm(1 / 400, 400), "PuOr", every=1)
    for (y, x), value in np.ndenumerate(ratios.to_numpy()):
        colour = "white" if value > 25 else "black"
        axes.text(x, y, _short(value), ha="center", va="center", size=8, c=colour)


def _short(ratio: float) -> str:
    if ratio < 0.095:
        return f"{ratio:.2f}"
    return f"{ratio:.1f}" if ratio < 9.95 else f"{ratio:.0f}"


def _cells(axes: Axes, values: pd.DataFrame, norm: LogNorm, colours: str, every: int) -> Any:
    image = axes.imshow(values, norm=norm, cmap=colours, origin="lower", aspect="auto")
    axes.set_xticks(range(0, values.shape[1], every), [f"{J:g}" for J in values.columns[::every]])
    axes.set_yticks(range(len(values)), [f"{h:g}" for h in values.index])
    axes.tick_params(labelsize=8, length=2)
    axes.set_xlabel("$J$", labelpad=1)
    return image
