"""The schema, and the items that a row gives under each of its layouts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.load_options import Layout, Name, Options
from workbench.read.attributes import table_items
from workbench.read.notes import Doubt, Notes, quoted
from workbench.read.splitting import split_cells
from workbench.read.table import Cell, Column, Entries, Lists, Table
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
            used = [*self.items, *self.basket, ""]
            if others := [name for name in table.names if name not in used]:
                notes.add("Columns that are not items", None, others)
        if self.item_separator:
            notes.add("Item separator", None, [self.item_separator])

    def item_columns(self, table: Table, options: Options) -> list[Column]:
        """Columns may share a name, as two for one item do, or those that have none."""
        by_name: dict[Name, list[Column]] = {}
        for column in table.columns:
            by_name.setdefault(column.name, []).append(column)
        found = []
        for name in dict.fromkeys(self.items):
            found += by_name.get(name) or [table[name]]
        if table.rest and not options.given("columns", "item"):
            found.append(table.rest)
        return found


def gather_items(
    table: Table, owner: Column, schema: Schema, options: Options, notes: Notes
) -> Lists:
    """Each basket's items, as they are spelled."""
    columns, mark = schema.item_columns(table, options), schema.item_separator
    if not columns and len(table):
        raise InputError(f"None of {quoted(table.names, 20)} holds items. Name some as columns=.")
    if schema.layout == "baskets" and len(columns) == 1 and not mark and not schema.basket:
        lists = columns[0].lists
        if lists and isinstance(columns[0].values, range) and len(lists) == len(table):
            return lists  # Each row is still the basket that the source gave.

    named = [column for column in columns if column is not table.rest]
    unnamed = columns[len(named) :]
    if schema.layout == "onehot":
        parts = _flag_items(named, notes) + _listed_items(unnamed, mark)
    elif schema.layout == "table":
        parts = table_items(table, named, options, notes) + _listed_items(unnamed, mark)
    else:
        parts = _listed_items(columns, mark)
    if schema.layout == "long" and table.from_file:
        check_not_rounded(parts[0].items, "items")
    if schema.price is not None:
        parts = [_priced(parts[0], table, schema, options, notes)]
    by_basket = [part._replace(rows=owner.codes[part.rows]) for part in parts]
    return Lists.gather(len(owner.values), by_basket)


def _listed_items(columns: Sequence[Column], separator: str | None) -> list[Entries]:
    if separator:
        columns = [split_cells(column, separator) for column in columns]
    return [column.entries() for column in columns]


def _priced(
    lines: Entries, table: Table, schema: Schema, options: Options, notes: Notes
) -> Entries:
    if len(lines.rows) != len(table):
        raise InputError("price= needs a line for each item.")
    amounts = amounts_of(table, schema.price, 0, options, notes)
    if schema.quantity is not None:
        amounts *= amounts_of(table, schema.quantity, 1, options, notes)
    return lines._replace(amounts=amounts)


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


def check_not_rounded(column: Column, what: str) -> None:
    for value in column.values:
        if "E+" in str(value) and _ROUNDED.fullmatch(value):
            raise InputError(
                f"Column {column.name!r} holds ids such as {value!r}, which a spreadsheet has "
                f"rounded, so different {what} would merge. Export that column again as text."
            )


def _flag_items(columns: Sequence[Column], notes: Notes) -> list[Entries]:
    is_access = {value for column in columns for value in column.values[:3]} == {"-1", "0"}
    if is_access:
        notes.add("Took -1 to mean true, since every other cell is 0")

    def sign(value: Cell, name: Name) -> bool | None:
        found = value == "-1" if is_access else is_positive(value)
        return True if found is None and fold(value) == fold(name) else found

    parts: list[Entries] = []
    odd: dict[Name, Cell] = {}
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
