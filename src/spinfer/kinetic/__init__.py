"""The kinetic Ising model and VDAR, after Campajola, Lillo, Mazzarisi & Tantari (CLMT)."""

from spinfer.kinetic.fitting import Fit, fit
from spinfer.kinetic.models import KIM, VDAR
from spinfer.kinetic.simulation_check import check_simulation
from spinfer.kinetic.validation import compare, hold_out
from spinfer.kinetic.vdar.equivalence import largest_gap
from spinfer.kinetic.vdar.fitting import fit_vdar

__all__ = [
    "KIM",
    "VDAR",
    "Fit",
    "check_simulation",
    "compare",
    "fit",
    "fit_vdar",
    "hold_out",
    "largest_gap",
]
