"""The three layouts in which a row is a basket: baskets, onehot and table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.read.baskets import Entries
from workbench.read.cells import find_item_separator, holds_baskets, split_cells
from workbench.read.keys import Groups, group_rows
from workbench.read.names import has_role
from workbench.read.options import LAYOUTS, Options
from workbench.read.roles import column_roles, is_id
from workbench.read.sheet import Column, Sheet, any_filled
from workbench.read.spelling import examples, fold
from workbench.read.table import table_items
from workbench.read.values import is_positive, is_unknown


def read_wide(
    sheet: Sheet, layout: str, options: Options, notes: list[str]
) -> tuple[list[Entries], Groups]:
    """Each basket's items, and each row's basket."""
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
    if not options.basket:
        ids = [c for c in left_out if c.is_index or (c.is_distinct and is_id(sheet, c, layout))]
        groups = groups._replace(ids=_row_ids(ids, kept))
    return [part.moved(groups.owner) for part in parts], groups


def _row_ids(columns: Sequence[Column], kept: Array) -> list[Any] | None:
    """The ids in the most telling of the columns, or in all levels of an index."""
    telling = [column for column in columns if not has_role(column.name, "index")] or columns
    levels = [column for column in telling if column.is_index] or telling[:1]
    cells = [column.keep(kept).cells() for column in levels]
    return list(zip(*cells, strict=True)) if len(cells) > 1 else next(iter(cells), None)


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
    if all(value in ("-1", "0") for column in columns for value in column.values) and any(
        "-1" in column.values for column in columns
    ):
        notes.append("Took -1 to mean true, as Access writes it, since every other cell is 0.")
        columns = [column.map(lambda value: value == "-1") for column in columns]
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
