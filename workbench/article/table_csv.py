"""Tables as CSV files that read back with their types, and hold no spreadsheet formula."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from workbench.article.prose import in_order
from workbench.article.table_formats import Cells, Column, cell_text, kind_of, labels_in
from workbench.labels import Label, Not, label_text, set_text

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_NUMBER = re.compile(r"-?(?:(?P<whole>\d+)|\d+(?:\.\d+)?(?:e[+-]\d+)?|inf)", re.ASCII)
_WRITTEN_LABEL = re.compile(r'(¬?)((?:"[^"]*")+|[^,]+)(?:, |\Z)')

# Python's default refuses a cell of more than 128 kB, which one long itemset can fill.
csv.field_size_limit(2**31 - 1)


def write_csv(columns: Sequence[Column], path: Path) -> list[str]:
    """Save every digit of every row, and return the kind of each column."""
    kinds = [kind_of(column.cells) for column in columns]
    written = [_written(column.cells, kind) for column, kind in zip(columns, kinds, strict=True)]
    # The byte order mark is how Excel knows that a file is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(guarded(column.name) for column in columns)
        writer.writerows(zip(*written, strict=True))
    return kinds


def _written(cells: Cells, kind: str) -> Iterator[object]:
    if kind == "number":
        return (None if cell is None else float(cell) for cell in cells)
    if kind in ("integer", "boolean"):
        return iter(cells)
    if kind == "text":
        return map(cache(guarded), map(cell_text, cells))
    text_of = _mixed_label_text if kind == "mixed labels" else label_text
    # Other labels may be unhashable, or equal and yet written differently, as 1 and 1.0 are.
    if set(map(type, labels_in(cells))) <= {str, int, Not}:
        text_of = cache(text_of)
    return (None if cell is None else set_text(in_order(cell), text_of) for cell in cells)


def _mixed_label_text(label: Label) -> str:
    """Beside numbers, text that looks like one is quoted."""
    if isinstance(label, Not):
        return f"¬{_mixed_label_text(label.item)}"
    looks_numeric = isinstance(label, str) and _NUMBER.fullmatch(label)
    return f'"{label}"' if looks_numeric else label_text(label)


def read_csv(path: Path, kinds: Sequence[str], rows: int | None = None) -> list[Column]:
    """The table that `write_csv` saved, or its first rows."""
    return parsed(read_as_written(path, rows), kinds)


def read_as_written(path: Path, rows: int | None = None) -> list[Column]:
    """The columns of a saved table, with each cell as the file spells it."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        names = next(reader)
        body = list(islice(reader, rows))
    return [Column(name, [row[at] for row in body]) for at, name in enumerate(names)]


def parsed(written: Sequence[Column], kinds: Sequence[str]) -> list[Column]:
    columns = []
    for (name, texts), kind in zip(written, kinds, strict=True):
        parse = _PARSERS[kind]
        columns.append(Column(_unguarded(name), [parse(text) if text else None for text in texts]))
    return columns


def _parse_labels(text: str, unquoted: Callable[[str], Label] = str) -> tuple[Label, ...]:
    labels = []
    for negated, written in _WRITTEN_LABEL.findall(text[1:-1]):
        label = written[1:-1].replace('""', '"') if written[0] == '"' else unquoted(written)
        labels.append(Not(label) if negated else label)
    return tuple(labels)


def _parse_mixed_label(text: str) -> Label:
    number = _NUMBER.fullmatch(text)
    if not number:
        return text
    return int(text) if number["whole"] else float(text)


def guarded(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it."""
    # Text that already looks guarded gets one more apostrophe, so that the guard can be undone.
    return f"'{text}" if _is_formula(text.lstrip("'")) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_formula(text.lstrip("'")) else text


def _is_formula(text: str) -> bool:
    return text.lstrip().startswith(_FORMULA_STARTS)


_PARSERS: dict[str, Callable[[str], object]] = {
    "boolean": lambda text: text == "True",
    "integer": int,
    "number": float,
    "text": _unguarded,
    "labels": _parse_labels,
    "integer labels": lambda text: _parse_labels(text, int),
    "mixed labels": lambda text: _parse_labels(text, _parse_mixed_label),
}
