"""Compare the configured experiments with those that the claims' rules were fixed for."""

from functools import cache

from spinfer.core.sources import PACKAGE
from spinfer.replication.pipeline.experiments import Settings, points
from spinfer.replication.pipeline.settings import complete, read_yaml

_SCALE = {"samples": 1000, "repeats": 20}


@cache
def load() -> dict[str, Settings]:
    experiments = read_yaml(PACKAGE / "replication" / "claims" / "protocol.yaml")
    for experiment in experiments.values():
        complete(experiment, _SCALE)
    return dict(experiments)


def change(name: str, experiment: Settings | None) -> str:
    """What keeps the claims from being judged on this experiment; empty if nothing does.

    More repeats, more methods and another seed are no change.
    """
    if experiment is None:
        return f"experiment {name} was removed"
    fixed = load()[name]
    changed = [
        key
        for key in dict.fromkeys([*fixed, *experiment])
        if key not in ("assumed", "repeats", "methods") and fixed.get(key) != experiment.get(key)
    ]
    if experiment.get("repeats", 0) < fixed.get("repeats", 0):
        changed.append("repeats")
    if {*fixed.get("methods", [])} - {*experiment.get("methods", [])}:
        changed.append("methods")
    return f"experiment {name} has other {', '.join(changed)}" if changed else ""


def is_reduced(name: str, experiment: Settings) -> bool:
    """Whether one of the papers' experiments has fewer samples, repeats, spins or steps."""
    fixed = load().get(name)
    if fixed is None or experiment["model"] == "map":
        return False
    if experiment["repeats"] < fixed.get("repeats", 0):
        return True
    return fixed["model"] == experiment["model"] and any(
        _largest(experiment, key) < _largest(fixed, key) for key in ("N", "T", "samples")
    )


def _largest(experiment: Settings, key: str) -> int:
    return int(max(point.get(key, 0) for point in points(experiment)))
