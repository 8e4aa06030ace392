"""Tables as HTML. Only alignment is styled, so that they take the colours of their page."""

from collections.abc import Sequence
from html import escape

from workbench.article.prose import NOT_MATHS
from workbench.article.table_formats import TextColumn

_LEFT = ' style="text-align:left"'


def anchor(name: str, row: int | None = None) -> str:
    """The id of the table of that name, or of its row at that position. Ids count rows from 1."""
    # No name holds a colon or a plus sign, so no two ids are alike.
    table = f"table-{name.replace(' ', '+')}"
    return table if row is None else f"{table}:{row + 1}"


def to_html(
    columns: Sequence[TextColumn], caption: str = "", note: str = "", name: str = ""
) -> str:
    """An escaped table. `note` says how it was cut. With a `name`, links can lead to its rows."""

    def identity(row: int | None = None) -> str:
        return f' id="{escape(anchor(name, row))}"' if name else ""

    heads = []
    bodies = []
    for heading, texts, numeric in columns:
        head_style, cell_style = (' class="number"', "") if numeric else (_LEFT, _LEFT)
        heads.append(f"<th{head_style}>{escape(heading)}</th>")
        bodies.append([f"<td{cell_style}>{escape(text, quote=False)}</td>" for text in texts])
    rows = [
        f"<tr{identity(position)}>{''.join(cells)}</tr>\n"
        for position, cells in enumerate(zip(*bodies, strict=True))
    ]
    return (
        f'<div class="wb-table {NOT_MATHS}"{identity()}>\n'
        f"{caption_html(caption, note)}"
        '<div class="wb-scroll" style="max-height:58em;overflow:auto">\n'
        '<table style="margin-left:0">\n'
        f"<thead><tr>{''.join(heads)}</tr></thead>\n"
        f"<tbody>\n{''.join(rows)}</tbody>\n"
        "</table>\n</div>\n</div>"
    )


def caption_html(caption: str, note: str = "") -> str:
    parts = []
    if caption:
        parts.append(f"<em>{escape(caption, quote=False)}</em>")
    if note:
        parts.append(f'<em class="wb-note">{escape(note, quote=False)}</em>')
    return f'<p class="wb-caption {NOT_MATHS}">{" ".join(parts)}</p>\n' if parts else ""
