"""A table with one column a unit: tell the units from dates, row labels and counters."""

import re
from collections.abc import Iterable

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.options import Reading
from spinfer.data.table import Table, select
from spinfer.data.tables import roles, rows
from spinfer.data.tables.coding import MOST_CODES, Panel, codebook
from spinfer.data.times import clock, steps
from spinfer.data.wording import Account, counted, flag

_LABEL_NAME = re.compile("(.* )?id|index|idx|row|(row )?name|label|sample|(unnamed|level) 0")
_COUNTER, _LABELS, _TIMES, _WORDS = "a counter", "row labels", "dates or times", "a few words"


def chosen_units(names: list[str], options: Reading, others: list[str]) -> list[str]:
    """The units that `--columns` and `--exclude` leave. The latter may also name `others`."""
    noun = "unit" if options.long or options.holds_spikes else "column"
    wanted = select(options.columns, names + others, noun) if options.columns else set(names)
    wanted -= select(options.exclude or (), names + others, noun)
    if not wanted & set(names):
        raise ValueError("--columns and --exclude leave nothing to fit")
    return [name for name in names if name in wanted]


def arrange(table: Table, kept: Array, options: Reading, account: Account) -> Panel:
    """The units' columns, in order of time. `kept` marks these rows among all that were read."""
    trial_columns = rows.trial_columns(table, options)
    described = roles.named(table.names, options)
    filters = [table.find(name) for name, _, _ in options.conditions]
    names = [name for name in table.names if name not in trial_columns + described]
    chosen = chosen_units(names, options, trial_columns + described)
    ignored = select(options.exclude or (), table.names, "column") | set(trial_columns)
    kinds = _kinds(table, names, ignored, options)
    # A few words may be codes that the user has yet to sort, and are then refused by name.
    reasons = dict.fromkeys(filters, "used by --where")
    reasons |= {name: kind for name, kind in kinds.items() if kind != _WORDS}
    units = [name for name in chosen if name not in reasons]
    _hint_at_layout(table, units, [name for name in names if name in reasons], options, account)

    left_out = {name: reasons.get(name, "as asked") for name in names if name not in units}
    for why in dict.fromkeys(left_out.values()):
        account.leave_out((name for name in left_out if left_out[name] == why), why)

    order: Array | slice = slice(None)
    stretches = np.zeros(len(table), np.int64)
    if options.in_time or options.change:
        others = [name for name in kinds if name not in units]
        timing = clock.find(table, others, ignored)
        known = described + (timing.columns if timing else [])
        labels = [name for name in others if name not in known]
        skips = np.diff(np.flatnonzero(kept), prepend=0) > 1
        order, stretches = steps.arrange(table, timing, labels, skips, options, account)
    else:
        pooled = (name for name in trial_columns if name not in described)
        account.leave_out(pooled, "trials, which are pooled")
    return Panel(table.only(units).take(order), table.only(described).take(order), stretches)


def _kinds(table: Table, names: list[str], ignored: set[str], options: Reading) -> dict[str, str]:
    """What the columns hold that are no units. Those named in full in `--columns` are units."""
    insisted = {name.casefold() for name in options.columns or ()}
    kinds, leading = {}, True
    for name in (name for name in table.names if name not in ignored):
        if name.casefold() not in insisted and (kind := _kind(table, name, leading, options)):
            kinds[name] = kind
        elif name in names:
            leading = False
    return kinds


