"""Counts pairs and given itemsets in one run of baskets."""

from collections.abc import Callable, Iterator
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Array, offsets, run_bounds, spans
from workbench.kernels.machine import LANES, aligned_words
from workbench.kernels.projection import index_baskets, new_buffer
from workbench.kernels.support_counts import (
    WIDEST,
    Shelf,
    count_pairs,
    fill_blocks,
    tally,
    tally_blocks,
)
from workbench.threads import parallel_map
from workbench.transactions import Transactions

_TASK_WORK = 100_000_000  # Vector operations or entries read: well under a second.
_SMALLEST_TASK = 300_000
_TASK_PAIRS = 1 << 20
_MATRIX_WORDS = 1 << 17


class Pairs(NamedTuple):
    """The pairs whose first rank is in `roots`: rows of two ranks and a count, by first rank."""

    roots: range
    rows: Array


class Tally(NamedTuple):
    """Among the baskets with each set's first item: those with all the rest, and with none."""

    every: Array
    none: Array
    example: Array

    @staticmethod
    def zeros(size: int, none: bool, example: bool) -> "Tally":
        return Tally(*(np.zeros(size * wanted, np.int32) for wanted in (True, none, example)))


class Baskets:
    """A run of a database's baskets, numbered from 0. It shares the database's memory."""

    def __init__(self, db: Transactions, rows: slice) -> None:
        self.indptr, self.n_items = db.indptr[rows.start : rows.stop + 1], db.n_items
        self.indices, self.n_entries = db.indices, int(self.indptr[-1] - self.indptr[0])
        self.item_counts = db.item_counts
        if len(self) < len(db):
            entries = db.indices[self.indptr[0] : self.indptr[-1]]
            self.item_counts = np.bincount(entries, minlength=db.n_items)

    def __len__(self) -> int:
        return len(self.indptr) - 1


