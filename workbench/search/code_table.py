"""A code table over a database: the covers of its baskets, their bits, and changes to it."""

from collections.abc import Iterator
from math import log, log2

import numpy as np

from workbench.arrays import Array, offsets, spans
from workbench.counting.vertical import new_bitsets, vertical_layout
from workbench.kernels.covers import (
    ABSENT,
    CHANGE,
    CODE,
    LAST,
    TOTALS,
    CodeTable,
    Scratch,
    try_changes,
)
from workbench.kernels.machine import LANES, aligned_words
from workbench.kernels.projection import index_baskets
from workbench.kernels.unions import Uses, estimate_unions, index_uses
from workbench.patterns import Sets
from workbench.search.collectors import Overflow
from workbench.threads import parallel_map
from workbench.transactions import Transactions

_SLICE_WORK = 20_000_000  # Entries read between pauses: some milliseconds.
_TASK_PAIRS = 2_000_000
_ROUNDS_AHEAD = 10  # A search that could not afford this many more rounds is refused at once.


class Compressor:
    """Starts with single items alone, and raises `Overflow` once it has done `most_work`.

    `db` must have an entry.
    """

    def __init__(self, db: Transactions, most_work: float = np.inf) -> None:
        self.db, self._most_work, self._vertical = db, most_work, vertical_layout(db)
        codes, totals = np.zeros(db.n_items, CODE), np.zeros(1, TOTALS)
        codes["place"], codes["start"], codes["length"] = LAST, np.arange(db.n_items), 1
        codes["count"] = codes["usage"] = db.item_counts
        codes["item_bits"] = np.log2(len(db.indices) / np.maximum(db.item_counts, 1))
        totals["n_codes"], totals["usage"] = db.n_items, len(db.indices)
        totals["n_used"] = np.count_nonzero(db.item_counts)
        # Turning the tid-lists on their side again puts each basket's items in label order.
        covers = np.empty(len(db.indices), np.int32)
        index_baskets(self._vertical.starts, self._vertical.baskets, db.indptr.copy(), covers)
        self._table = CodeTable(
            totals=totals,
            codes=codes,
            items=np.arange(db.n_items, dtype=np.int32),
            order=np.empty(0, np.int64),
            rarest=np.empty(0, np.int32),
            indptr=db.indptr,
            covers=covers,
            cover_sizes=np.diff(db.indptr),
            log2_of=np.log2(np.maximum(np.arange(len(db) + 1), 1)),
        )
        self._make_room(1, 0)
        self._followers = np.empty((len(covers), 2), np.int32)
        self._common_covers = np.empty(len(covers) + 1, np.int32)

    @property
    def codes(self) -> Array:
        """A record for every code that the table has ever had."""
        return self._table.codes[: self._table.totals["n_codes"][0]]

    @property
    def sets(self) -> Array:
        """The codes of the sets now in the table, in its order."""
        return self._table.order[: self._table.totals["n_sets"][0]].copy()

    @property
    def work(self) -> int:
        return int(self._table.totals["work"][0])

    def itemsets(self, codes: Array) -> Sets:
        return Sets(offsets(self.codes["length"]), self._table.items.copy()).take(codes)

    def bits(self) -> float:
        used = self.codes[self.codes["usage"] > 0]
        usage = used["usage"].astype(np.int64)
        return float(np.sum((usage + 1) * np.log2(usage.sum() / usage) + used["item_bits"]))

    def n_covered_baskets(self) -> int:
        """How many baskets use a set. A cover lists its sets first."""
        starts = self.db.indptr[:-1][self._table.cover_sizes > 0]
        return int(np.count_nonzero(self._table.covers[starts] >= self.db.n_items))

    def try_changes(self, changes: Array, needed: float) -> Iterator[None]:
        """Make in turn each change that then gains over `needed` bits, and fill in their gains.

        The changes are all unions, or all toggles.
        """
        if len(changes) and changes["second"][0] != ABSENT:
            lengths = self.codes["length"]
            n_entries = (lengths[changes["first"]] + lengths[changes["second"]]).sum()
            self._make_room(len(changes), n_entries)
        while len(changes):
            state = self._table, self._vertical, self._scratch
            changes = changes[try_changes(*state, changes, needed, _SLICE_WORK) :]
            self._check_work()
            yield

    def toggle(self, codes: Array, needed: float) -> Array:
        """`try_changes` of `toggles`, run to its end. Returns the gains."""
        changes = toggles(codes)
        for _ in self.try_changes(changes, needed):
            pass
        return changes["gain"]

    def new_codes(self, sets: Sets) -> Array:
        """Give codes to sets of two or more items, without putting them in the table."""
        self._make_room(len(sets), len(sets.items))
        first, start = len(self.codes), self._n_entries
        self._table.totals["n_codes"] += len(sets)
        self._table.items[start : start + len(sets.items)] = sets.items
        added = self.codes[first:]
        added["place"], added["length"] = ABSENT, sets.lengths
        added["start"] = start + sets.indptr[:-1]
        added["item_bits"] = np.add.reduceat(self.codes["item_bits"][sets.items], sets.indptr[:-1])
        return np.arange(first, len(self.codes))

    def best_unions(self, n: int, least_gain: float, threads: int) -> Array:
        """The n unions of highest estimated gain, of those over `least_gain` bits, best first."""
        table, usage = self._table, self.codes["usage"]
        total, n_used = int(table.totals["usage"][0]), int(table.totals["n_used"][0])
        # The slope of the bits in the total usage. A union gains at most this for each of its uses,
        # and log2(total) for a code that it puts out of the table.
        bits_per_use = log2(total) + (total + n_used) / (total * log(2))
        least_usage = max(int((least_gain - log2(total)) / bits_per_use), 1)
        firsts = np.flatnonzero(usage >= least_usage)
        starts = offsets(np.where(usage >= least_usage, usage, 0))
        uses = Uses(starts, self._followers[: starts[-1]], self._common_covers)
        n_pairs = index_uses(table, least_usage, uses, starts.copy())
        work = 4 * n_pairs + 16 * total
        table.totals["work"] += work
        self._check_work(ahead=_ROUNDS_AHEAD * work)

        def best_among(firsts: Array) -> Array:
            scratch = np.zeros((2, len(starts)), np.int64)
            found = np.empty(2 * max(len(starts), n), CHANGE)
            best, bar = found[:0], least_gain
            while len(firsts):
                n_done, size = estimate_unions(
                    table, uses, firsts, bits_per_use, least_usage, bar, scratch, found
                )
                best, firsts = _best([best, found[:size]], n), firsts[n_done:]
                if len(best) == n:
                    bar = float(best["estimate"][-1])
            return best

        if n_pairs < _TASK_PAIRS:
            return best_among(firsts)
        tasks = spans(usage[firsts] * (n_pairs / starts[-1]), _TASK_PAIRS)
        parts = parallel_map(best_among, (firsts[task] for task in tasks), threads, "Pairing")
        return _best(parts, n)

    @property
    def _n_entries(self) -> int:
        return int(self.codes["start"][-1] + self.codes["length"][-1])

    def _check_work(self, ahead: int = 0) -> None:
        if self.work + ahead > self._most_work:
            raise Overflow

    def _make_room(self, n_codes: int, n_entries: int) -> None:
        """For that many more codes, with that many items in all."""
        table, codes = self._table, self.codes
        n_entries += self._n_entries
        if n_entries > len(table.items):
            self._table = table = table._replace(items=_enlarged(table.items, 2 * n_entries))
        if len(codes) + n_codes <= len(table.codes):
            return
        room = 2 * (len(codes) + n_codes)
        self._table = table._replace(
            codes=_enlarged(table.codes, room),
            order=_enlarged(table.order, room),
            rarest=_enlarged(table.rarest, room),
        )
        self._scratch = Scratch(
            takers=np.empty(len(self.db), np.int32),
            bitsets=new_bitsets(2, len(self.db)),
            uncovered=_zero_vectors(self.db.n_items),
            is_loose=np.zeros(self.db.n_items, np.uint8),
            loose=np.empty(self.db.n_items + 1, np.int32),
            users=_zero_vectors(room),
            is_released=np.zeros(room, np.uint8),
            listed=np.empty(room + 1, np.int64),
            touched=np.empty(room + 1, np.int64),
        )


def toggles(codes: Array) -> Array:
    """The changes that take these sets out of the table or, if they are not in it, put them in."""
    changes = np.zeros(len(codes), CHANGE)
    changes["first"], changes["second"] = codes, ABSENT
    return changes


def _best(parts: list[Array], n: int) -> Array:
    unions = np.concatenate(parts, dtype=CHANGE)
    return unions[np.lexsort((unions["second"], unions["first"], -unions["estimate"]))[:n]]


def _zero_vectors(n: int) -> Array:
    words = aligned_words(n * LANES)
    words[:] = 0
    return words


def _enlarged(array: Array, size: int) -> Array:
    larger = np.zeros(size, array.dtype)
    larger[: len(array)] = array
    return larger
