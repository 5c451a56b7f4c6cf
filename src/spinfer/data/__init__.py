"""Users' files to spins, trials and inputs: `dataset.load` does it, as `options.Reading` direct."""
