"""The account given to the user of what was done to their data, and its stock phrases."""

import csv
import io
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import SupportsInt

from spinfer.core.arrays import listed


@dataclass
class Account:
    """Phrases for the summary. `hints` also follow any error, since they may be its cause."""

    read: list[str] = field(default_factory=list)
    coded: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)  # hints that are given only after an error
    bin_seconds: float | None = None

    def leave_out(self, names: Iterable[object], why: str) -> None:
        if names := list(map(str, names)):
            self.left_out.append(f"{listed(names)} ({why})")

    def lose(self, number: SupportsInt, noun: str, why: str) -> None:
        if number:
            self.left_out.append(f"{counted(number, noun)} ({why})")

    def explain(self, error: object) -> str:
        return "\n".join([str(error), *(f"Hint: {hint}." for hint in self.hints + self.guesses)])


def counted(number: SupportsInt, noun: str) -> str:
    return f"{int(number):,} {noun}{'' if number == 1 else 's'}"


def flag(option: str, *items: str) -> str:
    """An option with a user's text in it, ready to paste into a shell."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(items)
    joint = "=" if line.getvalue().startswith("-") else " "
    return f"--{option}{joint}{shlex.quote(line.getvalue())}"
