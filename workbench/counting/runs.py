"""Counts pairs and given itemsets in one run of baskets."""

from collections.abc import Callable, Iterator
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, offsets, run_bounds, spans
from workbench.kernels.machine import LANES, aligned_words
from workbench.kernels.pair_counts import PairSpace, Ranked, count_pairs, rank_baskets
from workbench.kernels.projection import index_baskets, new_buffer
from workbench.kernels.support_counts import (
    WIDEST,
    Index,
    MatrixCache,
    Tally,
    TallySpace,
    fill_blocks,
    tally_blocks,
    tally_by_anchor,
)
from workbench.threads import parallel_map
from workbench.transactions import Transactions

# Work is measured in vector operations or entries read.
_LARGEST_TASK = 100_000_000  # Well under a second.
_SMALLEST_TASK = 600_000  # Enough to be worth a thread.
_INTERSECTION_OVERHEAD = 8
_BASKETS_PER_VECTOR = 64 * LANES
_TASK_PAIRS = 1 << 20
_MATRIX_WORDS = 1 << 17


class Pairs(NamedTuple):
    """The pairs whose first rank is in `roots`: rows of two ranks and a count, by first rank."""

    roots: range
    rows: Array


class Baskets:
    """A run of a database's baskets, numbered from 0. It shares the database's memory."""

    def __init__(self, db: Transactions, rows: slice) -> None:
        self.indptr = db.indptr[rows.start : rows.stop + 1]
        self.indices = db.indices
        self.n_items = db.n_items
        self.n_entries = int(self.indptr[-1] - self.indptr[0])
        self._db = db

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def likely_counts(self) -> Array:
        """About how many of the baskets hold each item, and then how many there are."""
        return np.append(self._db.item_counts, len(self._db)) * (len(self) / max(len(self._db), 1))

    @cached_property
    def item_counts(self) -> Array:
        if len(self) == len(self._db):
            return self._db.item_counts
        return np.bincount(self.indices[self.indptr[0] : self.indptr[-1]], minlength=self.n_items)


