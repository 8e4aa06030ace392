"""What becomes of a search's output: all of it is kept, or the best of it, or only its size."""

from collections.abc import Callable, Iterator
from threading import Lock
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, offsets
from workbench.kernels.cubes import expand, weigh
from workbench.patterns import Rows, Sets
from workbench.patterns.rows import best_itemsets
from workbench.search.query import UNBOUNDED
from workbench.threads import parallel_map

SLICE_WORK = 30_000_000  # Vector operations between a search's pauses: some milliseconds.
CHUNK_INTS = 1 << 18
_SAFE_BYTES = 1 << 30
_NO_BAR = np.empty(0, np.int64)


class Overflow(Exception):
    """A search passed its limit. The miner turns this into `TooManyPatterns`, with advice."""


class Chunk(NamedTuple):
    """A stream of records (see `kernels.cubes`) that can be read on its own."""

    stream: Array
    n_sets: float
    effort: float  # What finding them took, in records written or their equal in steps.


class Shape(NamedTuple):
    """What is needed to read a stream: the wanted lengths, and the most items on a path."""

    shortest: int
    longest: int
    n_items: int

    def weigh(self, chunk: Chunk, by_count: Array) -> int:
        scratch = np.empty(self.n_items + 1, np.int64)
        return int(weigh(chunk.stream, self.shortest, self.longest, scratch, by_count))

    def expand(self, chunk: Chunk, cursor: Array, bar: Array, quota: int, *out: Array) -> int:
        """`cursor` comes from `new_cursor`, and `out` is the offsets, items and counts to fill."""
        lengths = self.shortest, self.longest
        return expand(chunk.stream, cursor[:4], *lengths, bar, quota, cursor[4:], *out)

    def new_cursor(self) -> Array:
        cursor = np.empty(4 * self.n_items + 8, np.int64)
        cursor[:4] = 0
        return cursor


class Collector:
    """Counts sets against a limit. `floor` is the lowest count that is still of interest."""

    floor = 0
    is_selective = False

    def __init__(self, shape: Shape, limit: int) -> None:
        self.shape, self.limit, self.n_sets = shape, limit, 0.0
        self._lock = Lock()

    def add(self, chunk: Chunk) -> None:
        with self._lock:
            self._absorb(chunk)

    def _absorb(self, chunk: Chunk) -> None:
        self.n_sets += chunk.n_sets
        if self.n_sets > self.limit:
            raise Overflow


class Everything(Collector):
    """Keeps the streams as they are.

    Long sets can fill memory before they reach the limit. So past `room` bytes it only counts,
    and `chunks` becomes None: the search is then run again if the answer proves to fit.
    """

    def __init__(self, shape: Shape, limit: int, room: int) -> None:
        super().__init__(shape, limit)
        self.room = room
        self.chunks: list[Chunk] | None = []

    def _absorb(self, chunk: Chunk) -> None:
        super()._absorb(chunk)
        self.room -= chunk.stream.nbytes
        if self.room < 0:
            self.chunks = None
        elif self.chunks is not None and chunk.n_sets:
            self.chunks.append(chunk)


class Best(Collector):
    """Keeps the first n sets of the result's order. `limit` bounds the effort."""

    is_selective = True

    def __init__(self, shape: Shape, limit: int, n: int) -> None:
        super().__init__(shape, limit)
        self.n, self._bar = n, _NO_BAR
        self._pending, self._n_pending = [_rows(Sets.from_lists([]), np.empty(0, np.int32))], 0

    def _absorb(self, chunk: Chunk) -> None:
        super()._absorb(chunk._replace(n_sets=chunk.effort))
        for rows in self._contenders(chunk):
            self._pending.append(rows)
            self._n_pending += len(rows.columns["count"])
            if self._n_pending >= (self.n // 4 if len(self._bar) else self.n):
                self.rows()

    def _contenders(self, chunk: Chunk) -> Iterator[Rows]:
        cursor = self.shape.new_cursor()
        while cursor[0] < len(chunk.stream):
            room = int(min(max(self.n, 4096), chunk.n_sets) + cursor[2])
            indptr, counts = np.zeros(room + 1, np.int64), np.empty(room, np.int32)
            items = np.empty(16 * room + cursor[3], np.int32)
            n = self.shape.expand(chunk, cursor, self._bar, self.n, indptr, items, counts)
            if n:
                sets = Sets(indptr[: n + 1].copy(), items[: indptr[n]].copy())
                yield _rows(sets, counts[:n].copy())

    def rows(self) -> Rows:
        """The best so far, in order. Once there are n, the last is the bar for all others."""
        best = best_itemsets(Rows.concatenate(self._pending), self.n)
        self._pending, self._n_pending = [best], len(best.columns["count"])
        if self._n_pending == self.n:
            self.floor, self._n_pending = int(best.columns["count"][-1]), 0
            self._bar = np.array([self.floor, *best.sides["itemset"][-1]], np.int64)
        return best


class Histogram(Collector):
    """Counts the sets of each count, from the highest count down, as far as `limit` sets allow."""

    is_selective = True

    def __init__(self, shape: Shape, limit: int, highest: int) -> None:
        super().__init__(shape, limit)
        self.by_count = np.zeros(highest + 1)

    def _absorb(self, chunk: Chunk) -> None:
        self.shape.weigh(chunk, self.by_count)
        self.n_sets += chunk.n_sets
        if self.n_sets > self.limit:
            at_least = np.cumsum(self.by_count[self.floor :][::-1])
            n_fitting = int(np.searchsorted(at_least, self.limit, side="right"))
            self.floor = len(self.by_count) - n_fitting
            self.n_sets = at_least[n_fitting - 1] if n_fitting else 0.0


def keep_all(shape: Shape, limit: int, search: Callable[[Collector], None]) -> list[Chunk]:
    """All that a search finds, in compact form."""
    room = _SAFE_BYTES
    while True:
        search(found := Everything(shape, limit, room))
        if found.chunks is not None:
            return found.chunks
        room = 2 * (room - found.room)


def spell_out(shape: Shape, chunks: list[Chunk]) -> Rows:
    """Every set of the streams, in no particular order."""
    sizes = parallel_map(lambda chunk: shape.weigh(chunk, np.empty(0)), chunks, None, "Listing")
    first_set = offsets(np.array([chunk.n_sets for chunk in chunks], np.int64))
    indptr = np.empty(first_set[-1] + 1, np.int64)
    indptr[first_set] = offsets(np.array(sizes, np.int64))
    items, counts = np.empty(indptr[-1], np.int32), np.empty(first_set[-1], np.int32)

    def fill(number: int) -> None:
        first, cursor = first_set[number], shape.new_cursor()
        out = indptr[first:], items, counts[first:]
        shape.expand(chunks[number], cursor, _NO_BAR, UNBOUNDED, *out)

    parallel_map(fill, range(len(chunks)), None, "Listing")
    return _rows(Sets(indptr, items), counts)


def best_of(shape: Shape, chunks: list[Chunk], n: int) -> Rows:
    """The first n sets of the streams, in order."""
    if n > sum(chunk.n_sets for chunk in chunks) // 16 or n == 0:
        return best_itemsets(spell_out(shape, chunks if n else []), n)
    best = Best(shape, UNBOUNDED, n)
    for chunk in chunks:
        best.add(chunk)
    return best.rows()


def _rows(sets: Sets, counts: Array) -> Rows:
    return Rows({"itemset": sets}, {"count": counts})
