"""Many logistic regressions on one design. It knows of columns and their labels, not of models.

An outcome is +1 with probability (1 + tanh(field)) / 2, and its field is linear in the columns.
The weights are therefore half the usual coefficients of a logit.
"""
