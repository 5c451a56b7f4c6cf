"""A sampler for each model, loaded by name so that an edit to one resamples no other."""
