"""What becomes of a search's output: all of it is kept, or the best of it, or only its size."""

from collections.abc import Callable, Iterator
from threading import Lock
from time import monotonic
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, offsets
from workbench.kernels.cubes import Cursor, Listing, Selection, add_to_histogram, expand_cubes
from workbench.kernels.records import new_records
from workbench.patterns import Rows, Sets
from workbench.patterns.ranking import best_itemsets
from workbench.search.query import UNBOUNDED
from workbench.threads import parallel_map

SLICE_WORK = 30_000_000  # Vector operations between a search's pauses: some milliseconds.
CHUNK_INTS = 1 << 18
_SAFE_BYTES = 1 << 30
_SLOW_SECONDS = 1.0
_NO_SET = np.empty(0, np.int64)


class Overflow(Exception):
    """A search passed its limit. The miner turns this into `TooManyPatterns`, with advice."""


class Chunk(NamedTuple):
    """A stream of records (see `kernels.cubes`) that can be read on its own."""

    stream: Array
    n_sets: float
    n_items: float  # In all of those sets together.
    effort: float  # What finding them took, in records written or their equal in steps.


class Shape(NamedTuple):
    """What is needed to read a stream: the wanted lengths, and the most items in a record."""

    shortest: int
    longest: int
    longest_record: int


class Cutoff(NamedTuple):
    """What a set must reach to be of interest: the last three fields of a search's `Goal`."""

    floor: int = 0
    tie_length: int = UNBOUNDED
    tie_item: int = UNBOUNDED


class Collector:
    """Counts sets against a limit. A selective collector raises its cutoff as sets come in."""

    cutoff = Cutoff()
    is_selective = False

    def __init__(self, shape: Shape, limit: float) -> None:
        self.shape, self.limit, self.n_sets = shape, limit, 0.0
        self._lock = Lock()

    @property
    def floor(self) -> int:
        """The lowest count that is still of interest."""
        return self.cutoff.floor

    def add(self, chunk: Chunk) -> None:
        with self._lock:
            self._absorb(chunk)

    def _absorb(self, chunk: Chunk) -> None:
        self.n_sets += chunk.n_sets
        if self.n_sets > self.limit:
            raise Overflow


class Everything(Collector):
    """Keeps the streams as they are. If the search proves slow, it calls `when_slow`, once.

    Long sets can fill memory before they reach the limit. So past `room` bytes it only counts,
    and `chunks` becomes None: the search is then run again if the answer proves to fit.
    """

    def __init__(
        self, shape: Shape, limit: float, room: int, when_slow: Callable[[], None] | None = None
    ) -> None:
        super().__init__(shape, limit)
        self.room = room
        self.chunks: list[Chunk] | None = []
        self._when_slow, self._slow_at = when_slow, monotonic() + _SLOW_SECONDS

    def _absorb(self, chunk: Chunk) -> None:
        super()._absorb(chunk)
        self.room -= chunk.stream.nbytes
        if self.room < 0:
            self.chunks = None
        elif self.chunks is not None and chunk.n_sets:
            self.chunks.append(chunk)
        if self._when_slow and monotonic() > self._slow_at:
            when_slow, self._when_slow = self._when_slow, None
            when_slow()


