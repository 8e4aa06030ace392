"""Baskets cut down to the items that some sets use, with equal ones merged.

Millions of sets usually come from a few dozen items, in which the baskets differ in few ways. Then
it is quicker to count each set afresh in short bitsets than to sort the sets by their prefixes.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from workbench.arrays import Array, spans
from workbench.catalogue import Catalogue
from workbench.kernels.machine import LANES, aligned_words
from workbench.kernels.weighted_counts import (
    WeightedBitsets,
    count_weighted,
    count_weighted_rests,
    mark_items,
)
from workbench.patterns.sets import Sets
from workbench.threads import parallel_map
from workbench.transactions import Transactions

_MOST_ITEMS = 512
_FEWEST_SETS = 10_000
_MOST_BASKETS = 1 << 16
_FLAGS_PER_ENTRY = 16  # Merging may take this many times the work of reading the sets.
_TASK_WORDS = 1 << 26


def items_used(db: Catalogue, sets: Sets) -> Array:
    """The items that any of the sets names, as present or as absent."""
    is_used = np.zeros(db.n_items, np.bool_)
    mark_items(sets.items, is_used)
    return np.flatnonzero(is_used)


class MergedBaskets:
    """`weights[r]` baskets hold just those of `items` that `held[r]` flags."""

    def __init__(self, db: Transactions, items: Array) -> None:
        self.items, self._n_items = items, db.n_items
        flags = db.to_sparse()[:, items].astype(np.bool_).toarray()
        packed = np.packbits(flags, axis=1)
        as_bytes = packed.view(f"V{packed.shape[1]}").ravel()
        _, examples, self.weights = np.unique(as_bytes, return_index=True, return_counts=True)
        self.held = flags[examples]

    @classmethod
    def if_worthwhile(cls, db: Catalogue, sets: Sets) -> MergedBaskets | None:
        """The merged baskets, if there are many sets, of few items, and few distinct baskets."""
        if not isinstance(db, Transactions) or len(sets) < _FEWEST_SETS or not len(db):
            return None
        items = items_used(db, sets)
        cost = len(db) * len(items) + 4 * len(db.indices)
        if not 0 < len(items) <= _MOST_ITEMS or cost > _FLAGS_PER_ENTRY * len(sets.items):
            return None
        merged = cls(db, items)
        return merged if len(merged.weights) <= _MOST_BASKETS else None

    def count(self, sets: Sets, threads: int | None = None) -> Array:
        """How many baskets hold each set."""
        counts = np.empty(len(sets), np.int64)

        def count(rows: slice, indptr: Array, scratch: Array) -> None:
            count_weighted(self._bitsets, indptr, sets.items, scratch, counts[rows])

        self._in_parallel(count, sets, threads)
        return counts

    def count_rests(self, sets: Sets) -> Array:
        """For each of `sets.items`, how many baskets hold the rest of its set."""
        counts = np.empty(len(sets.items), np.int32)

        def count(_: slice, indptr: Array, scratch: Array) -> None:
            count_weighted_rests(self._bitsets, indptr, sets.items, scratch, counts)

        self._in_parallel(count, sets, None)
        return counts

    def _in_parallel(
        self, count: Callable[[slice, Array, Array], None], sets: Sets, threads: int | None
    ) -> None:
        width, lengths = len(self._bitsets.shifts), np.diff(sets.indptr)

        def work(rows: slice) -> None:
            scratch = aligned_words((lengths[rows].max() + 1) * width)
            count(rows, sets.indptr[rows.start : rows.stop + 1], scratch)

        parallel_map(work, spans(lengths, _TASK_WORDS // width), threads, "Counting")

    @cached_property
    def _bitsets(self) -> WeightedBitsets:
        """A basket stands once for each bit of its weight, in a word with others of that bit."""
        everyone = np.ones((len(self.held), 1), np.bool_)
        flags = np.hstack([everyone, self.held, ~self.held])
        parts, shifts = [], []
        for shift in range(int(self.weights.max()).bit_length()):
            rows = flags[self.weights >> shift & 1 == 1]
            parts.append(np.pad(rows, [(0, -len(rows) % 64), (0, 0)]))
            shifts += [shift] * (len(parts[-1]) // 64)
        padding = -len(shifts) % LANES
        parts.append(np.zeros((64 * padding, flags.shape[1]), np.bool_))
        words = np.ascontiguousarray(np.packbits(np.vstack(parts), axis=0).T).view(np.int64)
        bits = aligned_words(words.size)
        bits[:] = words.ravel()

        row_of = np.zeros(2 * self._n_items, np.int64)
        row_of[np.concatenate([self.items, ~self.items])] = np.arange(1, flags.shape[1])
        return WeightedBitsets(bits, row_of, np.array(shifts + [0] * padding, np.int64))
