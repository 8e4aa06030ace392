"""Counting on a cluster: each partition is counted by the local kernels, and the counts added."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from operator import getitem

import numpy as np
from dask import delayed
from scipy.sparse import csr_array

from workbench.arrays import Array, offsets, spans
from workbench.cluster.database import Partitioned
from workbench.cluster.tasks import dropped_on_error, each, folded, start
from workbench.counting import Counter, Pairs, Tally, closures, count_sets, counter_for
from workbench.patterns import Sets
from workbench.patterns.set_index import SetIndex
from workbench.search.collective_sets import Collective
from workbench.search.levelwise import Lattice, Level, run_lattice
from workbench.transactions import Transactions

_BATCH_PAIRS = 1 << 18
_BAND_PAIRS = 1 << 22
# The most items, over all its sets, that one pass counts in case later levels need them.
MOST_AHEAD = 1 << 23


class ClusterCounter:
    """Each call is a pass, except that pairs may have been counted in loading."""

    def __init__(self, db: Partitioned, threads: int | None = None) -> None:
        self.db = db

    def pairs(self, order: Array, min_count: Callable[[], int]) -> Iterator[Pairs]:
        first = 0
        for band in self._bands(order, min_count()):
            for span in spans(np.diff(band.indptr), _BATCH_PAIRS):
                cells = band[span].tocoo()
                rows = np.column_stack([cells.row + first + span.start, cells.col, cells.data])
                roots = range(first + span.start, first + span.stop)
                yield Pairs(roots, rows[cells.data >= min_count()].astype(np.int32))
            first += band.shape[0]

    def _bands(self, order: Array, min_count: int) -> Iterator[csr_array]:
        """The upper triangle of the table of pairs, a band of rows at a time.

        Each band is summed apart, since the whole table may be more than one worker can hold.
        """
        db = self.db
        if db.pair_counts is not None:
            yield csr_array(np.triu(db.pair_counts[np.ix_(order, order)], 1))
        elif len(order):
            basket_size = db.item_counts.sum() / len(db)
            sizes = np.minimum(np.arange(len(order))[::-1], db.item_counts[order] * basket_size)
            bands = spans(sizes, max(_BAND_PAIRS, sizes.sum() / db.n_partitions))
            tables = db.scan(_pair_bands, order=order, bands=bands)
            sums = [folded([delayed(getitem)(t, n) for t in tables]) for n in range(len(bands))]
            common = each(_at_least, sums, min_count=min_count)
            with dropped_on_error(start(db.client, common)) as futures:
                yield from (future.result() for future in futures)

    def tally(self, sets: Array, *, none: bool = False) -> Tally:
        return self.tally_all([sets], none)[0]

    def tally_all(self, matrices: Sequence[Array], none: bool) -> list[Tally]:
        """Sets of several lengths, in one pass."""
        if not any(map(len, matrices)):
            return [Tally(*np.empty((3, 0), np.int32)) for _ in matrices]
        return [Tally(*counts) for counts in self.db.total(_tally, matrices=matrices, none=none)]


counter_for.register(Partitioned, ClusterCounter)


def _pair_bands(db: Transactions, order: Array, bands: list[slice]) -> list[csr_array]:
    rows = np.concatenate([rows for _, rows in Counter(db, 1).pairs(order, lambda: 1)])
    table = csr_array((rows[:, 2], (rows[:, 0], rows[:, 1])), shape=(len(order), len(order)))
    return [table[band] for band in bands]


def _at_least(band: csr_array, min_count: int) -> csr_array:
    return band.multiply(band >= min_count).tocsr()


def _tally(db: Transactions, matrices: Sequence[Array], none: bool) -> tuple[Tally, ...]:
    counter = Counter(db, 1)
    return tuple(counter.tally(np.array(sets), none=none) for sets in matrices)


class LookAhead(ClusterCounter):
    """Verifies all the levels of a collective lattice in one pass, as the paper does.

    The unverified lattice holds every candidate that the verified one can come to. So the first
    request for counts grows that from the level in hand, and tallies it whole. If it is too large,
    the pass takes the levels that fit, and the next starts from what those have verified.
    """

    def __init__(self, db: Partitioned, lattice: Collective) -> None:
        super().__init__(db)
        self._lattice, self._length_reached = lattice, 0
        self._known: dict[int, tuple[SetIndex, Tally]] = {}

    def tally(self, sets: Array, *, none: bool = False) -> Tally:
        length = sets.shape[1]
        if length > self._length_reached:
            self._look_ahead()
            self._length_reached = max(self._known, default=length)
        if length not in self._known:
            return super().tally(sets, none=none)
        index, known = self._known[length]
        rows = index.values_of(sets)
        assert rows.min(initial=0) >= 0, "A candidate was not in the unverified lattice."
        return Tally(known.every[rows], known.none[rows], known.example)

    def _look_ahead(self) -> None:
        matrices, self._known = list(self._unverified()), {}
        for sets, counts in zip(matrices, self.tally_all(matrices, none=True), strict=True):
            index = SetIndex(sets.shape[1])
            index.add(sets, np.arange(len(sets)))
            self._known[sets.shape[1]] = index, counts

    def _unverified(self) -> Iterator[Array]:
        """The codes of each further level, for as many whole levels as fit."""
        ahead, room = copy(self._lattice), MOST_AHEAD
        ahead.verify, ahead.levels = False, list(ahead.levels)
        while len(ahead.levels) < ahead.longest:
            parts = []
            for batch in filter(len, ahead.joins(ahead.levels[-1])):
                room -= batch.links.size
                if room < 0:
                    return
                parts.append(ahead.judge(batch))
            if not parts:
                return
            level = Level.drain(parts)
            yield ahead.codes(level)
            ahead.levels.append(level)


@run_lattice.register
def _run_lattice(db: Partitioned, lattice: Lattice) -> Lattice:
    if isinstance(lattice, Collective):
        lattice.counter = LookAhead(db, lattice)
    return lattice.run()


@closures.register
def _closures(db: Partitioned, sets: Sets) -> Sets:
    """An item is in a closure if it is in that of every partition where the set occurs."""
    votes, n_voters = db.total(_closure_votes, sets=sets)
    cells = votes.sorted_indices().tocoo()
    agreed = cells.data == n_voters[cells.row]
    return Sets(offsets(np.bincount(cells.row[agreed], minlength=len(sets))), cells.col[agreed])


def _closure_votes(db: Transactions, sets: Sets) -> tuple[csr_array, Array]:
    occurs = count_sets(db, sets, 1) > 0
    found, lengths = closures(db, sets.take(np.flatnonzero(occurs))), np.zeros(len(sets), np.int64)
    lengths[occurs] = found.lengths
    cells = np.ones(len(found.items), np.int32), found.items, offsets(lengths)
    return csr_array(cells, shape=(len(sets), db.n_items)), occurs.astype(np.int32)
