"""Decides the layout of a sheet, where there is no doubt, and reads it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.errors import InputError
from workbench.kernels.jit import Array
from workbench.read.baskets import Baskets, Entries, assemble
from workbench.read.cells import find_item_separator, holds_baskets
from workbench.read.long import read_long
from workbench.read.names import has_role, is_id_name, slots, with_role
from workbench.read.options import LAYOUTS, Options
from workbench.read.sheet import Column, Sheet, any_filled
from workbench.read.spelling import examples, fold
from workbench.read.values import is_number, is_positive, is_unknown
from workbench.read.wide import MANY_ROWS, column_roles, holds_flags, read_wide


def tidy_sheet(sheet: Sheet, notes: list[str]) -> Sheet:
    """With blank cells marked and, in a file, without the rows that are not data."""
    columns = [sheet.tidy(column) for column in sheet.columns]
    surplus = [column for column in map(sheet.tidy, sheet.surplus) if column.values]
    sheet = replace(sheet, columns=columns, surplus=surplus)
    if not sheet.from_file or not len(sheet):
        return sheet
    rows = any_filled([*columns, *surplus], len(sheet))
    named = [column for column in columns if column.name != ""]
    if len(named) > 1 and all(not c.holds_lists and c.name in c.values for c in named):
        headers = np.logical_and.reduce([c.codes == c.values.index(c.name) for c in named])
        # Where a present item is marked by its own name, such a row is a full basket.
        if headers.any() and any(len(column.values) > 1 for column in named):
            notes.append(f"Repeats of the header skipped: {np.count_nonzero(headers):,}.")
            rows &= ~headers
    last = len(rows) - 1 - int(rows[::-1].argmax())
    first = next((column for column in columns if column.codes[last] >= 0), None)
    if first and _is_total(first, last, columns):
        notes.append(f"Skipped the last row, {first.values[first.codes[last]]!r}.")
        rows[last] = False
    return sheet.keep(rows)


def _is_total(first: Column, row: int, columns: Sequence[Column]) -> bool:
    word, *rest = [c.values[c.codes[row]] for c in columns if c.codes[row] >= 0]
    is_sum = has_role(word, "total") and all(map(is_number, rest))
    return is_sum and np.count_nonzero(first.codes == first.codes[row]) == 1


def read_sheet(sheet: Sheet, options: Options, notes: list[str]) -> tuple[Baskets, Array]:
    """The baskets of a tidy sheet, with labels as they are spelled, and each row's basket."""
    layout = choose_layout(sheet, options)
    if layout != "baskets":
        check_no_surplus(sheet)
    if layout == "long":
        options.refuse(["columns"], "the long layout; attributes= adds columns to its baskets")
        parts, (owner, n_baskets, ids) = read_long(sheet, options, notes)
    else:
        if options.quantity is not False:
            options.refuse(["quantity"], f"layout={layout!r}")
        parts, (owner, n_baskets, ids) = read_wide(sheet, layout, options, notes)
    if layout != "table" and not options.given("attributes", "join"):
        options.refuse(["bins", "binning"], f"layout={layout!r} without attributes")
    return assemble(n_baskets, [_by_basket(part, owner) for part in parts], ids), owner


def _by_basket(part: Entries, owner: Array) -> Entries:
    baskets = owner[part.rows]
    kept = slice(None) if baskets.min(initial=0) >= 0 else baskets >= 0
    return Entries(baskets[kept], part.codes[kept], part.labels)


def check_no_surplus(sheet: Sheet) -> None:
    if sheet.surplus:
        row = int((sheet.surplus[0].codes >= 0).argmax())
        cells = [
            c.values[c.codes[row]] for c in [*sheet.columns, *sheet.surplus] if c.codes[row] >= 0
        ]
        raise InputError(
            f"The row {examples(cells, 12)} has more cells than the header. Put quotes around any "
            f"value that holds {sheet.separator!r}, or give layout='baskets' if a row is a basket."
        )


def choose_layout(sheet: Sheet, options: Options) -> str:
    """The layout that was asked for, or else the only one that fits."""
    if options.item is not None and not (sheet.surplus and options.layout == "baskets"):
        return "long"
    if options.layout:
        return options.layout
    if options.given("bins", "binning") and not options.given("attributes", "join"):
        return "table"
    names = [column.name for column in sheet.columns if column.name not in options.ignore]
    keys = list(options.basket) or with_role(names, "basket") or with_role(names, "customer")
    items = [c for c in sheet.columns if has_role(c.name, "item") and c.name not in keys]
    items = [column for column in items if len(sheet) < 2 or not holds_flags(column)]
    if keys and items and not options.columns and not slots(names):
        one_row_each = len(keys) == 1 and sheet[keys[0]].is_distinct
        if one_row_each and sheet.surplus:
            return "baskets"
        simple = len(names) == 2 or with_role(names, "quantity", "basket")
        if not one_row_each or simple or any(map(_holds_several, items)):
            return "long"
    if not len(sheet):
        return "baskets"
    if layout := _wide_layout(sheet, options):
        return layout
    raise unsure_of_layout(names)


