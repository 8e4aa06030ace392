"""The lattice of strongly collective itemsets.

With negations a set and its mirror image are one node: the image whose first item is present.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from workbench.arrays import Array, spans
from workbench.kernels.strength_estimate import MARGIN, screen_pairs
from workbench.measures.chance import Chance, log_of
from workbench.measures.contingency import Tables, log_p_value
from workbench.measures.strata import Strata, checked_within
from workbench.measures.strength import estimated_strengths, exact_strength, strengths
from workbench.patterns import Rows, Sets
from workbench.patterns.sets import in_label_order
from workbench.search.levelwise import Lattice, Level
from workbench.search.query import Query, exact, share


class Collective(Lattice):
    """Sets whose subsets of two or more items all reach the level."""

    score, smallest = "level", 2

    def __init__(self, query: Query, items: Array) -> None:
        counts = query.db.item_counts[items]
        # An item that never varies has strength 1 or NaN with any other.
        super().__init__(query, items[(counts > 0) & (counts < len(query.db))])
        given = query.parameters
        self.level = exact("level", given["level"]) if "level" in given else Fraction(1)
        self.alpha = share("alpha", given["alpha"]) if "alpha" in given else None
        within = checked_within(self.db, given.get("within"))
        self.chance = Chance(self.db, Strata.of(self.db, within)) if within else None
        self.verify, self.negations = given.get("verify", True), given.get("negations", False)
        self.shown = ("count", "strength", "level") if self.verify else ("level",)
        self.min_count = query.min_count or 0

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
                strong = np.empty((len(rows), 3), np.int32)
                rows = np.ascontiguousarray(rows, np.int32)
                size = screen_pairs(rows, counts, len(self.db), self.floor, self.negations, strong)
                pairs = strong[:size].T
                yield self.pair_level(*pairs[:, self._beyond_chance(*pairs)])

    @property
    def floor(self) -> float:
        """A strength that is estimated to be below this is of no interest."""
        return max(float(self.level), self.bar) * (1 - MARGIN)

    def _with_unseen(self, roots: range, seen: Array) -> Iterator[Array]:
        """Batches of the seen pairs, with those never seen together that avoid each other enough.

        For such a pair, strength and significance rise with either item's count. So each root's
        partners are the commonest few items, and bisection finds how many.
        """
        counts, n = self.db.item_counts[self.order], len(self.db)
        commonest, start = np.argsort(-counts, kind="stable"), roots.start
        while start < roots.stop:
            first = np.arange(start, min(roots.stop, start + 4096))
            reach, beyond = np.zeros(len(first), np.int64), np.full(len(first), len(counts))
            while len(open_ := np.flatnonzero(reach < beyond)):
                middle = (reach[open_] + beyond[open_]) // 2
                root, other = first[open_], commonest[middle]
                agreeing = np.minimum(counts[root] + counts[other], n)
                codes = self.code_of[np.column_stack([2 * root, 2 * other + 1])]
                strong = self._settled(codes, n - agreeing) > max(self.bar, 0)
                if self.chance is None:  # In strata, significance need not rise with the counts.
                    strong &= self._beyond_chance(root, 2 * other + 1, agreeing - counts[other])
                strong |= agreeing == n
                reach[open_[strong]], beyond[open_[~strong]] = middle[strong] + 1, middle[~strong]
            span = spans(reach, self.batch_size)[0]
            first, reach = first[span], reach[span]
            root = np.repeat(first, reach)
            other = commonest[np.arange(len(root)) - np.repeat(np.cumsum(reach) - reach, reach)]
            rows = seen[slice(*np.searchsorted(seen[:, 0], [start, first[-1] + 1]))]
            seen_keys = np.sort(np.append(rows[:, 0] * np.int64(len(counts)) + rows[:, 1], -1))
            keys = root * len(counts) + other
            unseen = (other > root) & (
                seen_keys[np.searchsorted(seen_keys, keys, "right") - 1] < keys
            )
            yield np.vstack([rows, np.column_stack([root, other, np.zeros_like(root)])[unseen]])
            start = first[-1] + 1

    def _beyond_chance(self, first: Array, literals: Array, counts: Array) -> Array:
        """Which pairs, given as to `pair_level`, pass the test that `alpha` asks for, if any."""
        if self.alpha is None:
            return np.ones(len(counts), np.bool_)
        db = self.db
        n_tests = db.n_items * (db.n_items - 1) // (1 if self.negations else 2)
        allowed = float(self.alpha) * (1 + MARGIN) / max(n_tests, 1)
        left, right = self.code_of[2 * first], self.code_of[literals]
        if self.chance is None:
            tables = Tables(
                len(db), counts.astype(np.int64), db.counts_of(left), db.counts_of(right)
            )
            return log_p_value(tables) <= log_of(allowed)

        passes = np.empty(len(counts), np.bool_)
        present, absent = right >= 0, right < 0
        passes[present] = self.chance.are_significant(
            left[present], right[present], counts[present], allowed, avoidance=False
        )
        meetings = db.item_counts[left[absent]] - counts[absent]
        passes[absent] = self.chance.are_significant(
            left[absent], ~right[absent], meetings, allowed, avoidance=True
        )
        return passes

    def judge(self, candidates: Level) -> Level:
        columns, length = candidates.columns, len(self.levels) + 1
        if length == 1:
            return candidates
        below, parents = self.levels[-1].columns, candidates.links[:, -1]
        mirrored = below["mirrored"][parents] if length > 2 else (candidates.literals & 1) == 1
        columns["mirrored"] = mirrored
        if length > 2 and not self.verify:
            columns["level"] = columns["ceiling"]
            return candidates

        # Baskets with none of a set: those with none of its rest, less those with its first item.
        codes, rest = self.codes(candidates), candidates.links[:, 0]
        if length == 2:
            ceiling = np.full(len(candidates), np.inf)
            first_only = below["count"][parents] - columns["count"]
        else:
            ceiling = columns["ceiling"]
            columns["count"], first_only, _ = self.counter.tally(codes, none=True)
        columns["none"] = np.where(mirrored, below["count"][rest], below["none"][rest]) - first_only
        violations = len(self.db) - columns["count"] - columns["none"]

        strength = estimated_strengths(self.db, codes, violations)
        # A strength that may set the level must be rounded correctly, so that equal levels tie.
        decisive = np.flatnonzero((strength >= self.floor) & (strength <= ceiling * (1 + MARGIN)))
        decisive = decisive[violations[decisive] > 0]
        strength[decisive] = self._settled(codes[decisive], violations[decisive])
        columns["strength"], columns["level"] = strength, np.minimum(strength, ceiling)
        is_member = strength >= self.floor
        if self.min_count:
            is_member &= self.support(columns) >= self.min_count
        return candidates.take(is_member)

    def support(self, columns: dict[str, Array]) -> Array:
        """The count that a support constraint is held against."""
        return np.maximum(columns["count"], columns["none"]) if self.negations else columns["count"]

    def _settled(self, codes: Array, violations: Array) -> Array:
        """Correctly rounded strengths, or 0 for those short of the level in exact arithmetic."""
        n, counts = len(self.db), self.db.counts_of(codes)
        strength = strengths(self.db, Sets.from_matrix(codes), violations)
        reaches = strength > float(self.level)
        for row in np.flatnonzero(strength == float(self.level)):
            value = exact_strength(n, violations[row], counts[row])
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
                self._retire(len(self.levels) - 1, ~covered)
        if len(self.levels) > 1:
            self._retire(len(self.levels), np.ones(len(self.levels[-1]), np.bool_))
        return self

    def _retire(self, length: int, is_maximal: Array) -> None:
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
