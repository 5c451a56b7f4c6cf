"""The whole job: read, fit, summarize and write."""

import textwrap
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from spinfer.app import folder, parts
from spinfer.app.analysis import Analysis, FittedPart
from spinfer.app.options import Options
from spinfer.data import dataset
from spinfer.data.dataset import Magnetizations, Spins
from spinfer.data.wording import Account, flag

if TYPE_CHECKING:
    from spinfer.data.spikes.trains import Trains

_WIDTH = 100


def run(options: Options, out: Path | None = None) -> str:
    """Fit the file and return the summary. Given `out`, write everything there, or nothing."""
    if out:
        folder.check(out, options)
    account = Account()
    try:
        data = dataset.load(options, account)
        analyses = _analyse(data, options)
    except ValueError as error:
        raise ValueError(account.explain(f"{options.file}: {error}")) from error
    texts, contrast = [_describe(account, options)], None
    for name, analysis in analyses.items():
        texts.append(f"{options.by} = {name}\n{analysis.text}" if options.by else analysis.text)
    if options.by:
        text, contrast = parts.compare(analyses)
        texts.append(text)
    summary = "\n\n".join(texts)
    if out:
        suffixes = parts.suffixes(list(analyses)) if options.by else [""]
        written = [
            FittedPart(
                name,
                f"{options.by} {name}" if options.by else "",
                suffix,
                _tables(analysis),
                analysis.network,
                getattr(data, "groups", None),
            )
            for suffix, (name, analysis) in zip(suffixes, analyses.items(), strict=True)
        ]
        folder.write(out, options, summary, written, contrast)
    return summary


def _analyse(data: "Spins | Magnetizations | Trains", options: Options) -> dict[str, Analysis]:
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


def _tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    links = {"links": analysis.network.links()} if analysis.network else {}
    return analysis.tables() | links


def _describe(account: Account, options: Options) -> str:
    entries = [
        ("Read", f"{options.file.name}: {'; '.join(account.read)}"),
        ("Coded", "; ".join(account.coded)),
        ("Left out", "; ".join(account.left_out) or "nothing"),
        *(("Hint", hint) for hint in account.hints),
    ]
    wrapper = textwrap.TextWrapper(
        _WIDTH, subsequent_indent=" " * 10, break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(wrapper.fill(f"{heading:<10}{text}") for heading, text in entries if text)