class RunCounter:
    """Counts in bitsets of whole items or, for sparse data, in each first item's own baskets."""

    def __init__(self, db: Baskets, threads: int) -> None:
        self.db, self.threads = db, threads
        self._row_work = 10 + 2 * db.n_entries / max(len(db), 1)

    def pairs(self, order: Array, min_count: Callable[[], int]) -> Iterator[Pairs]:
        """As `Counter.pairs`."""
        work = self.db.likely_counts[order] * self._row_work / 2
        if self._prefers_blocks(len(order) * (len(order) - 1) / 2, work.sum()):
            return self._pairs_in_blocks(order, min_count)
        return self._pairs_in_rows(order, min_count, work)

    def tally(self, sets: Array, none: bool, example: bool) -> Tally:
        """As `Counter.tally`."""
        groups = run_bounds(sets[:, 0])
        n_sets = np.diff(groups)
        n_rows = self.db.likely_counts[sets[groups[:-1], 0]]
        steps = _intersections_per_set(none)
        work = n_sets * steps * (n_rows / _BASKETS_PER_VECTOR + _INTERSECTION_OVERHEAD)
        work += n_rows * self._row_work
        if not example and self._prefers_blocks(len(sets) * steps, work.sum()):
            return self._tally_blocks(sets, none)
        return self._tally_by_anchor(sets, none, example, np.repeat(work / n_sets, n_sets))

    def _prefers_blocks(self, n_intersections: float, work_by_rows: float) -> bool:
        """Whether whole bitsets would be quicker than reading rows, and no larger than the data."""
        db = self.db
        if db.n_items * (len(db) // 64 + LANES) > db.n_entries + _MATRIX_WORDS:
            return False
        # Filling is done once, and serves later counts too.
        filling = 0 if "_blocks" in self.__dict__ else len(db) * self._row_work / 2
        return filling + n_intersections * self._block_work < work_by_rows

    @property
    def _block_work(self) -> float:
        """The work of intersecting two whole bitsets."""
        return len(self.db) / _BASKETS_PER_VECTOR + _INTERSECTION_OVERHEAD

    def _pairs_in_blocks(self, order: Array, min_count: Callable[[], int]) -> Iterator[Pairs]:
        ranks = np.arange(len(order))
        for roots in spans(ranks[::-1], _TASK_PAIRS):
            first, second = np.nonzero(ranks > ranks[roots, None])
            pairs = np.column_stack([first + roots.start, second])
            counts = self._tally_blocks(order[pairs].astype(np.int32), none=False).every
            rows = np.column_stack([pairs, counts]).astype(np.int32)
            yield Pairs(range(roots.start, roots.stop), rows[counts >= min_count()])

    def _pairs_in_rows(
        self, order: Array, min_count: Callable[[], int], work: Array
    ) -> Iterator[Pairs]:
        ranked, counts = self._ranked(order), self.db.item_counts[order]
        evens = 2 * np.arange(counts.max(initial=0), dtype=np.uint32)
        largest_basket = np.diff(self.db.indptr).max(initial=0)
        most_pairs = np.minimum(np.arange(len(order))[::-1], counts * largest_basket)

        def count(roots: slice) -> Pairs:
            out = np.empty((most_pairs[roots].sum() + 1, 3), np.int32)
            counts, seen = np.zeros((2, len(order) + 1), np.int32)
            space = PairSpace(new_buffer(len(order)), counts, seen, evens)
            starts = self._index.starts
            size = count_pairs(starts, ranked, roots.start, roots.stop, min_count(), space, out)
            return Pairs(range(roots.start, roots.stop), out[:size])

        # Tasks run a few at a time, so that the caller can raise `min_count` between them.
        tasks = spans(np.maximum(work / self._task_work(work), most_pairs / _TASK_PAIRS), 1)
        for start in range(0, len(tasks), 2 * self.threads):
            some = tasks[start : start + 2 * self.threads]
            yield from parallel_map(count, some, self.threads, "Counting pairs")

    def _ranked(self, order: Array) -> Ranked:
        n_entries, indptr = self.db.n_entries, self.db.indptr
        entries, stretches = np.empty(n_entries, np.int32), np.empty(2 * n_entries, np.int32)
        ranked = Ranked(order.astype(np.int64), entries, stretches)
        basket_starts = (indptr[:-1] - indptr[0]).astype(np.int32)
        rank_baskets(self._index, np.repeat(basket_starts, 2), ranked)
        return ranked

    def _tally_by_anchor(self, sets: Array, none: bool, example: bool, work: Array) -> Tally:
        n_items, index = self.db.n_items, self._index
        counted = _empty_tally(len(sets), none, example)
        cache = self._cache._replace(found_at=self._cache.put_at.copy())

        def count(rows: slice) -> None:
            most_columns = min(n_items + 1, sets[rows].size) + 2 * sets.shape[1]
            words = aligned_words(_MATRIX_WORDS + LANES * most_columns)
            column_of, item_of = np.full((2, n_items + 1), -1)
            space = TallySpace(column_of, item_of, new_buffer(n_items), words)
            tally_by_anchor(index, sets[rows], space, cache, _part(counted, rows))

        parallel_map(count, self._tasks(work), self.threads, "Counting")
        return counted

    def _tally_blocks(self, sets: Array, none: bool) -> Tally:
        blocks, column_of = self._blocks, np.arange(self.db.n_items + 1)
        counted = _empty_tally(len(sets), none, example=False)

        def count(rows: slice) -> None:
            stack = aligned_words(2 * sets.shape[1] * WIDEST)
            tally_blocks(blocks, sets[rows], column_of, stack, _part(counted, rows))

        work = np.full(len(sets), _intersections_per_set(none) * self._block_work)
        parallel_map(count, self._tasks(work), self.threads, "Counting")
        return counted

    @cached_property
    def _index(self) -> Index:
        db = self.db
        starts = offsets(np.append(db.item_counts, len(db)))
        tids = np.empty(starts[-1], np.int32)
        index_baskets(db.indptr, db.indices, starts.copy(), tids)
        tids[starts[-2] :] = np.arange(len(db), dtype=np.int32)
        return Index(db.indptr, db.indices, starts, tids)

    @cached_property
    def _cache(self) -> MatrixCache:
        """It may grow to twice the size of the data. Only the part that is used takes memory."""
        words = aligned_words(LANES + self.db.n_entries)
        words[0] = 0
        entry_of = np.zeros(self.db.n_items + 1, np.int64)
        return MatrixCache(words, np.array([LANES], np.int64), entry_of, entry_of)

    @cached_property
    def _blocks(self) -> Array:
        """A bitset for every item, cut into blocks of baskets."""
        db = self.db
        width = min(WIDEST, (len(db) // _BASKETS_PER_VECTOR + 1) * LANES)
        block_size = 64 * width
        shape = -(-len(db) // block_size), db.n_items + 1, width
        blocks = aligned_words(prod(shape)).reshape(shape)
        rows, column_of = np.arange(len(db), dtype=np.int32), np.arange(db.n_items + 1)

        def fill(part: slice) -> None:
            from_here, buffer = rows[block_size * part.start :], new_buffer(db.n_items)
            fill_blocks(db.indptr, db.indices, from_here, column_of, buffer, blocks[part])

        work = np.full(len(blocks), block_size * self._row_work)
        parallel_map(fill, self._tasks(work), self.threads, "Counting")
        return blocks

    def _tasks(self, work: Array) -> list[slice]:
        return spans(work, self._task_work(work))

    def _task_work(self, work: Array) -> float:
        """About two tasks for each thread."""
        return min(max(work.sum() * 0.501 / self.threads, _SMALLEST_TASK), _LARGEST_TASK)


def _empty_tally(size: int, none: bool, example: bool) -> Tally:
    return Tally(*(np.zeros(size if wanted else 0, np.int32) for wanted in (True, none, example)))


def _part(tally: Tally, rows: slice) -> Tally:
    return Tally(tally.every[rows], tally.none[rows], tally.example[rows])


def _intersections_per_set(none: bool) -> int:
    """About two for each count, since a set shares all but its last few items with the last set."""
    return 4 if none else 2
