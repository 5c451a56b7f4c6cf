"""VDAR, the model in which spins copy each other: its fits, and its map to the KIM."""
