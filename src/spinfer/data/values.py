"""Read the value of one option, as typed on the command line or as YAML delivers it."""

import csv
import math
import re
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

SECONDS = {"s": Fraction(1), "ms": Fraction(1, 1000), "us": Fraction(1, 10**6), "min": Fraction(60)}
ANSWERS = {"yes": True, "true": True, "no": False, "false": False}


class Duration(NamedTuple):
    """An exact length of time. With no unit, it is in the unit of the file's times."""

    amount: str
    unit: str

    def __str__(self) -> str:
        return self.amount + self.unit

    def measured_in(self, unit: str) -> Fraction:
        return Fraction(self.amount) * SECONDS[self.unit or unit] / SECONDS[unit]


def text(value: object) -> str:
    if isinstance(value, bool):  # YAML reads a bare yes or no as a boolean
        return "yes" if value else "no"
    if value is None or isinstance(value, list | tuple | dict):
        raise ValueError("one value")
    return str(value)


def path(value: object) -> Path:
    return Path(text(value)).expanduser()


def texts(value: object) -> tuple[str, ...]:
    """A list, or one text with commas between its items and double quotes around any comma."""
    if isinstance(value, list | tuple):
        return tuple(text(item) for item in value)
    items = next(csv.reader([" ".join(text(value).splitlines())], skipinitialspace=True))
    return tuple(items) or ("",)


def columns(*roles: str, optional: int = 0) -> Callable[[object], tuple[str, ...]]:
    def parse(value: object) -> tuple[str, ...]:
        names = texts(value)
        if not len(roles) - optional <= len(set(names)) == len(names) <= len(roles):
            raise ValueError(f"{len(roles)} different columns: {', '.join(roles)}")
        return names

    return parse


def pairs(value: object) -> tuple[str, ...]:
    """`A=x,y,B=z` is A=x, A=y and B=z."""
    return _continued(value, "[^=]+=", "NAME=VALUE, as often as needed")


def conditions(value: object) -> tuple[str, ...]:
    return _continued(value, "[^=<>]+[=<>]=?", "COLUMN=VALUE, or the same with != < <= > >=")


def condition(text: str) -> tuple[str, str, str]:
    """The column, the comparison and the value."""
    name, comparison, value = re.split("([!<>=]=|[<>=])", text, maxsplit=1)
    return name.strip(), comparison.replace("==", "="), value.strip()


def _continued(value: object, start: str, expected: str) -> tuple[str, ...]:
    """Items that each begin with a name. One that does not takes the name before it."""
    if isinstance(value, dict):
        return tuple(f"{text(key)}={item}" for key in value for item in texts(value[key]))
    items, name = [], ""
    for item in texts(value):
        if match := re.match(start, item):
            name, item = match[0], item[match.end() :]
        if not name:
            raise ValueError(expected)
        items.append(name + item)
    return tuple(items)


def choice(*choices: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if text(value).lower() not in choices:
            raise ValueError(" or ".join(choices))
        return text(value).lower()

    return parse


def switch(value: object) -> bool:
    if text(value).lower() not in ANSWERS:
        raise ValueError("yes or no")
    return ANSWERS[text(value).lower()]


def number(value: object) -> float:
    try:
        result = float(text(value))
    except ValueError:
        result = math.nan
    if not math.isfinite(result):
        raise ValueError("a number")
    return result


def rate(value: object) -> float:
    if (result := number(text(value).lower().removesuffix("hz"))) <= 0:
        raise ValueError("a number of samples a second, such as 30000")
    return result


def share(value: object) -> float:
    typed = text(value)
    result = number(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)
    if not 0 <= result < 1:
        raise ValueError("a share below 1, such as 0.05 or 5%")
    return result


def count(value: object, least: int = 0) -> int:
    result = number(value)
    if result < least or result % 1:
        raise ValueError(f"a whole number of at least {least}")
    return int(result)


def positive(value: object) -> int:
    return count(value, least=1)


def sizes(value: object) -> tuple[int, ...]:
    return tuple(map(positive, texts(value)))


def separator(value: object) -> str:
    result = {"tab": "\t", r"\t": "\t", "space": " "}.get(text(value), text(value))
    if len(result) != 1 or result in '"\r\n':
        raise ValueError("one character, tab or space")
    return result


def encoding(value: object) -> str:
    try:
        "a".encode(text(value))
    except LookupError:
        raise ValueError("the name of an encoding, such as cp1252 or utf-16") from None
    return text(value)


def duration(value: object) -> Duration:
    pattern = rf"(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?) *({'|'.join(SECONDS)}|)"
    match = re.fullmatch(pattern, text(value).strip().lower())
    if not match:
        raise ValueError(f"a time such as 20ms or 0.5s (units: {', '.join(SECONDS)})")
    return Duration(*match.groups())