def unsure_of_layout(names: Sequence[object], advice: str = "") -> InputError:
    """The error that lists the layouts, and the calls to type."""
    calls = {name: f"layout={name!r}" for name in LAYOUTS}
    if len(names) > 1:
        item = [*with_role(names[1:], "item"), names[1]][0]
        calls["long"] += f", basket={names[0]!r}, item={item!r}"
    choices = "; ".join(f"load(..., {calls[name]}) if {how}" for name, how in _SIGNS.items())
    return InputError(
        f"The layout of the columns {examples(names, 8)} is in doubt. Use {choices}.{advice}"
    )


_SIGNS = {
    "baskets": "a row lists a basket's items",
    "long": "a row holds one item",
    "onehot": "each column is an item",
    "table": "each cell should become column=value",
}


def _holds_several(column: Column) -> bool:
    return holds_baskets(column) or find_item_separator(column) is not None


def _wide_layout(sheet: Sheet, options: Options) -> str | None:
    columns = column_roles(sheet, "onehot", options).items
    flags = [column for column in columns if holds_flags(column)]
    if columns and not sheet.surplus and (len(flags) == len(columns) or _are_counts(columns)):
        return "onehot"
    columns = column_roles(sheet, "baskets", options).items
    numbered = slots([column.name for column in columns])
    if numbered and has_role(str(columns[0].name).rstrip("0123456789_ ."), "item"):
        return "baskets"
    if columns and all(map(holds_baskets, columns)):
        return "baskets" if len(columns) == 1 else None
    if len(columns) == 1 and not sheet.surplus:
        return "baskets" if options.item_separator or _holds_several(columns[0]) else None
    if _are_packed([*columns, *sheet.surplus]) and (numbered or share_values(columns)):
        return "baskets"
    marks = [c for c in flags if c.values and not any(map(str.isalpha, map(_first, c.values)))]
    if numbered or sheet.surplus or 2 * len(marks) > len(columns) or _may_be_long(sheet):
        return None
    columns = column_roles(sheet, "table", options).items
    mixed = len({all(map(_may_be_number, column.values)) for column in columns}) == 2
    telling = mixed or len(sheet) >= MANY_ROWS
    return "table" if len(columns) > 2 and telling and not _like_baskets(columns) else None


def _first(value: object) -> str:
    """The first character of a flag, with true and false as digits."""
    return {"true": "1", "false": "0"}.get(fold(value), fold(value)[:1])


def _may_be_number(value: object) -> bool:
    return is_number(value) or is_unknown(value)


def _are_counts(columns: Sequence[Column]) -> bool:
    """Whether the cells are numbers of which most are blank or 0, as in a pivot table."""
    if not all(holds_flags(c) or all(map(_may_be_number, c.values)) for c in columns):
        return False
    if _are_packed(columns) and columns[0].where(is_positive).all():
        return False
    shares = [column.where(is_positive).mean() for column in columns]
    return len(columns) > 1 and np.mean(shares) <= 0.5 and max(shares) < 1


def _are_packed(columns: Sequence[Column]) -> bool:
    """Whether rows differ in length, and each fills its cells from the left."""
    filled = np.array([column.codes[:10_000] >= 0 for column in columns])
    return len(columns) > 1 and not filled.all() and bool(np.all(filled[:-1] >= filled[1:]))


def share_values(columns: Sequence[Column]) -> bool:
    """Whether the first two columns draw on one stock of values."""
    if len(columns) < 2 or columns[0].holds_lists or columns[1].holds_lists:
        return False
    first, second = (set(column.values) for column in columns[:2])
    return 3 * len(first & second) >= min(len(first), len(second)) > 0


def _like_baskets(columns: Sequence[Column]) -> bool:
    """Whether the columns share their values, yet hardly a row repeats one."""
    rows = list(
        zip(*(c.keep(np.arange(min(200, len(c.codes)))).cells() for c in columns), strict=True)
    )
    filled = [[str(cell) for cell in row if cell is not None] for row in rows]
    repeats = sum(len(set(row)) < len(row) for row in filled)
    return share_values(columns) and share_values(columns[1:]) and 50 * repeats <= len(rows)


def _may_be_long(sheet: Sheet) -> bool:
    """Whether some column repeats as a basket's id would."""
    if with_role(sheet.names, "quantity") and with_role(sheet.names, "item", "basket"):
        return True
    for position, column in enumerate(sheet.columns):
        if column.is_distinct or column.holds_lists:
            continue
        many = len(column.values) >= max(2, len(sheet) / 100)
        if has_role(column.name, "basket", "customer") or (
            many and is_id_name(column.name) and not position
        ):
            return True
        runs = 1 + np.count_nonzero(np.diff(column.codes))
        is_code = all(any(map(str.isdigit, str(value))) for value in column.values[:100])
        grouped = runs == len(column.values) <= 0.8 * len(sheet)
        if (
            position < 2
            and many
            and is_code
            and (grouped or (len(sheet.columns) < 5 and not position and len(column.values) > 120))
        ):
            return True
    return False
