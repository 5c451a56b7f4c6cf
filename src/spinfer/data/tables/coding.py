"""Turn cells into spins, by their codes or by a rule for measurements. A missing spin is 0."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.options import Reading
from spinfer.data.table import Table, Variable
from spinfer.data.wording import Account, counted, flag
from spinfer.progress import track

MOST_CODES = 12  # a column with more distinct cells holds measurements or labels
_BLANKS = {"": "empty", "<na>": "NA", "nan": "NaN", "na": "NA"}


class Panel(NamedTuple):
    """The units' columns, the columns that describe a row, and each row's stretch of steps."""

    units: Table
    others: Table
    stretches: Array
    only_found: bool = False  # an empty cell is then down


def codebook(options: Reading, variable: Variable) -> dict[str, int]:
    """The spin of each code in a column. The user's codes replace the usual ones for up and down.

    A label counts before its code, so 0 is up if its label is Yes.
    """
    usual = dict.fromkeys(cells.MISSING, 0)
    usual |= dict.fromkeys(() if options.up else {*cells.UP, "y"}, 1)
    usual |= dict.fromkeys(() if any(options.down or ()) else {*cells.DOWN, "n"}, -1)
    given: dict[str, int] = {}
    for codes, spin in ((options.up, 1), (options.down, -1), (options.na, 0)):
        for code in map(cells.code, codes or ()):
            if given.setdefault(code, spin) != spin:
                raise ValueError(f"the code {code!r} is in more than one of --up, --down and --na")
    book = usual | given
    labels = {code: cells.code(text) for code, text in variable.labels.items()}
    says_yes_or_no = not {"yes", "no"}.isdisjoint(labels.values())
    for code, text in labels.items():
        if text in given or (text in usual and code not in given):
            book[code] = (usual | given)[text]
        elif code not in given and (says_yes_or_no or _contradicts(text, usual.get(code))):
            book.pop(code, None)  # as 0 (Not asked) beside 1 (Yes) and 2 (No), or 0 (Yes, often)
    return book


def _contradicts(text: str, spin: int | None) -> bool:
    first = next(filter(str.isalpha, cells.words(text)), "")
    return (first, spin) in (("yes", -1), ("no", 1))


def by_codes(table: Table, options: Reading, account: Account) -> Array:
    spins = np.empty((len(table.names), len(table)), np.int8)
    # seen[spin][code] is the column and row where the code first came. An unknown one has no spin.
    seen: dict[int | None, dict[str, tuple[str, int]]] = {1: {}, -1: {}, 0: {}, None: {}}
    for i, name in enumerate(track(table.names, "Coding")):
        variable = table.variable(name)
        book = codebook(options, variable)
        positions, found = table.distinct(name)
        codes = ["" if pd.isna(cell) else cells.code(cell) for cell in found]
        for position, code in enumerate(codes):
            places, described = seen[book.get(code)], variable.describe(code)
            if described not in places:
                places[described] = name, int(np.argmax(positions == position))
            if len(seen[None]) > MOST_CODES:
                raise ValueError(_refusal(table, seen[None], options))
        spins[i] = np.array([book.get(code, 0) for code in codes], np.int8)[positions]

    if seen[None]:
        raise ValueError(_refusal(table, seen[None], options))
    down = {described.split(" (")[0]: place for described, place in seen[-1].items()}
    if down.keys() >= {"0", "-1"} and not any(options.down or ()):
        raise ValueError(
            f"there is both a 0 ({table.at(*down['0'])}) and a -1 ({table.at(*down['-1'])}); add "
            "--na 0 if 0 means missing, or --down 0,-1"
        )
    for spin, meaning in ((1, "up"), (-1, "down"), (0, "missing")):
        if shown := {_BLANKS.get(code, code) for code in seen[spin]} - {cells.DECLARED}:
            account.coded.append(f"{meaning}: {listed(sorted(shown))}")
    return spins.T


def _refusal(table: Table, unknown: dict[str, tuple[str, int]], options: Reading) -> str:
    name, row = next(iter(unknown.values()))
    variable = table.variable(name)
    cell = variable.name(table.frame[name].iloc[row])
    start = f"{table.at(name, row)} is {cell!r}, which is neither up, down nor missing"
    leave = f"{flag('exclude', name)} leaves it out"
    if len(unknown) > MOST_CODES and cells.kind(cell) == "value":
        rules = "--threshold X, --quantile Q or --change"
        other = "" if options.in_time else ", for an equilibrium fit of magnetizations --sizes N"
        return f"{start}. For measurements give a rule ({rules}){other}; {leave}"
    codes = listed(map(repr, sorted(unknown, key=cells.natural_order)), MOST_CODES)
    either = " or their labels" if variable.labels else ""
    if not options.long:
        leave += f", and {flag('trial' if options.in_time else 'by', name)} splits the rows by it"
    return (
        f"{start}. Unknown codes: {codes}. Sort the codes{either} with --up, --down and --na, or "
        f"cut numbers with --threshold; {leave}"
    )


def by_rule(panel: Panel, options: Reading, account: Account) -> tuple[Array, Array]:
    """The spins, and which rows have them: the first row of a stretch has no change."""
    table, stretches = panel.units, panel.stretches
    later = np.r_[False, np.diff(stretches) == 0] if options.change else np.ones(len(table), bool)
    spins = np.empty((len(table.names), later.sum()), np.int8)
    ties, labelled_up = 0, set[str]()
    for i, name in enumerate(track(table.names, "Coding")):
        values = table.numbers(name, options.na)
        blank = table.blank(name) if options.blank_is_down else slice(0)
        values[blank] = 0
        if options.change:
            values, level, blank = np.diff(values)[later[1:]], 0.0, slice(0)
        elif options.threshold is not None:
            level = options.threshold
        else:
            seen = values[~np.isnan(values)]
            level = np.quantile(seen, options.quantile or 0) if len(seen) else 0.0
        spins[i] = (values > level).astype(np.int8) - (values <= level)
        spins[i, blank] = -1
        values[blank] = np.nan
        ties += int(np.count_nonzero(values == level))
        if (variable := table.variable(name)).labels and not options.change:
            above = set(map(cells.code, np.unique(values[values > level])))
            labelled_up.update(map(variable.describe, above & variable.labels.keys()))

    if options.change:
        up = "a rise since the row before"
    elif options.threshold is not None:
        up = f"above {options.threshold:g}"
    else:
        up = f"above the column's {options.quantile:g} quantile"
    if labelled_up:
        up += f", such as {listed(sorted(labelled_up))}"
    down = "the rest, and empty cells" if options.blank_is_down else "the rest"
    if ties:
        down += (
            f", with {counted(ties, 'value')} {'unchanged' if options.change else 'equal to it'}"
        )
    account.coded += [f"up: {up}", f"down: {down}"]
    return spins.T, later
