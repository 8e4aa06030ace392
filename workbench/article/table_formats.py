"""Tables as HTML for people, and as CSV that reads back with its types."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from html import escape
from itertools import chain, islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

from workbench.article.prose import LABEL_SETS, NOT_MATHS, in_order, plain_text
from workbench.labels import Label, Not, label_text, set_text

_SMALLEST_PLAIN = 1e-4
_LARGEST_PLAIN = 1e15
_MOST_DECIMALS = 6
_NUMBER = re.compile(r"-?(?:(?P<whole>\d+)|\d+(?:\.\d+)?(?:e[+-]\d+)?|inf)", re.ASCII)
_WRITTEN_LABEL = re.compile(r'(¬?)((?:"[^"]*")+|[^,]+)(?:, |\Z)')

# Python's default refuses a cell of more than 128 kB, which one long itemset can fill.
csv.field_size_limit(2**31 - 1)


class Column(NamedTuple):
    """A heading and its cells. A missing cell is None."""

    name: str
    cells: Sequence[Any]


def columns_of(frame: Any) -> list[Column]:
    """A DataFrame's columns, led by its index unless that only numbers the rows."""
    import pandas as pd

    index = frame.index
    numbered = index.names == [None] and pd.api.types.is_integer_dtype(index)
    levels = () if numbered else map(index.get_level_values, range(index.nlevels))
    named = [(level.name, level.to_series()) for level in levels] + list(frame.items())
    return [
        Column(_heading(name), series.astype(object).where(series.notna(), None).tolist())
        for name, series in named
    ]


def _heading(name: Any) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(str(part) for part in parts if part is not None).strip()


def kind_of(cells: Sequence[Any]) -> str:
    """What a column holds, which decides how it is shown and how it is read back."""
    types = set(map(type, cells)) - {type(None)}
    if types and all(kind.__name__ == "bool" for kind in types):
        return "boolean"
    if types and all(issubclass(kind, Integral) for kind in types):
        return "integer"
    if all(issubclass(kind, Real) for kind in types):
        return "number"
    if not all(issubclass(kind, LABEL_SETS) for kind in types):
        return "text"
    types = set(map(type, _labels_in(cells)))
    if Not in types:
        types = {type(x.item if isinstance(x, Not) else x) for x in _labels_in(cells)}
    if all(issubclass(kind, Integral) for kind in types):
        return "integer labels"
    return "mixed labels" if any(issubclass(kind, Real) for kind in types) else "labels"


def _labels_in(cells: Sequence[Any]) -> Iterator[Any]:
    return chain.from_iterable(filter(None, cells))


def to_html(columns: Sequence[Column], caption: str, formats: dict[str, str] | None = None) -> str:
    """An escaped table. Only alignment is styled, so it takes the colours of the page it is on."""
    heads, bodies = [], []
    for name, cells in columns:
        numeric = kind_of(cells) in ("integer", "number")
        style = "" if numeric else ' style="text-align:left"'
        marker = ' class="number"' if numeric else style
        heads.append(f"<th{marker}>{escape(name)}</th>")
        texts = shown(cells, (formats or {}).get(name))
        bodies.append([f"<td{style}>{escape(text, quote=False)}</td>" for text in texts])
    rows = "".join(f"<tr>{''.join(row)}</tr>\n" for row in zip(*bodies, strict=True))
    return (
        f'<div class="wb-table {NOT_MATHS}">\n'
        + (caption_html(caption) if caption else "")
        + '<div class="wb-scroll" style="max-height:58em;overflow:auto">\n'
        f'<table style="margin-left:0">\n<thead><tr>{"".join(heads)}</tr></thead>\n'
        f"<tbody>\n{rows}</tbody>\n</table>\n</div>\n</div>"
    )


def caption_html(caption: str) -> str:
    return f'<p class="wb-caption {NOT_MATHS}"><em>{escape(caption, quote=False)}</em></p>\n'


def shown(cells: Sequence[Any], spec: str | None = None) -> list[str]:
    """A column's cells as text, with its numbers rounded alike.

    >>> shown([0.5, 1 / 3, None, 3e-9, math.inf])
    ['0.5000', '0.3333', '', '3.00e-09', '∞']
    """
    kind = kind_of(cells)
    if kind == "boolean":
        return ["" if cell is None else "yes" if cell else "no" for cell in cells]
    if kind not in ("integer", "number"):
        return list(map(_text, cells))
    numbers = [cell for cell in cells if cell is not None and math.isfinite(cell)]
    # Years and seeds read better with no separator.
    separator = "," if any(abs(number) >= 10_000 for number in numbers) else ""
    plain = separator + ("d" if kind == "integer" else f".{_decimals(numbers)}f")

    def show(number: Any) -> str:
        if number is None or math.isnan(number):
            return ""
        if math.isinf(number):
            return "∞" if number > 0 else "-∞"
        if kind == "integer":
            return format(number, spec or plain)
        extreme = number != 0 and not _SMALLEST_PLAIN <= abs(number) < _LARGEST_PLAIN
        return format(float(number), spec or (".2e" if extreme else plain))

    return list(map(show, cells))


