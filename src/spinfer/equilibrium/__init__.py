"""The Curie-Weiss model and its multi-species version, after Fedele & Vernia (FV)."""

from spinfer.equilibrium.fitting import fit
from spinfer.equilibrium.grouping.finding import find_groups, mirrored_groups, reversed_units
from spinfer.equilibrium.model import Model
from spinfer.equilibrium.results import Fit
from spinfer.equilibrium.units.fields import UnitFit, fit_units
from spinfer.equilibrium.units.fitting import fit_table
from spinfer.equilibrium.units.model import UnitModel
from spinfer.equilibrium.units.table import magnetizations, tally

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
