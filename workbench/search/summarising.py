"""The two lattice families that summarise the frequent sets: non-derivable sets and generators."""

from functools import cache
from itertools import combinations

import numpy as np

from workbench.arrays import Array
from workbench.kernels.join_and_prune import derive
from workbench.kernels.machine import BLOCK
from workbench.search.levelwise import Lattice, Level
from workbench.search.query import UNBOUNDED, Query
from workbench.threads import parallel_map

_TASK_SUBSETS = 1 << 24


class Counted(Lattice):
    """A family of frequent sets."""

    def __init__(self, query: Query, items: Array) -> None:
        super().__init__(query, items[query.db.item_counts[items] >= query.least_count])

    def frequent(self, candidates: Level) -> Level:
        if "count" not in candidates.columns:
            candidates.columns["count"] = self.counter.tally(self.codes(candidates)).every
        return candidates.take(candidates.columns["count"] >= self.query.least_count)


class Generators(Counted):
    """Sets that are rarer than each of their non-empty subsets."""

    def judge(self, candidates: Level) -> Level:
        members = self.frequent(candidates)
        return members.take(members.columns["count"] < members.columns["ceiling"])


class NonDerivable(Counted):
    """Sets whose subsets' counts leave their own count open."""

    shown: tuple[str, ...] = ("count", "lower", "upper")
    keeps_links = True

    def __init__(self, query: Query, items: Array) -> None:
        super().__init__(query, items)
        self.depth = query.parameters.get("depth", UNBOUNDED)

    def judge(self, candidates: Level) -> Level:
        lower, upper = self.bounds(candidates, self.depth)
        candidates.columns |= {"lower": lower, "upper": upper}
        could_count = upper >= max(self.query.least_count, self.bar + 1)
        return self.frequent(candidates.take((lower < upper) & could_count))

    def prospects(self, level: Level) -> Array:
        """A count on one of its bounds leaves a cell empty, so every superset is derivable."""
        counts = super().prospects(level)
        if "lower" in level.columns and level.links.shape[1] < self.depth:
            counts[
                (counts == level.columns["lower"]) | (counts == level.columns["upper"])
            ] = -np.inf
        return counts

    def bounds(self, candidates: Level, depth: int) -> tuple[Array, Array]:
        """From the rules that drop at most `depth` items."""
        length = len(self.levels) + 1
        subsets, differences = _derivation_plan(length, int(min(depth, length)))
        everyone = np.array([len(self.db)], np.int32)
        links = [everyone, *(level.links for level in [*self.levels, candidates])]
        counts = [everyone, *(level.columns["count"] for level in self.levels)]
        addresses = [
            np.array([array.ctypes.data for array in arrays]) for arrays in (links, counts)
        ]
        lower, upper = np.empty((2, len(candidates)), np.int32)
        even_share = max(len(candidates) // self.query.threads + 1, 2048)
        size = max(min(even_share, _TASK_SUBSETS // len(subsets)), BLOCK)

        def work(start: int) -> None:
            stop = min(start + size, len(candidates))
            scratch = np.empty(2 * BLOCK * len(subsets), np.int32)
            derive(*addresses, subsets, differences, start, stop, scratch, lower, upper)

        parallel_map(work, range(0, len(candidates), size), self.query.threads, "Deriving")
        return lower, upper


@cache
def _derivation_plan(length: int, depth: int) -> tuple[Array, Array]:
    """The `subsets` and `differences` that `derive` takes. A mask marks the positions dropped."""
    drops = (drop for size in range(depth + 1) for drop in combinations(range(length), size))
    masks = np.sort([sum(1 << position for position in drop) for drop in drops])
    lowest = masks & -masks
    above, dropped = np.searchsorted(masks, masks ^ lowest), np.bitwise_count(lowest - 1)
    subsets = np.column_stack([above, dropped, length - np.bitwise_count(masks).astype(int)])
    differences = []
    for position in range(length):
        holding = np.flatnonzero(masks >> position & 1)
        without = np.searchsorted(masks, masks[holding] ^ 1 << position)
        differences.append(np.column_stack([holding, without]))
    return subsets.astype(np.int32), np.concatenate(differences).astype(np.int32)
