"""The calculations that the verdicts need beyond the papers' own experiments."""
