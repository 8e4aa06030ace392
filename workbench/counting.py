"""Counts of pairs and of given itemsets. They add up across parts of a database."""

from collections.abc import Callable, Iterator
from functools import cached_property, singledispatch
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from workbench.driver import parallel_map, thread_count
from workbench.kernels.counting import SPARE_COLUMNS, count_pairs, tally
from workbench.kernels.jit import Array
from workbench.kernels.machine import LANES, aligned_words
from workbench.kernels.rows import index_baskets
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


class Counter:
    """Counts in the baskets of this process."""

    def __init__(self, db: Transactions, threads: int | None = None) -> None:
        self.db, self.threads = db, thread_count(threads)
        self._basket_size = len(db.indices) / max(len(db), 1)

    @cached_property
    def _holders(self) -> tuple[Array, Array]:
        """Each item's baskets, and then all the baskets."""
        db = self.db
        starts = offsets(np.append(db.item_counts, len(db)))
        holders = np.empty(starts[-1], np.int32)
        index_baskets(db.indptr, db.indices, starts.copy(), holders)
        holders[starts[-2] :] = np.arange(len(db), dtype=np.int32)
        return starts, holders

    def pairs(self, order: Array, min_count: Callable[[], int]) -> Iterator[Pairs]:
        """The pairs of the items in `order` that occur together, by their ranks in it.

        `min_count` is asked anew for each batch, so the caller can raise it along the way.
        """
        db, (starts, holders) = self.db, self._holders
        rank = np.full(db.n_items, -1)
        rank[order] = np.arange(len(order))
        counts, longest = db.item_counts[order], np.diff(db.indptr).max(initial=0)
        most_pairs = np.minimum(np.arange(len(order))[::-1], counts * longest)
        work = counts * (self._basket_size + 20)

        def count(roots: slice) -> Array:
            out = np.empty((most_pairs[roots].sum() + 1, 3), np.int32)
            scratch = np.zeros((2, db.n_items + 1), np.int64)
            source = db.indptr, db.indices, starts, holders
            return out[: count_pairs(*source, order[roots], rank, min_count(), scratch, out)]

        tasks = spans(np.maximum(work / self._task_work(work, 1), most_pairs / _TASK_PAIRS), 1)
        for first in range(0, len(tasks), 2 * self.threads):
            wave = tasks[first : first + 2 * self.threads]
            counted = parallel_map(count, wave, self.threads, "Counting pairs")
            for roots, rows in zip(wave, counted, strict=True):
                yield Pairs(range(roots.start, roots.stop), rows)

    def tally(self, sets: Array, *, none: bool = False, example: bool = False) -> Tally:
        """Count sets of two or more codes. Rows with a common prefix should be adjacent.

        The first code is an item that is present, or `n_items` for all the baskets.
        """
        db, (n_sets, length) = self.db, sets.shape
        counted = Tally(*(np.zeros(n_sets * wanted, np.int32) for wanted in (True, none, example)))
        # Reading all baskets once pays if that is less work than reading each first item's own.
        groups = run_bounds(sets[:, 0])
        n_rows = np.append(db.item_counts, len(db))[sets[groups[:-1], 0]]
        steps, row_work = 2 + 2 * none, 2 * self._basket_size + 20
        group_work = np.diff(groups) * steps * (n_rows / 512 + 8) + n_rows * row_work
        work = np.repeat(group_work / np.diff(groups), np.diff(groups))
        shared_work, fill_work = steps * (len(db) / 512 + 8), len(db) * row_work
        if n_sets * shared_work + self.threads * fill_work < group_work.sum():
            index = np.empty(0, np.int64), np.arange(len(db), dtype=np.int32)
            work = np.full(n_sets, shared_work)
            tasks = spans(work, max(self._task_work(work, 1), fill_work))
        else:
            index, tasks = self._holders, spans(work, self._task_work(work, 4))

        def count(rows: slice) -> None:
            column_of = np.arange(db.n_items + 1) % SPARE_COLUMNS
            most_columns = min(db.n_items + 1, sets[rows].size) + SPARE_COLUMNS + 2 * length
            matrix = aligned_words(max(_MATRIX_WORDS, LANES * most_columns))
            out = (column[rows] for column in counted)
            tally(db.indptr, db.indices, *index, sets[rows], column_of, matrix, *out)

        parallel_map(count, tasks, self.threads, "Counting")
        return counted

    def _task_work(self, work: Array, per_thread: int) -> float:
        return min(max(work.sum() * 1.001 / self.threads / per_thread, _SMALLEST_TASK), _TASK_WORK)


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
            for span in spans(np.full(len(places), counter._basket_size), 1 << 20):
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
