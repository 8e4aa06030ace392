"""Level-by-level search, for families in which every subset of a member is a member.

Each level is the join of the one below, judged in batches. Scores never rise from a set to its
supersets, so a `top` search can raise a bar as it goes. It takes the items in label order: then
each candidate is longer or later than every set in hand, and must beat the bar outright. That is
what keeps it quick among ties.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, singledispatch
from typing import Any

import numpy as np

from workbench.arrays import Array, offsets, sorted_positions, spans
from workbench.counting import counter_for
from workbench.kernels.join_and_prune import join
from workbench.patterns import Rows, Sets
from workbench.search.collectors import Overflow
from workbench.search.query import Query
from workbench.threads import parallel_map

_BATCH = 1 << 20
_TOP_BATCH = 1 << 14


@dataclass
class Level:
    """Sets of one length, as `kernels.join_and_prune` describes them, with columns of numbers."""

    links: Array
    literals: Array
    columns: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.literals)

    def take(self, rows: Array) -> Level:
        if rows.dtype == np.bool_:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Level(self.links.take(rows, axis=0), self.literals[rows], columns)

    @staticmethod
    def drain(parts: list[Level]) -> Level:
        """The parts as one. Each is let go once it is copied, so memory does not double."""
        if len(parts) == 1:
            return parts.pop()
        end = sum(map(len, parts))
        arrays = [parts[0].links, parts[0].literals, *parts[0].columns.values()]
        names = list(parts[0].columns)
        arrays = [np.empty((end, *array.shape[1:]), array.dtype) for array in arrays]
        while parts:
            part = parts.pop()
            sources = part.links, part.literals, *(part.columns[name] for name in names)
            for array, source in zip(arrays, sources, strict=True):
                array[end - len(part) : end] = source
            end -= len(part)
        return Level(arrays[0], arrays[1], dict(zip(names, arrays[2:], strict=True)))


class Lattice:
    """The search. A family says how to judge candidates, and may say where its pairs come from."""

    score = "count"  # The column that ranks sets.
    shown: tuple[str, ...] = ("count",)
    smallest = 1  # The length of the shortest members.
    keeps_links = False  # Whether judging looks further down than one level.

    def __init__(self, query: Query, items: Array) -> None:
        self.query, self.db = query, query.db
        if query.top is None:
            items = items[np.argsort(self.db.item_counts[items], kind="stable")]
        self.order = items
        self.code_of = np.column_stack([items, ~items]).ravel().astype(np.int32)
        self.levels: list[Level] = []
        self.bar = -np.inf
        self.batch_size = _BATCH if query.top is None else min(max(query.top, _TOP_BATCH), _BATCH)
        self._listed: list[tuple[int, Level]] = []
        self._best_scores = np.empty(0)
        self._n_members = self.n_listed = 0

    @cached_property
    def counter(self) -> Any:
        return counter_for(self.db, self.query.threads)

    def judge(self, candidates: Level) -> Level:
        """The members among candidates, with their columns. Candidates come with a `ceiling`."""
        raise NotImplementedError

    def singles(self) -> Level:
        counts = self.db.item_counts[self.order].astype(np.int32)
        literals = 2 * np.arange(len(counts), dtype=np.int32)
        columns = {"count": counts, "ceiling": np.full(len(counts), np.inf)}
        return Level(np.zeros((len(counts), 1), np.int32), literals, columns)

    def pairs(self) -> Iterator[Level]:
        """Candidate pairs, in order, with their counts."""
        least = self.query.least_count
        for _, rows in self.counter.pairs(self.order, lambda: int(max(least, self.bar + 1))):
            yield self.pair_level(rows[:, 0], 2 * rows[:, 1], rows[:, 2])

    def pair_level(self, first: Array, literals: Array, counts: Array) -> Level:
        """Pairs, from their first rank and second literal."""
        order = sorted_positions(first, literals)
        links = np.column_stack([literals[order] >> 1, first[order]]).astype(np.int32)
        ceiling = np.minimum(*self.levels[0].columns["count"][links.T])
        columns = {"count": counts[order].astype(np.int32), "ceiling": ceiling}
        return Level(links, literals[order].astype(np.int32), columns)

    def grow(self) -> Iterator[Level]:
        """Build each level in turn, and yield it."""
        batches: Any = [self.singles()]
        while True:
            parts = [self._accept(self.judge(batch)) for batch in batches if len(batch)]
            if not sum(map(len, parts)):
                return
            level = Level.drain(parts)
            self.levels.append(level)
            yield level
            if len(self.levels) > 1 and not self.keeps_links:
                below = self.levels[-2]
                below.links = below.links[:, -1:].copy()
            if len(self.levels) >= self.longest or self.bar == np.inf:
                return
            batches = self.pairs() if len(self.levels) == 1 else self.joins(level)

    @property
    def longest(self) -> int:
        return self.query.longest

    @property
    def effort(self) -> int:
        return (
            self.query.effort if self.query.is_constrained or self.query.top else self.query.limit
        )

    def _accept(self, members: Level) -> Level:
        members.columns.pop("ceiling", None)
        length = len(self.levels) + 1
        if length < self.smallest:
            return members
        if self.bar > -np.inf and length > 1:
            members = members.take(members.columns[self.score] > self.bar)
        self._n_members += len(members)
        if self._n_members > self.effort:
            raise Overflow
        if (n := self.query.kept) is not None:
            scores = members.columns[self.score][self.admitted(members, length)]
            self._best_scores = np.concatenate([self._best_scores, scores])
            if len(self._best_scores) >= n:
                self._best_scores = np.partition(self._best_scores, -n)[-n:]
                self.bar = float(self._best_scores[0])
        return members

    def joins(self, level: Level) -> Iterator[Level]:
        parents, length = level.links[:, -1], level.links.shape[1]
        first_child = offsets(np.bincount(parents, minlength=len(self.levels[-2])))
        scores = self.prospects(level)
        n_later = (first_child[1:][parents] - np.arange(1, len(level) + 1)) * (scores > self.bar)
        mirrored = level.columns.get("mirrored", np.zeros(len(level), np.bool_))
        source = level.links, level.literals, mirrored, scores, first_child

        def candidates(rows: slice) -> Level:
            most = n_later[rows].sum() + 1
            links, ceilings = np.empty((most, length + 1), np.int32), np.empty(most)
            cursors = np.empty(2 * length, np.int64)
            size = join(*source, rows.start, rows.stop, self.bar, cursors, links, ceilings)
            links = links[:size]
            return Level(links, level.literals[links[:, -2]], {"ceiling": ceilings[:size]})

        threads, waiting = self.query.threads, []
        even_share = max(n_later.sum() // threads + 1, 1 << 15)
        tasks = spans(n_later, min(even_share, max(self.batch_size // threads, 1 << 16)))
        for first in range(0, len(tasks), threads):
            wave = [
                rows for rows in tasks[first : first + threads] if scores[rows].max() > self.bar
            ]
            waiting += parallel_map(candidates, wave, threads, "Joining")
            if 2 * sum(map(len, waiting)) >= self.batch_size:
                yield Level.drain(waiting)
        if waiting:
            yield Level.drain(waiting)

    def prospects(self, level: Level) -> Array:
        """The best score that each set's supersets can have."""
        return level.columns[self.score].astype(np.float64, copy=False)

    def codes(self, sets: Level, length: int | None = None) -> Array:
        """The sets' item codes, in search order. They are candidates unless `length` is given."""
        length = length or len(self.levels) + 1
        codes, rows = np.empty((len(sets), length), np.int32), sets.links[:, -1]
        codes[:, -1] = self.code_of[sets.literals]
        for position in reversed(range(length - 1)):
            level = self.levels[position]
            codes[:, position] = self.code_of[level.literals[rows]]
            rows = level.links[:, -1][rows]
        return codes

    def admitted(self, members: Level, length: int) -> Any:
        """An index to the members that meet the constraints."""
        query = self.query
        if not max(query.shortest, self.smallest) <= length <= query.longest:
            return np.empty(0, np.int64)
        if query.include or query.exclude:
            return query.admits(Sets.from_matrix(self.codes(members, length)))
        return slice(None)

    def list_members(self, members: Level, length: int) -> None:
        """Add those that meet the constraints to the answer."""
        admitted = self.admitted(members, length)
        listed = members if isinstance(admitted, slice) else members.take(admitted)
        self._listed.append((length, listed))
        self.n_listed += len(listed)
        if min(self.n_listed, self.query.top or self.n_listed) > self.query.limit:
            raise Overflow

    def run(self) -> Lattice:
        for length, level in enumerate(self.grow(), 1):
            self.list_members(level, length)
        self.__dict__.pop("counter", None)  # Its index is as large as the data.
        return self

    def scores(self) -> Array:
        """The listed sets' scores. A top search lists some beyond its best."""
        listed = [sets.columns[self.score] for _, sets in self._listed if len(sets)]
        return np.concatenate(listed or [np.empty(0, np.int64)])

    def rows(self) -> Rows:
        """The answer, in no particular order."""
        empty = {name: np.empty(0, np.int32) for name in self.shown}
        parts = [
            self.spell(self.codes(sets, k), sets.columns) for k, sets in self._listed if len(sets)
        ]
        return Rows.concatenate(parts or [Rows({"itemset": Sets.from_lists([])}, empty)])

    def spell(self, codes: Array, columns: dict[str, Array]) -> Rows:
        codes.sort(axis=1)
        return Rows(
            {"itemset": Sets.from_matrix(codes)}, {name: columns[name] for name in self.shown}
        )


@singledispatch
def run_lattice(db: Any, lattice: Lattice) -> Lattice:
    """Grow a lattice. A database whose passes are dear registers a way that takes fewer."""
    return lattice.run()
