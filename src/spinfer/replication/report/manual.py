"""The repository's copy of the report: one short page, with its pictures and tables beside it."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from spinfer.replication.report.render import render, small_copy


def files(content: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    """Each file's path under docs/, and what it holds."""
    if content["counts"]["not checked"]:
        raise ValueError("some claims were not checked; refresh the docs from the default settings")
    claims = [claim for paper in content["papers"] for claim in paper["claims"]]
    for name, figure in content["figures"].items():
        yield f"figures/{name}.png", small_copy(figure["picture"], dpi=120)
    for claim in claims:
        for table in claim["tables"]:
            yield f"evidence/{table.name}.csv", _csv(table.whole)
    tests = [(claim["id"], *line) for claim in claims for line in claim["evidence"]]
    yield "evidence/tests.csv", _csv(pd.DataFrame(tests, columns=["claim", "outcome", "found"]))
    yield "replication.md", render("replication.md", **content).encode()


def _csv(table: pd.DataFrame) -> bytes:
    """Without the last digits, which differ between machines."""
    return table.round(10).to_csv(index=False, float_format="%.5g").encode()
