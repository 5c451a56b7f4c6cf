"""Fit a user's file, for the command line and for the workflow alike."""

from spinfer.analysis.job import run

__all__ = ["run"]
