"""R's data frames and matrices.

rdata parses the file. Its conversion of whole objects would drop the labels of a vector of text,
and stop at a function in a workspace, so only the vectors of the table are converted.
"""

import warnings
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spinfer.core.arrays import listed
from spinfer.data.files import surveys
from spinfer.data.files.surveys import Column
from spinfer.data.options import Reading
from spinfer.data.table import Table, column_names, find

_VECTORS = ("LGL", "INT", "REAL", "STR")


def read(options: Reading) -> Table:
    parser = surveys.library("rdata").parser
    try:
        with warnings.catch_warnings(action="ignore"):  # about a suffix that it did not expect
            parsed = parser.parse_file(options.file)
    except (ValueError, LookupError, AssertionError, NotImplementedError) as error:
        raise OSError(str(error) or "it is not as R writes a file") from None
    top = _Object(parsed.object, options.encoding or parsed.extra.encoding or "utf-8")
    members = {options.file.stem: top} if top.is_table else top.members()
    tables = [name for name, member in members.items() if member.is_table]
    if not tables:
        raise ValueError("it holds no data frame or matrix; save one, as with as.data.frame()")
    if len(tables) > 1 and not options.sheet:
        choices = listed(map(repr, tables))
        raise ValueError(f"the file has several tables ({choices}); choose one with --sheet")
    name = find(options.sheet, tables, "table") if options.sheet else tables[0]
    columns, nested = _columns(members[name])
    notes = [f"every table but {name}"] if len(tables) > 1 else []
    notes += [f"{listed(nested)} (lists or tables in a column)"] if nested else []
    return replace(surveys.tabulate(columns, options), notes=tuple(notes))


class _Object:
    """A node of rdata's tree."""

    def __init__(self, node: Any, encoding: str) -> None:
        self.node, self.encoding = node.referenced_object or node, encoding
        self.type = self.node.info.type.name

    @cached_property
    def attributes(self) -> dict[str, _Object]:
        return self._pairs(self.node.attributes)

    def attribute(self, name: str) -> list[Any]:
        return self.attributes[name].vector().tolist() if name in self.attributes else []

    @property
    def is_table(self) -> bool:
        is_matrix = self.type in _VECTORS and len(self.attribute("dim")) == 2
        return is_matrix or "data.frame" in self.attribute("class")

    def items(self) -> list[_Object]:
        return [_Object(item, self.encoding) for item in self.node.value]

    def members(self) -> dict[str, _Object]:
        """Those of a list, or of a workspace."""
        if self.type != "VEC":
            return self._pairs(self.node)
        names = self.attribute("names") or [""] * len(self.node.value)
        return dict(zip(column_names(names), self.items(), strict=True))

    def vector(self) -> pd.Series:
        if self.type == "STR":
            return pd.Series([self._text(item) for item in self.node.value], dtype="string")
        values: Any = self.node.value if self.type in _VECTORS else np.empty(0)
        if np.ma.is_masked(values):
            return pd.Series(values.data).convert_dtypes().mask(values.mask)
        return pd.Series(np.asarray(values))

    def _pairs(self, node: Any) -> dict[str, _Object]:
        """R keeps attributes and workspaces as linked lists, in which each link has a name."""
        pairs = {}
        while node and node.info.type.name == "LIST" and node.tag:
            name = self._text((node.tag.referenced_object or node.tag).value)
            item, node = node.value
            pairs[name] = _Object(item, self.encoding)
        return pairs

    def _text(self, node: Any) -> Any:
        from rdata.conversion import convert_char

        with warnings.catch_warnings(action="ignore"):
            text = convert_char(node, default_encoding=self.encoding)
        return text.decode(self.encoding) if isinstance(text, bytes) else text


def _columns(table: _Object) -> tuple[dict[str, Column], list[str]]:
    """The columns, led by any names of the rows, and the names of those that are no vectors."""
    nested = []
    if table.type == "VEC":
        rows, columns = table.attributes.get("row.names"), {}
        for name, member in table.members().items():
            if member.type in _VECTORS and member.attribute("dim")[1:] in ([], [1]):
                columns[name] = _column(member)
            else:
                nested.append(name)
    else:
        height, width = table.attribute("dim")
        dimnames = table.attributes.get("dimnames")
        rows, header = dimnames.items() if dimnames else (None, None)
        names = column_names((header and header.vector().tolist()) or [""] * width)
        down = _column(table).values  # R stores a matrix column by column
        columns = {
            name: Column(down.iloc[i * height : (i + 1) * height].reset_index(drop=True))
            for i, name in enumerate(names)
        }
    if times := table.attributes.get("index"):  # as zoo and xts keep them
        columns = {"time": _column(times)} | columns
    elif rows and rows.type == "STR":
        columns = {"row name": Column(rows.vector())} | columns
    return columns, nested


def _column(vector: _Object) -> Column:
    values, classes = vector.vector(), vector.attribute("class")
    if "factor" in classes:
        levels = dict(enumerate(vector.attribute("levels"), 1))
        return Column(values.map(levels).astype("category"))
    if "Date" in classes:
        return Column(pd.to_datetime(values.astype(float), unit="D", errors="coerce"))
    if "POSIXct" in classes or "tzone" in vector.attributes:
        times = pd.to_datetime(values.astype(float), unit="s", errors="coerce", utc=True)
        return Column(times.dt.tz_convert(next(filter(None, vector.attribute("tzone")), "UTC")))
    if "integer64" in classes:  # whose bits lie in doubles, with the least integer for NA
        whole = pd.Series(values.to_numpy().view(np.int64), dtype="Int64")
        return Column(whole.mask(whole == np.iinfo(np.int64).min))
    # The rest is how haven keeps what SPSS, Stata and SAS declare.
    missing = [(value, value) for value in vector.attribute("na_values")]
    if ends := vector.attribute("na_range"):
        missing.append((ends[0], ends[1]))
    codes = vector.attribute("labels")
    texts = vector.attributes["labels"].attribute("names") if codes else []
    labels = {code: text for code, text in zip(codes, texts, strict=False) if pd.notna(code)}
    return Column(values, labels, missing)
