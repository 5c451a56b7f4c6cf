"""The whole job: read, fit, summarize and write."""

import textwrap
from importlib import import_module
from pathlib import Path

from spinfer.app import folder
from spinfer.app.options import Options
from spinfer.data import dataset
from spinfer.data.wording import Account

_WIDTH = 100


def run(options: Options, out: Path | None = None) -> str:
    """Fit the file and return the summary. Given `out`, write everything there, or nothing."""
    if out:
        folder.check(out, options)
    account = Account()
    try:
        data = dataset.load(options, account)
        # By name, so that an edit to one model's code does not outdate the other's results.
        analysis = import_module(f"spinfer.app.{options.model}").analyse(data, options)
    except ValueError as error:
        raise ValueError(account.explain(f"{options.file}: {error}")) from error
    summary = f"{_describe(account, options)}\n\n{analysis.text}"
    if out:
        folder.write(out, options, summary, analysis.tables())
    return summary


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
    return "\n".join(wrapper.fill(f"{heading:<10}{text}") for heading, text in entries)
