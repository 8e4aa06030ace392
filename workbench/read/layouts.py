"""Applies a schema to a table: which basket each row is in, and which items it gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.load_options import Layout, Name, Options
from workbench.read.attributes import table_items
from workbench.read.dates import merge_dates
from workbench.read.notes import Doubt, Notes, quoted
from workbench.read.spelling import needless_decimals
from workbench.read.splitting import split_cells
from workbench.read.table import Cell, Column, Entries, Lists, Table, any_filled
from workbench.read.values import fold, is_positive, is_unknown, read_numbers

_ROUNDED = re.compile(r"\d[.,]\d+E\+[1-9]\d")


@dataclass(frozen=True)
class Schema:
    """How a table is read. Rows that agree in `basket` are one basket; `ids` only name rows."""

    layout: Layout
    basket: Sequence[Name]
    items: Sequence[Name]
    ids: Sequence[Name] = ()
    quantity: Name = None
    price: Name = None
    weight: Name = None
    keep: Sequence[Name] = ()
    item_separator: str | None = None
    fills_down: bool = False
    has_header: bool = True

    def describe(self, table: Table, notes: Notes) -> None:
        if self.layout == "long":
            named_by = " and ".join(map(repr, self.basket)) or "row"
            notes.add(f"Read a basket for each {named_by}, with its items in {self.items[0]!r}")
        elif table.has_header or table.from_file:
            notes.add(f"Read with layout={self.layout!r}{'' if self.has_header else ', no header'}")
            others = [name for name in table.names if name not in [*self.items, *self.basket, ""]]
            notes.add("Columns that are not items", None if others else 0, others)
        notes.add("Item separator", None if self.item_separator else 0, [self.item_separator])


def group_rows(
    table: Table, schema: Schema, options: Options, notes: Notes
) -> tuple[Table, Column]:
    """The rows that belong to a basket, and a column of each one's basket, with ids as values."""
    if table.rest and table.has_header and not table.layout and schema.layout != "baskets":
        row = np.flatnonzero(table.rest.filled)[:1]
        raise InputError(
            f"The row {quoted([column.cells(row)[0] for column in table.columns], 12)} has more "
            f"cells than the header. Put quotes around any value that holds {table.separator!r}."
        )
    keys = [_clean_ids(table[name], table.from_file, options, notes) for name in schema.basket]
    if schema.fills_down:
        notes.add("Lines with no id that joined the basket above", np.sum(~keys[-1].filled))
        keys = list(map(filled_down, keys))
    owner = combined(keys) if keys else None
    tests = {}
    if schema.quantity is not None:
        tests[f"{schema.quantity!r} is 0 or less"] = _is_bought(table[schema.quantity], notes)
    if schema.layout in ("long", "baskets"):
        tests["they name no item"] = any_filled(_item_columns(table, schema, options), len(table))
    if owner is not None:
        tests["they name no basket"] = owner.filled
    kept = np.ones(len(table), np.bool_)
    for reason, passed in tests.items():
        notes.add(f"Lines dropped because {reason}", np.count_nonzero(kept & ~passed))
        kept &= passed
    if not kept.all():
        table, owner = table.take(kept), owner and owner.take(kept)
    if owner is None:
        levels = [table[name].cells() for name in schema.ids]
        ids = list(zip(*levels, strict=True)) if levels[1:] else [*levels, range(len(table))][0]
        owner = Column(None, np.arange(len(table), dtype=np.int32), ids)
    return table, owner


def gather_items(
    table: Table, owner: Column, schema: Schema, options: Options, notes: Notes
) -> Lists:
    """Each basket's items, as they are spelled."""
    columns, mark = _item_columns(table, schema, options), schema.item_separator
    if not columns and len(table):
        raise InputError(f"None of {quoted(table.names, 20)} holds items. Name some as columns=.")
    if schema.layout == "baskets" and len(columns) == 1 and not mark and not schema.basket:
        lists = columns[0].lists
        if lists and isinstance(columns[0].values, range) and len(lists) == len(table):
            return lists  # Each row is still the basket that the source gave.
    named = [column for column in columns if column is not table.rest]
    if schema.layout == "onehot":
        parts = _flag_items(named, notes)
    elif schema.layout == "table":
        parts = table_items(table, named, options, notes)
    else:
        parts, named = [], []
    parts += [(split_cells(c, mark) if mark else c).entries() for c in columns[len(named) :]]
    if schema.layout == "long" and table.from_file:
        _check_not_rounded(parts[0].items, "items")
    if schema.price is not None:
        if len(parts[0].rows) != len(table):
            raise InputError("price= needs a line for each item.")
        amounts = amounts_of(table, schema.price, 0, options, notes)
        if schema.quantity is not None:
            amounts *= amounts_of(table, schema.quantity, 1, options, notes)
        parts = [parts[0]._replace(amounts=amounts)]
    return Lists.gather(len(owner.values), [p._replace(rows=owner.codes[p.rows]) for p in parts])


