"""Level-wise (Apriori) search, for families in which every subset of a member is a member.

Each level's candidates are the join of the level below, and are judged in batches. Scores never
rise from a set to its supersets, so a `top` search can raise its threshold, the bar, as it goes.
It takes the items in label order: each candidate is then longer or later than every set found so
far, and loses a tie. So it must beat the bar outright, which keeps the search quick among ties.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, singledispatch

import numpy as np

from workbench.arrays import Array, offsets, sorted_positions, spans
from workbench.catalogue import Catalogue
from workbench.counting.counter import Counting, counter_for
from workbench.kernels.join_and_prune import Candidates, Joinable, join_and_prune, write_codes
from workbench.patterns import Rows, Sets
from workbench.search.collectors import Overflow
from workbench.search.query import Query
from workbench.threads import parallel_map

_BATCH = 1 << 20
_TOP_BATCH = 1 << 14  # Smaller, so that the bar rises early.
_SMALLEST_JOIN = 1 << 15


@dataclass
class Level:
    """Sets of one length, as `kernels.join_and_prune` describes them, with columns of numbers."""

    links: Array
    literals: Array
    columns: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.literals)

    def take(self, rows: Array) -> Level:
        """The sets at the given positions, or boolean mask."""
        if rows.dtype == np.bool_:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Level(self.links.take(rows, axis=0), self.literals[rows], columns)

    @staticmethod
    def drain(parts: list[Level]) -> Level:
        """The parts as one. Each leaves the list once it is copied, so memory does not double."""
        if len(parts) == 1:
            return parts.pop()
        end = sum(map(len, parts))
        whole = Level(np.empty((end, parts[0].links.shape[1]), np.int32), np.empty(end, np.int32))
        for name, values in parts[0].columns.items():
            whole.columns[name] = np.empty(end, values.dtype)
        while parts:
            part = parts.pop()
            rows = slice(end - len(part), end)
            whole.links[rows] = part.links
            whole.literals[rows] = part.literals
            for name, values in whole.columns.items():
                values[rows] = part.columns[name]
            end = rows.start
        return whole


class Lattice:
    """The search. A family defines `judge`, and may set the attributes below.

    In `judge`, `codes(candidates)` gives the items, and `levels` holds the shorter members. A
    family of frequent sets starts from `summarising.Counted`.
    """

    score = "count"  # The column that ranks sets. A superset's must never be higher.
    shown: tuple[str, ...] = ("count",)  # The columns of the result.
    smallest = 1  # The length of the shortest members.
    keeps_links = False  # Whether judging follows links further down than one level.

    def __init__(self, query: Query, items: Array) -> None:
        self.query, self.db = query, query.db
        if query.top is None:
            items = items[np.argsort(self.db.item_counts[items], kind="stable")]
        self._rank(items)
        self.levels: list[Level] = []
        self.bar = -np.inf
        self.batch_size = _BATCH if query.top is None else min(max(query.top, _TOP_BATCH), _BATCH)
        self.n_members = self.n_listed = 0
        self._listed: list[tuple[int, Level]] = []
        self._best_scores = np.empty(0)

    def _rank(self, items: Array) -> None:
        self.order = items  # The item of each rank.
        self.code_of = np.column_stack([items, ~items]).ravel().astype(np.int32)  # By literal.

    def judge(self, candidates: Level) -> Level:
        """The members among the candidates, with their columns.

        Candidates come with a `ceiling`: the least score among their subsets.
        """
        raise NotImplementedError

    def codes(self, sets: Level, length: int | None = None) -> Array:
        """A row of item codes for each set, in rank order. `length` defaults to a candidate's."""
        length = length or len(self.levels) + 1
        ancestry = [
            (level.literals.ctypes.data, level.links[:, -1].ctypes.data, level.links.shape[1])
            for level in [*self.levels[: length - 1], sets]
        ]
        codes = np.empty((len(sets), length), np.int32)
        write_codes(np.array(ancestry), self.code_of, np.empty(length, np.int64), codes)
        return codes

    @cached_property
    def counter(self) -> Counting:
        return counter_for(self.db, self.query.threads)

    @property
    def longest(self) -> int:
        """The last level to build."""
        return self.query.longest

    @property
    def effort(self) -> int:
        """The most members to hold, whether or not they are listed."""
        query = self.query
        return query.effort if query.is_constrained or query.top else query.limit

    def run(self) -> Lattice:
        for length, level in enumerate(self.grow(), 1):
            self.list_members(level, length)
        self.__dict__.pop("counter", None)  # Its index is as large as the data.
        return self

    def grow(self) -> Iterator[Level]:
        """Build each level in turn, and yield it."""
        batches: Iterable[Level] = [self.singles()]
        while True:
            parts = [self._accept(self.judge(batch)) for batch in batches if len(batch)]
            if not sum(map(len, parts)):
                return
            level = Level.drain(parts)
            if not self.levels:  # Rank the items that passed, so that a rank is a row of level 1.
                self._rank(self.order[level.literals >> 1])
                level.literals = 2 * np.arange(len(level), dtype=np.int32)
            self.levels.append(level)
            yield level
            if len(self.levels) > 1 and not self.keeps_links:
                below = self.levels[-2]
                below.links = below.links[:, -1:].copy()
            if len(self.levels) >= self.longest or self.bar == np.inf:
                return
            batches = self.pairs() if len(self.levels) == 1 else self.joins(level)

    def singles(self) -> Level:
        """Each item as a candidate, with its count."""
        counts = self.db.item_counts[self.order].astype(np.int32)
        literals = 2 * np.arange(len(counts), dtype=np.int32)
        columns = {"count": counts, "ceiling": np.full(len(counts), np.inf)}
        return Level(np.zeros((len(counts), 1), np.int32), literals, columns)

    def pairs(self) -> Iterator[Level]:
        """Batches of candidate pairs, in order, with their counts."""
        least = self.query.least_count
        for _, rows in self.counter.pairs(self.order, lambda: int(max(least, self.bar + 1))):
            yield self.pair_level(rows[:, 0], 2 * rows[:, 1], rows[:, 2])

    def pair_level(self, first: Array, literals: Array, counts: Array) -> Level:
        """Pairs, from the rank of their first item and the literal of their second."""
        order = sorted_positions(first, literals)
        links = np.column_stack([literals[order] >> 1, first[order]]).astype(np.int32)
        ceiling = np.minimum(*self.levels[0].columns["count"][links.T])
        columns = {"count": counts[order].astype(np.int32), "ceiling": ceiling}
        return Level(links, literals[order].astype(np.int32), columns)

    def joins(self, level: Level) -> Iterator[Level]:
        """Batches of the candidates one longer than `level`, in order."""
        parents, length = level.links[:, -1], level.links.shape[1]
        first_child = offsets(np.bincount(parents, minlength=len(self.levels[-2])))
        scores = self.prospects(level)
        n_joins = first_child[1:][parents] - np.arange(1, len(level) + 1)
        n_joins *= scores > self.bar
        mirrored = level.columns.get("mirrored", np.zeros(len(level), np.bool_))
        joinable = Joinable(level.links, level.literals, mirrored, scores, first_child)

        def candidates(rows: slice) -> Level:
            most = n_joins[rows].sum() + 1
            links = np.empty((most, length + 1), np.int32)
            out = Candidates(links, np.empty(most, np.int32), np.empty(most))
            cursors = np.empty(2 * length, np.int64)
            size = join_and_prune(joinable, rows.start, rows.stop, self.bar, cursors, out)
            return Level(links[:size], out.literals[:size], {"ceiling": out.ceilings[:size]})

        threads = self.query.threads
        task_size = min(int(n_joins.sum()), self.batch_size) // threads + 1
        tasks = spans(n_joins, max(task_size, _SMALLEST_JOIN))
        waiting: list[Level] = []
        for first in range(0, len(tasks), threads):
            hopeful = [t for t in tasks[first : first + threads] if scores[t].max() > self.bar]
            waiting += parallel_map(candidates, hopeful, threads, "Joining")
            if 2 * sum(map(len, waiting)) >= self.batch_size:
                yield Level.drain(waiting)
        if waiting:
            yield Level.drain(waiting)

    def prospects(self, level: Level) -> Array:
        """The best score that each set's supersets can have."""
        return level.columns[self.score].astype(np.float64, copy=False)

    def _accept(self, members: Level) -> Level:
        """The members that beat the bar, which they may then raise."""
        members.columns.pop("ceiling", None)
        length = len(self.levels) + 1
        if length < self.smallest:
            return members
        if self.bar > -np.inf and length > 1:
            members = members.take(members.columns[self.score] > self.bar)
        self.n_members += len(members)
        if self.n_members > self.effort:
            raise Overflow
        if (n := self.query.kept) is not None:
            scores = members.columns[self.score][self._admitted(members, length)]
            self._best_scores = np.concatenate([self._best_scores, scores])
            if len(self._best_scores) >= n:
                self._best_scores = np.partition(self._best_scores, -n)[-n:]
                self.bar = float(self._best_scores[0])
        return members

    def _admitted(self, members: Level, length: int) -> Array:
        """Which members meet the constraints."""
        query = self.query
        has_right_length = max(query.shortest, self.smallest) <= length <= query.longest
        if has_right_length and (query.include or query.exclude):
            return query.admits(Sets.from_matrix(self.codes(members, length)))
        return np.full(len(members), has_right_length)

    def list_members(self, members: Level, length: int) -> None:
        """Add those that meet the constraints to the answer."""
        listed = members.take(self._admitted(members, length))
        self._listed.append((length, listed))
        self.n_listed += len(listed)
        if min(self.n_listed, self.query.top or self.n_listed) > self.query.limit:
            raise Overflow

    def scores(self) -> Array:
        """The listed sets' scores. A top search lists some beyond its best."""
        listed = [sets.columns[self.score] for _, sets in self._listed if len(sets)]
        return np.concatenate(listed or [np.empty(0, np.int64)])

    def rows(self) -> Rows:
        """The answer, in no particular order."""
        parts = [
            self.spell(self.codes(sets, length), sets.columns)
            for length, sets in self._listed
            if len(sets)
        ]
        no_columns = {name: np.empty(0, np.int32) for name in self.shown}
        return Rows.concatenate(parts or [Rows({"itemset": Sets.from_lists([])}, no_columns)])

    def spell(self, codes: Array, columns: dict[str, Array]) -> Rows:
        """Sets of one length as rows of the result, with their items in label order."""
        codes.sort(axis=1)
        shown = {name: columns[name] for name in self.shown}
        return Rows({"itemset": Sets.from_matrix(codes)}, shown)


@singledispatch
def run_lattice(db: Catalogue, lattice: Lattice) -> Lattice:
    """Grow a lattice. A database whose passes are expensive registers a way that takes fewer."""
    return lattice.run()
