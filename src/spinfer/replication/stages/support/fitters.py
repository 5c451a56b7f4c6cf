"""Call an estimator by the name that an experiment gives it."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from spinfer.core.arrays import Array
from spinfer.core.result import NoEstimate
from spinfer.replication.pipeline import estimators

Fitter = Callable[..., Any]


def fitter(spec: dict[str, Any], method: str) -> Fitter:
    """The library's `fit` by this method, or a user's function, which takes the same data."""
    if ":" in method:
        sys.path.insert(0, spec["folders"][method])
    elif spec["model"] in estimators.FITTING:
        fit = import_module(estimators.FITTING[spec["model"]]).fit
        return partial(fit, method=method, **spec["options"][method])
    return estimators.find(spec["model"], method).load()


def attempt(fit: Fitter, *data: Any, **options: Any) -> Any:
    """A sample without an estimate must not end the experiment: the reason is then the result."""
    try:
        return fit(*data, **options)
    except NoEstimate as reason:
        return reason


def parameters(result: Any, N: int) -> tuple[Array, Array]:
    """J and h from a fit, or from the pair that a user's function may return in its place."""
    if isinstance(result, NoEstimate):
        return np.full((N, N), np.nan), np.full(N, np.nan)
    try:
        J, h = (result.J, result.h) if hasattr(result, "J") else result
        return np.asarray(J, float).reshape(N, N), np.asarray(h, float).reshape(N)
    except TypeError, ValueError:
        raise ValueError(
            f"the estimator must return J of shape ({N}, {N}) and h of shape ({N},)"
        ) from None
