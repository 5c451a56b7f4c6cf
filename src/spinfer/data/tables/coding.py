"""Turn cells into spins, by their codes or by a rule for measurements. A missing spin is 0."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array, listed
from spinfer.data import cells
from spinfer.data.options import Reading
from spinfer.data.table import Table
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


def codebook(options: Reading) -> dict[str, int]:
    """The spin of each code. The user's codes replace the usual ones for up and for down."""
    book = dict.fromkeys(cells.MISSING, 0)
    book |= dict.fromkeys(() if options.up else {*cells.UP, "y"}, 1)
    book |= dict.fromkeys(() if any(options.down or ()) else {*cells.DOWN, "n"}, -1)
    given: dict[str, int] = {}
    for codes, spin in ((options.up, 1), (options.down, -1), (options.na, 0)):
        for code in map(cells.code, codes or ()):
            if given.setdefault(code, spin) != spin:
                raise ValueError(f"the code {code!r} is in more than one of --up, --down and --na")
    return book | given


def by_codes(table: Table, options: Reading, account: Account) -> Array:
    book = codebook(options)
    spins = np.empty((len(table.names), len(table)), np.int8)
    first_seen: dict[str, tuple[str, int]] = {}
    for i, name in enumerate(track(table.names, "Coding")):
        positions, found = table.distinct(name)
        codes = ["" if pd.isna(cell) else cells.code(cell) for cell in found]
        for code in sorted(set(codes) - first_seen.keys(), key=codes.index)[: 2 * MOST_CODES]:
            first_seen[code] = name, int(np.argmax(positions == codes.index(code)))
        if len(first_seen.keys() - book.keys()) > MOST_CODES:
            break
        spins[i] = np.array([book.get(code, 0) for code in codes], np.int8)[positions]

    if unknown := [code for code in first_seen if code not in book]:
        raise ValueError(_refusal(table, unknown, *first_seen[unknown[0]], options))
    if (
        not any(options.down or ())
        and book["0"] == book["-1"] == -1
        and first_seen.keys() >= {"0", "-1"}
    ):
        raise ValueError(
            f"there is both a 0 ({table.at(*first_seen['0'])}) and a -1 "
            f"({table.at(*first_seen['-1'])}); add --na 0 if 0 means missing, or --down 0,-1"
        )
    for spin, meaning in ((1, "up"), (-1, "down"), (0, "missing")):
        codes = sorted({_BLANKS.get(code, code) for code in first_seen if book[code] == spin})
        if codes:
            account.coded.append(f"{meaning}: {listed(codes)}")
    return spins.T


def _refusal(table: Table, unknown: list[str], name: str, row: int, options: Reading) -> str:
    cell = str(table.frame[name].iloc[row]).strip()
    start = f"{table.at(name, row)} is {cell!r}, which is neither up, down nor missing"
    leave = f"{flag('exclude', name)} leaves it out"
    if len(unknown) > MOST_CODES and cells.kind(cell) == "value":
        rules = "--threshold X, --quantile Q or --change"
        other = "" if options.in_time else ", for an equilibrium fit of magnetizations --sizes N"
        return f"{start}. For measurements give a rule ({rules}){other}; {leave}"
    codes = listed(map(repr, sorted(unknown, key=cells.natural_order)), MOST_CODES)
    if not options.long:
        leave += f", and {flag('trial' if options.in_time else 'by', name)} splits the rows by it"
    return (
        f"{start}. Unknown codes: {codes}. Sort the codes with --up, --down and --na, or cut "
        f"numbers with --threshold; {leave}"
    )


def by_rule(panel: Panel, options: Reading, account: Account) -> tuple[Array, Array]:
    """The spins, and which rows have them: the first row of a stretch has no change."""
    table, stretches = panel.units, panel.stretches
    later = np.r_[False, np.diff(stretches) == 0] if options.change else np.ones(len(table), bool)
    spins = np.empty((len(table.names), later.sum()), np.int8)
    ties = 0
    for i, name in enumerate(track(table.names, "Coding")):
        values = table.numbers(name, options.na or ())
        blank = table.blank(name) if options.blank_is_down else slice(0)
        values[blank] = 0
        if options.change:
            values, level = np.diff(values)[later[1:]], 0.0
        elif options.threshold is not None:
            level = options.threshold
        else:
            seen = values[~np.isnan(values)]
            level = np.quantile(seen, options.quantile or 0) if len(seen) else 0.0
        spins[i] = (values > level).astype(np.int8) - (values <= level)
        spins[i, blank] = -1
        values[blank] = np.nan
        ties += int(np.count_nonzero(values == level))

    if options.change:
        rule, tie = "a rise since the row before", "unchanged"
    elif options.threshold is not None:
        rule, tie = f"above {options.threshold:g}", "equal to it"
    else:
        rule, tie = f"above the column's {options.quantile:g} quantile", "equal to it"
    account.coded.append(f"up: {rule}")
    rest = "the rest, and empty cells" if options.blank_is_down else "the rest"
    account.coded.append(
        f"down: {rest}" + (f", with {counted(ties, 'value')} {tie}" if ties else "")
    )
    return spins.T, later
