"""A table as columns, what kind of value each holds, and the text that a reader sees."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.article.prose import LABEL_SETS, plain_text
from workbench.labels import Label, Not

if TYPE_CHECKING:
    import pandas as pd

# A DataFrame can hold any object. A missing cell is None.
Cells = Sequence[Any]

NUMERIC_KINDS = ("integer", "number")
_SMALLEST_PLAIN = 1e-4
_LARGEST_PLAIN = 1e15
_MOST_DECIMALS = 6


class Column(NamedTuple):
    name: str
    cells: Cells


class TextColumn(NamedTuple):
    """A column as a reader sees it."""

    heading: str
    texts: list[str]
    numeric: bool


def columns_of(frame: pd.DataFrame) -> list[Column]:
    """A DataFrame's columns, led by its index unless that only numbers the rows."""
    import pandas as pd

    index = frame.index
    named = list(frame.items())
    if index.names != [None] or not pd.api.types.is_integer_dtype(index):
        levels = map(index.get_level_values, range(index.nlevels))
        named = [(level.name, level.to_series()) for level in levels] + named
    return [
        Column(_joined_name(name), series.astype(object).where(series.notna(), None).tolist())
        for name, series in named
    ]


def _joined_name(name: object) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(str(part) for part in parts if part is not None).strip()


def kind_of(cells: Cells) -> str:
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
    types = set(map(type, labels_in(cells)))
    if Not in types:
        types = {type(x.item if isinstance(x, Not) else x) for x in labels_in(cells)}
    if all(issubclass(kind, Integral) for kind in types):
        return "integer labels"
    return "mixed labels" if any(issubclass(kind, Real) for kind in types) else "labels"


def labels_in(cells: Cells) -> Iterator[Label]:
    return chain.from_iterable(filter(None, cells))


def for_reading(
    columns: Sequence[Column],
    formats: Mapping[str, str] | None = None,
    headings: Mapping[str, str] | None = None,
) -> list[TextColumn]:
    """The columns as text. `formats` and `headings` are looked up by a column's name."""
    formats, headings = formats or {}, headings or {}
    return [
        TextColumn(
            heading=headings.get(name, name),
            texts=shown(cells, formats.get(name)),
            numeric=kind_of(cells) in NUMERIC_KINDS,
        )
        for name, cells in columns
    ]


def rows_note(n_shown: int, n_rows: int, ranked: bool = False) -> str:
    """What to tell the reader if a table is empty or cut.

    >>> rows_note(30, 958, ranked=True)
    'The best 30 of 958 rows.'
    """
    if not n_rows:
        return "No rows."
    if n_shown >= n_rows:
        return ""
    return f"The {'best' if ranked else 'first'} {n_shown:,} of {n_rows:,} rows."


def shown(cells: Cells, spec: str | None = None) -> list[str]:
    """A column's cells as text, with its numbers rounded alike.

    >>> shown([0.5, 1 / 3, None, 3e-9, math.inf])
    ['0.5000', '0.3333', '', '3.00e-09', '∞']
    """
    kind = kind_of(cells)
    if kind == "boolean":
        words = {None: "", True: "yes", False: "no"}
        return [words[cell] for cell in cells]
    if kind not in NUMERIC_KINDS:
        return list(map(cell_text, cells))
    usual = spec or _usual_format(cells, kind)

    @cache
    def show(number: float | None) -> str:
        if number is None or math.isnan(number):
            return ""
        if math.isinf(number):
            return "∞" if number > 0 else "-∞"
        if kind == "integer":
            return format(number, usual)
        is_extreme = number != 0 and not _SMALLEST_PLAIN <= abs(number) < _LARGEST_PLAIN
        return format(float(number), ".2e" if is_extreme and not spec else usual)

    return list(map(show, cells))


def cell_text(cell: object) -> str:
    return "" if cell is None else plain_text(cell)


def _usual_format(cells: Cells, kind: str) -> str:
    sizes = [abs(float(cell)) for cell in cells if cell is not None and math.isfinite(cell)]
    # Years and seeds read better with no separator.
    separator = "," if max(sizes, default=0) >= 10_000 else ""
    if kind == "integer":
        return f"{separator}d"
    return f"{separator}.{_decimals(sizes)}f"


def _decimals(sizes: Sequence[float]) -> int:
    """Enough for four digits of the median, and two of the least value and of the range."""
    sizes = sorted(size for size in sizes if size >= _SMALLEST_PLAIN)
    if not sizes:
        return 0
    least, median, greatest = sizes[0], sizes[len(sizes) // 2], sizes[-1]
    wanted = [(median, 4), (least, 2)]
    if not math.isclose(least, greatest):
        wanted.append((greatest - least, 2))
    needed = max(digits - 1 - math.floor(math.log10(size)) for size, digits in wanted)
    most = min(max(needed, 0), _MOST_DECIMALS)
    for decimals in range(most):
        if all(math.isclose(size, round(size, decimals)) for size in sizes):
            return decimals
    return most
