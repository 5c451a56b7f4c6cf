"""The rivals that need NumPy 1. This file runs in `.venv-peers`, so it cannot import spinfer.

It reads a job's name and a file of arrays from its arguments. For each line of input, it then does
the job on one thread, and writes the answer as a line of JSON.
"""

import json
import sys

import abess
import adelie
import numpy as np


def regressions(data, dtype):
    """Each target's columns and outcomes. A pairwise target is not among its columns."""
    columns = np.asfortranarray(data["columns"], dtype)
    return [
        (np.delete(columns, i, axis=1) if data["pairwise"] else columns, (target > 0).astype(dtype))
        for i, target in enumerate(data["targets"].T)
    ]


def adelie_path(dtype, data):
    """The weights at the last penalty. Its coefficients are twice ours, and its penalties half."""
    problems, penalties = regressions(data, dtype), (data["penalties"] / 2).astype(dtype)
    settings = {"lmda_path": penalties, "early_exit": False, "progress_bar": False}

    def weights(X, y):
        path = adelie.grpnet(X, adelie.glm.binomial(y, dtype=dtype), **settings)
        return path.betas[-1].toarray()[0] / 2

    return lambda: [weights(X, y) for X, y in problems]


def abess_subsets(data):
    problems = regressions(data, np.float64)
    return lambda: [abess.LogisticRegression(ic_type="ebic").fit(*p).coef_ / 2 for p in problems]


JOBS = {
    "adelie, single precision": lambda data: adelie_path(np.float32, data),
    "adelie": lambda data: adelie_path(np.float64, data),
    "abess": abess_subsets,
}

if __name__ == "__main__":
    job = JOBS[sys.argv[1]](dict(np.load(sys.argv[2])))
    print("ready", flush=True)
    for _ in sys.stdin:
        print(json.dumps(np.array(job()).tolist()), flush=True)
