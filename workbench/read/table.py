"""The table of cells that every source becomes, and the lists of items that it gives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Array, offsets
from workbench.errors import InputError, did_you_mean
from workbench.kernels.parsing import place_items, renumber
from workbench.load_options import Layout, Name
from workbench.read.names import matching
from workbench.read.notes import quoted

# Text from a file, or any value from a frame.
Cell = Any
# How many rows, or distinct values, show what a table holds.
SAMPLE = 1000


@dataclass(eq=False)
class Column:
    """Row r holds `values[codes[r]]`, or nothing if its code is -1.

    Each value is stored once, so work on text costs the same however many rows repeat it. Where
    cells are lists of items, each value is the number of a row of `lists`.
    """

    name: Name
    codes: Array
    values: Sequence[Cell]
    lists: Lists | None = None
    is_index: bool = False
    is_nominal: bool = False
    is_nested: bool = False

    def __post_init__(self) -> None:
        if len(self.values) < 128:  # One-hot data may have thousands of columns.
            self.codes = self.codes.astype(np.int8, copy=False)

    @classmethod
    def of(cls, name: Name, cells: Iterable[Cell]) -> Column:
        """A column of hashable cells, in which None is blank."""
        code_of: dict[Cell, int] = defaultdict(count().__next__, {None: -1})
        return cls(name, np.fromiter(map(code_of.__getitem__, cells), np.int32), list(code_of)[1:])

    @property
    def filled(self) -> Array:
        return self.codes >= 0

    @property
    def is_distinct(self) -> bool:
        return len(self.values) == len(self.codes)

    def cells(self, rows: Array | slice = slice(None)) -> list[Cell]:
        return [self.values[code] if code >= 0 else None for code in self.codes[rows].tolist()]

    def counts(self) -> Array:
        return np.bincount(self.codes[self.filled], minlength=len(self.values))

    def where(self, test: Callable[[Cell], object], blank: bool = False) -> Array:
        """For each row, whether its value passes the test."""
        return np.array([*map(test, self.values), blank], np.bool_)[self.codes]

    def renamed(self, names: list[Cell]) -> Column:
        """With a new name for each value. Equal names are merged, and None leaves a cell blank."""
        if names == self.values:
            return self
        new = Column.of(None, [*names, None])
        return replace(self, codes=new.codes[self.codes], values=new.values)

    def without(self, test: Callable[[Cell], object]) -> Column:
        return self.renamed([None if test(value) else value for value in self.values])

    def take(self, rows: Array | slice, blank: Array | None = None) -> Column:
        """The given rows, and only the values that they hold. `blank` marks rows to empty."""
        codes = self.codes[rows].astype(np.int32)
        if blank is not None:
            codes[blank] = -1
        used = renumber(codes, len(self.values))
        return replace(self, codes=codes, values=list(map(self.values.__getitem__, used.tolist())))

    def entries(self) -> Entries:
        """The items of each row: its cell, or the members of its list."""
        if self.is_nested:
            raise InputError(f"Column {self.name!r} holds {self.values[0]!s:.60}, not plain items.")
        filled = self.filled
        rows = np.arange(len(filled), dtype=np.int32)
        if self.lists is None:
            return Entries(rows, self) if filled.all() else Entries(rows[filled], self.take(filled))
        own = self.lists.take(np.asarray(self.values, np.int64)[self.codes[filled]])
        return own.entries()._replace(rows=np.repeat(rows[filled], own.sizes))


class Entries(NamedTuple):
    """Row `rows[i]` holds item i, which is worth `amounts[i]`."""

    rows: Array
    items: Column
    amounts: Array | None = None


@dataclass(eq=False)
class Lists:
    """Rows of any length, such as a file's lines or baskets: `items[indptr[r]:indptr[r + 1]]`."""

    indptr: Array
    items: Column
    amounts: Array | None = None

    @classmethod
    def of(cls, rows: Sequence[Sequence[Cell]]) -> Lists:
        sizes = np.fromiter(map(len, rows), np.int64)
        return cls(offsets(sizes), Column.of(None, (cell for row in rows for cell in row)))

    @classmethod
    def gather(cls, n_rows: int, parts: Sequence[Entries]) -> Lists:
        """Sort entries into their rows. Parts that share a label share that item."""
        labels = Column.of(None, (label for part in parts for label in part.items.values))
        code_of = np.split(labels.codes, np.cumsum([len(part.items.values) for part in parts]))
        sizes = np.zeros(n_rows, np.int64)
        for part in parts:
            np.add.at(sizes, part.rows, 1)
        indptr = offsets(sizes)

        def placed(arrays: Iterable[Array]) -> Array:
            next_place, result = indptr.copy(), np.empty(indptr[-1], np.int32)
            for part, array in zip(parts, arrays, strict=True):
                rows = part.rows.astype(np.int32, copy=False)
                place_items(rows, array.astype(np.int32, copy=False), next_place, result)
            return result

        codes = placed(own[part.items.codes] for part, own in zip(parts, code_of, strict=False))
        lists = cls(indptr, Column(None, codes, labels.values))
        if parts and parts[0].amounts is not None:  # Later parts are attributes, worth nothing.
            places = [np.arange(len(parts[0].rows)), *(np.full(len(p.rows), -1) for p in parts[1:])]
            lists.amounts = np.append(parts[0].amounts, 0)[placed(places)]
        return lists

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __bool__(self) -> bool:
        return True

    @property
    def sizes(self) -> Array:
        return np.diff(self.indptr)

    def entries(self) -> Entries:
        return Entries(np.repeat(np.arange(len(self)), self.sizes), self.items, self.amounts)

    def texts(self, start: int, stop: int) -> list[list[str]]:
        """Some rows of a file, with "" for an empty cell."""
        ends = self.indptr[start : stop + 1]
        cells = [cell or "" for cell in self.items.cells(slice(ends[0], ends[-1]))]
        return [cells[a:b] for a, b in pairwise((ends - ends[0]).tolist())]

    def filled(self, row: int) -> list[str]:
        return list(filter(None, *self.texts(row, row + 1)))

    def after(self, n_rows: int) -> Lists:
        start = self.indptr[min(n_rows, len(self))]
        items = replace(self.items, codes=self.items.codes[start:])
        return Lists(self.indptr[min(n_rows, len(self)) :] - start, items)

    def take(self, rows: Array, skipped: int = 0) -> Lists:
        """The given rows, each without its first `skipped` cells."""
        sizes = np.maximum(self.sizes[rows] - skipped, 0)
        indptr = offsets(sizes)
        places = np.repeat(self.indptr[rows] + skipped - indptr[:-1], sizes) + np.arange(indptr[-1])
        amounts = None if self.amounts is None else self.amounts[places]
        return Lists(indptr, self.items.take(places), amounts)

    def without_blanks(self) -> Lists:
        if (filled := self.items.filled).all():
            return self
        return Lists(offsets(filled)[self.indptr], self.items.take(filled))

    def as_column(self, name: Name, filled: Array | bool = True) -> Column:
        codes = np.where(filled, np.arange(len(self), dtype=np.int32), np.int32(-1))
        return Column(name, codes, range(len(self)), lists=self)


