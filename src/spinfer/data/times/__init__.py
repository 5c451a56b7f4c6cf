"""Dates and clocks, and which rows follow one another."""
