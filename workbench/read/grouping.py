"""Applies a schema's keys: which basket each row is in, and which rows are in none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.load_options import Options
from workbench.read.dates import merge_dates
from workbench.read.layouts import Schema, check_not_rounded
from workbench.read.notes import Doubt, Notes, quoted
from workbench.read.spelling import needless_decimals
from workbench.read.table import Cell, Column, Table, any_filled
from workbench.read.values import is_positive, is_unknown

_MANY_IDS = 20


def group_rows(
    table: Table, schema: Schema, options: Options, notes: Notes
) -> tuple[Table, Column]:
    """The rows that belong to a basket, and a column of each one's basket, with ids as values."""
    if table.has_header and not table.layout and schema.layout != "baskets":
        _check_no_row_is_too_long(table)
    keys = [_clean_ids(table[name], table.from_file, options, notes) for name in schema.basket]
    if schema.fills_down:
        notes.add("Lines with no id that joined the basket above", np.sum(~keys[-1].filled))
        keys = list(map(filled_down, keys))
    owner = combined(keys) if keys else None

    passes: dict[str, Array] = {}
    if schema.quantity is not None:
        passes[f"{schema.quantity!r} is 0 or less"] = _is_bought(table[schema.quantity], notes)
    if schema.layout in ("long", "baskets"):
        passes["they name no item"] = any_filled(schema.item_columns(table, options), len(table))
    if owner is not None:
        passes["they name no basket"] = owner.filled
    kept = np.ones(len(table), np.bool_)
    for reason, passed in passes.items():
        notes.add(f"Lines dropped because {reason}", np.count_nonzero(kept & ~passed))
        kept &= passed

    table = table.take(kept)
    if owner is None:
        return table, Column(None, np.arange(len(table), dtype=np.int32), _row_ids(table, schema))
    return table, owner if kept.all() else owner.take(kept)


def combined(keys: Sequence[Column]) -> Column:
    """One column of tuples, blank where any part is. A single column stays as it is."""
    if len(keys) == 1:
        return keys[0]
    codes = np.zeros(len(keys[0].codes), np.int64)
    for key in keys:
        pairs = (codes << 32) | (key.codes + np.int64(1))
        _, examples, codes = np.unique(pairs, return_index=True, return_inverse=True)
    ids = list(zip(*(key.cells(examples) for key in keys), strict=True))
    is_blank = ~np.logical_and.reduce([key.filled for key in keys])
    return Column(None, codes, ids).take(slice(None), is_blank)


def filled_down(column: Column) -> Column:
    above = np.maximum.accumulate(np.where(column.filled, np.arange(len(column.codes)), 0))
    return replace(column, codes=column.codes[above])


def _check_no_row_is_too_long(table: Table) -> None:
    if table.rest:
        row = np.flatnonzero(table.rest.filled)[:1]
        raise InputError(
            f"The row {quoted([column.cells(row)[0] for column in table.columns], 12)} has more "
            "cells than the header. Give each column a name or, in a text file, put quotes around "
            f"any value that holds {table.separator!r}."
        )


def _row_ids(table: Table, schema: Schema) -> Sequence[Cell]:
    levels = [table[name].cells() for name in schema.ids]
    if not levels:
        return range(len(table))
    return levels[0] if len(levels) == 1 else list(zip(*levels, strict=True))


def _clean_ids(column: Column, from_file: bool, options: Options, notes: Notes) -> Column:
    """A key, with one spelling for each of a file's ids."""
    if column.lists is not None:
        raise InputError(f"Column {column.name!r} holds lists, so it cannot name a basket.")
    if not from_file or set(map(type, column.values)) != {str} or "".join(column.values).isdigit():
        return column
    check_not_rounded(column, "baskets")
    if options.missing is None:
        _check_for_missing_ids(column)
    if wholes := needless_decimals(column.values):
        notes.add("Ids that lost a '.0', as they are also written without", len(wholes))
        column = column.renamed([wholes.get(value, value) for value in column.values])
    return merge_dates(column, options.day_first, notes)


def _check_for_missing_ids(column: Column) -> None:
    """Among numbered ids, a word such as "guest" would make one basket of unrelated lines."""
    words = [value for value in column.values if not value[-1].isdigit()]
    if not 0 < len(words) < min(4, len(column.values) / 2):
        return
    rows = np.flatnonzero(column.where(words.__contains__))
    n_runs = 1 + int(np.count_nonzero(np.diff(rows) > 1))
    if len(column.values) < _MANY_IDS:
        is_doubtful = all(map(is_unknown, words)) and n_runs > len(words)
    else:
        is_doubtful = any(map(is_unknown, words)) or n_runs > len(words) + 2
    if is_doubtful:
        reason = f"Among the numbered ids in {column.name!r}, {quoted(words)} may stand for none."
        raise Doubt(reason, [{"missing": words}, {"missing": []}])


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
