"""What other tables add: new names for items, and attributes of baskets."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.load_options import Options
from workbench.read.details import per_basket
from workbench.read.inference import item_columns
from workbench.read.names import is_id_name, matching
from workbench.read.notes import Doubt, Notes, quoted
from workbench.read.spelling import choose_spellings
from workbench.read.table import Cell, Column, Table
from workbench.read.values import fold


def look_up(items: Column, table: Table, options: Options, notes: Notes) -> Column:
    """Give each item the name that the table has for it. Items that share a name become one."""
    key, new_names = _lookup_columns(table, options)
    if table.from_file:
        chosen = choose_spellings(
            new_names.values, new_names.counts, options.exact_labels, lambda _: False, notes
        )
        new_names = new_names.renamed([chosen.get(name, name) for name in new_names.values])
    rows = _find_rows(items.values, key, [new_names], "lookup_key")
    names = new_names.take(rows, blank=rows < 0).cells()
    if table.from_file:  # A first row that names an item was no header.
        for at in matching(items.values, key.name):
            names[at] = names[at] or new_names.name
    pairs = list(zip(items.values, names, strict=True))
    renamed = items.renamed([old if new is None else new for old, new in pairs])
    notes.add(f"The lookup turned {len(pairs):,} items into {len(renamed.values):,}")
    kept = sorted((old for old, new in pairs if new is None), key=str)
    notes.add("Items kept as they are, since the lookup has no name for them", len(kept), kept)
    return renamed


def _lookup_columns(table: Table, options: Options) -> tuple[Column, Column]:
    """The lookup's column of items, and its column of their new names."""
    columns = [column for column in table.columns if column.name != "index"]
    if len(columns) < 2:
        columns = table.columns
    stated = [table[name] for name in options.listed("lookup_label")]
    if len(columns) < 2:
        raise InputError("A lookup needs a column of items and a column of their new names.")
    others = [column for column in columns if column not in stated]
    if options.lookup_key is not None:
        key = table[options.lookup_key]
    else:
        like_item = matching([column.name for column in others], options.item)
        key = others[like_item[0] if like_item else 0]
    labels = stated or [column for column in others if column is not key]
    if len(labels) > 1:
        reason = "Name the lookup's column of new names as lookup_label=."
        raise Doubt(reason, [{"lookup_label": column.name} for column in labels])
    return key, labels[0]


def join_columns(
    table: Table, owner: Column, other: Table, options: Options, notes: Notes
) -> tuple[list[Column], Array]:
    """The other table's attributes, with a row for each basket, and which baskets to keep."""
    shared = [n for n in other.names if table.layout == "baskets" or matching(table.names, n)]
    names = options.listed("on") or list(filter(is_id_name, shared)) or shared
    if len(names) != 1:
        raise Doubt("Name the column to join on as on=.", [{"on": name} for name in names])
    key = other[names[0] if options.join_key is None else options.join_key]
    if table.layout == "baskets" and not matching(table.names, names[0]):
        own = Column.of(names[0], owner.values)
    else:
        own = per_basket(table[names[0]], owner)
    columns = [other[name] for name in options.listed("attributes")]
    if not columns:
        free = [column for column in other.columns if column is not key]
        columns = item_columns(other, free, "table", Options())
    rows = np.append(_find_rows(own.values, key, columns, "join_key"), -1)[own.codes]
    n_unmatched = np.count_nonzero(rows < 0)
    if n_unmatched and options.unmatched is None:
        raise Doubt(
            f"The joined table lacks the {key.name!r} of {n_unmatched:,} of {len(rows):,} baskets. "
            "If they are kept, their unknown attributes count as absent, which inflates lifts.",
            [{"unmatched": "drop"}, {"unmatched": "keep"}],
        )
    kept = (rows >= 0) | (options.unmatched == "keep")
    outcome = "kept without attributes" if kept.all() else "dropped"
    notes.add(f"Baskets {outcome}, as the joined table lacks their {key.name!r}", n_unmatched)
    return [column.take(rows, blank=rows < 0) for column in columns], kept


def _find_rows(
    wanted: Sequence[Cell], key: Column, columns: Sequence[Column], option: str
) -> Array:
    """The row whose key is each wanted value, or -1. Failing an exact match, 7 finds "7"."""
    if key.lists or (option == "lookup_key" and columns[0].lists):
        raise InputError(
            f"Column {key.name!r} or its names hold lists, where single values belong."
        )
    exact = {value: code for code, value in enumerate(key.values)}
    loose: dict[str, int] = {}
    for value, code in exact.items():
        loose[fold(value)] = -1 if fold(value) in loose else code
    codes = np.array([exact[v] if v in exact else loose.get(fold(v), -1) for v in wanted], np.int64)
    if len(codes) and codes.max() < 0:
        raise InputError(
            f"None of {quoted(wanted)} is in the column {key.name!r} ({quoted(key.values)}). "
            f"Name the right one as {option}=."
        )
    row_of = np.full(len(key.values) + 1, -1)
    row_of[key.codes[key.filled]] = np.flatnonzero(key.filled)
    is_used = np.isin(key.codes, codes[codes >= 0])
    for column in columns:
        if (clashes := is_used & (column.codes != column.codes[row_of[key.codes]])).any():
            raise InputError(
                f"The table gives {key.cells(clashes)[0]!r} more than one {column.name!r}. "
                f"Keep one row for each {key.name!r}."
            )
    return row_of[codes]
