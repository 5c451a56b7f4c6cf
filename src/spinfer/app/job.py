"""The whole job: read, fit, summarize and write."""

import textwrap
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from spinfer.app import folder, parts
from spinfer.app.analysis import Analysis, Findings
from spinfer.app.options import Options
from spinfer.core.result import wrapped
from spinfer.data import dataset
from spinfer.data.dataset import Magnetizations, Spins
from spinfer.data.tables import positions
from spinfer.data.wording import Account, flag

if TYPE_CHECKING:
    from spinfer.data.spikes.trains import Trains


def run(options: Options, out: Path | None = None) -> str:
    """Fit the file and return the summary. Given `out`, write everything there, or nothing."""
    if out:
        folder.check(out, options)
    findings = find(options)
    summary = _summary(findings)
    if out:
        folder.write(out, findings, summary)
    return summary


def find(options: Options) -> Findings:
    account = Account()
    try:
        data = dataset.load(options, account)
        file = options.positions
        places = positions.read(file, data.names, options) if file else None
        analyses = _analyse(data, options)
    except ValueError as error:
        raise ValueError(account.explain(f"{options.file}: {error}")) from error
    difference = parts.compare(analyses) if options.by else None
    groups, has_gaps = getattr(data, "groups", None), np.ma.is_masked(getattr(data, "values", ()))
    return Findings(options, account, analyses, difference, groups, places, has_gaps)


def _analyse(data: Spins | Magnetizations | Trains, options: Options) -> dict[str, Analysis]:
    # By name, so that an edit to one model's code does not outdate the others' results.
    analyse = import_module(f"spinfer.app.{options.model}").analyse
    if data.parts is None:
        return {"": analyse(data, options)}
    analyses = {}
    for name, rows in parts.rows_of(data.parts, options.by or "").items():
        try:
            analyses[name] = analyse(data.take(rows), options)
        except ValueError as error:
            cure = flag("where", f"{options.by}!={name}")
            raise ValueError(f"where {options.by} is {name}: {error}. {cure} skips it") from error
    return analyses


def _summary(findings: Findings) -> str:
    wrapper = textwrap.TextWrapper(
        100, subsequent_indent=" " * 10, break_on_hyphens=False, break_long_words=False
    )
    texts = ["\n".join(wrapper.fill(f"{head:<10}{text}") for head, text in findings.reading())]
    for name, part in findings.parts.items():
        title = [findings.title(name)] if findings.options.by else []
        texts += [wrapped(title + part.lines), wrapped(part.checks)]
    if findings.difference:
        texts.append(wrapped(findings.difference.lines))
    return "\n\n".join(filter(None, texts))
