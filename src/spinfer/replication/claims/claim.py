"""What a claim is made of, and how its clauses add up to a verdict."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pandas import DataFrame, Series


class Clause(NamedTuple):
    """One test of a claim, or one reading of it: what was measured, and where the claim held.

    `holds` has a truth value for each point tried. None marks a remark, which has no vote.
    """

    text: str
    holds: ArrayLike | None = None

    @property
    def outcome(self) -> str:
        if self.holds is None:
            return "Note"
        if np.size(self.holds) == 0:
            raise ValueError(f"no row of the tables tests this: {self.text}")
        if np.all(self.holds):
            return "Holds"
        return "Partly" if np.any(self.holds) else "Fails"


class Finding(NamedTuple):
    """What a check found, in a sentence, in its clauses, and in tables by their titles."""

    sentence: str
    clauses: Sequence[Clause]
    tables: dict[str, DataFrame]
    assumed: str = ""  # the values that the paper leaves open, and the range tried for them
    example: str = ""  # a case to check by hand, which is shown unfolded with the first table

    @property
    def verdict(self) -> str:
        outcomes = {clause.outcome for clause in self.clauses} - {"Note"}
        if not outcomes:
            return "not judged"
        if outcomes == {"Holds"}:
            return "consistent" if self.assumed else "reproduced"
        return "differs" if outcomes == {"Fails"} else "partly"


Check = Callable[..., Finding]


class Claim(NamedTuple):
    id: str
    where: str
    says: str
    rule: str
    experiments: list[str]  # the claim is judged only while these are the papers'
    tables: list[str]  # the check's arguments, by their paths under results/
    figures: list[str]
    worded_for: str  # the verdict that the check's sentence describes; it decides nothing
    check: Check


def claim(
    id: str,
    *,
    where: str,
    says: str,
    rule: str,
    experiments: str,
    tables: str,
    figures: str = "",
    worded_for: str,
) -> Callable[[Check], Claim]:
    lists = experiments.split(), tables.split(), figures.split()
    return lambda check: Claim(id, where, says, rule, *lists, worded_for, check)


def rising(table: DataFrame) -> Series:
    """For each row, whether it grows from each column to the next."""
    return (table.diff(axis=1).iloc[:, 1:] > 0).all(axis=1)


def select(table: DataFrame, **values: object) -> DataFrame:
    """The rows with these values in these columns."""
    rows = table
    for column, value in values.items():
        rows = rows[rows[column] == value]
    if rows.empty:
        raise ValueError(f"the table has no row with {values}")
    return rows
