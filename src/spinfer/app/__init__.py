"""The command line: read a user's file, fit it, check the fit, draw it and write it."""
