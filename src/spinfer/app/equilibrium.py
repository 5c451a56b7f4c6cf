"""Fit the group model: with given or found groups, and with a field a group or a unit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from spinfer import equilibrium
from spinfer.app import distributions
from spinfer.app.analysis import Analysis
from spinfer.app.options import Options
from spinfer.core.arrays import listed
from spinfer.data.dataset import Magnetizations, Spins
from spinfer.equilibrium import base_rates
from spinfer.equilibrium.answers import table_of

_UNIT_METHOD = "pseudo-likelihood"  # the one that can give each unit a field


def analyse(data: Spins | Magnetizations, options: Options) -> Analysis:
    if options.fields == "unit" or options.missing == "unknown":
        asked = "--fields unit" if options.fields == "unit" else "--missing unknown"
        if options.method != _UNIT_METHOD or options.fields == "group" or options.sizes:
            raise ValueError(
                f"{asked} needs a field for each unit, and so does not go with --sizes, --fields"
                f" group or any method but {_UNIT_METHOD}; leave one out"
            )
    if isinstance(data, Magnetizations):
        return _of_magnetizations(data, options)
    if not options.find_groups:
        return _of_units(data, options)

    from spinfer.app import found_groups

    found = found_groups.find(data, None if options.find_groups is True else options.find_groups)
    fit, lines, checks = _fit_units(found.data, options)
    comparison, scores = found_groups.compare(found.data)

    def tables() -> dict[str, pd.DataFrame]:
        couplings = found_groups.unit_couplings(found.data, fit)
        return {"parameters": fit.to_frame(), "groups": found.table} | checks | scores | couplings

    return Analysis("\n".join([*found.lines, *lines, comparison]), tables)


def _of_magnetizations(data: Magnetizations, options: Options) -> Analysis:
    sizes = np.array(options.sizes)
    fit = equilibrium.fit(
        data.values,
        sizes,
        options.method,
        weights=data.weights,
        names=data.names,
        clusters=data.clusters,
        **options.method_options,
    )
    sums, present = np.rint(data.values * sizes), np.broadcast_to(sizes, data.values.shape)
    verdict, checks = distributions.check(fit, sums, present, data.weights)
    text = "\n".join([*_members(fit), str(fit), verdict])
    return Analysis(text, lambda: {"parameters": fit.to_frame(), **checks})


def _of_units(data: Spins, options: Options) -> Analysis:
    fit, lines, checks = _fit_units(data, options)
    text = "\n".join([*_members(fit), *lines])
    return Analysis(text, lambda: {"parameters": fit.to_frame(), **checks})


def _fit_units(
    data: Spins, options: Options
) -> tuple[equilibrium.Fit, list[str], dict[str, pd.DataFrame]]:
    """The fit, its lines of the summary, and the tables of its check."""
    if data.clusters is None and data.weights is not None and (data.weights % 1).any():
        data = replace(data, clusters=np.arange(len(data.weights)))  # sampling weights
    table = table_of(data.values, data.groups, data.names)
    m, sizes, present, names = table.tally()
    difference = base_rates.difference(table.spins, table.labels, data.weights)
    by_default = difference and options.method == _UNIT_METHOD and not options.fields
    missing = "unknown" if options.missing == "unknown" else "absent"
    has_unknown = missing == "unknown" and not table.spins.all()
    fit: equilibrium.Fit
    if options.fields == "unit" or by_default or has_unknown:
        fit = equilibrium.fit_units(
            data.values,
            data.groups,
            missing=missing,
            weights=data.weights,
            names=data.names,
            clusters=data.clusters,
        )
        present = table.spins != 0
        remark = "so each unit has its own field; --fields group gives a group one"
    else:
        fit = equilibrium.fit(
            m,
            sizes,
            options.method,
            weights=data.weights,
            present=present if options.absent else None,
            names=names,
            clusters=data.clusters,
            **options.method_options,
        )
        remark = (
            "and one field a group takes that for a coupling, so J may be far off; the default"
            " method and fields allow for it"
        )
    if difference:
        fit.notes = (f"{difference}, {remark}", *fit.notes)
    verdict, checks = distributions.check(fit, np.rint(m * sizes), present, data.weights, missing)
    return fit, [str(fit), verdict], checks


def _members(fit: equilibrium.Fit) -> list[str]:
    sizes = (f"{name} ({size:,})" for name, size in zip(fit.names, fit.sizes, strict=True))
    return [f"Groups: {listed(sizes, 20)}"] if len(fit.names) > 1 else []
