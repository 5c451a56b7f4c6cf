"""Spike times, unbinned: correlograms, and the synapses in them."""

from spinfer.spikes.binning import bin
from spinfer.spikes.correlograms import duplicates
from spinfer.spikes.fitting import Fit, fit

__all__ = ["Fit", "bin", "duplicates", "fit"]