def _decimals(numbers: Sequence[Any]) -> int:
    """Enough for four digits of the middle value, and two of the least and of the spread."""
    sizes = sorted(abs(float(number)) for number in numbers if abs(number) >= _SMALLEST_PLAIN)
    if not sizes:
        return 0
    wanted = [(sizes[len(sizes) // 2], 4), (sizes[0], 2)]
    if not math.isclose(sizes[0], sizes[-1]):
        wanted.append((sizes[-1] - sizes[0], 2))
    needed = max(digits - 1 - math.floor(math.log10(size)) for size, digits in wanted)
    most = min(max(needed, 0), _MOST_DECIMALS)
    exact = (n for n in range(most) if all(math.isclose(s, round(s, n)) for s in sizes))
    return next(exact, most)


def _text(cell: Any) -> str:
    return "" if cell is None else plain_text(cell)


def write_csv(columns: Sequence[Column], path: Path) -> list[str]:
    """Save every digit of every row, and return the kind of each column."""
    kinds = [kind_of(column.cells) for column in columns]
    written = map(_written, (column.cells for column in columns), kinds)
    # The byte order mark is how Excel knows that a file is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_guarded(column.name) for column in columns)
        writer.writerows(zip(*written, strict=True))
    return kinds


def _written(cells: Sequence[Any], kind: str) -> Iterator[Any]:
    if kind == "number":
        return (None if cell is None else float(cell) for cell in cells)
    if kind in ("integer", "boolean"):
        return iter(cells)
    if kind == "text":
        return map(cache(_guarded), map(_text, cells))
    text_of = _mixed_label_text if kind == "mixed labels" else label_text
    # Other labels may be unhashable, or equal and yet written differently, as 1 and 1.0 are.
    if set(map(type, _labels_in(cells))) <= {str, int, Not}:
        text_of = cache(text_of)
    return (None if cell is None else set_text(in_order(cell), text_of) for cell in cells)


def _mixed_label_text(label: Label) -> str:
    """Beside numbers, text that looks like one is quoted."""
    if isinstance(label, Not):
        return f"¬{_mixed_label_text(label.item)}"
    looks_numeric = isinstance(label, str) and _NUMBER.fullmatch(label)
    return f'"{label}"' if looks_numeric else label_text(label)


def _mixed_label(text: str) -> Label:
    number = _NUMBER.fullmatch(text)
    return (int if number["whole"] else float)(text) if number else text


def read_csv(path: Path, kinds: Sequence[str], rows: int | None = None) -> list[Column]:
    """The table that `write_csv` saved, or its first rows."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        names = next(reader)
        body = list(islice(reader, rows))
    columns = []
    for position, (name, kind) in enumerate(zip(names, kinds, strict=True)):
        read = _READERS[kind]
        cells = [read(row[position]) if row[position] else None for row in body]
        columns.append(Column(_unguarded(name), cells))
    return columns


def _read_labels(text: str, unquoted: Callable[[str], Label] = str) -> tuple[Label, ...]:
    labels = []
    for negated, written in _WRITTEN_LABEL.findall(text[1:-1]):
        label = written[1:-1].replace('""', '"') if written[0] == '"' else unquoted(written)
        labels.append(Not(label) if negated else label)
    return tuple(labels)


def _guarded(text: str) -> str:
    # Text that already looks guarded gets one more apostrophe, so that the guard can be undone.
    return f"'{text}" if _is_formula(text.lstrip("'")) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_formula(text.lstrip("'")) else text


def _is_formula(text: str) -> bool:
    from workbench.results.export import spreadsheet_text

    return spreadsheet_text(text) != text


_READERS: dict[str, Any] = {
    "boolean": "True".__eq__,
    "integer": int,
    "number": float,
    "text": _unguarded,
    "labels": _read_labels,
    "integer labels": lambda text: _read_labels(text, int),
    "mixed labels": lambda text: _read_labels(text, _mixed_label),
}
