"""One page for a fit. The workflow's report shows the same content, from `summary.json`."""

import json
from pathlib import Path
from typing import Any

from spinfer.app.analysis import Findings
from spinfer.app.page.content import gather, prose
from spinfer.app.page.render import environment

_CONTENT = "summary.json"


def write(findings: Findings, folder: Path) -> None:
    """The folder already has the tables and the pictures."""
    content = gather(findings, sorted(path.name for path in folder.iterdir()))
    (folder / _CONTENT).write_text(json.dumps(content, indent=1), encoding="utf-8")
    page = environment().get_template("fit.html").render(fit=content, folder=folder)
    (folder / "index.html").write_text(page, encoding="utf-8")


def stored(folder: Path) -> dict[str, Any]:
    """The content of a folder's page. A folder of 0.2.0 or earlier has its text and pictures."""
    if (folder / _CONTENT).exists():
        return dict(json.loads((folder / _CONTENT).read_bytes()))
    blocks = prose((folder / "summary.txt").read_text(encoding="utf-8").splitlines())
    blocks += [{"picture": path.name, "caption": ""} for path in sorted(folder.glob("*.png"))]
    return {"sections": [{"title": "Summary", "blocks": blocks}]}
