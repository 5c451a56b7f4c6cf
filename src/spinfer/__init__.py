"""Learn couplings from binary data: see `spinfer.equilibrium` and `spinfer.kinetic`."""
