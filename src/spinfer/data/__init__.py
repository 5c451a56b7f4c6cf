"""Users' files to arrays of spins: `dataset.load` does it, as `options.Options` direct."""
