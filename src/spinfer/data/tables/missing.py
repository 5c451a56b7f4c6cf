"""Units and rows that cannot be fitted. A missing spin is 0 here, and is never read as down."""

from itertools import compress

import numpy as np

from spinfer.core.arrays import Array
from spinfer.data.options import Reading
from spinfer.data.wording import Account, counted

_FEWEST_ROWS = 10  # that are fitted when most are incomplete


def drop_sparse(
    spins: Array, names: list[str], options: Reading, account: Account
) -> tuple[Array, list[str]]:
    """Leave out the units with no values, and those that miss more than `--max-missing`."""
    only_up_and_missing = spins.min() == 0 and spins.max() == 1
    if only_up_and_missing and not options.blank_is_down:
        cure = "leave out --change" if options.change else "if an empty cell is down, add --down ''"
        raise ValueError(f"no value is down, and some are missing; {cure}")
    shares = (len(spins) - _observed(spins)) / len(spins)
    limit = options.max_missing
    sparse = shares == 1 if limit is None else shares > limit
    if sparse.all():
        cure = "" if limit is None else f"; the best misses {shares.min():.1%}: raise --max-missing"
        raise ValueError(f"no unit has enough values{cure}")
    why = "no values" if limit is None else f"over {limit * 100:g}% missing"
    account.leave_out(compress(names, sparse), why)
    return _without(spins, names, sparse)


def drop_constant(
    spins: Array, names: list[str], options: Reading, account: Account
) -> tuple[Array, list[str]]:
    """Leave out units with a state that is seen under `rarest` times, and in at most 5% of rows."""
    if not options.rarest:
        return spins, names
    observed = _observed(spins)
    rarer = (observed - np.abs(spins.sum(axis=0, dtype=np.int64))) // 2
    constant = (rarer < options.rarest) & (rarer <= observed / 20)
    if constant.all():
        raise ValueError(
            "no unit is both up and down, so there is nothing to fit; check how the cells are coded"
        )
    account.leave_out(compress(names, constant & (rarer == 0)), "never varies")
    account.leave_out(compress(names, constant & (rarer > 0)), "varies in one row only")
    return _without(spins, names, constant)


def _without(spins: Array, names: list[str], gone: Array) -> tuple[Array, list[str]]:
    return (spins[:, ~gone], list(compress(names, ~gone))) if gone.any() else (spins, names)


def usable_rows(spins: Array, names: list[str], options: Reading, account: Account) -> Array:
    """Which rows to fit: the complete ones or, if units may be absent, all with any value."""
    usable = np.asarray(spins.any(axis=1) if options.absent else spins.all(axis=1))
    if options.absent:
        absent = usable.sum() * len(names) - np.count_nonzero(spins)
        if absent:
            account.coded.append(f"{counted(absent, 'missing value')}, in rows that are kept")
    left, lost = usable.sum(), len(spins) - usable.sum()
    if lost:
        why = "no values" if options.absent else "incomplete"
        account.left_out.append(f"{lost:,} of {counted(len(spins), 'row')} ({why})")
    if lost > left and not options.absent:
        problem = f"{left:,} of {len(spins):,} rows are complete. {_advice(spins, names, options)}"
        if left < _FEWEST_ROWS:
            raise ValueError(problem)
        account.hints.append(f"only {problem}")
    return usable


def _observed(spins: Array) -> Array:
    """Unit by unit, since counting along an axis would copy the table."""
    return np.array([np.count_nonzero(unit) for unit in spins.T])


def _advice(spins: Array, names: list[str], options: Reading) -> str:
    shares = (len(spins) - _observed(spins)) / len(spins)
    ranked = np.argsort(-shares, kind="stable")
    worst = [f"{names[i]} ({shares[i]:.0%})" for i in ranked[:5] if shares[i]]
    cures = ["--exclude or --max-missing leaves out sparse units"]
    for limit in (0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0):
        kept = shares <= limit
        rows = spins[:, kept].all(axis=1).sum()
        if kept.sum() > 1 and rows >= len(spins) / 2:
            left = f"{counted(kept.sum(), 'unit')} and {counted(rows, 'complete row')}"
            cures = [f"--max-missing {limit:.0%} keeps {left}"]
            break
    cures.append("--missing absent keeps every row, with the default method")
    if not options.in_time:
        cures.append("so does --missing unknown, for answers that were given but not seen")
    return f"Most often missing: {', '.join(worst)}. {'; '.join(cures)}"
