"""The estimators of Fedele & Vernia (FV), which invert the mean and covariance of m."""
