"""What a basket knows besides its items: the columns that `keep` names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from workbench.errors import InputError
from workbench.load_options import Name, Options
from workbench.read.dates import is_date, read_dates
from workbench.read.notes import Notes
from workbench.read.table import Column, Table
from workbench.read.values import is_number, is_unknown, read_numbers

if TYPE_CHECKING:
    import pandas as pd


def per_basket(column: Column, owner: Column) -> Column:
    """Each basket's value, which must be the same on all of its lines that give one."""
    rows = np.flatnonzero(column.filled)
    row_of = np.full(len(owner.values), -1)
    row_of[owner.codes[rows]] = rows
    differing = rows[column.codes[row_of[owner.codes[rows]]] != column.codes[rows]]
    if len(differing):
        raise InputError(
            f"Column {column.name!r} has several values in basket "
            f"{owner.cells(differing[:1])[0]!r}, so it does not describe a basket."
        )
    return column.take(row_of, blank=row_of < 0)


def basket_details(
    table: Table, owner: Column, names: Sequence[Name], options: Options, notes: Notes
) -> pd.DataFrame:
    """A row for each basket. With `keep=True`, a column that cannot be kept is left out."""
    import pandas as pd

    details = {}
    for name in names:
        try:
            details[name] = _detail(table[name], owner, table, options)
        except InputError:
            if options.keep is not True:
                raise
            notes.add(
                "Columns not kept, as they vary within a basket or are in doubt", None, [name]
            )
    return pd.DataFrame(details, index=pd.RangeIndex(len(owner.values)))


def _detail(column: Column, owner: Column, table: Table, options: Options) -> pd.Series:
    import pandas as pd

    def spread(values: Sequence[object] | pd.Index, cells: Column) -> pd.Series:
        return pd.Series(values).reindex(cells.codes).reset_index(drop=True)

    if column.lists is not None:
        raise InputError(f"Column {column.name!r} holds lists, so it cannot be kept.")
    known = column.without(is_unknown)
    are_texts = set(map(type, known.values)) == {str}
    if known.values and all(map(is_date, known.values)):
        times = read_dates(known, options.day_first) if are_texts else known.values
        if not any(isinstance(time, str) for time in times):
            return spread(pd.to_datetime(times), known).groupby(owner.codes).min()
    if are_texts and all(re.fullmatch(r"\d\d?:\d\d(:\d\d)?", text) for text in known.values):
        clocks = [text if text.count(":") == 2 else f"{text}:00" for text in known.values]
        return spread(pd.to_timedelta(clocks), known).groupby(owner.codes).min()
    # A code such as 007, or one too long for a float, stays text.
    are_numbers = all(is_number(v) and not re.match(r"0\d|\d{16}", str(v)) for v in known.values)
    if are_texts and table.from_file and are_numbers:
        numbers = read_numbers(known.values, options.decimal, table.separator)
        if None not in numbers:
            column = known.renamed([int(n) if n is not None and n % 1 == 0 else n for n in numbers])
    column = per_basket(column, owner)
    return spread(list(column.values), column)
