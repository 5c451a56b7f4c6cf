"""The Curie-Weiss model and its multi-species version, after Fedele & Vernia (FV)."""

from spinfer.equilibrium.answers import magnetizations, tally
from spinfer.equilibrium.fitting import fit, fit_table
from spinfer.equilibrium.grouping import find_groups, mirrored_groups, reversed_units
from spinfer.equilibrium.model import Model
from spinfer.equilibrium.results import Fit, UnitFit
from spinfer.equilibrium.unit_fields import fit_units
from spinfer.equilibrium.unit_model import UnitModel

__all__ = [
    "Fit",
    "Model",
    "UnitFit",
    "UnitModel",
    "find_groups",
    "fit",
    "fit_table",
    "fit_units",
    "magnetizations",
    "mirrored_groups",
    "reversed_units",
    "tally",
]
