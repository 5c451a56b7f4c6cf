"""A table with one column a unit: tell the units from dates, row labels and counters."""

from collections import defaultdict

import numpy as np

from spinfer.core.arrays import Array, listed
from spinfer.data import cells, clock, roles, rows
from spinfer.data.coding import MOST_CODES, Panel, codebook
from spinfer.data.options import Reading
from spinfer.data.table import Table, select
from spinfer.data.wording import Account, counted, flag

_LABEL_NAMES = {"index", "idx", "row", "name", "label", "sample", "unnamed 0", "level 0"}
_COUNTER, _LABELS, _TIMES = "a counter", "row labels", "dates or times"
_SEEN = 200  # the distinct cells from which a column's role is told


def chosen_units(names: list[str], options: Reading, others: list[str]) -> list[str]:
    """The units that `--columns` and `--exclude` leave. The latter may also name `others`."""
    noun = "unit" if options.long or options.bin else "column"
    wanted = select(options.columns, names, noun) if options.columns else set(names)
    wanted -= select(options.exclude or (), names + others, noun)
    if not wanted:
        raise ValueError("--columns and --exclude leave nothing to fit")
    return [name for name in names if name in wanted]


def arrange(table: Table, kept: Array, options: Reading, account: Account) -> Panel:
    """The units' columns, in order of time. `kept` has each row's position among all those read."""
    trial_columns = rows.trial_columns(table, options)
    described = roles.named(table, options)
    reserved = trial_columns + described + roles.filters(table, options)
    names = [name for name in table.names if name not in reserved]
    chosen = chosen_units(names, options, reserved)
    insisted = {name.casefold() for name in options.columns or ()}
    ignored = select(options.exclude or (), table.names, "column")
    book = codebook(options)
    found_roles = {
        name: role
        for name in names
        if name not in ignored and name.casefold() not in insisted
        if (role := _role(table, name, book, options))
    }
    units = [name for name in chosen if name not in found_roles]
    _hint_at_layout(table, units, found_roles, options, account)

    reasons = defaultdict(list)
    for name in names:
        if name not in units:
            reasons[found_roles.get(name, "as asked")].append(name)
    account.left_out += [f"{listed(found)} ({why})" for why, found in reasons.items()]

    order: Array | slice = slice(None)
    stretches = np.zeros(len(table), np.int64)
    if options.in_time or options.change:
        if not trial_columns:
            _refuse_unnamed_trials(
                table, [n for n in found_roles if found_roles[n] in (_COUNTER, _LABELS)]
            )
        trials = rows.trials(table, trial_columns, account)
        timed = clock.find(table, list(found_roles))
        order, stretches = clock.stretches(timed, trials, np.diff(kept, prepend=0) > 1, account)
    elif trial_columns:
        account.left_out.append(f"{listed(trial_columns)} (trials, which are pooled)")
    return Panel(table.only(units).take(order), table.only(described).take(order), stretches)


def _role(table: Table, name: str, book: dict[str, int], options: Reading) -> str | None:
    """Why the column is no unit, if it is none."""
    top = table.frame[name].iloc[:_SEEN].unique()
    if {book.get(cells.code(cell)) for cell in top} - {0} == {1, -1}:
        return None  # without a pass over a long column
    found = table.distinct(name)[1]
    codes = {code for code in map(cells.code, found[:_SEEN]) if book.get(code) != 0}
    if not codes:
        return "no values"
    spins = {book.get(code) for code in codes}
    if spins == {1, -1}:
        return None
    words, kinds = cells.words(name), [cells.kind(code) for code in codes]
    if kinds.count("date") > len(kinds) / 2 or (_names_time(words) and not _wanders(table, name)):
        return _TIMES
    if None not in spins:
        return None
    if words[-1:] == ["id"] or " ".join(words) in _LABEL_NAMES:
        return _LABELS
    unique = len(found) == len(table)
    if "value" not in kinds and spins == {None}:
        may_be_codes = 1 < len(codes) <= MOST_CODES and not (unique or options.continuous)
        return None if may_be_codes else _LABELS
    if len(codes) > 2 and "text" not in kinds:
        return _numeric_role(table, name, unique, options)
    return None


def _names_time(words: list[str]) -> bool:
    units = {"s", "ms", "sec", "seconds", "utc", "index", "number"}
    return bool(set(words) - units) and set(words) - units <= {*clock.TIME_WORDS, *clock.CALENDAR}


def _wanders(table: Table, name: str) -> bool:
    """Whether a column holds measurements that rise and fall, as the price of a stock named T."""
    try:
        numbers = table.numbers(name)
    except ValueError:
        return False
    steps = np.diff(numbers)
    return bool((numbers % 1 > 0).any() and min((steps < 0).mean(), (steps > 0).mean()) > 0.3)


def _numeric_role(table: Table, name: str, unique: bool, options: Reading) -> str | None:
    try:
        numbers = table.numbers(name)
    except ValueError:
        return None
    numbers = numbers[~np.isnan(numbers)]
    steps, first = np.diff(numbers), name == table.names[0] and len(table.names) > 1
    whole, rising = not (numbers % 1).any(), (steps >= 0).all()
    if not options.continuous:
        return _COUNTER if rising else _LABELS if first and unique and whole else None
    if first and name == "column 1" and "column 2" not in table.names:
        return _LABELS
    even = rising and np.allclose(steps, steps[0], rtol=1e-3, atol=0)
    if options.sizes:
        return _COUNTER if first and even and numbers.max() > 1 else None
    # A running total rises too, and its changes are worth fitting.
    counts = whole and rising and (even or not options.change)
    return _COUNTER if counts or (first and even) else None


def _refuse_unnamed_trials(table: Table, names: list[str]) -> None:
    for name in names:
        runs = np.count_nonzero(np.diff(table.distinct(name)[0])) + 1
        if 1 < runs <= len(table) / 3:
            raise ValueError(
                f"column {name!r} divides the rows into {runs} blocks; add {flag('trial', name)} "
                f"if they are separate recordings, or {flag('exclude', name)} if they are one"
            )


def _hint_at_layout(
    table: Table, units: list[str], roles: dict[str, str], options: Reading, account: Account
) -> None:
    if len(units) > len(table) and not options.transpose:
        account.hints.append(
            f"the table has {counted(len(units), 'column')} but only {counted(len(table), 'row')};"
            " if each row is a unit, add --transpose"
        )
    if options.columns or options.sizes:
        return
    other = "for one line a value add --long ROW,UNIT,VALUE, and for one line a spike --bin WIDTH"
    repeating = [name for name in roles if 1 < len(table.distinct(name)[1]) <= len(table) / 2]
    if not units or (len(units) == 1 and len(repeating) > 1):
        raise ValueError(
            f"the columns ({listed(table.names)}) do not look like one for each unit; {other}; or "
            "name the units with --columns"
        )
    coded = options.continuous or options.up or options.down or options.na
    if not coded and len(units) <= 3 and any(len(table.distinct(n)[1]) > 3 for n in units):
        account.hints.append(f"each column was taken for a unit; {other}")
