"""The three layouts in which a row is a basket: baskets, onehot and table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.read.baskets import Entries
from workbench.read.cells import find_item_separator, holds_baskets, split_cells
from workbench.read.dates import is_date
from workbench.read.keys import Groups, group_rows
from workbench.read.names import has_role, is_id_name, slots
from workbench.read.options import LAYOUTS, Options
from workbench.read.sheet import Column, Sheet, any_filled
from workbench.read.spelling import examples, fold
from workbench.read.table import table_items
from workbench.read.values import is_flag, is_number, is_positive, is_unknown

MANY_ROWS = 20


class Roles(NamedTuple):
    """The columns that give items, and those that only describe a row."""

    items: list[Column]
    left_out: list[Column]


def read_wide(
    sheet: Sheet, layout: str, options: Options, notes: list[str]
) -> tuple[list[Entries], Groups]:
    """Each row's items, and each row's basket."""
    notes.append(f"Read with layout={layout!r}: {LAYOUTS[layout]}.")
    columns, left_out = column_roles(sheet, layout, options)
    if left_out:
        notes.append(f"Columns that are not items: {examples((c.name for c in left_out), 20)}.")
    if not columns and len(sheet):
        raise InputError(f"None of {examples(sheet.names, 20)} holds items. Name some as columns=.")
    kept = np.ones(len(sheet), np.bool_)
    if layout == "baskets":
        parts = _basket_items([*columns, *sheet.surplus], options, notes)
        kept = any_filled([*columns, *sheet.surplus], len(sheet))
        if blank := len(kept) - np.count_nonzero(kept):
            notes.append(f"Lines dropped because they name no item: {blank:,}.")
    elif layout == "onehot":
        parts = _onehot_items(columns, notes)
    else:
        parts = table_items(sheet, columns, options, notes)
    groups = group_rows(sheet, [sheet[name] for name in options.basket], kept, options, notes)
    ids = [c for c in left_out if c.is_index or (c.is_distinct and _is_id(sheet, c, layout))]
    if ids and not options.basket:
        best = next((column for column in ids if not has_role(column.name, "index")), ids[0])
        cells = [c.keep(kept).cells() for c in ids if c is best or (c.is_index and best.is_index)]
        groups = groups._replace(
            ids=cells[0] if len(cells) == 1 else list(zip(*cells, strict=True))
        )
    return parts, groups


def column_roles(sheet: Sheet, layout: str, options: Options) -> Roles:
    """Sort the columns. An index, an id, a date or a count of the items is not an item."""
    if options.columns:
        return Roles(
            [sheet[name] for name in options.columns], [c for c in sheet.columns if c.is_index]
        )
    taken = {sheet[name] for name in options.named_columns}
    free = [column for column in sheet.columns if column not in taken]
    numbered = slots([column.name for column in free]) if layout == "baskets" else []
    if numbered:
        items = [free[position] for position in numbered]
    elif layout == "baskets" and (listed := [c for c in free if holds_baskets(c)]):
        items = [column for column in listed if not column.is_index]
    else:
        items = [column for column in free if not _is_id(sheet, column, layout)]
        if layout != "table":
            items = [c for c in items if not any(map(is_date, c.values[:1])) and not _is_when(c)]
            items = [column for column in items if not _counts_items(column, items, layout)]
    chosen = set(items)
    return Roles(items, [c for c in free if c not in chosen and (c.values or c.name != "")])


def holds_flags(column: Column) -> bool:
    """Whether each cell says that the column's item is present or absent, and nothing else."""
    return all(is_flag(v) or is_unknown(v) or fold(v) == fold(column.name) for v in column.values)


def _is_when(column: Column) -> bool:
    return has_role(column.name, "date") and not holds_flags(column)


def _is_id(sheet: Sheet, column: Column, layout: str) -> bool:
    if column.is_index or (column.name == "" and not column.values):
        return True
    if column.holds_lists:
        return False
    is_first = column is sheet.columns[0] and len(sheet.columns) > 1
    by_name = is_id_name(column.name) and not has_role(column.name, "item")
    if not column.is_distinct:
        repeats = by_name or (layout != "table" and has_role(column.name, "basket", "customer"))
        return repeats and not holds_flags(column)
    if by_name or has_role(column.name, "index", "basket", "customer"):
        return not all(isinstance(value, bool) for value in column.values)
    if layout == "onehot":
        counts = all(map(is_number, column.values)) and not _runs_on(column, least=3)
        return is_first and not holds_flags(column) and (not counts or len(sheet) >= MANY_ROWS)
    if layout == "table" and len(sheet) >= MANY_ROWS and not all(map(is_number, column.values)):
        return True
    return is_first and _runs_on(column, least=MANY_ROWS)


def _runs_on(column: Column, least: int) -> bool:
    """Whether the cells count upwards in ones."""
    cells = [fold(cell) for cell in column.cells()]
    if len(cells) < least or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    return bool(np.all(np.diff([int(cell) for cell in cells]) == 1))


def _counts_items(column: Column, columns: Sequence[Column], layout: str) -> bool:
    """Whether a column at either end gives the number of items in each row, or their sum."""
    if column not in (columns[0], columns[-1]) or not all(map(is_number, column.values)):
        return False
    named = has_role(column.name, "count", "total")
    if named and not holds_flags(column):
        return len(columns) > 1
    telling = len(column.codes) >= MANY_ROWS and len(column.values) > 2
    return (named or telling) and _matches_sizes(column, columns, layout)


def _matches_sizes(column: Column, columns: Sequence[Column], layout: str) -> bool:
    sizes = np.zeros(len(column.codes), np.int32)
    for other in columns:
        if other is not column:
            sizes += other.where(is_positive) if layout == "onehot" else other.codes >= 0
    return list(map(fold, column.cells())) == list(map(str, sizes.tolist()))


def _basket_items(columns: Sequence[Column], options: Options, notes: list[str]) -> list[Entries]:
    separator = options.item_separator
    if len(columns) == 1 and not separator and not holds_baskets(columns[0]):
        separator = find_item_separator(columns[0])
        if separator:
            notes.append(f"Parted the items in {columns[0].name!r} at each {separator!r}.")
    return [
        split_cells(column, separator) if separator or holds_baskets(column) else column.entries()
        for column in columns
    ]


def _onehot_items(columns: Sequence[Column], notes: list[str]) -> list[Entries]:
    parts, unknown = [], 0
    for column in columns:
        present = [is_positive(value) for value in column.values]
        for code, value in enumerate(column.values):
            if present[code] is None and fold(value) == fold(column.name):
                present[code] = True
            elif present[code] is None and not is_unknown(value):
                raise InputError(
                    f"Column {column.name!r} holds {value!r:.60}, which is neither true, false nor "
                    f"a count. Mend it, or give ignore={column.name!r} or layout='table'."
                )
        if None in present and False in present:
            unknown += int(column.where(is_unknown).sum())
        rows = np.flatnonzero(np.array([*present, False], np.bool_)[column.codes])
        parts.append(Entries(rows, np.zeros(len(rows), np.int8), [column.name]))
    if unknown:
        notes.append(f"Unknown values counted as absences: {unknown:,}.")
    return parts
