"""Fit the group model: with given or found groups, and with a field a group or a unit."""

import numpy as np
import pandas as pd

from spinfer import equilibrium, methods
from spinfer.app.analysis import Analysis
from spinfer.app.options import Options
from spinfer.core.arrays import listed
from spinfer.data.dataset import Magnetizations, Spins
from spinfer.equilibrium.checks import check


def analyse(data: Spins | Magnetizations, options: Options) -> Analysis:
    if options.fields == "unit" or options.missing == "unknown":
        asked = "--fields unit" if options.fields == "unit" else "--missing unknown"
        default = methods.DEFAULT["equilibrium"]
        if options.method != default or options.fields == "group" or options.sizes:
            raise ValueError(
                f"{asked} needs a field for each unit, and so does not go with --sizes, --fields"
                f" group or any method but {default}; leave one out"
            )
    if options.find_groups and isinstance(data, Spins):
        return _with_found_groups(data, options)
    fit = _fit(data, options)
    verdict, checks = check(fit)
    sizes = (f"{name} ({size:,})" for name, size in zip(fit.names, fit.sizes, strict=True))
    members = [f"Groups: {listed(sizes, 20)}"] if len(fit.names) > 1 else []
    return Analysis(fit, [*members, *fit.lines()], verdict.splitlines(), lambda: checks)


def _with_found_groups(data: Spins, options: Options) -> Analysis:
    from spinfer.app import found_groups

    k = None if options.find_groups is True else options.find_groups
    found = found_groups.find(data, k, bool(options.either_sign))
    fit = _fit(found.data, options)
    verdict, checks = check(fit)
    comparison, scores = found_groups.compare(found.data)

    def tables() -> dict[str, pd.DataFrame]:
        couplings = found_groups.unit_couplings(found.data, fit)
        return {"groups": found.table} | checks | scores | couplings

    lines = [*found.lines, *fit.lines()]
    return Analysis(fit, lines, [*verdict.splitlines(), comparison], tables)


def _fit(data: Spins | Magnetizations, options: Options) -> equilibrium.Fit:
    settings = {"weights": data.weights, "clusters": data.clusters, **options.method_options}
    if isinstance(data, Magnetizations):
        sizes = np.array(options.sizes)
        return equilibrium.fit(data.values, sizes, options.method, names=data.names, **settings)
    return equilibrium.fit_table(
        data.values,
        data.groups,
        options.method,
        fields=options.fields,
        missing="unknown" if options.missing == "unknown" else "absent",
        names=data.names,
        **settings,
    )
