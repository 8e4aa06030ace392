"""Fills in the templates. Every value is escaped unless its template says otherwise."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=StrictUndefined,
)


def as_typed(value: Any) -> str:
    """A parameter's value as a batch file would give it."""
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(as_typed=as_typed, quote=quote, **values)
