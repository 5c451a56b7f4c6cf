"""The kinds of figure. Each is drawn by the module of its name in `spinfer.replication.figures`."""

from typing import NamedTuple

from spinfer.core import limits
from spinfer.replication.pipeline.experiments import Settings


class Kind(NamedTuple):
    models: list[str]
    options: tuple[str, ...] = ()
    most_groups: int = limits.GROUPS
    most_swept: int = 4  # of the experiment's settings
    fixed: tuple[str, ...] = ()  # the settings that must not be swept


KINDS = {
    "distribution": Kind(["equilibrium"], ("N",), most_groups=2, most_swept=1),
    "recovery": Kind(["equilibrium"], ("methods", "show"), most_swept=1),
    "plane": Kind(["equilibrium"], ("methods",), most_groups=1, most_swept=2, fixed=("samples",)),
    "coverage": Kind(["equilibrium"], ("methods",)),
    "benchmark": Kind(["kinetic"], ("timing",), most_swept=1, fixed=("h", "strength")),
    "readings": Kind(["kinetic"], most_swept=0),
    "scaling": Kind(["kinetic"]),
    "learning": Kind(["kinetic", "pairwise"], ("methods",), most_swept=3),
    "links": Kind(["scenarios"], ("methods",), fixed=("N", "T")),
    "structure": Kind(
        ["pairwise"], ("methods", "groups"), fixed=("N", "couplings", "strength", "h", "J")
    ),
    "gap": Kind(["map"]),
}


def tables_of(name: str, figure: Settings) -> dict[str, list[str]]:
    """The tables that a figure draws, each with its experiments."""
    if "timing" in figure:
        return {f"{name}_time": [figure["timing"]], f"{name}_accuracy": figure["experiment"]}
    if "groups" in figure:
        return {f"{name}_links": figure["experiment"], f"{name}_groups": [figure["groups"]]}
    return {name: figure["experiment"]}
