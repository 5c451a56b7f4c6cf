"""The two papers: their experiments, figures, claims and report."""
