"""Draw the links of a fit onto Matplotlib axes. Blue is positive, and red negative."""

from spinfer.plot.layouts import layout
from spinfer.plot.matrices import matrix
from spinfer.plot.networks import network
from spinfer.plot.scales import largest

__all__ = ["largest", "layout", "matrix", "network"]
