"""Jupyter's Markdown as HTML that needs no script: formulas become MathML."""

import re
from collections.abc import Mapping
from html import escape, unescape
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:align|aligned|eqnarray)\*?\}")
_EQUATION = re.compile(r"\\(?:begin|end)\{equation\*?\}")
_NOTEBOOK_LINK = re.compile(r"(?![a-z]+:)[^#]*\.ipynb(#.*)?")


def markdown_html(
    source: str,
    home: Path,
    pages: Mapping[str, str],
    attachments: dict[str, dict[str, str]] | None = None,
) -> str:
    """Images are embedded from `home`. `pages` gives the address of a notebook's page by name."""
    renderer = _Renderer(escape=False, embed_images=True, path=str(home), attachments=attachments)
    renderer.pages = pages
    return MarkdownWithMath(renderer).render(source)


class _Renderer(IPythonRenderer):
    pages: Mapping[str, str]

    def inline_math(self, body: str) -> str:
        return formula(body, "inline")

    def block_math(self, body: str) -> str:
        return formula(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return formula(f"\\begin{{{name}}}{body}\\end{{{name}}}", "block")

    def heading(self, text: str, level: int, **attrs: object) -> str:
        anchor = "-".join(unescape(re.sub("<[^>]*>", "", text)).split())
        return f'<h{level} id="{escape(anchor)}">{text}</h{level}>\n'

    def inline_html(self, html: str) -> str:
        # Embedding parses each tag alone, and so would close it at once.
        return super().inline_html(html) if html.startswith("<img") else html

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A link to a notebook leads to its page, and is plain text if it has none."""
        if not _NOTEBOOK_LINK.fullmatch(url):
            return super().link(text, url, title)
        parts = urlsplit(url)
        page = self.pages.get(PurePosixPath(unquote(parts.path)).name)
        if page is None:
            return text
        if parts.fragment and "#" not in page:
            page += f"#{parts.fragment}"
        return super().link(text, page, title)


def formula(latex: str, display: str) -> str:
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
