"""Decimation: from the full fit, remove the least significant links, refit, and repeat.

After Decelle & Zhang (Phys. Rev. E 91, 052136), but stopped by the extended BIC.
"""

from functools import partial

import numpy as np

from spinfer.core.arrays import Array
from spinfer.logistic import lasso
from spinfer.logistic.design import Design
from spinfer.logistic.penalized import Subfit
from spinfer.logistic.selection import Selection, for_each_target, selected

_AFFORDABLE = 1e9  # rows × links², the cost of a full fit: about a tenth of a second


def fit_all(design: Design) -> list[Array]:
    return for_each_target(design, partial(selected, choose=choose))


def choose(selection: Selection) -> Subfit:
    """Where a full fit is too dear, or has too few observations, start from the lasso's end."""
    solver = selection.solver
    if solver.matrix.rows * solver.links**2 > _AFFORDABLE or solver.observations < 4 * solver.links:
        return selection.pruned(lasso.best_and_last(selection)[1])
    return selection.pruned(selection.on(np.arange(solver.links)))
