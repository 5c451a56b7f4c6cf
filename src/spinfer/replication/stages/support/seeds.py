"""Random streams that depend on what is drawn, never on the order or grouping of jobs."""

import hashlib
import json
from typing import Any

import numpy as np


def generator(spec: dict[str, Any], point: object, repeat: int = 0) -> np.random.Generator:
    if isinstance(point, dict):  # a sweep over these keeps its model, and so its curves are smooth
        point = {k: v for k, v in point.items() if k not in ("samples", "strength", "swept")}
    name = json.dumps([spec["seed"], spec["experiment"], point, repeat], sort_keys=True)
    return np.random.default_rng(int.from_bytes(hashlib.sha256(name.encode()).digest()[:16]))