def _kind(table: Table, name: str, leading: bool, options: Reading) -> str | None:
    """What the column holds, if not a unit's values. A `leading` one has no unit to its left."""
    book = codebook(options, table.variable(name))

    def codes_in(found: Iterable[object]) -> set[str]:
        return {code for code in map(cells.code, found) if code and book.get(code) != 0}

    if set(map(book.get, codes_in(table.frame[name].iloc[: cells.SEEN].unique()))) == {1, -1}:
        return None  # without a pass over a long column
    found = table.unique(name)
    codes = codes_in(found[: cells.SEEN])
    spins, kinds = set(map(book.get, codes)), list(map(cells.kind, codes))
    if not codes:
        return "no values"
    if spins == {1, -1}:
        return None
    if kinds.count("date") > len(kinds) / 2:
        return _TIMES
    has_unknown_codes, unique = None in spins, len(found) == len(table)
    by_name = _kind_by_name(name, has_unknown_codes)
    if "value" not in kinds and set(map(book.get, codes - {"y", "n"})) == {None}:
        may_be_codes = 1 < len(codes) <= MOST_CODES and not (unique or options.continuous)
        return by_name or (_WORDS if may_be_codes else _LABELS)
    if (numbers := table.known_numbers(name)) is None:
        return by_name
    if by_name and not (options.continuous and _measured(numbers, leading)):
        return by_name
    if not has_unknown_codes or len(codes) <= 2:
        return None
    first = name == table.names[0] and len(table.names) > 1
    only_unnamed = name == "column 1" and "column 2" not in table.names  # as pandas saves an index
    if options.continuous and first and only_unnamed:
        return _LABELS
    if _is_counter(numbers, first, options):
        return _COUNTER
    identifies = first and unique and not options.continuous and not (numbers % 1).any()
    return _LABELS if identifies else None


def _kind_by_name(name: str, has_unknown_codes: bool) -> str | None:
    words = cells.words(name)
    if has_unknown_codes and _LABEL_NAME.fullmatch(" ".join(words)):
        return _LABELS
    telling = set(words) - {"s", "ms", "sec", "seconds", "utc", "index", "number"}
    return _TIMES if telling and telling <= {*clock.TIME_WORDS, *clock.CALENDAR} else None


def _measured(numbers: Array, leading: bool) -> bool:
    """Whether numbers rise and fall like measurements, as for a stock that is named T or ID."""
    changes = np.diff(numbers)
    changes = changes[changes != 0]
    wanders = min((changes < 0).sum(), (changes > 0).sum()) > 0.3 * len(changes)
    whole = not (numbers % 1).any()
    may_be_labels = whole and (leading or _restarts(numbers))
    return bool(wanders and not may_be_labels)


def _restarts(numbers: Array) -> bool:
    """Whether numbers go up by one, and now and then start again."""
    return bool((np.isin(np.diff(numbers), (0, 1)) | (numbers[1:] == numbers.min())).all())


def _is_counter(numbers: Array, first: bool, options: Reading) -> bool:
    changes = np.diff(numbers)
    whole, rising = not (numbers % 1).any(), bool((changes >= 0).all())
    even = rising and np.allclose(changes, changes[0], rtol=1e-3, atol=0)
    cycles = whole and len(numbers) > 10 and _restarts(numbers)
    if not options.continuous:
        return rising or cycles
    if options.sizes:
        return first and even and numbers.max() > 1
    if 2 * np.unique(numbers, return_counts=True)[1].max() > len(numbers):
        return False  # mostly one value, as the count of a rare species is
    # A running total rises too, and its changes are worth fitting.
    return cycles or (whole and rising and not options.change) or (even and (whole or first))


def _hint_at_layout(
    table: Table, units: list[str], others: list[str], options: Reading, account: Account
) -> None:
    """Suspect a table that is transposed, of ticks, or has one line a value or a spike."""
    if len(units) > len(table) and not options.transpose:
        account.hints.append(
            f"the table has {counted(len(units), 'column')} but only {counted(len(table), 'row')};"
            " if each row is a unit, add --transpose"
        )
    if units and (options.columns or options.sizes):
        return
    other = "for one line a value add --long ROW,UNIT,VALUE, and for spike times --bin WIDTH"
    found = [set(map(cells.code, table.unique(name)[:3])) for name in others]
    ticks = [codes - {""} for codes in found if len(codes) == 2 and "" in codes]
    if not units and ticks:
        cure = flag("up", *sorted(set().union(*ticks)))
        raise ValueError(f"the columns hold one word or nothing; for ticks, add {cure} --down ''")
    repeating = [name for name in others if 1 < len(table.unique(name)) <= len(table) / 2]
    if not units or (len(units) == 1 and len(repeating) > 1):
        raise ValueError(
            f"the columns ({listed(table.names)}) do not look like one for each unit; {other}; or "
            "name the units with --columns"
        )
    coded = options.continuous or options.up or options.down or options.na
    if not coded and len(units) <= 3 and any(len(table.unique(name)) > 3 for name in units):
        account.hints.append(f"each column was taken for a unit; {other}")