class RunCounter:
    """Counts in bitsets of whole items or, for sparse data, in each first item's own baskets."""

    def __init__(self, db: Baskets, threads: int) -> None:
        self.db, self.threads = db, threads
        self._row_work = 10 + 2 * db.n_entries / max(len(db), 1)

    @cached_property
    def _holders(self) -> tuple[Array, Array]:
        """Each item's baskets, and then all the baskets."""
        db = self.db
        starts = offsets(np.append(db.item_counts, len(db)))
        holders = np.empty(starts[-1], np.int32)
        index_baskets(db.indptr, db.indices, starts.copy(), holders)
        holders[starts[-2] :] = np.arange(len(db), dtype=np.int32)
        return starts, holders

    @cached_property
    def _shelf(self) -> Shelf:
        """Its room is twice the data's own. Only the part that is used takes memory."""
        words = aligned_words(LANES + self.db.n_entries)
        words[0] = 0
        entry_of = np.zeros(self.db.n_items + 1, np.int64)
        return Shelf(words, np.array([LANES], np.int64), entry_of, entry_of)

    @cached_property
    def _blocks(self) -> Array:
        """A bitset for every item, cut into blocks of baskets."""
        db, rows = self.db, np.arange(len(self.db), dtype=np.int32)
        width = min(WIDEST, (len(db) // 512 + 1) * LANES)
        shape = -(-len(db) // (64 * width)), db.n_items + 1, width
        blocks, columns = aligned_words(prod(shape)).reshape(shape), np.arange(db.n_items + 1)

        def fill(part: slice) -> None:
            baskets = db.indptr, db.indices, rows[64 * width * part.start :]
            fill_blocks(*baskets, columns, new_buffer(db.n_items), blocks[part])

        work = np.full(len(blocks), 64 * width * self._row_work)
        parallel_map(fill, self._tasks(work), self.threads, "Counting")
        return blocks

    def _prefers_blocks(self, n_intersections: float, work_by_rows: float) -> bool:
        """Whether whole bitsets would be quicker than reading rows, and no larger than the data."""
        db = self.db
        if db.n_items * (len(db) // 64 + LANES) > db.n_entries + _MATRIX_WORDS:
            return False
        # Filling is done once, and serves later counts too.
        filling = 0 if "_blocks" in self.__dict__ else len(db) * self._row_work / 2
        return filling + n_intersections * _intersection_work(len(db)) < work_by_rows

    def pairs(self, order: Array, min_count: Callable[[], int]) -> Iterator[Pairs]:
        db, n_later = self.db, np.arange(len(order))[::-1]
        rank = np.full(db.n_items, -1)
        rank[order] = np.arange(len(order))
        work = db.item_counts[order] * self._row_work / 2
        if self._prefers_blocks(n_later.sum(), work.sum()):
            for roots in spans(n_later, _TASK_PAIRS):
                first, second = np.nonzero(np.arange(len(order)) > np.c_[roots])
                ranks = np.column_stack([first + roots.start, second])
                counts = self._tally_blocks(order[ranks].astype(np.int32), False).every
                rows = np.column_stack([ranks, counts]).astype(np.int32)
                yield Pairs(range(roots.start, roots.stop), rows[counts >= min_count()])
            return

        source = db.indptr, db.indices, *self._holders
        most_pairs = np.minimum(n_later, db.item_counts[order] * np.diff(db.indptr).max(initial=0))

        def count(roots: slice) -> Array:
            out = np.empty((most_pairs[roots].sum() + 1, 3), np.int32)
            scratch = new_buffer(db.n_items), np.zeros((2, db.n_items + 1), np.int64)
            return out[: count_pairs(*source, order[roots], rank, min_count(), *scratch, out)]

        tasks = spans(np.maximum(work / self._task_work(work), most_pairs / _TASK_PAIRS), 1)
        for start in range(0, len(tasks), 2 * self.threads):
            wave = tasks[start : start + 2 * self.threads]
            counted = parallel_map(count, wave, self.threads, "Counting pairs")
            for roots, rows in zip(wave, counted, strict=True):
                yield Pairs(range(roots.start, roots.stop), rows)

    def tally(self, sets: Array, none: bool, example: bool) -> Tally:
        db, groups, steps = self.db, run_bounds(sets[:, 0]), 2 + 2 * none
        n_sets, n_rows = np.diff(groups), np.append(db.item_counts, len(db))[sets[groups[:-1], 0]]
        group_work = n_sets * steps * _intersection_work(n_rows) + n_rows * self._row_work
        if not example and self._prefers_blocks(len(sets) * steps, group_work.sum()):
            return self._tally_blocks(sets, none)
        source = db.indptr, db.indices, *self._holders
        counted = Tally.zeros(len(sets), none, example)
        shelf = self._shelf._replace(found_at=self._shelf.put_at.copy())

        def count(rows: slice) -> None:
            most_columns = min(db.n_items + 1, sets[rows].size) + 2 * sets.shape[1]
            matrix = aligned_words(_MATRIX_WORDS + LANES * most_columns)
            numbering = np.full((2, db.n_items + 1), -1)
            scratch = *numbering, new_buffer(db.n_items), matrix, shelf
            tally(*source, sets[rows], *scratch, *(column[rows] for column in counted))

        work = np.repeat(group_work / n_sets, n_sets)
        parallel_map(count, self._tasks(work), self.threads, "Counting")
        return counted

    def _tally_blocks(self, sets: Array, none: bool) -> Tally:
        blocks, counted = self._blocks, Tally.zeros(len(sets), none, False)

        def count(rows: slice) -> None:
            scratch = np.arange(self.db.n_items + 1), aligned_words(2 * sets.shape[1] * WIDEST)
            tally_blocks(blocks, sets[rows], *scratch, counted.every[rows], counted.none[rows])

        work = np.full(len(sets), (2 + 2 * none) * _intersection_work(len(self.db)))
        parallel_map(count, self._tasks(work), self.threads, "Counting")
        return counted

    def _tasks(self, work: Array) -> list[slice]:
        return spans(work, self._task_work(work))

    def _task_work(self, work: Array) -> float:
        return min(max(work.sum() * 0.501 / self.threads, _SMALLEST_TASK), _TASK_WORK)


def _intersection_work(n_rows: Any) -> Any:
    return n_rows / 512 + 8
