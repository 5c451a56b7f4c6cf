"""Fill the templates. Whatever a user wrote is escaped, and stays text."""

import io
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from markupsafe import Markup, escape
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextPath
from PIL import Image

from spinfer.app.page.render import as_address, environment
from spinfer.replication.report.content import TEMPLATES
from spinfer.style import style

_EM = 100  # units of an outline
_SVG_COMMANDS = {
    Outline.MOVETO: "M",
    Outline.LINETO: "L",
    Outline.CURVE3: "Q",
    Outline.CURVE4: "C",
    Outline.CLOSEPOLY: "Z",
}


def render(template: str, **content: Any) -> str:
    templates = environment(TEMPLATES)
    templates.filters.update(typeset=_typeset, thumbnail=_thumbnail, as_csv=_as_csv)
    with style():  # for the formulas
        return templates.get_template(template).render(**content)


def small_copy(picture: Path, dpi: int) -> bytes:
    """A figure drawn at 300 dots an inch, as a small PNG."""
    with Image.open(picture) as image:
        size = (max(image.width * dpi // 300, 1), max(image.height * dpi // 300, 1))
        smaller = image.convert("RGB").resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    buffer = io.BytesIO()
    smaller.save(buffer, "png", optimize=True)
    return buffer.getvalue()


def _thumbnail(picture: Path) -> str:
    return as_address(small_copy(picture, dpi=36), "image/png")


def _as_csv(table: pd.DataFrame) -> str:
    # The mark at the start makes a spreadsheet read Greek heads as UTF-8.
    text = table.to_csv(index=False)
    return "data:text/csv;charset=utf-8," + quote(text if text.isascii() else f"\ufeff{text}", ",")


def _typeset(text: str) -> Markup:
    """Our own text, with the LaTeX between its dollars drawn as in the figures."""
    parts = enumerate(text.split("$"))
    return Markup("").join(_formula(part) if place % 2 else escape(part) for place, part in parts)


def _formula(latex: str) -> Markup:
    """Outlines in the colour of the text around them, so they need no font and suit dark mode."""
    outline = TextPath((0, 0), f"${latex}$", size=1.15 * _EM)
    steps = [
        _SVG_COMMANDS[code]
        + ("" if code == Outline.CLOSEPOLY else " ".join(f"{x:.1f}" for x in xy))
        for xy, code in outline.iter_segments(simplify=False)
    ]
    # A curve lies within its control points, whose box is far quicker to find than its own.
    corners = Outline(outline.vertices[outline.codes != Outline.CLOSEPOLY])
    left, bottom, width, height = corners.get_extents().padded(3).bounds
    return Markup(
        '<svg class="math" role="img" aria-label="{}" viewBox="{:.1f} {:.1f} {:.1f} {:.1f}"'
        ' style="width: {:.3f}em; vertical-align: {:.3f}em">'
        '<path transform="scale(1 -1)" fill="currentColor" d="{}"/></svg>'
    ).format(
        latex, left, -bottom - height, width, height, width / _EM, bottom / _EM, "".join(steps)
    )
