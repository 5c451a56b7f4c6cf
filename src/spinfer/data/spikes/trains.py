"""Spike times as trains in seconds, for the fit that needs no bins."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.data.options import Reading
from spinfer.data.spikes import opening
from spinfer.data.spikes.lines import Spikes
from spinfer.data.tables import groups, roles
from spinfer.data.values import SECONDS
from spinfer.data.wording import Account, counted


@dataclass(frozen=True)
class Trains:
    """Each unit's times, and the trial of each. `parts` has an entry for each trial."""

    names: list[str]
    times: list[Array]
    trials: list[Array]
    observed: dict[str, Array] | None = None
    groups: list[str] | None = None
    parts: pd.Categorical | None = None

    @classmethod
    def of(cls, spikes: Spikes, kept: Array) -> Self:
        """The chosen units' spikes among those that are `kept`."""
        order = np.argsort(
            spikes.units.astype(np.min_scalar_type(len(spikes.names))), kind="stable"
        )
        ends = np.bincount(spikes.units, minlength=len(spikes.names)).cumsum()
        places = dict(zip(spikes.names, np.split(order, ends), strict=False))
        second = 1 / SECONDS[spikes.time_unit or "s"]
        times, trials = [], []
        for name in spikes.chosen:
            own = places[name][kept[places[name]]]
            times.append(spikes.times[own].astype(float) * second.denominator / second.numerator)
            trials.append(spikes.trials[own].astype(np.min_scalar_type(len(spikes.trial_lines))))
        return cls(spikes.chosen, times, trials, spikes.observed)

    def take(self, trials: Array) -> Self:
        kept = [np.isin(own, trials) for own in self.trials]
        return replace(
            self,
            times=[times[own] for times, own in zip(self.times, kept, strict=True)],
            trials=[trials[own] for trials, own in zip(self.trials, kept, strict=True)],
        )

    def by_unit(self) -> dict[str, Array]:
        """The times in order. Trials that overlap in time are put end to end."""
        shifts, trains = self._shifts(), {}
        for name, times, trials in zip(self.names, self.times, self.trials, strict=True):
            shifted = times + shifts[trials] if shifts.any() else times
            trains[name] = np.sort(shifted) if (np.diff(shifted) < 0).any() else shifted
        return trains

    def _shifts(self) -> Array:
        """Whole seconds, which keep the times on their clock's ticks."""
        count = max(int(trials.max(initial=0)) for trials in self.trials) + 1
        first, last, shifts = np.full(count, np.inf), np.full(count, -np.inf), np.zeros(count)
        for times, trials in zip(self.times, self.trials, strict=True):
            np.minimum.at(first, trials, times)
            np.maximum.at(last, trials, times)
        used = np.isfinite(first)
        if (np.sort(first[used])[1:] < np.sort(last[used])[:-1]).any():
            starts, ends = np.floor(first[used]), np.ceil(last[used]) + 1
            shifts[used] = np.r_[0, (ends[:-1] - starts[1:]).cumsum()]
        return shifts


def read(options: Reading, account: Account) -> Trains:
    spikes = opening.read(options, account)
    spikes.check_seconds()
    unit, kept = spikes.time_unit or "s", np.ones(len(spikes.times), bool)
    if options.start:
        kept &= spikes.times >= float(options.start.measured_in(unit))
    if options.stop:
        kept &= spikes.times < float(options.stop.measured_in(unit))
    if not kept.any():
        raise ValueError("no spike lies between --start and --stop")
    if not kept.all():
        account.left_out.append(f"{counted((~kept).sum(), 'spike')} (outside --start to --stop)")
    lines = spikes.trial_lines
    if lines.names and spikes.bounds is None:
        account.read.append(f"{counted(len(lines), 'trial')}, by {', '.join(lines.names)}")
    first, last = (
        spikes.times.min(where=kept, initial=np.inf),
        spikes.times.max(where=kept, initial=-np.inf),
    )
    account.read.append(f"from {first:.7g}{unit} to {last:.7g}{unit}")

    trains = replace(
        Trains.of(spikes, kept), groups=groups.of_units(spikes.chosen, spikes.names, options)
    )
    if options.by:
        parts = roles.read(lines, np.zeros(len(lines), int), options, account).iloc[:, 0].array
        if lost := parts.isna()[spikes.trials][kept].sum():
            account.left_out.append(f"{counted(lost, 'spike')} (no value in {options.by})")
        trains = replace(trains, parts=parts)
    return trains
