"""Months, quarters and weeks as statistical offices write them, numbered in order."""

import re

import numpy as np
import pandas as pd

from spinfer.core.arrays import Array
from spinfer.data import cells

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_YEAR, _GAP = r"(?P<year>(?:1[6-9]|20)\d\d)", r"[-/:_ ]*"
_PART = rf"(?P<part>[hq][1-4]|[mw]\d\d?|(?:{'|'.join(MONTHS)})[a-z]*\.?)"
_FORMS = (
    _YEAR + _GAP + _PART,
    _PART + _GAP + _YEAR,
    _PART + r"[-' ]+(?P<year>\d\d)",
    _YEAR + r"[-/]?(?P<part>0[1-9]|1[0-2])",
    _YEAR + r"[-/](?P<part>0?[1-9]|1[0-2])",
    r"(?P<part>0?[1-9]|1[0-2])[-/]" + _YEAR,
)
_IN_A_YEAR = {"h": 2, "q": 4, "m": 12, "w": 52.4}  # some years have a 53rd week


def numbered(texts: pd.Index) -> Array | None:
    """A number for each text, one apart for consecutive periods; None unless all are periods."""
    lower = texts.str.casefold()
    given = ~lower.isin(cells.MISSING)
    for form in _FORMS if given.any() else ():
        if re.fullmatch(form, lower[given][0]) and lower[given].str.fullmatch(form).all():
            fields = lower[given].str.extract(f"^(?:{form})$")
            numbers = np.full(len(texts), np.nan)
            numbers[given] = list(map(_number, fields["year"], fields["part"], strict=True))
            return numbers
    return None


def _number(year: str, part: str) -> float:
    full = int(year)
    if len(year) == 2:
        full += 2000 if full < 50 else 1900
    if part[:3] in MONTHS:
        return 12 * full + MONTHS.index(part[:3])
    return _IN_A_YEAR.get(part[0], 12) * full + int(part.lstrip("hqmw")) - 1
