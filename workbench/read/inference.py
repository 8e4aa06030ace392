"""Decides the layout of a sheet, where its names and values leave no doubt."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.read.cells import find_item_separator, holds_baskets
from workbench.read.names import has_role, is_id_name, slots, with_role
from workbench.read.options import Options
from workbench.read.roles import MANY_ROWS, column_roles, holds_flags
from workbench.read.sheet import SAMPLE_VALUES, Column, Sheet
from workbench.read.spelling import examples, fold, shape
from workbench.read.values import is_number, is_positive, may_be_number


def choose_layout(sheet: Sheet, options: Options) -> str:
    """The layout that was asked for, or else the only one that fits."""
    if options.item is not None and not options.basket and holds_baskets(sheet[options.item]):
        return "baskets"
    if options.layout or options.item is not None:
        return options.layout or "long"
    if options.given("bins", "binning") and not options.given("attributes", "join"):
        return "table"
    if layout := _by_names(sheet, options) or _by_values(sheet, options):
        return layout
    stray = [value for column in sheet.surplus for value in column.values]
    raise unsure_of_layout(
        sheet.names, f" No column is named above {examples(stray)}." * bool(stray)
    )


def unsure_of_layout(names: Sequence[Any], advice: str = "") -> InputError:
    """The error that lists the layouts, and the calls to type."""
    basket = [*with_role(names, "basket", "customer"), *names, "..."][0]
    others = [name for name in names if not has_role(name, "date", "index")]
    item = next(n for n in [*with_role(names, "item"), *others, "...", "?"] if n != basket)
    return InputError(
        f"The layout of the columns {examples(names, 8)} is in doubt. Use "
        "load(..., layout='baskets') if a row lists a basket's items, "
        f"load(..., layout='long', basket={basket!r}, item={item!r}) if a row holds one item, "
        "layout='onehot' if each column is an item, "
        f"or layout='table' if each cell is an item column=value.{advice}"
    )


def _by_names(sheet: Sheet, options: Options) -> str | None:
    """The layout, if columns have the usual names of a basket and an item."""
    names = sheet.names
    keys = list(options.basket) or with_role(names, "basket") or with_role(names, "customer")
    items = [c for c in sheet.columns if has_role(c.name, "item") and c.name not in keys]
    items = [column for column in items if len(names) == 2 or not _holds_marks(column)]
    if not keys or not items or options.columns or slots(names):
        return None
    if not options.basket and len(items) == 1 and holds_baskets(items[0]):
        return "baskets"
    if len(keys) > 1 or not sheet[keys[0]].is_distinct:
        return "long"
    if sheet.surplus:
        return "baskets"
    is_sale = len(names) == 2 or with_role(names, "quantity", "basket")
    return "long" if is_sale or any(map(_holds_several, items)) else None


def _by_values(sheet: Sheet, options: Options) -> str | None:
    if not len(sheet):
        return "baskets"
    columns = column_roles(sheet, "onehot", options).items
    if columns and not sheet.surplus and (all(map(holds_flags, columns)) or _are_counts(columns)):
        return "onehot"
    mostly_marks = 2 * sum(map(_holds_marks, columns)) > len(columns)
    columns = [*column_roles(sheet, "baskets", options).items, *sheet.surplus]
    if len(columns) == 1:
        return "baskets" if options.item_separator or _holds_several(columns[0]) else None
    numbered = bool(slots([column.name for column in columns]))
    if numbered and has_role(shape(fold(columns[0].name)).rstrip("0"), "item"):
        return "baskets"
    if _are_packed(columns) and (
        _like_baskets(columns[:2]) or (numbered and len(sheet) < MANY_ROWS)
    ):
        return "baskets"
    if sheet.surplus or mostly_marks or any(map(holds_baskets, columns)) or _may_be_long(sheet):
        return None
    columns = column_roles(sheet, "table", options).items
    mixed = len({all(map(may_be_number, column.values[:SAMPLE_VALUES])) for column in columns}) == 2
    telling = len(columns) > 2 and (mixed or len(sheet) >= MANY_ROWS)
    return "table" if telling and not _like_baskets(columns) else None


def _holds_several(column: Column) -> bool:
    return holds_baskets(column) or find_item_separator(column) is not None


def _holds_marks(column: Column) -> bool:
    """Whether a column holds 0 and 1, or true and false. Yes and no are as usual in a table."""
    marks = (is_number(value) or fold(value) in ("true", "false") for value in column.values)
    return holds_flags(column) and any(marks) and len(column.codes) > len(column.values)


def _are_counts(columns: Sequence[Column]) -> bool:
    """Whether the cells are numbers of which most are blank or 0, as in a pivot table."""
    if not all(
        holds_flags(c) or all(map(may_be_number, c.values[:SAMPLE_VALUES])) for c in columns
    ):
        return False
    if any(len(column.values) > len(column.codes) / 2 > SAMPLE_VALUES for column in columns):
        return False
    shares = [column.where(is_positive).mean() for column in columns]
    is_sparse = len(columns) > 1 and np.mean(shares) <= 0.6 and max(shares) < 1
    return bool(is_sparse) and not _are_packed(columns)


def _are_packed(columns: Sequence[Column]) -> bool:
    """Whether rows differ in length, and nearly all fill their cells from the left."""
    if len(columns) < 2:
        return False
    filled = np.array([column.codes[:10_000] >= 0 for column in columns])
    gapped = np.any(filled[:-1] < filled[1:], axis=0)
    return bool(gapped.mean() <= 0.05 < 1 - filled[-1].mean())


def _like_baskets(columns: Sequence[Column]) -> bool:
    """Whether the columns draw on one stock of values, yet hardly a row repeats one."""
    if any(column.holds_lists for column in columns):
        return False
    first, second = (set(column.values) for column in columns[:2])
    top = np.arange(min(200, len(columns[0].codes)))
    rows = zip(*(column.keep(top).cells() for column in columns), strict=True)
    repeats = sum(len({*row, None}) <= len(row) - row.count(None) for row in rows)
    return 3 * len(first & second) >= min(len(first), len(second)) > 0 and 20 * repeats <= len(top)


def _may_be_long(sheet: Sheet) -> bool:
    """Whether some column repeats as the id of a basket would."""
    if with_role(sheet.names, "quantity") and with_role(sheet.names, "item", "basket"):
        return True
    for column in sheet.columns:
        if column.is_distinct or column.holds_lists:
            continue
        is_yes_or_no = holds_flags(column) and not any(map(is_number, column.values))
        if has_role(column.name, "basket", "customer") and not is_yes_or_no:
            return True
        many = max(2, len(sheet) / 100) <= len(column.values) <= 0.8 * len(sheet)
        if many and all("0" in shape(str(value)) for value in column.values[:SAMPLE_VALUES]):
            in_runs = np.count_nonzero(np.diff(column.codes)) < 1.1 * len(column.values)
            leads = (
                column is sheet.columns[0] and len(sheet.columns) < 5 and len(column.values) > 120
            )
            if in_runs or leads or is_id_name(column.name):
                return True
    return False
