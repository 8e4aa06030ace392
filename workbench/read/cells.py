"""Cells that hold a whole basket: a list, a list written out, or items with a mark between."""

import ast
import csv
import json
import re
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.read.baskets import Baskets, Entries, FlatLists
from workbench.read.lists import is_collection, read_lists
from workbench.read.sheet import SAMPLE_VALUES, Column
from workbench.transactions import take_rows

_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(['\"].*\)|(frozen)?set\(.*\)", re.DOTALL)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


def is_written_list(cell: Any) -> bool:
    return isinstance(cell, str) and _BRACKETED.fullmatch(cell.strip()) is not None


def holds_baskets(column: Column) -> bool:
    """Whether the cells are lists, or most are lists written out as Python, JSON or R would."""
    if column.holds_lists:
        return True
    cells = column.values[:SAMPLE_VALUES]
    return 2 * sum(map(is_written_list, cells)) > len(cells)


def find_item_separator(column: Column) -> str | None:
    """The mark that parts the items, if a third of the cells have one."""
    cells = [value for value in column.values[:SAMPLE_VALUES] if isinstance(value, str)]
    share = {mark: sum(mark in cell for cell in cells) for mark in "\n|;,"}
    mark = max(share, key=share.__getitem__)
    return mark if share[mark] and 3 * share[mark] >= len(cells) else None


def split_cells(column: Column, separator: str | None) -> Entries:
    """The items in each cell, as items of its row."""
    lists = (
        column.values.baskets if isinstance(column.values, FlatLists) else _lists(column, separator)
    )
    # A blank cell takes an empty row, added at the end.
    rows = np.where(column.codes < 0, len(lists), column.codes.astype(np.int64))
    taken = take_rows(np.append(lists.indptr, lists.indptr[-1]), lists.indices, rows)
    return Baskets(*taken, lists.labels).without_unused().entries()


def _lists(column: Column, separator: str | None) -> Baskets:
    written = holds_baskets(column)
    try:
        return read_lists([_items(value, separator, written) for value in column.values])
    except InputError as error:
        problem = str(error).partition("holds ")[2] or "something other than lists of items."
        raise InputError(f"Column {column.name!r} holds {problem}") from None


def _items(cell: Any, separator: str | None, written: bool) -> Any:
    if not isinstance(cell, str):
        return cell if is_collection(cell) else [cell]
    if written and is_written_list(cell):
        return _written_list(cell.strip(), separator or ",")
    parts = cell.split(separator) if separator else [cell]
    return [item for part in parts if (item := part.strip())]


def _written_list(text: str, separator: str) -> list[str]:
    inside = re.sub(r"^(frozen)?set\((.*)\)$", r"\2", text)[1:-1]
    if "'" in inside or '"' in inside:
        quoted = _QUOTED.findall(inside)
        # NumPy prints no commas, so the quotes alone say where an item ends.
        if not _QUOTED.sub("", inside).replace(",", "").strip():
            return [_unquoted(item) for item in quoted]
    if re.fullmatch(r"[\d\s]+", inside):
        return inside.split()
    cells = next(
        csv.reader([inside.replace("\n", " ")], delimiter=separator[0], skipinitialspace=True)
    )
    return [item for cell in cells if (item := cell.strip())]


def _unquoted(item: str) -> str:
    if "\\" not in item:
        return item[1:-1]
    try:
        return str(json.loads(item) if item[0] == '"' else ast.literal_eval(item))
    except (ValueError, SyntaxError):
        return item[1:-1]
