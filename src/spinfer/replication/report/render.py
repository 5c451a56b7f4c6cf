"""Fill the templates. Whatever a user wrote is escaped, and stays text."""

import base64
import io
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape
from matplotlib import rcParams
from matplotlib.mathtext import math_to_image
from PIL import Image

from spinfer.app.style import style

_TEMPLATES = Path(__file__).parent / "templates"
_MOST_ROWS = 1000


def render(template: str, **content: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(typeset=_typeset, embedded=_embedded, tabulated=_tabulated)
    notes = yaml.safe_load((_TEMPLATES / "notes.yaml").read_bytes())
    return environment.get_template(template).render(notes=notes, **content)


def small_copy(picture: Path, dpi: int) -> bytes:
    """A figure drawn at 300 dots an inch, as a small PNG."""
    with Image.open(picture) as image:
        size = (image.width * dpi // 300, image.height * dpi // 300)
        smaller = image.convert("RGB").resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    buffer = io.BytesIO()
    smaller.save(buffer, "png", optimize=True)
    return buffer.getvalue()


def _embedded(picture: Path) -> str:
    return _data(picture.read_bytes(), "png")


def _typeset(text: str) -> Markup:
    """Our own text, with the LaTeX between its dollars drawn as in the figures."""
    parts = enumerate(text.split("$"))
    return Markup("").join(_formula(part) if place % 2 else escape(part) for place, part in parts)


def _formula(latex: str) -> Markup:
    # As outlines, it looks the same whatever fonts a browser has.
    drawing = io.BytesIO()
    with style():
        rcParams.update({"font.size": 14, "figure.constrained_layout.use": False})
        depth = math_to_image(f"${latex}$", drawing, format="svg")
    tag = '<img class="math" alt="{}" style="vertical-align: -{:.1f}pt" src="{}">'
    return Markup(tag).format(latex, depth, _data(drawing.getvalue(), "svg+xml"))


def _data(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _tabulated(table: pd.DataFrame) -> Markup:
    return Markup(
        table.to_html(
            index=False, border=0, na_rep="", float_format="{:.5g}".format, max_rows=_MOST_ROWS
        )
    )
