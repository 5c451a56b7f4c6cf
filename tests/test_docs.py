"""The manual's Python examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from spinfer.app.cli import main
from spinfer.methods import METHODS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "config" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_python_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in anchors + re.findall('<a id="(.*?)">', target.read_text())


def test_the_readmes_fits_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    commands = re.findall(r"^spinfer (fit .*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert [main(command.split()) for command in commands] == [0, 0, 0]
    assert re.findall(r"Links: (\d+) of", capsys.readouterr().out)[:3] == ["4", "5", "4"]


def test_every_method_is_in_the_manual():
    text = (ROOT / "docs" / "methods.md").read_text()
    assert [name for table in METHODS.values() for name in table if f"`{name}`" not in text] == []
