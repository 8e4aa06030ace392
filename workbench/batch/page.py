"""An executed notebook as one HTML page that needs no network."""

import re
from collections.abc import Iterator
from html import escape, unescape
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from workbench.article.elements import RECORD_KEY
from workbench.batch.rendering import render

_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:align|aligned|eqnarray)\*?\}")
_EQUATION = re.compile(r"\\(?:begin|end)\{equation\*?\}")
_SECTION = re.compile(r'<h2 id="([^"]*)">(.*?)</h2>', re.DOTALL)


class _Renderer(IPythonRenderer):
    """Jupyter's Markdown, with formulas as MathML, which browsers set with no script."""

    def inline_math(self, body: str) -> str:
        return _formula(body, "inline")

    def block_math(self, body: str) -> str:
        return _formula(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return _formula(f"\\begin{{{name}}}{body}\\end{{{name}}}", "block")

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        anchor = "-".join(unescape(re.sub("<[^>]*>", "", text)).split())
        return f'<h{level} id="{escape(anchor)}">{text}</h{level}>\n'

    def inline_html(self, html: str) -> str:
        # Embedding parses each tag alone, and so would close it at once.
        return super().inline_html(html) if html.startswith("<img") else html

    def link(self, text: str, url: str, title: str | None = None) -> str:
        # The page travels alone, so a link to a neighbouring notebook would lead nowhere.
        is_local = not re.match(r"#|[a-z]+:", url) and ".ipynb" in url
        return text if is_local else super().link(text, url, title)


def _formula(latex: str, display: str) -> str:
    try:
        plain = _EQUATION.sub("", _ALIGNED.sub(r"\1{align*}", latex))
        element = convert_to_element(plain, display=display)
    except Exception:  # The converter's errors share no class, and none should cost a whole run.
        return f"<code>{escape(latex)}</code>"
    del element.attrib["xmlns"]
    for part in element.iter():
        part.text = part.text and unescape(part.text)
        if part.text == "\N{REVERSE SOLIDUS OPERATOR}":  # Stands for \setminus; many fonts lack it.
            part.tag, part.text = "mo", "\N{SET MINUS}"
    return ElementTree.tostring(element, encoding="unicode", short_empty_elements=False)


def report_page(notebook: Any, manifest: dict[str, Any], home: Path) -> str:
    """The page of a run. Images that its Markdown names are taken from `home`."""
    body = "\n".join(part for cell in notebook.cells for part in _cell(cell, home))
    sections = [(link, re.sub("</?a[^>]*>", "", text)) for link, text in _SECTION.findall(body)]
    return render("report.html", run=manifest, body=body, sections=sections)


def _cell(cell: Any, home: Path) -> Iterator[str]:
    if cell.cell_type == "markdown":
        yield _markdown(cell.source, home, cell.get("attachments"))
    if cell.cell_type != "code" or not cell.source.strip():
        return
    code = highlight(cell.source, PythonLexer(), HtmlFormatter(nowrap=True))
    code = re.sub(r'<span class="[npow]">([^<]*)</span>', r"\1", code)
    yield f'<pre class="code">{code}</pre>'
    for output in cell.outputs:
        yield _output(output, home)


def _markdown(source: str, home: Path, attachments: Any = None) -> str:
    renderer = _Renderer(escape=False, embed_images=True, path=str(home), attachments=attachments)
    return MarkdownWithMath(renderer).render(source)


def _output(output: Any, home: Path) -> str:
    if output.output_type == "error":
        return _preformatted(f"{output.ename}: {output.evalue}")
    if output.get("name") == "stderr":
        return f"<details><summary>Messages</summary>{_preformatted(output.text)}</details>"
    if output.output_type == "stream":
        return _preformatted(output.text)
    data = output.data
    if "text/html" in data:
        saved = output.metadata.get(RECORD_KEY, {}).get("table")
        link = f' data-file="{escape(saved["file"])}" data-rows="{saved["rows"]}"' if saved else ""
        return f'<div class="output"{link}>{data["text/html"]}</div>'
    if "image/svg+xml" in data:
        return f"<figure>{data['image/svg+xml']}</figure>"
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            hints = {"alt": "Figure"} | output.metadata.get(kind, {})
            shown = (
                f'{key}="{escape(str(hints[key]))}"' for key in ("alt", "width") if key in hints
            )
            return f'<figure><img {" ".join(shown)} src="data:{kind};base64,{data[kind]}"></figure>'
    if text := data.get("text/markdown") or data.get("text/latex"):
        return _markdown(text, home)
    return _preformatted(data.get("text/plain", ""))


def _preformatted(text: str) -> str:
    return f"<pre>{escape(strip_ansi(text), quote=False)}</pre>"
