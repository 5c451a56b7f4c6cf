"""How near an estimated network, or division into groups, is to the true one."""

from typing import Any

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.core.network import FALSE_DISCOVERY_RATE, Network, q_values


def of_network(model: str, result: Any, J: Array, true: Array) -> dict[str, float]:
    """The scores of a fit to a sample of this model."""
    if model == "kinetic":
        return of_couplings(J, true)
    if model == "scenarios":
        off_diagonal = np.nonzero(~np.eye(len(J), dtype=bool))
        return of_links(result, J, true, off_diagonal)
    pairs = np.triu_indices(len(J), 1)
    return of_couplings(J[pairs], true[pairs]) | of_links(result, J, true, pairs)


def of_couplings(J: Array, true: Array) -> dict[str, float]:
    """CLMT's bias and RMSE, relative to the mean size of a coupling, where there is an estimate."""
    error = (J - true)[np.isfinite(J)] / np.abs(true).mean()
    return {
        "bias": error.mean() if error.size else np.nan,
        "rmse": np.sqrt(np.mean(error**2)) if error.size else np.nan,
        "estimated": error.size / J.size,
    }


def of_links(result: Any, J: Array, true: Array, pairs: tuple[Array, ...]) -> dict[str, float]:
    """Count the true and the false links reported among these pairs.

    A method with tests reports those at q < 0.05, and any other those that are not zero.
    `significant` is the share of unlinked pairs with p < 0.05.
    """
    p = np.full(J.shape, np.nan)
    if isinstance(result, Network):
        listed = result.pairs()
        p[listed.target, listed.source] = listed.p
    p, linked = p[pairs], true[pairs] != 0
    tested = np.isfinite(p).any()
    reported = q_values(p) < FALSE_DISCOVERY_RATE if tested else np.nan_to_num(J[pairs]) != 0
    unlinked = p[~linked & np.isfinite(p)]
    return {
        "pairs": len(linked),
        "links": linked.sum(),
        "found": (reported & linked).sum(),
        "false": (reported & ~linked).sum(),
        "significant": np.mean(unlinked < 0.05) if unlinked.size else np.nan,
    }


def placed(labels: Array, true: Array) -> float:
    """The share of units in the right group, when found and true groups are best paired off."""
    from scipy.optimize import linear_sum_assignment

    overlap = pd.crosstab(labels, true).to_numpy()
    return float(overlap[linear_sum_assignment(overlap, maximize=True)].sum() / len(true))
