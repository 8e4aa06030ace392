"""Fills in the templates. Every value is escaped unless its template says otherwise."""

from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from workbench.article.run_records import VERDICTS
from workbench.batch.jobs import INDEX, address
from workbench.batch.notebooks import without_machine_paths
from workbench.batch.parameters import as_typed

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=StrictUndefined,
)
_TEMPLATES.globals.update(
    INDEX=INDEX,
    VERDICTS=VERDICTS,
    address=address,
    as_typed=as_typed,
    quote=quote,
    without_machine_paths=without_machine_paths,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)
