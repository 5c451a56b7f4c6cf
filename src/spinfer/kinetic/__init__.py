"""The kinetic Ising model and VDAR(1), after Campajola, Lillo, Mazzarisi & Tantari (CLMT)."""

from spinfer.kinetic.equivalence import largest_gap
from spinfer.kinetic.fitting import Fit, fit
from spinfer.kinetic.models import KIM, VDAR
from spinfer.kinetic.validation import compare, hold_out
from spinfer.kinetic.vdar_fitting import fit_vdar

__all__ = ["KIM", "VDAR", "Fit", "compare", "fit", "fit_vdar", "hold_out", "largest_gap"]
