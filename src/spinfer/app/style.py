"""The style, for the papers' figures."""

from spinfer.style import *  # noqa: F403