def amounts_of(table: Table, name: Name, blank: float, options: Options, notes: Notes) -> Array:
    """The number in each row of a column."""
    column = table[name].without(is_unknown)
    numbers = read_numbers(column.values, options.decimal, table.separator)
    if None in numbers:
        raise InputError(
            f"Column {name!r} holds {column.values[numbers.index(None)]!r:.60}, not a number."
        )
    notes.add(f"Lines whose {name!r} is not given, and counts as {blank}", np.sum(~column.filled))
    return np.array([*numbers, blank], np.float64)[column.codes]


def combined(keys: Sequence[Column]) -> Column:
    """One column of tuples, blank where any part is. A single column stays as it is."""
    if len(keys) == 1:
        return keys[0]
    codes = np.zeros(len(keys[0].codes), np.int64)
    for key in keys:
        _, examples, codes = np.unique(codes << 32 | key.codes + np.int64(1), True, True)
    ids = list(zip(*(key.cells(examples) for key in keys), strict=True))
    is_blank = ~np.logical_and.reduce([key.filled for key in keys])
    return Column(None, codes, ids).take(slice(None), is_blank)


def filled_down(column: Column) -> Column:
    above = np.maximum.accumulate(np.where(column.filled, np.arange(len(column.codes)), 0))
    return replace(column, codes=column.codes[above])


def _item_columns(table: Table, schema: Schema, options: Options) -> list[Column]:
    """Columns may share a name, as two for one item do, or those that have none."""
    by_name: dict[Name, list[Column]] = {}
    for column in table.columns:
        by_name.setdefault(column.name, []).append(column)
    found = [c for name in dict.fromkeys(schema.items) for c in by_name.get(name) or [table[name]]]
    return found + [table.rest] if table.rest and not options.given("columns", "item") else found


def _clean_ids(column: Column, from_file: bool, options: Options, notes: Notes) -> Column:
    """A key, with one spelling for each of a file's ids."""
    if column.lists is not None:
        raise InputError(f"Column {column.name!r} holds lists, so it cannot name a basket.")
    if not from_file or set(map(type, column.values)) != {str} or "".join(column.values).isdigit():
        return column
    _check_not_rounded(column, "baskets")
    words = [value for value in column.values if not value[-1].isdigit()]
    if 0 < len(words) < 4 and len(column.values) >= 20 and options.missing is None:
        rows = np.flatnonzero(column.where(words.__contains__))
        if any(map(is_unknown, words)) or np.sum(np.diff(rows) > 1) >= len(words) + 2:
            reason = (
                f"Among the numbered ids in {column.name!r}, {quoted(words)} may stand for none."
            )
            raise Doubt(reason, [{"missing": words}, {"missing": []}])
    if wholes := needless_decimals(column.values):
        notes.add("Ids that lost a '.0', as they are also written without", len(wholes))
        column = column.renamed([wholes.get(value, value) for value in column.values])
    return merge_dates(column, options.day_first, notes)


def _check_not_rounded(column: Column, what: str) -> None:
    for value in column.values:
        if "E+" in str(value) and _ROUNDED.fullmatch(value):
            raise InputError(
                f"Column {column.name!r} holds ids such as {value!r}, which a spreadsheet has "
                f"rounded, so different {what} would merge. Export that column again as text."
            )


def _is_bought(quantity: Column, notes: Notes) -> Array:
    """For each row, whether its quantity is above 0 or not given."""
    quantity = quantity.without(is_unknown)
    signs = list(map(is_positive, quantity.values))
    if None in signs:
        odd = quantity.values[signs.index(None)]
        raise Doubt(
            f"Column {quantity.name!r} holds {odd!r:.60}, not a quantity.", [{"quantity": False}]
        )
    notes.add(f"Lines kept although {quantity.name!r} is not given", np.sum(~quantity.filled))
    return np.array([*signs, True], np.bool_)[quantity.codes]


def _flag_items(columns: Sequence[Column], notes: Notes) -> list[Entries]:
    is_access = {value for column in columns for value in column.values[:3]} == {"-1", "0"}
    notes.add("Took -1 to mean true, since every other cell is 0", None if is_access else 0)

    def sign(value: Cell, name: Name) -> bool | None:
        found = value == "-1" if is_access else is_positive(value)
        return True if found is None and fold(value) == fold(name) else found

    parts, odd = [], dict[Name, Cell]()
    # Where nothing else marks an absence, a blank does. Beside zeros, it is worth a note.
    has_zeros = any(sign(value, c.name) is False for c in columns for value in c.values[:3])
    for column in columns:
        signs = [sign(value, column.name) for value in column.values]
        unknown = [value for value, own in zip(column.values, signs, strict=True) if own is None]
        odd.update((column.name, value) for value in unknown if not is_unknown(value))
        if has_zeros and (unknown or not column.filled.all()):
            n_unknown = column.where(unknown.__contains__, blank=True).sum()
            notes.add("Blank or unknown cells counted as absences", n_unknown)
        rows = np.flatnonzero(np.array([*signs, False], np.bool_)[column.codes])
        parts.append(Entries(rows, Column(None, np.zeros(len(rows), np.int8), [column.name])))
    if odd:
        name, value = next(iter(odd.items()))
        reason = f"Column {name!r} holds {value!r:.60}, which is neither true, false nor a count."
        raise Doubt(reason, [{"ignore": list(odd)}])
    return parts
