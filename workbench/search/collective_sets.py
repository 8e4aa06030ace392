"""The lattice of strongly collective itemsets.

With negations a set and its mirror image are one node: the image whose first item is present.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from workbench.arrays import Array, spans
from workbench.kernels.collective_counts import (
    EVERY_IMPLIED,
    NONE_IMPLIED,
    Agreements,
    infer_counts,
    screen_pairs,
)
from workbench.measures.chance import Chance, log_of
from workbench.measures.contingency import Tables, log_p_value
from workbench.measures.strata import Strata
from workbench.measures.strength import exact_strength, strengths
from workbench.patterns import Rows, Sets
from workbench.patterns.sets import in_label_order
from workbench.search.levelwise import Lattice, Level
from workbench.search.query import Query, exact, share

_MARGIN = 1e-12  # Far above the rounding error of a few operations.
_ROOTS_AT_ONCE = 4096


class Collective(Lattice):
    """Sets whose subsets of two or more items all reach the level."""

    score = "level"
    smallest = 2

    def __init__(self, query: Query, items: Array) -> None:
        counts = query.db.item_counts[items]
        # An item that never varies has strength 1 or NaN with any other.
        super().__init__(query, items[(counts > 0) & (counts < len(query.db))])
        given = query.parameters
        self.level = exact("level", given["level"]) if "level" in given else Fraction(1)
        self.alpha = share("alpha", given["alpha"]) if "alpha" in given else None
        self.verify = given.get("verify", True)
        self.negations = given.get("negations", False)
        self.shown = ("count", "strength", "level") if self.verify else ("level",)
        self.min_count = query.min_count or 0
        self._chance = None
        if self.alpha is not None and given.get("within"):
            self._chance = Chance(self.db, Strata.of(self.db, given["within"]))

    def singles(self) -> Level:
        level = super().singles()
        level.columns["none"] = len(self.db) - level.columns["count"]
        return level

    def pairs(self) -> Iterator[Level]:
        least = 1 if self.negations else max(self.min_count, 1)
        counts = self.db.item_counts[self.order]
        for roots, seen in self.counter.pairs(self.order, lambda: least):
            if self.bar == np.inf:
                return
            for rows in self._with_unseen(roots, seen) if self.negations else [seen]:
                rows = np.ascontiguousarray(rows, np.int32)
                strong = np.empty_like(rows)
                floor = min(max(float(self.level), self.bar) * (1 - _MARGIN), 1e200)
                size = screen_pairs(rows, counts, len(self.db), floor, self.negations, strong)
                pairs = strong[:size].T
                yield self.pair_level(*pairs[:, self._beyond_chance(*pairs)])

    def _with_unseen(self, roots: range, seen: Array) -> Iterator[Array]:
        """Batches of the seen pairs, with the pairs that never meet and may be strong as such."""
        n_items = np.int64(len(self.order))
        commonest = np.argsort(-self.db.item_counts[self.order], kind="stable")
        start = roots.start
        while start < roots.stop:
            ranks = np.arange(start, min(roots.stop, start + _ROOTS_AT_ONCE))
            n_partners = self._n_partners(ranks, commonest)
            batch = spans(n_partners, self.batch_size)[0]
            ranks, n_partners = ranks[batch], n_partners[batch]
            stop = ranks[-1] + 1

            first = np.repeat(ranks, n_partners)
            first_rows = np.cumsum(n_partners) - n_partners
            second = commonest[np.arange(len(first)) - np.repeat(first_rows, n_partners)]
            rows = seen[slice(*np.searchsorted(seen[:, 0], [start, stop]))]
            seen_keys = np.sort(np.append(rows[:, 0] * n_items + rows[:, 1], -1))
            keys = first * n_items + second
            is_seen = seen_keys[np.searchsorted(seen_keys, keys, "right") - 1] == keys
            unseen = np.column_stack([first, second, np.zeros_like(first)])
            yield np.vstack([rows, unseen[(second > first) & ~is_seen]])
            start = stop

    def _n_partners(self, ranks: Array, commonest: Array) -> Array:
        """For each item, how many of the commonest it could be strong with by never meeting them.

        The strength and significance of such a pair rise with either count, so bisection finds it.
        """
        counts, n = self.db.item_counts[self.order], len(self.db)
        low, high = np.zeros(len(ranks), np.int64), np.full(len(ranks), len(counts))
        while len(unsettled := np.flatnonzero(low < high)):
            middle = (low[unsettled] + high[unsettled]) // 2
            first, second = ranks[unsettled], commonest[middle]
            absence = 2 * second + 1
            agreeing = np.minimum(counts[first] + counts[second], n)
            codes = self.code_of[np.column_stack([2 * first, absence])]
            is_strong = self._strengths(codes, n - agreeing) > max(self.bar, 0)
            if self._chance is None:  # In strata, significance need not rise with the counts.
                is_strong &= self._beyond_chance(first, absence, agreeing - counts[second])
            is_strong |= agreeing == n
            low[unsettled[is_strong]] = middle[is_strong] + 1
            high[unsettled[~is_strong]] = middle[~is_strong]
        return low

    def _beyond_chance(self, first: Array, literals: Array, counts: Array) -> Array:
        """Which pairs, given as to `pair_level`, pass the test that `alpha` asks for, if any."""
        if self.alpha is None:
            return np.ones(len(counts), np.bool_)
        db = self.db
        n_tests = db.n_items * (db.n_items - 1) // (1 if self.negations else 2)
        cutoff = float(self.alpha) * (1 + _MARGIN) / max(n_tests, 1)
        left, right = self.code_of[2 * first], self.code_of[literals]
        if self._chance is None:
            both = counts.astype(np.int64)
            tables = Tables(len(db), both, db.counts_of(left), db.counts_of(right))
            return log_p_value(tables) <= log_of(cutoff)

        passes = np.empty(len(counts), np.bool_)
        present, absent = right >= 0, right < 0
        passes[present] = self._chance.are_significant(
            left[present], right[present], counts[present], cutoff, avoidance=False
        )
        meetings = db.item_counts[left[absent]] - counts[absent]
        passes[absent] = self._chance.are_significant(
            left[absent], ~right[absent], meetings, cutoff, avoidance=True
        )
        return passes

    def judge(self, candidates: Level) -> Level:
        columns, length = candidates.columns, len(self.levels) + 1
        if length == 1:
            return candidates
        if length == 2:
            columns["mirrored"] = (candidates.literals & 1) == 1
            columns["ceiling"] = np.full(len(candidates), np.inf)
        else:
            columns["mirrored"] = self.levels[-1].columns["mirrored"].take(candidates.links[:, -1])
            if not self.verify:
                columns["level"] = columns["ceiling"]
                return candidates

        codes = self.codes(candidates)
        if length == 2:
            self._complete_pairs(candidates, codes)
        else:
            self._count(candidates, codes)
        violations = len(self.db) - columns["count"] - columns["none"]
        columns["strength"] = self._strengths(codes, violations)
        columns["level"] = np.minimum(columns["strength"], columns.pop("ceiling"))
        is_member = columns["strength"] > 0
        if self.min_count:
            is_member &= self.support(columns) >= self.min_count
        return candidates.take(is_member)

    def _complete_pairs(self, pairs: Level, codes: Array) -> None:
        """Add the columns that `_count` gives longer sets."""
        left, right = self.db.counts_of(codes).T
        every, n = pairs.columns["count"], len(self.db)
        none = (n - left - right + every).astype(np.int32)
        implied = _flags(every == np.minimum(left, right), none == n - np.maximum(left, right))
        pairs.columns |= {"none": none, "implied": implied}

    def _count(self, candidates: Level, codes: Array) -> None:
        """Add `count`, `none` and `implied`, as `Agreements` describes them."""
        below, mirrored = self.levels[-1].columns, candidates.columns["mirrored"]
        subsets = Agreements(below["count"], below["none"], below["implied"])
        every, none = np.empty((2, len(candidates)), np.int32)
        implied, unknown = np.empty(len(candidates), np.uint8), np.empty(len(candidates), np.int64)
        inferred = Agreements(every, none, implied)
        unknown = unknown[: infer_counts(candidates.links, mirrored, subsets, inferred, unknown)]
        if len(unknown):
            tally = self.counter.tally(codes.take(unknown, axis=0), none=True)
            # Baskets with none of a set: those with none of its rest, less those with its first.
            rest = candidates.links[:, 0][unknown].astype(np.intp)
            none_of_rest = np.where(mirrored[unknown], subsets.every[rest], subsets.none[rest])
            none_of_set = none_of_rest - tally.none
            implied[unknown] = _flags(tally.every == every[unknown], none_of_set == none[unknown])
            every[unknown], none[unknown] = tally.every, none_of_set
        candidates.columns |= {"count": every, "none": none, "implied": implied}

    def support(self, columns: dict[str, Array]) -> Array:
        """The count that a support constraint is held against."""
        return np.maximum(columns["count"], columns["none"]) if self.negations else columns["count"]

    def _strengths(self, codes: Array, violations: Array) -> Array:
        """Correctly rounded strengths, or 0 for those short of the level in exact arithmetic."""
        strength = strengths(self.db, Sets.from_matrix(codes), violations)
        reaches = strength > float(self.level)
        for row in np.flatnonzero(strength == float(self.level)):
            value = exact_strength(len(self.db), violations[row], self.db.counts_of(codes[row]))
            reaches[row] = value >= self.level and value > 1
        return np.where(reaches, strength, 0)

    def spell(self, codes: Array, columns: dict[str, Array]) -> Rows:
        if not self.negations:
            return super().spell(codes, columns)
        codes, flipped = listed_images(codes)
        shown = {name: columns[name] for name in self.shown}
        if self.verify:
            shown["count"] = np.where(flipped, columns["none"], columns["count"])
        return Rows({"itemset": Sets.from_matrix(codes)}, shown)


def _flags(every_is_implied: Array, none_is_implied: Array) -> Array:
    return every_is_implied * np.uint8(EVERY_IMPLIED) | none_is_implied * np.uint8(NONE_IMPLIED)


class MaximalCollective(Collective):
    """The members that have no member above them. Constraints filter those, and prune nothing."""

    def __init__(self, query: Query, items: Array) -> None:
        super().__init__(query, items)
        self.min_count = 0

    @property
    def longest(self) -> int:
        return self.query.longest + 1

    @property
    def effort(self) -> int:
        return self.query.limit

    def run(self) -> Lattice:
        for level in self.grow():
            if len(self.levels) > 2:
                covered = np.zeros(len(self.levels[-2]), np.bool_)
                covered[level.links] = True
                self._list_maximal(len(self.levels) - 1, ~covered)
        if len(self.levels) > 1:
            self._list_maximal(len(self.levels), np.ones(len(self.levels[-1]), np.bool_))
        return self

    def _list_maximal(self, length: int, is_maximal: Array) -> None:
        level = self.levels[length - 1]
        if self.query.min_count:
            is_maximal &= self.support(level.columns) >= self.query.min_count
        self.list_members(level.take(np.flatnonzero(is_maximal)), length)
        level.columns = {}


def listed_images(codes: Array) -> tuple[Array, Array]:
    """Rows in label order, each as the image with fewer absences. Also says which were flipped."""
    codes = in_label_order(codes)
    flipped = 2 * (codes < 0).sum(axis=1) + (codes[:, 0] < 0) > codes.shape[1]
    return np.where(flipped[:, None], ~codes, codes), flipped
