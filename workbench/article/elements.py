"""The elements of an article.

Each call shows its subject in place. In a batch it also saves it in the run's folder, and leaves a
record in the output's metadata, from which the manifest and the index are made.
"""

from __future__ import annotations

import io
import os
import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.article import table_csv, table_html, table_latex
from workbench.article.prose import NOT_MATHS, Link, markdown
from workbench.article.run_records import (
    FOLDER_VARIABLE,
    RECORD_KEY,
    VERDICTS,
    ClaimRecord,
    FigureRecord,
    Holds,
    TableRecord,
)
from workbench.article.table_formats import columns_of, for_reading, rows_note

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Colour-blind readers can tell these apart, on light and dark pages.
_VERDICT_COLOURS: dict[Holds, str] = {
    True: "#2f86c4",
    "in part": "#b0669a",
    False: "#d55e00",
    None: "#8a8a8a",
}
_FIGURE_DPI = 150
_SCREEN_DPI = 100


def title(text: str) -> None:
    """Show plain text as the main heading. It also names the page, and the run in an index."""
    _show({"text/html": f'<h1 class="{NOT_MATHS}">{escape(text)}</h1>'}, title=text)


def say(template: str, /, **values: object) -> None:
    """Show Markdown, filled in as by `str.format`. The values stay text, whatever they hold.

    A tuple is shown as a set of labels, such as {tea, jam}.
    """
    _show({"text/markdown": markdown(template, **values).text})


def link(value: object, table: str, row: int | None = None) -> Link:
    """A value for `say` that links to a table of this page, or to its row at position `row`."""
    _check_name(table)
    return Link(value, table_html.anchor(table, row))


def table(
    frame: object,
    name: str,
    caption: str = "",
    rows: int | None = 25,
    formats: Mapping[str, str] | None = None,
    *,
    headings: Mapping[str, str] | None = None,
    ranked: bool = False,
) -> None:
    """Show the first `rows` rows of a DataFrame (None for all), and say how many there are.

    `frame` may be anything with a `to_frame` method, or that `DataFrame` takes. `formats` gives
    columns a format, such as `{"support": ".1%"}`, and `headings` the words that readers see in
    place of their names. With `ranked`, the first rows are called the best. The caption is plain
    text. A batch saves all rows in `name`.csv, and those shown in `name`.tex.
    """
    import pandas as pd

    if rows is not None and rows < 0:
        raise ValueError(f"rows must be 0 or more, or None for all, not {rows!r}.")
    path = _destination(name, ".csv")
    to_frame = getattr(type(frame), "to_frame", pd.DataFrame)
    whole = to_frame(frame)
    head = whole.iloc[:rows]
    readable = for_reading(columns_of(head), formats, headings)
    note = rows_note(len(head), len(whole), ranked)
    data = {
        "text/html": table_html.to_html(readable, caption, note, name),
        "text/plain": f"<Table {name}>",
    }
    if path is None:
        _show(data)
        return
    columns = columns_of(whole)
    latex = table_latex.to_latex(readable, f"{caption} {note}".strip())
    path.with_suffix(".tex").write_bytes(latex.encode(errors="replace"))
    names = {column.name for column in columns}
    record = TableRecord(
        file=path.name,
        caption=caption,
        rows=len(whole),
        kinds=table_csv.write_csv(columns, path),
        formats={key: spec for key, spec in (formats or {}).items() if key in names},
        headings={key: text for key, text in (headings or {}).items() if key in names},
        rows_shown=len(head),
        ranked=ranked,
    )
    _show(data, table=record)


def figure(figure: Figure | Axes, name: str, caption: str = "", *, main: bool = False) -> None:
    """Show a Matplotlib figure and close it. A batch saves it as `name`.png and `name`.pdf.

    A batch's index opens with the figure that is marked `main`.
    """
    from matplotlib import pyplot
    from matplotlib.figure import Figure

    whole = getattr(figure, "figure", None)
    if not isinstance(whole, Figure):
        raise ValueError(f"Pass a Matplotlib figure or axes, not a {type(figure).__name__}.")
    path = _destination(name, ".png")
    png, pixels_wide = _as_png(whole)
    record = None
    if path:
        path.write_bytes(png)
        # Without its date, the same figure gives the same bytes.
        undated = {"CreationDate": None}
        whole.savefig(path.with_suffix(".pdf"), bbox_inches="tight", metadata=undated)
        record = FigureRecord(file=path.name, caption=caption, main=main)
    pyplot.close(whole)
    hints = {"width": pixels_wide * _SCREEN_DPI // _FIGURE_DPI, "alt": caption or name}
    data = {"image/png": b64encode(png).decode(), "text/plain": f"<Figure {name}>"}
    _show(data, {"image/png": hints}, figure=record)
    if caption:
        _show({"text/html": table_html.caption_html(caption)})


def _as_png(figure: Figure) -> tuple[bytes, int]:
    """The figure as a PNG file, and its width in pixels."""
    from PIL import Image

    drawn, packed = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", dpi=_FIGURE_DPI, bbox_inches="tight", facecolor="white")
    # A chart has few colours, and with a palette it takes a third of the space.
    image = Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    image.save(packed, "png", dpi=(_FIGURE_DPI, _FIGURE_DPI))
    return packed.getvalue(), image.width


def claim(source: str, finding: str, holds: Holds, *, by: str = "") -> None:
    """Set a claim, as its `source` words it, beside what this run found. All are plain text.

    `holds` is True, False, "in part", or None where the run cannot decide. `by` names whose claim
    it is. A page opens with its verdicts, and a batch gathers them in its index.
    """
    if isinstance(holds, str):
        if holds not in VERDICTS:
            raise ValueError(f"holds must be True, False, None or 'in part', not {holds!r}.")
    elif holds is not None:
        holds = bool(holds)
    colour = _VERDICT_COLOURS[holds]
    label = f"Claim ({escape(by, quote=False)})." if by else "Claim."
    card = (
        f'<div class="wb-claim {NOT_MATHS}" '
        f'style="border-left:4px solid {colour};padding:0.1em 1em;margin:0.5em 0">\n'
        f"<p><strong>{label}</strong> {escape(source, quote=False)}</p>\n"
        f"<p><strong>Finding.</strong> {escape(finding, quote=False)}</p>\n"
        f'<p><strong style="color:{colour}">{VERDICTS[holds]}.</strong></p>\n</div>'
    )
    _show(
        {"text/html": card}, claim=ClaimRecord(source=source, finding=finding, holds=holds, by=by)
    )


def conclusion(text: str) -> None:
    """Show a sentence of plain text on what the run teaches. A batch's index opens with these."""
    sentence = f'<p class="{NOT_MATHS}"><strong>{escape(text, quote=False)}</strong></p>'
    _show({"text/html": sentence}, conclusion=text)


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .=-]{0,99}", name):
        raise ValueError(f"{name!r} cannot name a file. Use letters, digits, - and _.")


def _destination(name: str, suffix: str) -> Path | None:
    """Where a batch wants a table or figure saved, or None outside a batch."""
    _check_name(name)
    folder = os.environ.get(FOLDER_VARIABLE)
    if not folder:
        return None
    path = Path(folder, name + suffix)
    if path.name.casefold() in map(str.casefold, os.listdir(folder)):
        raise ValueError(f"This notebook has already saved {path.name}. Give each its own name.")
    return path


def _show(
    data: dict[str, str], hints: Mapping[str, object] | None = None, **record: object
) -> None:
    from IPython.display import display

    metadata = dict(hints or {})
    if any(record.values()):
        metadata[RECORD_KEY] = record
    display(data, raw=True, metadata=metadata)
