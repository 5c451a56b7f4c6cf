"""Spike times as trains in seconds, for the fit that needs no bins."""

import math
from contextlib import suppress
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
from spinfer.spikes import correlograms

_MOST_COMPARED = 2000  # units, among which duplicates are looked for
_ENOUGH_TO_COMPARE = 2**22  # spikes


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
        narrow = spikes.units.astype(np.min_scalar_type(len(spikes.names)))  # sorts in linear time
        order = np.argsort(narrow, kind="stable")
        ends = np.bincount(spikes.units, minlength=len(spikes.names)).cumsum()
        places = dict(zip(spikes.names, np.split(order, ends), strict=False))
        unit = SECONDS[spikes.time_unit]
        times, trials = [], []
        for name in spikes.chosen:
            own = places[name][kept[places[name]]]
            times.append(spikes.times[own].astype(float) * unit.numerator / unit.denominator)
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
        """What to add to each trial: whole seconds, which keep the times on their clock's ticks."""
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
    unit, kept = spikes.time_unit, np.ones(len(spikes.times), bool)
    if options.start:
        kept &= spikes.times >= float(options.start.measured_in(unit))
    if options.stop:
        kept &= spikes.times < float(options.stop.measured_in(unit))
    if not kept.any():
        raise ValueError("no spike lies between --start and --stop")
    account.lose((~kept).sum(), "spike", "outside --start to --stop")
    lines = spikes.trial_lines
    if lines.names and spikes.bounds is None:
        account.read.append(f"{counted(len(lines), 'trial')}, by {', '.join(lines.names)}")
    first = spikes.times.min(where=kept, initial=np.inf)
    last = spikes.times.max(where=kept, initial=-np.inf)
    account.read.append(f"from {first:.7g}{unit} to {last:.7g}{unit}")

    parts = roles.fields(roles.read(lines, options, account)).get("parts")
    if parts is not None:
        account.lose(parts.isna()[spikes.trials][kept].sum(), "spike", f"no value in {options.by}")
    unit_groups = groups.of_units(spikes.chosen, spikes.names, options)
    return replace(Trains.of(spikes, kept), groups=unit_groups, parts=parts)


def duplicates(spikes: Spikes, account: Account) -> tuple[tuple[str, str], ...]:
    """The pairs of units that share their spikes, judged on the start of a long recording."""
    if len(spikes.chosen) > _MOST_COMPARED:
        return ()
    share = min(_ENOUGH_TO_COMPARE / len(spikes.times), 1)
    sample = spikes.times[:: math.ceil(1 / share)]
    early = np.flatnonzero(spikes.times <= np.quantile(sample, share))
    spikes = spikes._replace(
        times=spikes.times[early], units=spikes.units[early], trials=spikes.trials[early]
    )
    with suppress(ValueError):  # binning says what is wrong with the times
        if twins := correlograms.duplicates(Trains.of(spikes, np.ones(len(early), bool)).by_unit()):
            account.hints.append(correlograms.in_words(twins))
            return tuple((first, second) for first, second, _ in twins)
    return ()
