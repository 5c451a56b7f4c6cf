"""Tables of single units, and the model that gives each unit a field of its own."""
