"""Many itemsets as flat arrays of item codes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from workbench.arrays import (
    Array,
    descending_ranks,
    offsets,
    read_only,
    run_bounds,
    sorted_positions,
    spans,
)
from workbench.kernels.ordering import counting_sort, sort_by_labels
from workbench.kernels.tuples import PACKED, fill_tuples
from workbench.labels import Label, Not
from workbench.threads import parallel_map
from workbench.transactions import take_rows

_BATCH = 1 << 18


class Sets:
    """Set s holds the codes `items[indptr[s]:indptr[s + 1]]`, in label order; `~code` is absence.

    `take` only notes which rows were picked, so that sorting and repeating rows copies no items.
    """

    def __init__(self, indptr: Array, items: Array, picked: Array | None = None) -> None:
        self._indptr = read_only(np.require(indptr, np.int64, "C"))
        self._items = read_only(np.require(items, np.int32, "C"))
        self._picked = picked

    def __reduce__(self) -> tuple[type[Sets], tuple[Array, Array]]:
        return Sets, self._flat

    @classmethod
    def from_lists(cls, sets: Sequence[Sequence[int]]) -> Sets:
        ordered = (sorted(codes, key=lambda code: max(code, ~code)) for codes in sets)
        lengths = np.array([len(codes) for codes in sets], np.int64)
        return cls(offsets(lengths), np.fromiter(chain.from_iterable(ordered), np.int32))

    @classmethod
    def from_matrix(cls, matrix: Array) -> Sets:
        """One set for each row, which is already in label order."""
        return cls(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())

    @classmethod
    def concatenate(cls, parts: Sequence[Sets]) -> Sets:
        lengths = np.concatenate([np.empty(0, np.int64), *(part.lengths for part in parts)])
        items = np.concatenate([np.empty(0, np.int32), *(part.items for part in parts)])
        return cls(offsets(lengths), items)

    def __len__(self) -> int:
        return len(self._indptr) - 1 if self._picked is None else len(self._picked)

    def __getitem__(self, row: int | np.integer) -> Array:
        source = range(len(self))[row] if self._picked is None else self._picked[row]
        return self._items[self._indptr[source] : self._indptr[source + 1]]

    @cached_property
    def _flat(self) -> tuple[Array, Array]:
        if self._picked is None:
            return self._indptr, self._items
        indptr, items = take_rows(self._indptr, self._items, self._rows)
        return read_only(indptr), read_only(items)

    @property
    def _rows(self) -> Array:
        if self._picked is None:
            return np.arange(len(self))
        return np.ascontiguousarray(self._picked, np.int64)

    @property
    def indptr(self) -> Array:
        return self._flat[0]

    @property
    def items(self) -> Array:
        return self._flat[1]

    @property
    def lengths(self) -> Array:
        if self._picked is None:
            return np.diff(self._indptr)
        return self._indptr[1:][self._picked] - self._indptr[self._picked]

    def take(self, rows: Array) -> Sets:
        """The sets at the given positions, none of them negative."""
        picked = rows if self._picked is None else self._picked[rows]
        return Sets(self._indptr, self._items, picked)

    def sum(self, values: Array) -> Array:
        """For each set, the sum of `values`, which has an entry for each of `items`."""
        return np.diff(offsets(values)[self.indptr])

    def holding(self, codes: Sequence[int]) -> Array:
        """For each set, whether it holds all of these distinct codes."""
        return self.sum(np.isin(self.items, codes)) == len(codes)

    def by_length(self) -> Iterator[tuple[Array, Array]]:
        """For each length, the positions of the sets that have it, and their codes as a matrix."""
        lengths = self.lengths
        order, groups = _grouped(lengths)
        for start, stop in pairwise(groups):
            rows = order[start:stop]
            yield rows, self.take(rows).items.reshape(len(rows), lengths[rows[0]])

    def to_tuples(self, labels: Sequence[Label], as_frozensets: bool = False) -> Array:
        """An object array with a tuple, or a frozenset, of labels for each set."""
        rows, n_sources = self._rows, len(self._indptr) - 1
        if len(rows) > n_sources:
            return Sets(self._indptr, self._items).to_tuples(labels, as_frozensets).take(rows)
        if self._items.min(initial=0) < 0:
            labels = [*labels, *map(Not, reversed(labels))]
        addresses = np.fromiter(map(id, labels), np.int64, len(labels))
        tuples, scratch = np.empty(len(rows), object), np.zeros(PACKED, np.int64)
        for start in range(0, len(rows), _BATCH):
            cells, batch = tuples[start:].ctypes.data, rows[start : start + _BATCH]
            sets = self._indptr, self._items, batch
            if not fill_tuples(*sets, addresses, as_frozensets, scratch, cells):
                raise MemoryError
        return tuples

    def order(self, keys: Array) -> Array:
        """Positions that sort the sets by `keys`, which are whole numbers, and then by labels."""
        order, groups = _grouped(keys)
        indptr, items = self._flat
        bits = int(max(items.max(initial=0), ~items.min(initial=0)) + 1).bit_length()

        def sort(bounds: Array) -> None:
            scratch = np.empty(6 * np.diff(bounds).max() + 6, np.int64)
            sort_by_labels(indptr, items, bits, bounds, order, scratch)

        tasks = spans(np.diff(groups), _BATCH // 4)
        parallel_map(sort, (groups[task.start : task.stop + 1] for task in tasks), None, "Sorting")
        return order

    def label_ranks(self, distinct: bool = False) -> Array:
        """Whole numbers that rise with the sets' label order, and are equal for equal sets.

        `distinct` promises that no two of the sets that these were taken from are equal.
        """
        # Many rows may be taken from few sets, so only those few are sorted.
        rows, ranks = self._rows, np.zeros(len(self._indptr) - 1, np.int32)
        ranks[rows] = 1
        used = np.flatnonzero(ranks)
        sources = Sets(self._indptr, self._items, used)
        first = sources.items[sources.indptr[:-1]]
        order = sources.order(np.maximum(first, ~first))
        steps = (
            np.ones(len(used), bool) if distinct else sources.take(order)._differs_from_previous()
        )
        ranks[used[order]] = np.cumsum(steps)
        return ranks[rows]

    def _differs_from_previous(self) -> Array:
        """For each set, whether it differs from the set before it."""
        lengths, items = self.lengths, self.items
        differs = self.sum(items != items[np.arange(len(items)) - np.repeat(lengths, lengths)]) > 0
        differs[1:] |= lengths[1:] != lengths[:-1]
        return differs

    def best_first(self, scores: Array) -> Array:
        """Positions that put the highest score first, then the shorter set, then label order."""
        lengths = self.lengths
        keys = descending_ranks(scores)
        keys *= lengths.max(initial=0) + 1
        keys += lengths
        return self.order(keys)


def _grouped(keys: Array) -> tuple[Array, Array]:
    """Positions that sort the keys, and where each run of equal keys starts and the last ends."""
    if len(keys) < _BATCH or keys.max() > len(keys):
        order = sorted_positions(keys)
        return order, run_bounds(keys[order])
    sizes = np.bincount(keys)
    order = np.empty(len(keys), np.int64)
    counting_sort(keys.astype(np.int64, copy=False), offsets(sizes), order)
    return order, offsets(sizes[sizes > 0])


def in_label_order(codes: Array) -> Array:
    """A matrix of codes with each row sorted by item, whatever the signs."""
    keys = np.maximum(codes, ~codes).astype(np.int64) * 2 + (codes < 0)
    keys.sort(axis=1)
    return ((keys >> 1) ^ -(keys & 1)).astype(np.int32)
