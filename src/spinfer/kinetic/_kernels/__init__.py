"""Compiled inner loops. Each gives exactly what a plain loop in tests/reference.py does."""
