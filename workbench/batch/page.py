"""An executed notebook as one HTML page that needs no network and no other file."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from html import escape
from pathlib import Path

from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from workbench.article.run_records import RECORD_KEY
from workbench.batch.injection import inject
from workbench.batch.jobs import Job
from workbench.batch.manifests import Manifest
from workbench.batch.page_markdown import markdown_html
from workbench.batch.page_tables import saved_table_html
from workbench.batch.parameters import is_tagged
from workbench.batch.rendering import render

_SECTION = re.compile(r'<h2 id="([^"]*)">(.*?)</h2>', re.DOTALL)


def report_page(job: Job, executed: NotebookNode, manifest: Manifest, folder: Path) -> str:
    """The page of a run whose tables are saved in `folder`."""
    # The code comes from a copy of the notebook that holds the values to be shown.
    shown = deepcopy(job.source.notebook)
    inject(shown, {**job.given, **job.shown})
    cells = [
        "\n".join(_cell(cell, twin.source, job, folder))
        for cell, twin in zip(executed.cells, shown.cells, strict=True)
    ]
    body = "\n".join(cells)
    sections = [(link, re.sub("</?a[^>]*>", "", text)) for link, text in _SECTION.findall(body)]
    opening = _opening_length(cells)
    return render(
        "report.html",
        job=job,
        run=manifest,
        parameters={**manifest["parameters"], **job.shown},
        inputs=[(Path(name).name, digest) for name, digest in manifest["inputs"].items()],
        opening=body[:opening],
        rest=body[opening:],
        sections=sections,
    )


def _opening_length(cells: list[str]) -> int:
    """The verdicts follow the cell that holds the title, or its part before the first section."""
    length = 0
    for html in cells:
        if "<h1" in html:
            return length + len(html.partition("<h2")[0])
        length += len(html) + len("\n")
    return 0


def _cell(cell: NotebookNode, source: str, job: Job, folder: Path) -> Iterator[str]:
    if cell.cell_type == "markdown":
        yield markdown_html(source, job.source.path.parent, job.pages, cell.get("attachments"))
    if cell.cell_type != "code" or not source.strip():
        return
    code = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    # Names, punctuation, operators and spaces have no colour, and their tags only add bulk.
    code = re.sub(r'<span class="[npow]">([^<]*)</span>', r"\1", code)
    classes = "code always" if is_tagged(cell, "show-code") else "code"
    yield f'<pre class="{classes}">{code}</pre>'
    for output in cell.outputs:
        yield _output(output, job, folder)


def _output(output: NotebookNode, job: Job, folder: Path) -> str:
    if output.output_type == "error":
        return _preformatted(f"{output.ename}: {output.evalue}")
    if output.get("name") == "stderr":
        return f"<details><summary>Messages</summary>{_preformatted(output.text)}</details>"
    if output.output_type == "stream":
        return _preformatted(output.text)
    data = output.data
    if table := output.metadata.get(RECORD_KEY, {}).get("table"):
        return f'<div class="output">{saved_table_html(folder, table)}</div>'
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    if "image/svg+xml" in data:
        return f"<figure>{data['image/svg+xml']}</figure>"
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return _image(kind, data[kind], output.metadata.get(kind, {}))
    if text := data.get("text/markdown") or data.get("text/latex"):
        return markdown_html(text, job.source.path.parent, job.pages)
    return _preformatted(data.get("text/plain", ""))


def _image(kind: str, encoded: str, hints: Mapping[str, object]) -> str:
    attributes = f'alt="{escape(str(hints.get("alt", "Figure")))}"'
    if "width" in hints:
        attributes += f' width="{escape(str(hints["width"]))}"'
    return f'<figure><img {attributes} src="data:{kind};base64,{encoded}"></figure>'


def _preformatted(text: str) -> str:
    return f"<pre>{escape(strip_ansi(text), quote=False)}</pre>"
