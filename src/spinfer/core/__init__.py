"""What every model builds on: arrays, limits, threads, Newton's method and the result of a fit."""
