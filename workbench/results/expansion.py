"""Recovers frequent sets and their counts from closed or non-derivable sets, without the data."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from workbench.errors import TooManyPatterns
from workbench.labels import Items
from workbench.patterns import Origin, Patterns, Rows, Sets
from workbench.patterns.set_index import SetIndex
from workbench.search.collectors import Overflow
from workbench.search.levelwise import Level
from workbench.search.query import Query
from workbench.search.summarising import NonDerivable

LOSSLESS = ("frequent", "closed", "non_derivable")
_BATCH = 1 << 16


def expand(summary: Patterns, limit: int | None) -> tuple[Origin, Rows]:
    """The frequent itemsets in no particular order, and the call that would have found them."""
    _check_lossless(summary, "expand()")
    threshold = {k: v for k, v in summary.parameters.items() if k in ("min_support", "min_count")}
    query = Query.parse("frequent", summary.catalogue, threshold, {"limit": limit})
    if summary.family == "frequent":
        return summary.origin, Rows(summary.sides, summary.columns)
    try:
        if summary.family == "closed":
            rows = _below_closed(summary, query.limit)
        else:
            rows = _Derived(query, summary).run().rows()
    except Overflow:
        raise TooManyPatterns(
            f"This summary stands for more than {query.limit:,} itemsets. Raise limit, or look up "
            "single sets with .count(items)."
        ) from None
    return query.origin(), rows


def look_up(summary: Patterns, items: Items) -> int | None:
    _check_lossless(summary, "count()")
    codes = sorted(summary.catalogue.encode(items))
    if not codes:
        return len(summary.catalogue)
    if codes[0] < 0:
        raise ValueError("A summary holds no counts of absences. Use the data's count().")
    sets, counts = summary.sides["itemset"], summary.columns["count"]
    wanted = np.zeros(summary.catalogue.n_items, np.bool_)
    wanted[codes] = True
    n_shared = sets.sum(wanted[sets.items])
    if summary.family != "non_derivable":
        # A set's count is that of its closure, which is its commonest listed superset.
        return int(counts[n_shared == len(codes)].max(initial=0)) or None
    within = np.flatnonzero(n_shared == sets.lengths)
    known = {frozenset(sets[row].tolist()): int(counts[row]) for row in within}
    known[frozenset()] = len(summary.catalogue)
    return _Deduction(known, summary).count(frozenset(codes))


def _check_lossless(summary: Patterns, action: str) -> None:
    if summary.family not in LOSSLESS:
        raise ValueError(
            f"{action} needs closed or non-derivable itemsets; {summary.family} ones lose counts."
        )
    if not summary.origin.complete:
        raise ValueError(
            f"{action} needs the whole summary, and this one was filtered. Mine it again without "
            "top, lengths, include or exclude."
        )


def _below_closed(closed: Patterns, limit: int) -> Rows:
    """From the longest down: each set passes its count to its subsets, which keep the highest.

    A set is reached from its closure by dropping items from left to right. So its value holds,
    below its count, the position from which it may drop.
    """
    counts = closed.columns["count"].astype(np.int64)
    listed = {
        sets.shape[1]: (sets, counts[rows] << 8)
        for rows, sets in closed.sides["itemset"].by_length()
    }
    longest = max(listed, default=0)
    if 2**longest - 1 > limit:
        raise Overflow
    parts = [Rows({"itemset": Sets.from_lists([])}, {"count": np.empty(0, np.int32)})]
    above = SetIndex(longest + 1)
    for length in range(longest, 0, -1):
        level, starts = SetIndex(length), above.values & 255
        if length in listed:
            level.add(*listed[length])
        for position in range(length + 1):
            rows = np.flatnonzero(starts <= position)
            for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
                sets = np.delete(above.sets.take(batch, axis=0), position, axis=1)
                level.add(sets, above.values[batch] & ~255 | position)
                if len(level) > limit:
                    raise Overflow
        counts = (level.values >> 8).astype(np.int32)
        parts.append(Rows({"itemset": Sets.from_matrix(level.sets)}, {"count": counts}))
        above, limit = level, limit - len(level)
    return Rows.concatenate(parts)


class _Derived(NonDerivable):
    """The lattice of frequent sets, in which each count is either listed or derived."""

    shown = ("count",)

    def __init__(self, query: Query, summary: Patterns) -> None:
        super().__init__(query, np.arange(query.db.n_items))
        self.listed = {1: SetIndex(1), 2: SetIndex(2)}
        for rows, sets in summary.sides["itemset"].by_length():
            index = self.listed.setdefault(sets.shape[1], SetIndex(sets.shape[1]))
            index.add(sets, summary.columns["count"][rows])
        # An unlisted frequent set holds a derivable one that is one longer than some listed set.
        self.depth = min(summary.parameters.get("depth", self.depth), max(self.listed) + 1)

    def pairs(self) -> Iterator[Level]:
        """The listed pairs, and those with an item that is in every basket: no other derives."""
        counts, rank = self.db.item_counts[self.order], np.empty(self.db.n_items, np.int64)
        rank[self.order] = np.arange(len(self.order))
        ranks = [np.sort(rank[self.listed[2].sets], axis=1)]
        both = [self.listed[2].values]
        for second in np.flatnonzero(counts == len(self.db)) if self.depth > 1 else ():
            ranks.append(np.column_stack([np.arange(second), np.full(second, second)]))
            both.append(counts[:second])
        first, second = np.concatenate(ranks).T
        yield self.pair_level(first, 2 * second, np.concatenate(both))

    def judge(self, candidates: Level) -> Level:
        length = len(self.levels) + 1
        if length <= 2:
            return candidates
        counts = np.full(len(candidates), -1)
        if length in self.listed:
            counts = self.listed[length].values_of(np.sort(self.codes(candidates), axis=1))
        # Shallow rules are cheap, and settle most sets.
        for depth in range(2, int(min(self.depth, length)) + 1):
            if not len(unsettled := np.flatnonzero(counts < 0)):
                break
            lower, upper = self.bounds(candidates.take(unsettled), depth)
            is_settled = (lower == upper) | (upper < self.query.least_count)
            counts[unsettled[is_settled]] = upper[is_settled]
        candidates.columns["count"] = counts.astype(np.int32)
        return self.frequent(candidates)


class _Deduction:
    """One set's count from the non-derivable sets within it.

    A derivable set has an empty cell: no basket holds one part of it and none of the other part.
    The same then holds for every superset, whose count follows from that one rule.
    """

    def __init__(self, known: dict[frozenset[int], int], summary: Patterns) -> None:
        self.listed, self.known = set(known), dict[frozenset[int], int](known)
        self.min_count = summary.origin.min_count or 1
        self.depth = summary.parameters.get("depth")
        self.empty_cell = cache(self._empty_cell)

    def count(self, wanted: frozenset[int]) -> int | None:
        stack = [wanted]
        while stack:
            items = stack[-1]
            if items in self.known:
                stack.pop()
                continue
            absent = self.empty_cell(self._smallest_unlisted(items))
            if absent is None:
                return None
            if missing := [s for _, s in _terms(items, absent) if s not in self.known]:
                stack += missing
            elif (count := self._rule(items, absent)) >= self.min_count:
                self.known[items] = count
            else:
                return None
        return self.known[wanted]

    def _smallest_unlisted(self, items: frozenset[int]) -> frozenset[int]:
        for item in sorted(items):
            if items - {item} not in self.listed:
                items -= {item}
        return items

    def _empty_cell(self, items: frozenset[int]) -> tuple[int, ...] | None:
        """The absences of a rule that gives the count exactly, or None if no rule does."""
        sizes = range(1, int(min(self.depth or len(items), len(items))) + 1)
        rules = {cell: self._rule(items, cell) for n in sizes for cell in combinations(items, n)}
        lower = max([0, *(value for cell, value in rules.items() if len(cell) % 2 == 0)])
        upper = min(value for cell, value in rules.items() if len(cell) % 2)
        return next(cell for cell in rules if rules[cell] == upper) if lower == upper else None

    def _rule(self, items: frozenset[int], absent: tuple[int, ...]) -> int:
        return sum(sign * self.known[subset] for sign, subset in _terms(items, absent))


def _terms(items: frozenset[int], absent: tuple[int, ...]) -> Iterator[tuple[int, frozenset[int]]]:
    for size in range(1, len(absent) + 1):
        for dropped in combinations(absent, size):
            yield (-1) ** (size + 1), items.difference(dropped)
