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
    changed += ["repeats"] * (experiment.get("repeats", 0) < fixed.get("repeats", 0))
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
    return fixed.get("model") == experiment["model"] and any(
        max(p.get(key, 0) for p in points(experiment)) < max(p.get(key, 0) for p in points(fixed))
        for key in ("N", "T", "samples")
    )
