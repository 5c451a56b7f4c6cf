"""Find the groups in a table of single units."""
