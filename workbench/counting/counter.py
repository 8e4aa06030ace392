"""The counter that searches use, for baskets here or on a cluster."""

from collections.abc import Callable, Iterator
from functools import singledispatch
from typing import Protocol

import numpy as np

from workbench.arrays import Array, spans
from workbench.catalogue import Catalogue
from workbench.counting.runs import Baskets, Pairs, RunCounter
from workbench.kernels.support_counts import Tally
from workbench.threads import thread_count
from workbench.transactions import Transactions

_RUN_ENTRIES = 3 << 19
_ENTRIES_PER_ITEM = 256  # A run is long enough to outweigh its own cost for each item.
_FEW_ITEMS = 2048


class Counting(Protocol):
    """What a search needs of a counter. `Counter` describes the two calls."""

    def pairs(self, order: Array, min_count: Callable[[], int]) -> Iterator[Pairs]: ...

    def tally(self, sets: Array, *, none: bool = False) -> Tally: ...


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
def counter_for(db: Catalogue, threads: int | None = None) -> Counting:
    """A counter for the database. Each kind of database registers its own."""
    raise ValueError(f"Counting needs baskets, and {db!r} holds none.")


counter_for.register(Transactions, Counter)
