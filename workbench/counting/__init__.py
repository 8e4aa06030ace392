"""Counts of pairs and of given itemsets. They add up across parts of a database."""

from collections.abc import Callable, Iterator
from functools import singledispatch
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.arrays import Array, offsets, spans
from workbench.counting.runs import Baskets, Pairs, RunCounter, Tally
from workbench.patterns.sets import Sets
from workbench.threads import thread_count
from workbench.transactions import Transactions

__all__ = ["Counter", "Pairs", "Tally", "closures", "count_sets", "count_violations", "counter_for"]

_RUN_ENTRIES = 3 << 19
_ENTRIES_PER_ITEM = 256  # A run is long enough to outweigh its own cost for each item.
_FEW_ITEMS = 2048
_BATCH = 1 << 20


class Counter:
    """Counts in the baskets of this process.

    A basket is read once for each of its items. So large data is taken in runs that fit in the
    processor's cache, which keeps the time in proportion to the baskets.
    """

    def __init__(self, db: Transactions, threads: int | None = None) -> None:
        self.db, self.threads = db, thread_count(threads)
        run_entries = max(_RUN_ENTRIES, _ENTRIES_PER_ITEM * db.n_items)
        self._rows = spans(np.diff(db.indptr), run_entries) or [slice(0, 0)]
        self._runs = [RunCounter(Baskets(db, rows), self.threads) for rows in self._rows]

    def pairs(self, order: Array, min_count: Callable[[], int]) -> Iterator[Pairs]:
        """The pairs of the items in `order` that occur together, by their ranks in it.

        `min_count` is asked anew for each batch, so the caller can raise it along the way.
        """
        if len(self._runs) == 1:
            yield from self._runs[0].pairs(order, min_count)
        elif len(order) > _FEW_ITEMS:  # Too many pairs to hold their sums.
            whole = Baskets(self.db, slice(0, len(self.db)))
            yield from RunCounter(whole, self.threads).pairs(order, min_count)
        else:
            sums = np.zeros(len(order) ** 2, np.int32)
            for run in self._runs:
                for _, rows in run.pairs(order, lambda: 1):
                    np.add.at(sums, rows[:, 0] * np.intp(len(order)) + rows[:, 1], rows[:, 2])
            kept = np.flatnonzero(sums >= min_count())
            rows = np.column_stack([*np.divmod(kept, len(order)), sums[kept]]).astype(np.int32)
            yield Pairs(range(len(order)), rows)

    def tally(self, sets: Array, *, none: bool = False, example: bool = False) -> Tally:
        """Count sets of two or more codes. Rows with a common prefix should be adjacent.

        The first code is an item that is present, or `n_items` for all the baskets.
        """
        total = self._runs[0].tally(sets, none, example)
        for rows, run in zip(self._rows[1:], self._runs[1:], strict=True):
            counted = run.tally(sets, none, example)
            total.every[:] += counted.every
            total.none[:] += counted.none
            if example:
                np.copyto(total.example, counted.example + rows.start, where=counted.every > 0)
        return total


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
            for positions, arranged in rarest_first(db, matrix):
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
        for places, arranged in rarest_first(db, doubled):
            for span in spans(np.full(len(places), len(db.indices) / len(db)), _BATCH):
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


def rarest_first(db: Any, matrix: Array) -> Iterator[tuple[Array, Array]]:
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
