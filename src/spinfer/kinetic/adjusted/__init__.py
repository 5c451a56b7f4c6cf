"""The default kinetic fit: a regression with history, less the links that a shared drive mimics."""
