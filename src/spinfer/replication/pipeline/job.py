"""One job of the workflow: all that decides its outputs, and nothing else."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.metadata import version

from spinfer.replication.pipeline import sources
from spinfer.replication.pipeline.costs import Cost
from spinfer.replication.pipeline.experiments import Settings

NUMERICAL = ("numpy", "scipy", "numba")


class Job:
    """`modules` are those that the stage loads by name, beyond the ones that it imports."""

    def __init__(
        self,
        stage: str,
        outputs: Sequence[str],
        settings: Settings,
        cost: Cost,
        after: Sequence["Job"] = (),
        modules: Iterable[str] = (),
        libraries: Sequence[str] = NUMERICAL,
    ) -> None:
        self.stage, self.outputs, self.settings, self.cost = stage, outputs, settings, cost
        self.after, self.modules, self.libraries = after, tuple(modules), libraries

    @property
    def inputs(self) -> list[str]:
        return [job.outputs[0] for job in self.after]

    @cached_property
    def spec(self) -> Settings:
        return self.settings | {
            "code": sources.digest(f"spinfer.replication.stages.{self.stage}", *self.modules),
            "libraries": {name: _version(name) for name in self.libraries},
            "after": _hash([job.key for job in self.after]),
        }

    @cached_property
    def key(self) -> str:
        """Names the outputs' content, and is written into each of them."""
        return _hash(self.spec)

    @property
    def json(self) -> str:
        return json.dumps(self.spec | {"key": self.key})


_version = cache(version)


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