@dataclass
class Table:
    """Columns of one length. `rest` holds, as lists, the cells of each row that have no column.

    `layout` and `weight` are set where the source implies them. `blanks` were read as empty.
    """

    columns: list[Column]
    rest: Column | None = None
    from_file: bool = False
    has_header: bool = True
    separator: str | None = None
    layout: Layout | None = None
    weight: Name = None
    blanks: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.all_columns[0].codes) if self.all_columns else 0

    def __getitem__(self, name: Name) -> Column:
        found = matching(self.names, name)
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are called {name!r}. Rename all but one.")
        if not found:
            raise InputError(
                f"No column is called {name!r}.{did_you_mean(name, self.names)} "
                f"The columns are {quoted(self.names, 20) or 'not named'}."
            )
        return self.columns[found[0]]

    @property
    def names(self) -> list[Name]:
        return [column.name for column in self.columns]

    @property
    def all_columns(self) -> list[Column]:
        return self.columns if self.rest is None else [*self.columns, self.rest]

    def changed(self, change: Callable[[Column], Column]) -> Table:
        columns = list(map(change, self.columns))
        return replace(self, columns=columns, rest=self.rest and change(self.rest))

    def take(self, rows: Array) -> Table:
        if rows.dtype == np.bool_ and rows.all():
            return self
        return self.changed(lambda column: column.take(rows))


def any_filled(columns: Iterable[Column], n_rows: int) -> Array:
    filled = np.zeros(n_rows, np.bool_)
    for column in columns:
        filled |= column.filled
    return filled
