"""The lasso: an ℓ1 penalty proposes each target's links, and they are refitted without it.

The penalty is Tibshirani's (J. R. Stat. Soc. B 58, 267), and its use to choose each spin's
neighbours is that of Ravikumar et al. (Ann. Stat. 38, 1287).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from spinfer.core.arrays import Array
from spinfer.logistic.design import Design
from spinfer.logistic.penalized import Solver, Subfit
from spinfer.logistic.regression import Regression
from spinfer.logistic.selection import Selection, for_each_target, selected

_RATIO = 0.8  # of each penalty on the path to that at which one more link would enter
_LONGEST_PATH = 60
_PATIENCE = 3  # the path ends when a support is worse than the best by the price of so many links


def fit_all(design: Design, penalty: float | None = None) -> list[Array]:
    if penalty is None:
        return for_each_target(design, partial(selected, choose=choose))
    return for_each_target(design, partial(penalized, penalty=penalty))


def choose(selection: Selection) -> Subfit:
    """Those of the links that the path proposes which are worth their price."""
    best, last = best_and_last(selection)
    chosen = selection.pruned(last)
    if selection.criterion(best) < selection.criterion(chosen) - 1:
        return selection.pruned(best)
    return chosen


def penalized(regression: Regression, penalty: float) -> Array:
    """The maximum of (mean log-likelihood) - penalty × Σ |link's weight|.

    Links enter while their gradient exceeds the penalty. Fits are rough while many still do.
    """
    solver = Solver(regression)
    fit, total = solver.unlinked(), penalty * solver.observations
    rough = True
    while True:
        gradient = _outside(solver, fit)
        wanted = np.flatnonzero(gradient > total)
        if not (len(wanted) or rough):
            return solver.expanded(fit)
        rough = len(wanted) > len(fit.support)
        most = max(2 * len(fit.support), 30)  # with correlated links, few of the wanted will stay
        fit = _widened(solver, fit, wanted[np.argsort(-gradient[wanted])[:most]], total, rough)


def best_and_last(selection: Selection) -> tuple[Subfit, Subfit]:
    """The refits of the best support on the path, and of the one where it is given up."""
    best = last = selection.unlinked
    least = selection.criterion(best)
    for fit in _path(selection.solver, best):
        last = selection.refit(fit.support, _warm_start(fit, last))
        criterion = selection.criterion(last)
        if criterion < least:
            best, least = last, criterion
        if criterion > least + _PATIENCE * selection.price:
            break
    return best, last


def _path(solver: Solver, fit: Subfit) -> Iterator[Subfit]:
    """Rough fits at falling penalties, each without its zero weights."""
    penalty = np.inf
    for _ in range(_LONGEST_PATH):
        gradient = _outside(solver, fit)
        penalty = _RATIO * min(penalty, gradient.max(initial=0))
        if penalty < 1e-3 or len(fit.support) > solver.observations / 4:
            return
        wanted = np.flatnonzero(gradient > penalty)
        fit = _widened(solver, fit, wanted, penalty, rough=True)
        kept = fit.weights != 0
        kept[: solver.free] = True
        fit = fit._replace(support=fit.support[kept[solver.free :]], weights=fit.weights[kept])
        yield fit


def _outside(solver: Solver, fit: Subfit) -> Array:
    """The size of the gradient, for the links that are not in the fit."""
    gradient = np.abs(solver.gradient(fit))
    gradient[fit.support] = 0
    return gradient


def _widened(solver: Solver, fit: Subfit, links: Array, penalty: float, rough: bool) -> Subfit:
    support = np.concatenate([fit.support, links])
    start = np.concatenate([fit.weights, np.zeros(len(links))])
    return solver.solve(support, start, penalty=penalty, rough=rough)


def _warm_start(fit: Subfit, earlier: Subfit) -> Array:
    """The earlier refit, if its links are all still there, and else the shrunken weights."""
    if np.array_equal(fit.support[: len(earlier.support)], earlier.support):
        return np.concatenate([earlier.weights, fit.weights[len(earlier.weights) :]])
    return fit.weights
