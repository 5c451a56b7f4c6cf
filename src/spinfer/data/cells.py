"""What the text of one cell means, whatever its letter case or the dtype it came in."""

import re
import unicodedata
from collections.abc import Iterable

UP = frozenset({"1", "yes"})
DOWN = frozenset({"0", "-1", "no"})
DECLARED = "<missing>"  # stands for a value that a survey's file declares missing
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>", "null", DECLARED})
NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
MARKS = {"point": (".", ","), "comma": (",", ".")}  # for decimals, and then for thousands
SEEN = 200  # the distinct cells from which a column's kind is told

_SYNONYMS = {"true": "yes", "false": "no"}
_NUMBER = re.compile(NUMBER)
_AMOUNT = re.compile(r"[-+]?[$€£¥]?[0-9](?:[0-9.,]|\s\d{3})*(?:e[-+]?\d+|\s?[%$€£]|\s[a-z]{1,3})?")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}\b|\d{{4}}-\d\d(-\d\dt|$)|\d\d?:\d\d"
    rf"|\d\d?[-. ]+{_MONTH}[-., ]+\d\d|{_MONTH}[-. ]+\d\d?,? \d{{4}}",
    re.IGNORECASE,
)


def code(cell: object) -> str:
    """One spelling for all that mean the same: `1`, `+1.0` and `1,0`; `Yes` and `TRUE`."""
    text = unicodedata.normalize("NFC", str(cell)).strip().casefold().replace("−", "-")
    if re.fullmatch(r"[-+]?[0-9]+,00?", text):
        text = text.replace(",", ".")
    too_long_for_a_float = text.isdigit() and len(text) > 15
    if _NUMBER.fullmatch(text) and not too_long_for_a_float:
        return repr(float(text) + 0).removesuffix(".0")  # adding 0 makes -0 into 0
    return _SYNONYMS.get(text, text)


def missing(codes: Iterable[str] | None) -> frozenset[str]:
    """The codes for a missing value: the usual ones, and these."""
    return MISSING | set(map(code, codes or ()))


def is_amount(text: str) -> bool:
    """Whether a code is a number, however it is dressed."""
    return bool(_NUMBER.fullmatch(text) or _AMOUNT.fullmatch(text))


def kind(cell: object) -> str:
    """`missing`, `date`, `value` (yes, no, or a number however dressed) or `text`."""
    text = code(cell)
    if text in MISSING:
        return "missing"
    if _DATE.match(text):
        return "date"
    if text in UP | DOWN or is_amount(text):
        return "value"
    return "text"


def words(name: str) -> list[str]:
    """The words of a column's name: `spikeTime_ms` has spike, time and ms."""
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def natural_order(name: str) -> list[str | int]:
    """A key that sorts c2 before c10."""
    parts = re.split("([0-9]+)", name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]
