"""Estimators that need only the means and covariances of two consecutive steps."""
