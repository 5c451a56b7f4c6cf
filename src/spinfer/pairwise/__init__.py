"""The pairwise model: who is coupled to whom, in a table of votes, symptoms or species."""

from spinfer.pairwise.checks import Check, check
from spinfer.pairwise.fitting import Fit, fit
from spinfer.pairwise.held_out import HeldOutRows, hold_out
from spinfer.pairwise.model import Model

__all__ = ["Check", "Fit", "HeldOutRows", "Model", "check", "fit", "hold_out"]
