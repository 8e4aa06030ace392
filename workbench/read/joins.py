"""What other columns and tables add: new names for items, and attributes of baskets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.read.baskets import Baskets, assemble
from workbench.read.long import long_columns
from workbench.read.names import find_column, is_id_name, matching, with_role
from workbench.read.options import Options
from workbench.read.roles import column_roles
from workbench.read.sheet import Column, Sheet
from workbench.read.spelling import clean_labels, examples, fold
from workbench.read.table import table_items


def needed_columns(names: Sequence[Any], options: Options) -> list[int]:
    """The positions of the columns worth parsing: all, unless the basket and item are named."""
    if (
        not options.basket
        or options.item is None
        or (options.join is not None and options.on is None)
    ):
        return list(range(len(names)))
    found = long_columns(names, options)
    wanted = [*options.named_columns, *(name for name in [found.quantity] if name is not None)]
    joined = matching(names, options.on) if options.on is not None else []
    return sorted({*(find_column(names, name) for name in wanted), *joined})


def apply_lookup(baskets: Baskets, table: Sheet, options: Options, notes: list[str]) -> Baskets:
    """Give each item the name that the table has for it. Items that share a name become one."""
    key, label = _lookup_columns(table, options)
    rows = _find_rows(baskets.labels, key, [label], "lookup")
    if len(rows) and rows.max() < 0:
        raise InputError(
            f"No item ({examples(baskets.labels)}) is in the lookup's column {key.name!r} "
            f"({examples(key.values)}). Name the right one as lookup_key=."
        )
    names = _at_rows(label, rows).cells()
    if table.from_file:  # A first row that names an item was no header.
        for at in matching(baskets.labels, key.name):
            names[at] = names[at] or label.name
    pairs = list(zip(baskets.labels, names, strict=True))
    renamed = baskets.renamed([old if new is None else new for old, new in pairs])
    notes.append(f"The lookup turned {len(pairs):,} items into {len(renamed.labels):,}.")
    if unnamed := [old for old, new in pairs if new is None]:
        notes.append(
            f"Items kept as they are, since the lookup has no name for them: "
            f"{len(unnamed):,} ({examples(unnamed)})."
        )
    return clean_labels(renamed, options.exact_labels, notes) if table.from_file else renamed


def _lookup_columns(table: Sheet, options: Options) -> tuple[Column, Column]:
    label = None if options.lookup_label is None else table[options.lookup_label]
    others = [column for column in table.columns if column is not label]
    if len(table.columns) > 2:
        others = [column for column in others if column.name not in ("", "index")]
    if not others:
        raise InputError("A lookup needs a column of items and a column of their new names.")
    like_item = matching([c.name for c in others], options.item) if options.item is not None else []
    key = others[(like_item or [0])[0]] if options.lookup_key is None else table[options.lookup_key]
    others = [column for column in others if column is not key]
    if label is None and len(others) != 1:
        raise InputError(
            f"The lookup has the columns {examples(table.names, 20)}. "
            "Name the one that holds the new names as lookup_label=."
        )
    return key, label or others[0]


def _find_rows(wanted: Sequence[Any], key: Column, columns: Sequence[Column], kind: str) -> Array:
    """The row whose key is each wanted value, or -1. Failing an exact match, 7 finds "7"."""
    if any(column.holds_lists for column in [key, *(columns if kind == "lookup" else ())]):
        raise InputError(f"The {kind} table holds lists where single values belong.")
    row_of = np.zeros(len(key.values) + 1, np.int64)
    row_of[key.codes] = np.arange(len(key.codes))
    exact = {value: code for code, value in enumerate(key.values)}
    loose: dict[str, int] = {}
    for value, code in exact.items():
        loose[fold(value)] = -1 if fold(value) in loose else code
    codes = np.array([exact[v] if v in exact else loose.get(fold(v), -1) for v in wanted], np.int64)
    used = np.isin(key.codes, codes[codes >= 0])
    for column in columns:
        clashes = used & (column.codes != column.codes[row_of[key.codes]])
        if clashes.any():
            raise InputError(
                f"The {kind} table gives {key.values[key.codes[clashes.argmax()]]!r} more than "
                f"one {column.name!r}. Keep one row for each {key.name!r}."
            )
    return np.where(codes < 0, -1, row_of[codes])


def _at_rows(column: Column, rows: Array) -> Column:
    """The cells at the given rows, where row -1 is blank."""
    return replace(column, codes=np.append(column.codes, -1)).keep(rows)


def add_attributes(
    baskets: Baskets,
    sheet: Sheet,
    owner: Array,
    table: Sheet | None,
    options: Options,
    notes: list[str],
) -> Baskets:
    """Add items `column=value` from the source's own columns, or from a table joined to it."""
    if table is None:
        columns = [_per_basket(sheet[name], owner, baskets) for name in options.attributes]
    else:
        columns = _joined(baskets, sheet, owner, table, options, notes)
    source = sheet if table is None else table
    added = assemble(len(baskets), table_items(source, columns, options, notes))
    if source.from_file:
        added = clean_labels(added, options.exact_labels, notes)
    notes.append(f"Added {examples((c.name for c in columns), 20)} to each basket as column=value.")
    return assemble(len(baskets), [baskets.entries(), added.entries()], baskets.ids)


def _joined(
    baskets: Baskets, sheet: Sheet, owner: Array, table: Sheet, options: Options, notes: list[str]
) -> list[Column]:
    on = _shared_key(sheet, table) if options.on is None else options.on
    key = table[on if options.join_key is None else options.join_key]
    if sheet.columns:
        own = _per_basket(sheet[on], owner, baskets)
    else:
        own = Column.of(on, range(len(baskets)) if baskets.ids is None else baskets.ids)
    chosen = Options(basket=[key.name], columns=options.attributes)
    columns = column_roles(table, "table", chosen).items
    rows = np.append(_find_rows(own.values, key, columns, "joined"), -1)[own.codes]
    if len(rows) and rows.max() < 0:
        raise InputError(
            f"No basket's {key.name!r} ({examples(own.values)}) is in the joined table "
            f"({examples(key.values)})."
        )
    if unmatched := np.count_nonzero(rows < 0):
        notes.append(
            f"Baskets kept without attributes, as the joined table lacks their {key.name!r}: "
            f"{unmatched:,}."
        )
    return [_at_rows(column, rows) for column in columns]


def _shared_key(sheet: Sheet, table: Sheet) -> Any:
    shared = [name for name in table.names if not sheet.columns or matching(sheet.names, name)]
    keys = [name for name in shared if is_id_name(name) or with_role([name], "basket", "customer")]
    if len(keys or shared) != 1:
        raise InputError(
            f"Name the column to join on as on=. The joined table has {examples(table.names, 20)}."
        )
    return (keys or shared)[0]


def _per_basket(column: Column, owner: Array, baskets: Baskets) -> Column:
    """Each basket's value, which must be the same on all of its lines that give one."""
    rows = np.flatnonzero((owner >= 0) & (column.codes >= 0))
    row_of = np.full(len(baskets), -1)
    row_of[owner[rows]] = rows
    differing = rows[column.codes[row_of[owner[rows]]] != column.codes[rows]]
    if len(differing):
        raise InputError(
            f"Column {column.name!r} has several values in basket "
            f"{baskets.ids[owner[differing[0]]]!r}, so it does not describe a basket."
        )
    return _at_rows(column, row_of)
