"""The templates that every page is made of. Whatever a user wrote is escaped, and stays text."""

import base64
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

TEMPLATES = Path(__file__).parent / "templates"


def environment(*more_templates: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([*more_templates, TEMPLATES]),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["embedded"] = _embedded
    return templates


def as_address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _embedded(file: Path) -> str:
    kind = "application/pdf" if file.suffix == ".pdf" else "image/png"
    return as_address(file.read_bytes(), kind)
