"""Counts of pairs and of given itemsets. They add up across parts of a database."""

from collections.abc import Callable, Iterator
from functools import cached_property, singledispatch
from itertools import pairwise
from math import prod
from typing import Any, NamedTuple

import numpy as np

from workbench.driver import parallel_map, thread_count
from workbench.kernels.counting import WIDEST, count_pairs, fill_blocks, tally, tally_blocks
from workbench.kernels.jit import Array
from workbench.kernels.machine import LANES, aligned_words
from workbench.kernels.rows import index_baskets, new_buffer
from workbench.patterns.sets import Sets, run_bounds, spans
from workbench.transactions import Transactions, offsets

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


class Counter:
    """Counts in the baskets of this process."""

    def __init__(self, db: Transactions, threads: int | None = None) -> None:
        self.db, self.threads = db, thread_count(threads)
        self._row_work = 10 + 2 * len(db.indices) / max(len(db), 1)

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
        if db.n_items * (len(db) // 64 + LANES) > len(db.indices) + _MATRIX_WORDS:
            return False
        # Filling is done once, and serves later counts too.
        filling = 0 if "_blocks" in self.__dict__ else len(db) * self._row_work / 2
        return filling + n_intersections * _intersection_work(len(db)) < work_by_rows

    def pairs(self, order: Array, min_count: Callable[[], int]) -> Iterator[Pairs]:
        """The pairs of the items in `order` that occur together, by their ranks in it.

        `min_count` is asked anew for each batch, so the caller can raise it along the way.
        """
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

    def tally(self, sets: Array, *, none: bool = False, example: bool = False) -> Tally:
        """Count sets of two or more codes. Rows with a common prefix should be adjacent.

        The first code is an item that is present, or `n_items` for all the baskets.
        """
        db, groups, steps = self.db, run_bounds(sets[:, 0]), 2 + 2 * none
        n_sets, n_rows = np.diff(groups), np.append(db.item_counts, len(db))[sets[groups[:-1], 0]]
        group_work = n_sets * steps * _intersection_work(n_rows) + n_rows * self._row_work
        if not example and self._prefers_blocks(len(sets) * steps, group_work.sum()):
            return self._tally_blocks(sets, none)
        source = db.indptr, db.indices, *self._holders
        counted = Tally.zeros(len(sets), none, example)

        def count(rows: slice) -> None:
            most_columns = min(db.n_items + 1, sets[rows].size) + 2 * sets.shape[1]
            matrix = aligned_words(max(_MATRIX_WORDS, LANES * most_columns))
            scratch = np.full(db.n_items + 1, -1), new_buffer(db.n_items), matrix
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


@singledispatch
def counter_for(db: Any, threads: int | None = None) -> Any:
    """An object with `Counter`'s `pairs` and `tally`. Each kind of database registers its own."""
    raise ValueError(f"Counting needs baskets, and {db!r} holds none.")


counter_for.register(Transactions, Counter)


def count_sets(db: Any, sets: Sets, threads: int | None = None) -> Array:
    """How many baskets hold each set. A set may name absences."""
    counter, counts = counter_for(db, threads), np.full(len(sets), len(db))
    for rows, matrix in sets.by_length():
        if matrix.shape[1] == 1:
            counts[rows] = db.counts_of(matrix[:, 0])
        elif matrix.shape[1]:
            for positions, arranged in _arrange(db, matrix):
                counts[rows[positions]] = counter.tally(arranged).every
    return counts


def count_violations(db: Any, sets: Sets) -> Array:
    """How many baskets hold some of each set's items, but not all."""
    return len(db) - count_sets(db, sets) - count_sets(db, Sets(sets.indptr, ~sets.items))


@singledispatch
def closures(db: Any, sets: Sets) -> Sets:
    """Each set with all the items that its baskets share. Every set must occur."""
    counter = Counter(db)
    positions, parts = [np.empty(0, np.int64)], []
    for rows, matrix in sets.by_length():
        doubled = np.hstack([matrix, matrix[:, -1:]])  # A tally needs two columns.
        for places, arranged in _arrange(db, doubled):
            for span in spans(np.full(len(places), len(db.indices) / len(db)), _TASK_PAIRS):
                counted = counter.tally(arranged[span], example=True)
                # The closure lies within any one of the baskets, so try each item of one.
                basket = Sets(db.indptr, db.indices).take(counted.example)
                owner = np.repeat(np.arange(len(basket)), basket.lengths)
                tried = np.column_stack([arranged[span][owner], basket.items])
                shared = counter.tally(tried).every == counted.every[owner]
                members = np.sort(owner[shared] << 32 | basket.items[shared])
                parts.append(Sets(offsets(basket.sum(shared)), members.astype(np.int32)))
                positions.append(rows[places[span]])
    return Sets.concatenate(parts).take(np.argsort(np.concatenate(positions)))


def _arrange(db: Any, matrix: Array) -> Iterator[tuple[Array, Array]]:
    """The rows as `tally` wants them, with their positions: each led by its rarest present item."""
    rarest = np.argsort(db.item_counts, kind="stable")
    code_of = np.concatenate([rarest, ~rarest]).astype(np.int32)
    rank = np.empty_like(code_of)
    rank[code_of] = np.arange(len(code_of))
    ranks = np.sort(rank[matrix], axis=1)
    order = Sets.from_matrix(ranks).order(ranks[:, 0])
    codes = code_of[ranks[order]]
    n_led = int(np.count_nonzero(codes[:, 0] >= 0))
    for start, stop in pairwise([0, n_led, len(codes)]):
        if start < stop:
            part = codes[start:stop]
            yield order[start:stop], part if part[0, 0] >= 0 else np.insert(part, 0, db.n_items, 1)
