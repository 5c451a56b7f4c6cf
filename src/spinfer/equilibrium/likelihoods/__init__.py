"""The estimators that maximize a likelihood, and so have standard errors."""
