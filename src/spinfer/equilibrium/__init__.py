"""The Curie-Weiss model and its multi-species version, after Fedele & Vernia (FV)."""

from spinfer.equilibrium.answers import magnetizations, tally
from spinfer.equilibrium.fitting import Fit, fit
from spinfer.equilibrium.model import Model

__all__ = ["Fit", "Model", "fit", "magnetizations", "tally"]
