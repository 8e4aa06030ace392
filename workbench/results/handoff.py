"""Results for people and databases: an Excel workbook, and flat tables."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.arrays import Array
from workbench.files import replacing
from workbench.labels import Label, label_text
from workbench.patterns import Patterns, Sets
from workbench.results import display

if TYPE_CHECKING:
    import pandas as pd
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

# Excel's own limits.
_MOST_ROWS = 1_048_575
_MOST_CHARACTERS = 32_767

_WIDEST_COLUMN = 60
_HEADINGS = {"itemset": "Items", "antecedent": "If", "consequent": "Then", "count": "Baskets"}


def to_tables(result: Patterns) -> dict[str, pd.DataFrame]:
    import pandas as pd

    ids = np.arange(len(result))
    texts = {name: _as_text(result, sets) for name, sets in result.sides.items()}
    patterns = pd.DataFrame({"pattern_id": ids} | texts | result.numbers())

    labels = pd.Series(_of_one_type(result.catalogue.labels))
    members = []
    for name, sets in result.sides.items():
        columns = {
            "pattern_id": np.repeat(ids, sets.lengths),
            "side": name,
            "item": labels.array.take(np.maximum(sets.items, ~sets.items)),
            "absent": sets.items < 0,
        }
        members.append(pd.DataFrame(columns))
    items = pd.concat(members).sort_values("pattern_id", kind="stable", ignore_index=True)
    return {"patterns": patterns, "items": items}


def _as_text(result: Patterns, sets: Sets) -> list[str]:
    """Each set as its labels with commas between them."""
    names = [label_text(label) for label in result.catalogue.labels]
    return [", ".join(map(str, items)) for items in sets.to_tuples(names)]


def _of_one_type(labels: tuple[Label, ...]) -> list[Label]:
    """A column of a database holds one type, so labels are text unless all are integers."""
    if all(type(label) is int for label in labels):
        return list(labels)
    return [str(label) for label in labels]


def to_excel(result: Patterns, path: str | os.PathLike[str]) -> None:
    from xlsxwriter import Workbook

    if Path(path).suffix.lower() != ".xlsx":
        raise ValueError(f"An Excel workbook's name ends in .xlsx, and {path} does not.")
    if len(result) > _MOST_ROWS:
        raise ValueError(
            f"A sheet holds {_MOST_ROWS:,} rows, and there are {len(result):,} patterns. "
            "Write the best with .head(n).to_excel(...), or all with .save(...)."
        )
    texts = {name: _as_text(result, sets) for name, sets in result.sides.items()}
    if any(len(text) > _MOST_CHARACTERS for column in texts.values() for text in column):
        raise ValueError(f"A cell holds {_MOST_CHARACTERS:,} characters, and a pattern has more.")
    with replacing(path) as file, Workbook(file) as book:
        _write_patterns(book, texts, result.numbers())
        _write_about(book, result)


def _write_patterns(book: Workbook, texts: dict[str, list[str]], numbers: dict[str, Array]) -> None:
    sheet = book.add_worksheet("Patterns")
    wrapped = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
    for column, (name, cells) in enumerate(texts.items()):
        width = max(map(len, [name, *cells])) + 4
        sheet.set_column(column, column, min(width, _WIDEST_COLUMN), wrapped)
        for row, cell in enumerate(cells, 1):
            sheet.write_string(row, column, cell)  # Never a formula, whatever it starts with.
    for column, (name, values) in enumerate(numbers.items(), len(texts)):
        look = {"num_format": _number_format(name, values), "align": "right", "valign": "top"}
        sheet.set_column(column, column, max(len(name) + 6, 13), book.add_format(look))
        _write_numbers(sheet, column, values)

    over_text = book.add_format({"bold": True, "bottom": 1})
    # The indent leaves room for the filter's button.
    over_numbers = book.add_format({"bold": True, "bottom": 1, "align": "right", "indent": 2})
    names = [*texts, *numbers]
    for column, name in enumerate(names):
        heading = _HEADINGS.get(name, name.replace("_", " ").capitalize())
        sheet.write_string(0, column, heading, over_text if name in texts else over_numbers)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(next(iter(texts.values()))), len(names) - 1)
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


def _write_numbers(sheet: Worksheet, column: int, values: Array) -> None:
    """Excel has no infinity and no NaN: the first is written as text, and the second left blank."""
    for row, value in enumerate(values.tolist(), 1):
        if math.isfinite(value):
            sheet.write_number(row, column, value)
        elif math.isinf(value):
            sheet.write_string(row, column, "∞" if value > 0 else "−∞")


def _number_format(name: str, values: Array) -> str:
    if values.dtype.kind in "iu":
        return "#,##0"
    if name.startswith("p_"):
        return "0.0E+00"
    if {"support", "confidence"} & set(name.split("_")):
        return "0.00%"
    return "0.00000" if name.endswith("leverage") else "#,##0.00"


def _write_about(book: Workbook, result: Patterns) -> None:
    sheet = book.add_worksheet("About")
    sheet.set_column(0, 0, 2 * _WIDEST_COLUMN, book.add_format({"text_wrap": True}))
    lines = [display.title(result), *display.summary_lines(result), *result.catalogue.notes]
    for row, line in enumerate(lines):
        sheet.write_string(row, 0, line)
