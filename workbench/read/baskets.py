"""Baskets while they are being read, before they become `Transactions`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Array, offsets
from workbench.kernels.parsing import number_keys, place_items


class Entries(NamedTuple):
    """Row `rows[i]` holds the item `labels[codes[i]]`. Entries of row -1 are left out."""

    rows: Array
    codes: Array
    labels: Sequence[Any]

    def moved(self, new_rows: Array) -> Entries:
        return self._replace(rows=new_rows[self.rows])


@dataclass
class Baskets:
    """As in `Transactions`, but labels are in no order and a basket may repeat an item."""

    indptr: Array
    indices: Array
    labels: Sequence[Any]
    ids: Any = None

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def entries(self) -> Entries:
        rows = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.indptr))
        return Entries(rows, self.indices, self.labels)

    def label_counts(self) -> dict[Any, int]:
        counts = np.bincount(self.indices, minlength=len(self.labels))
        return dict(zip(self.labels, counts.tolist(), strict=True))

    def renamed(self, names: Sequence[Any]) -> Baskets:
        """With a new name for each label. Equal names become one item, and None is no item."""
        codes, labels = number(names)
        if len(labels) == len(names):
            return replace(self, labels=labels)
        indices = codes[self.indices]
        gone = np.flatnonzero(indices < 0)
        indptr = self.indptr - np.searchsorted(gone, self.indptr)
        return Baskets(indptr, np.delete(indices, gone), labels, self.ids)

    def without_unused(self) -> Baskets:
        return self.renamed([label if n else None for label, n in self.label_counts().items()])

    def without_rows(self, rows: Sequence[int]) -> Baskets:
        sizes = np.diff(self.indptr)
        kept = np.ones(len(self), np.bool_)
        kept[rows] = False
        indices = self.indices[np.repeat(kept, sizes)]
        return Baskets(offsets(sizes[kept]), indices, self.labels).without_unused()

    def without_empty(self) -> Baskets:
        filled = np.flatnonzero(np.diff(self.indptr))
        if len(filled) == len(self):
            return self
        ids = None if self.ids is None else [self.ids[row] for row in filled.tolist()]
        return Baskets(np.append(0, self.indptr[filled + 1]), self.indices, self.labels, ids)


class FlatLists(Sequence[Any]):
    """Baskets as a sequence of lists, which are made only if asked for."""

    def __init__(self, baskets: Baskets) -> None:
        self.baskets = baskets

    def __len__(self) -> int:
        return len(self.baskets)

    def __getitem__(self, at: Any) -> Any:
        rows = range(len(self))[at]
        if isinstance(rows, range):
            return [self[row] for row in rows]
        start, stop = self.baskets.indptr[rows : rows + 2]
        return [self.baskets.labels[code] for code in self.baskets.indices[start:stop].tolist()]


def number(values: Iterable[Any]) -> tuple[Array, list[Any]]:
    """A code for each value, in order of first sight, and the distinct values. None gives -1."""
    code_of: dict[Any, int] = defaultdict(count().__next__, {None: -1})
    codes = np.fromiter(map(code_of.__getitem__, values), np.int32)
    return codes, list(code_of)[1:]


def renumber(pieces: Sequence[Array], bound: int) -> tuple[Array, Array]:
    """As `number`, for the int32 keys in the pieces, which are all below `bound`."""
    number_of, codes = np.zeros(bound, np.int32), np.empty(sum(map(len, pieces)), np.int32)
    n_seen = start = 0
    for keys in pieces:
        n_seen = number_keys(keys, number_of, n_seen, codes[start:])
        start += len(keys)
    seen = np.flatnonzero(number_of)
    return codes, seen[np.argsort(number_of[seen])]


def assemble(n_baskets: int, parts: Sequence[Entries], ids: Any = None) -> Baskets:
    """Gather entries, in any order, into baskets. Parts that share a label share that item."""
    lengths = np.zeros(n_baskets + 1, np.int64)
    for part in parts:
        np.add.at(lengths, part.rows, 1)
    indptr = offsets(lengths[:-1])
    next_place, indices = indptr.copy(), np.empty(indptr[-1], np.int32)
    codes, labels = number(label for part in parts for label in part.labels)
    for part in parts:
        own, codes = codes[: len(part.labels)], codes[len(part.labels) :]
        rows = np.require(part.rows, np.int32, ["C", "W"])
        place_items(rows, np.append(own, np.int32(-1))[part.codes], next_place, indices)
    return Baskets(indptr, indices, labels, ids)
