"""Rows that stand for several baskets."""

from dataclasses import replace

import numpy as np

from workbench.arrays import Array, offsets
from workbench.errors import InputError
from workbench.load_options import Name, Options
from workbench.read.details import per_basket
from workbench.read.layouts import amounts_of
from workbench.read.notes import Doubt, Notes
from workbench.read.table import Column, Table

_MOST_CELLS = 500_000_000


def basket_weights(
    table: Table, owner: Column, name: Name, options: Options, notes: Notes
) -> Array:
    column = per_basket(table[name], owner)
    weights = amounts_of(replace(table, columns=[column]), column.name, -1, options, notes)
    is_whole = (weights >= 0) & (weights == np.floor(weights))
    if not is_whole.all():
        reason = f"{column.name!r} holds {column.cells(~is_whole)[0]!r}, not a whole number."
        raise Doubt(reason, [{"weight": False}] if options.weight is None else [])
    if len(weights) and weights.mean() * len(table) * len(table.all_columns) > _MOST_CELLS:
        raise InputError(f"The weights pass the limit of {_MOST_CELLS:,} cells. Scale them down.")
    notes.add(f"Baskets that the weights in {column.name!r} stand for", weights.sum())
    return weights.astype(np.int64)


def repeat_baskets(
    table: Table, owner: Column, attributes: list[Column], copies: Array
) -> tuple[Table, Column, list[Column]]:
    """The same three things for so many copies of each basket, which may be none."""
    copies = copies.astype(np.int64)
    row_copies = copies[owner.codes]
    baskets = np.repeat(np.arange(len(copies)), copies)
    rows = np.repeat(np.arange(len(table)), row_copies)
    which_copy = np.arange(len(rows)) - offsets(row_copies)[rows]
    codes = offsets(copies)[owner.codes[rows]] + which_copy
    ids = [owner.values[at] for at in baskets.tolist()]
    return table.take(rows), Column(None, codes, ids), [c.take(baskets) for c in attributes]
