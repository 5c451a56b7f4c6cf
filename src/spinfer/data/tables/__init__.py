"""A table of cells to spins, and to the columns that describe its rows."""
