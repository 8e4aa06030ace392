"""The elements of an article.

Each call shows its subject in place. In a batch it also saves it in the run's folder, and leaves a
record in the output's metadata, from which the manifest and the index are made.
"""

import io
import os
import re
from collections.abc import Mapping
from html import escape
from inspect import cleandoc
from pathlib import Path
from typing import Any

from workbench.article import table_formats
from workbench.article.prose import NOT_MATHS, fill

FOLDER_VARIABLE = "WORKBENCH_RUN_FOLDER"
RECORD_KEY = "workbench"
VERDICTS = {True: "Holds", False: "Does not hold", None: "Undecided"}

# Blue, vermilion and grey are told apart by colour-blind readers, on light and dark pages.
_VERDICT_COLOURS = {True: "#2f86c4", False: "#d55e00", None: "#8a8a8a"}
_FIGURE_DPI = 150
_SCREEN_DPI = 100


def say(template: str, /, **values: Any) -> None:
    """Show Markdown, filled in as by `str.format`. The values stay text, whatever they hold.

    A tuple is shown as a set of labels, such as {tea, jam}.
    """
    _show({"text/markdown": fill(cleandoc(template), values)})


def table(
    frame: Any,
    name: str,
    caption: str = "",
    rows: int | None = 25,
    formats: Mapping[str, str] | None = None,
) -> None:
    """Show the first `rows` rows of a DataFrame (None for all). A batch saves all in `name`.csv.

    `frame` may be anything with a `to_frame` method. `formats` gives columns a format of their
    own, such as `{"support": ".1%"}`. The caption is plain text.
    """
    import pandas as pd

    if rows is not None and rows < 0:
        raise ValueError(f"rows must be 0 or more, or None for all, not {rows!r}.")
    path = _destination(name, ".csv")
    frame = frame.to_frame() if hasattr(type(frame), "to_frame") else pd.DataFrame(frame)
    head = frame.iloc[:rows]
    note = "" if len(frame) else "No rows."
    if len(head) < len(frame):
        note = f"The first {len(head):,} of {len(frame):,} rows."
    record = None
    if path:
        kinds = table_formats.write_csv(table_formats.columns_of(frame), path)
        record = {"file": path.name, "caption": caption, "rows": len(frame), "kinds": kinds}
    page = table_formats.to_html(
        table_formats.columns_of(head), f"{caption} {note}".strip(), dict(formats or {})
    )
    _show({"text/html": page, "text/plain": f"<Table {name}>"}, table=record)


def figure(figure: Any, name: str, caption: str = "") -> None:
    """Show a Matplotlib figure (or an Axes) and close it. A batch saves it as `name`.png."""
    from base64 import b64encode

    from matplotlib import pyplot
    from PIL import Image

    path = _destination(name, ".png")
    figure, drawn, packed = figure.figure, io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", dpi=_FIGURE_DPI, bbox_inches="tight", facecolor="white")
    pyplot.close(figure)
    # A chart has few colours, and with a palette it takes a third of the space.
    image = Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    image.save(packed, "png", dpi=(_FIGURE_DPI, _FIGURE_DPI))
    if path:
        path.write_bytes(packed.getvalue())
    _show(
        {"image/png": b64encode(packed.getvalue()).decode(), "text/plain": f"<Figure {name}>"},
        {"image/png": {"width": image.width * _SCREEN_DPI // _FIGURE_DPI, "alt": caption or name}},
        figure=path and {"file": path.name, "caption": caption},
    )
    if caption:
        _show({"text/html": table_formats.caption_html(caption)})


def claim(source: str, finding: str, holds: bool | None) -> None:
    """Set what a source claims beside what this run found. Both are plain text.

    `holds` is None where the run cannot decide. A batch gathers every claim in its index.
    """
    holds = None if holds is None else bool(holds)
    colour = _VERDICT_COLOURS[holds]
    page = (
        f'<div class="wb-claim {NOT_MATHS}" '
        f'style="border-left:4px solid {colour};padding:0.1em 1em;margin:0.5em 0">\n'
        f"<p><strong>Claim.</strong> {escape(source, quote=False)}</p>\n"
        f"<p><strong>Finding.</strong> {escape(finding, quote=False)}</p>\n"
        f'<p><strong style="color:{colour}">{VERDICTS[holds]}.</strong></p>\n</div>'
    )
    _show({"text/html": page}, claim={"source": source, "finding": finding, "holds": holds})


def _destination(name: str, suffix: str) -> Path | None:
    """Where a batch wants a table or figure saved, or None outside a batch."""
    if not re.fullmatch(r"\w[\w .=-]{0,99}", name):
        raise ValueError(f"{name!r} cannot name a file. Use letters, digits, - and _.")
    folder = os.environ.get(FOLDER_VARIABLE)
    if not folder:
        return None
    path = Path(folder, name + suffix)
    if path.name.casefold() in map(str.casefold, os.listdir(folder)):
        raise ValueError(f"This notebook has already saved {path.name}. Give each its own name.")
    return path


def _show(data: dict[str, str], metadata: dict[str, Any] | None = None, **record: Any) -> None:
    from IPython.display import display

    records = {RECORD_KEY: record} if any(record.values()) else {}
    display(data, raw=True, metadata=(metadata or {}) | records)
