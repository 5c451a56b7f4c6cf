"""Random streams that depend on what is drawn, never on the order or grouping of jobs."""

import hashlib
import json
from typing import Any

import numpy as np

# Points that differ only in these draw the same network, so that curves along them are smooth.
_SAME_STREAM = ("samples", "strength", "swept")


def generator(spec: dict[str, Any], point: object, repeat: int = 0) -> np.random.Generator:
    if isinstance(point, dict):
        point = {key: value for key, value in point.items() if key not in _SAME_STREAM}
    name = json.dumps([spec["seed"], spec["experiment"], point, repeat], sort_keys=True)
    return np.random.default_rng(int.from_bytes(hashlib.sha256(name.encode()).digest()[:16]))
