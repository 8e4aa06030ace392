"""Which columns give items, where a row is a basket."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.read.cells import holds_baskets
from workbench.read.dates import is_date
from workbench.read.names import has_role, is_id_name, slots
from workbench.read.options import Options
from workbench.read.sheet import SAMPLE_VALUES, Column, Sheet
from workbench.read.spelling import fold
from workbench.read.values import is_number, is_positive, may_be_flag

# With fewer rows than this, a pattern in the values may well be chance.
MANY_ROWS = 20


class Roles(NamedTuple):
    """The columns that give items, and those that only describe a row."""

    items: list[Column]
    left_out: list[Column]


def column_roles(sheet: Sheet, layout: str, options: Options) -> Roles:
    """Sort the columns. An index, an id or a count of the items is not an item."""
    taken = {sheet[name] for name in options.named_columns}
    free = [c for c in sheet.columns if c not in taken and (c.values or c.name != "")]
    if named := options.columns or [options.item] * (options.item is not None):
        return Roles([sheet[name] for name in named], free)
    items = [column for column in free if not column.is_index]
    if layout == "baskets" and (numbered := slots([column.name for column in items])):
        items = [items[position] for position in numbered]
    elif layout == "baskets" and any(map(holds_baskets, items)):
        items = list(filter(holds_baskets, items))
    else:
        items = [column for column in items if not is_id(sheet, column, layout)]
        if layout != "table":
            items = [column for column in items if not _holds_dates(column)]
            ends = [c for c in items[:1] + items[-1:] if _counts_items(c, items, layout)]
            items = [column for column in items if column not in ends]
    chosen = set(items)
    return Roles(items, [column for column in free if column not in chosen])


def holds_flags(column: Column) -> bool:
    """Whether each cell says that the column's item is present or absent, and nothing else."""
    return all(may_be_flag(value) or fold(value) == fold(column.name) for value in column.values)


def is_id(sheet: Sheet, column: Column, layout: str) -> bool:
    """Whether a column identifies a row or a customer, by its name or by its values."""
    if column.is_index or column.holds_lists:
        return column.is_index
    many = len(sheet) >= MANY_ROWS
    names_rows = layout == "table" and many and len(column.values) >= 0.95 * len(sheet)
    if names_rows and 2 * sum(map(is_number, column.values[:100])) < min(100, len(column.values)):
        return True
    named = is_id_name(column.name) and not has_role(column.name, "item")
    if not column.is_distinct:
        named = named or (layout != "table" and has_role(column.name, "basket", "customer"))
        return column.name == "" or (named and not holds_flags(column))
    if named or has_role(column.name, "index", "basket", "customer"):
        return named or has_role(column.name, "index") or not holds_flags(column)
    if column is not sheet.columns[0] or len(sheet.columns) < 2:
        return False
    if layout != "onehot":
        return many and count_up(column.cells())
    could_be_counts = not many and all(map(is_number, column.values))
    runs_on = len(sheet) > 2 and count_up(column.cells())
    return not holds_flags(column) and (runs_on or not could_be_counts)


def count_up(cells: Sequence[Any]) -> bool:
    """Whether the cells count upwards in ones, as 7, 8, 9 or T1, T2, T3 do."""
    start = re.fullmatch(r"(\D*)(\d{1,18})", fold(cells[0]))
    return start is not None and all(
        fold(cell) == start[1] + str(n).zfill(len(start[2]))
        for n, cell in enumerate(cells, int(start[2]))
    )


def _holds_dates(column: Column) -> bool:
    named = has_role(column.name, "date") and not holds_flags(column)
    return named or any(map(is_date, column.values[:1]))


def _counts_items(column: Column, columns: Sequence[Column], layout: str) -> bool:
    """Whether a column gives the number of items in each row, or their total."""
    if not all(map(is_number, column.values[:SAMPLE_VALUES])):
        return False
    named = has_role(column.name, "count", "total")
    if named and not holds_flags(column):
        return len(columns) > 1
    if not named and (len(column.codes) < MANY_ROWS or len(column.values) < 3):
        return False
    sizes = np.zeros(len(column.codes), np.int32)
    for other in columns:
        if other is not column:
            sizes += other.where(is_positive) if layout == "onehot" else other.codes >= 0
    return list(map(fold, column.cells())) == list(map(str, sizes.tolist()))