class Best(Collector):
    """Keeps the first n sets of the result's order. `limit` bounds the effort."""

    is_selective = True

    def __init__(self, shape: Shape, limit: float, n: int) -> None:
        super().__init__(shape, limit)
        self.n = n
        self._last = _NO_SET  # The count and items of the nth best set, once there is one.
        self._kept = [_rows(Sets.from_lists([]), np.empty(0, np.int32))]
        self._n_new = 0

    def _absorb(self, chunk: Chunk) -> None:
        super()._absorb(chunk._replace(n_sets=chunk.effort))
        for rows in self._contenders(chunk):
            self._kept.append(rows)
            self._n_new += len(rows.columns["count"])
            if self._n_new >= (self.n // 4 if len(self._last) else self.n):
                self.rows()

    def _contenders(self, chunk: Chunk) -> Iterator[Rows]:
        """The chunk's sets that rank before the cutoff, in batches. It may rise between them."""
        cursors, cursor = new_records(Cursor)
        scratch = _scratch(self.shape)
        while cursor.position < len(chunk.stream):
            room = int(min(max(self.n, 4096), chunk.n_sets) + cursor.sets_needed)
            out = Listing(
                indptr=np.zeros(room + 1, np.int64),
                items=np.empty(16 * room + cursor.items_needed, np.int32),
                counts=np.empty(room, np.int32),
            )
            wanted = Selection(self.shape.shortest, self.shape.longest, self.n, self._last)
            if n := expand_cubes(chunk.stream, cursors, scratch, wanted, out):
                sets = Sets(out.indptr[: n + 1].copy(), out.items[: out.indptr[n]].copy())
                yield _rows(sets, out.counts[:n].copy())

    def rows(self) -> Rows:
        """The best so far, in order. Once there are n, the last is the cutoff for all others."""
        best = best_itemsets(Rows.concatenate(self._kept), self.n)
        self._kept, self._n_new = [best], len(best.columns["count"])
        if self._n_new == self.n:
            count, last = int(best.columns["count"][-1]), best.sides["itemset"][-1]
            self.cutoff = Cutoff(count, len(last), int(last[0]))
            self._last, self._n_new = np.array([count, *last], np.int64), 0
        return best


class Histogram(Collector):
    """Counts the sets of each count, from the highest count down, as far as `limit` sets allow."""

    is_selective = True

    def __init__(self, shape: Shape, limit: float, highest: int) -> None:
        super().__init__(shape, limit)
        self.by_count = np.zeros(highest + 1)

    def _absorb(self, chunk: Chunk) -> None:
        shortest, longest, _ = self.shape
        add_to_histogram(chunk.stream, shortest, longest, _scratch(self.shape)[0], self.by_count)
        self.n_sets += chunk.n_sets
        if self.n_sets > self.limit:
            at_least = np.cumsum(self.by_count[self.floor :][::-1])
            n_fitting = int(np.searchsorted(at_least, self.limit, side="right"))
            self.cutoff = Cutoff(len(self.by_count) - n_fitting)
            self.n_sets = at_least[n_fitting - 1] if n_fitting else 0.0


def keep_all(
    shape: Shape,
    limit: int,
    search: Callable[[Collector], None],
    when_slow: Callable[[], None] | None = None,
) -> list[Chunk]:
    """All that a search finds, in compact form."""
    room = _SAFE_BYTES
    while True:
        found = Everything(shape, limit, room, when_slow)
        search(found)
        if found.chunks is not None:
            return found.chunks
        room, when_slow = 2 * (room - found.room), None


def expand(shape: Shape, chunks: list[Chunk]) -> Rows:
    """Every set of the streams, in no particular order."""
    first_set = offsets(np.array([chunk.n_sets for chunk in chunks], np.int64))
    indptr = np.empty(first_set[-1] + 1, np.int64)
    indptr[first_set] = offsets(np.array([chunk.n_items for chunk in chunks], np.int64))
    items, counts = np.empty(indptr[-1], np.int32), np.empty(first_set[-1], np.int32)
    wanted = Selection(shape.shortest, shape.longest, UNBOUNDED, _NO_SET)

    def fill(number: int) -> None:
        out = Listing(indptr[first_set[number] :], items, counts[first_set[number] :])
        cursors, _ = new_records(Cursor)
        expand_cubes(chunks[number].stream, cursors, _scratch(shape), wanted, out)

    parallel_map(fill, range(len(chunks)), None, "Listing")
    return _rows(Sets(indptr, items), counts)


def best_of(shape: Shape, chunks: list[Chunk], n: int) -> Rows:
    """The first n sets of the streams, in order."""
    if n == 0:
        return expand(shape, [])
    if n > sum(chunk.n_sets for chunk in chunks) // 16:
        return best_itemsets(expand(shape, chunks), n)
    best = Best(shape, UNBOUNDED, n)
    for chunk in chunks:
        best.add(chunk)
    return best.rows()


def _scratch(shape: Shape) -> Array:
    return np.empty((4, shape.longest_record + 1), np.int64)


def _rows(sets: Sets, counts: Array) -> Rows:
    return Rows({"itemset": sets}, {"count": counts})
