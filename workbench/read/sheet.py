"""Named columns, the form that every file and frame takes before its layout is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.read.baskets import Entries, FlatLists, number
from workbench.read.lists import is_collection, is_missing
from workbench.read.names import find_column
from workbench.read.spelling import trim_all

# How many of a column's values show what kind it holds.
SAMPLE_VALUES = 1000


@dataclass(eq=False)
class Column:
    """Row r holds `values[codes[r]]`, or nothing if its code is -1.

    Each value is stored once, so work on text costs the same however many rows repeat it. Only
    where the cells are lists of items may a value be stored twice.
    """

    name: Any
    codes: Array
    values: Sequence[Any]
    is_index: bool = False
    is_nominal: bool = False
    holds_lists: bool = False

    def __post_init__(self) -> None:
        if len(self.values) < 128:  # One-hot data may have thousands of columns.
            self.codes = self.codes.astype(np.int8, copy=False)

    @classmethod
    def of(cls, name: Any, cells: Iterable[Any]) -> Column:
        """A column of Python objects."""
        listed = list(cells)
        if any(map(is_collection, listed)):
            filled = np.array([is_collection(cell) or not is_missing(cell) for cell in listed])
            return cls(name, np.arange(len(listed)), listed, holds_lists=True).keep(
                filled, blank_rest=True
            )
        return cls(name, *number(None if is_missing(cell) else cell for cell in listed))

    @property
    def is_distinct(self) -> bool:
        """Whether every row has a value of its own."""
        return len(self.values) == len(self.codes)

    def cells(self) -> list[Any]:
        return list(map([*self.values, None].__getitem__, self.codes.tolist()))

    def where(self, test: Callable[[Any], Any], blank: bool = False) -> Array:
        """For each row, whether its value passes the test."""
        return np.array([*map(test, self.values), blank], np.bool_)[self.codes]

    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))

    def map(self, change: Callable[[Any], Any]) -> Column:
        return self.renamed(list(map(change, self.values)))

    def without(self, test: Callable[[Any], Any]) -> Column:
        """With the values that pass the test left blank."""
        if not any(map(test, self.values)):
            return self
        return self.map(lambda value: None if test(value) else value)

    def renamed(self, changed: list[Any]) -> Column:
        """With a new name for each value. Equal names are merged, and None leaves a cell blank."""
        if changed == self.values:
            return self
        codes, values = number(changed)
        return replace(self, codes=np.append(codes, np.int32(-1))[self.codes], values=values)

    def keep(self, rows: Any, blank_rest: bool = False) -> Column:
        """Only the given rows, and only the values that they hold."""
        codes = np.where(rows, self.codes, -1) if blank_rest else self.codes[rows]
        if isinstance(self.values, FlatLists):
            return replace(self, codes=codes)
        used = np.zeros(len(self.values) + 1, np.bool_)
        used[codes] = True
        if used[:-1].all():
            return replace(self, codes=codes)
        new_code = np.cumsum(used, dtype=np.int32) - 1
        new_code[-1] = -1
        values = list(compress(self.values, used.tolist()))
        return replace(self, codes=new_code[codes], values=values)

    def entries(self) -> Entries:
        """Each filled cell, as an item of its row."""
        rows = np.arange(len(self.codes), dtype=np.int32)
        filled = slice(None) if self.codes.min(initial=0) >= 0 else self.codes >= 0
        return Entries(rows[filled], self.codes[filled], self.values)


@dataclass
class Sheet:
    """Columns of one length. `surplus` holds the cells of rows that run past the header."""

    columns: list[Column]
    from_file: bool = False
    surplus: Sequence[Column] = ()
    separator: str = ","

    def __len__(self) -> int:
        return len(self.columns[0].codes) if self.columns else 0

    @property
    def names(self) -> list[Any]:
        return [column.name for column in self.columns]

    def __getitem__(self, name: Any) -> Column:
        return self.columns[find_column(self.names, name)]

    def row(self, position: int) -> list[Any]:
        """The filled cells of one row."""
        columns = [*self.columns, *self.surplus]
        return [c.values[c.codes[position]] for c in columns if c.codes[position] >= 0]

    def keep(self, rows: Array) -> Sheet:
        if rows.all():
            return self
        columns = [column.keep(rows) for column in self.columns]
        return replace(self, columns=columns, surplus=[c.keep(rows) for c in self.surplus])

    def tidy(self, column: Column) -> Column:
        """A column whose text is trimmed if it came from a file. Empty text is a blank cell."""
        if column.holds_lists:
            return column
        return (
            column.renamed(trim_all(column.values))
            if self.from_file
            else column.without(lambda value: value == "")
        )


def any_filled(columns: Iterable[Column], n_rows: int) -> Array:
    filled = np.zeros(n_rows, np.bool_)
    for column in columns:
        filled |= column.codes >= 0
    return filled
