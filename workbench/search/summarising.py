"""The two lattice families that summarise the frequent sets: non-derivable sets and generators."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from math import exp

import numpy as np

from workbench.arrays import Array
from workbench.kernels.derivation_rules import Addresses, Plan, derive
from workbench.kernels.machine import BLOCK
from workbench.search.collectors import Overflow
from workbench.search.levelwise import Lattice, Level
from workbench.search.query import UNBOUNDED, Query
from workbench.threads import parallel_map
from workbench.transactions import Transactions

_TASK_SUBSETS = 1 << 24
_SMALLEST_TASK = 2048
# A search that has found this many sets, and a twentieth of its limit, samples what is to come.
_SAMPLE_AFTER = 500_000
_SAMPLED_ITEMS = 32
_SAMPLE_SIZES = 500, 5000  # The second is drawn if the first leaves doubt.
_RISK_OF_WRONG_REFUSAL = 1e-15


class Counted(Lattice):
    """A family of frequent sets."""

    def __init__(self, query: Query, items: Array) -> None:
        super().__init__(query, items[query.db.item_counts[items] >= query.least_count])

    def frequent(self, candidates: Level) -> Level:
        """The candidates that meet the support threshold, with their `count`."""
        if "count" not in candidates.columns:
            candidates.columns["count"] = self.counter.tally(self.codes(candidates)).every
        return candidates.take(candidates.columns["count"] >= self.query.least_count)


class Generators(Counted):
    """Sets that are rarer than each of their non-empty subsets."""

    def judge(self, candidates: Level) -> Level:
        members = self.frequent(candidates)
        return members.take(members.columns["count"] < members.columns["ceiling"])


class NonDerivable(Counted):
    """Sets whose count is not fixed by the counts of their subsets."""

    shown: tuple[str, ...] = ("count", "lower", "upper")
    keeps_links = True

    def __init__(self, query: Query, items: Array) -> None:
        super().__init__(query, items)
        self.depth = query.parameters.get("depth", UNBOUNDED)

    def judge(self, candidates: Level) -> Level:
        lower, upper = self.bounds(candidates, self.depth)
        candidates.columns |= {"lower": lower, "upper": upper}
        could_be_frequent = upper >= max(self.query.least_count, self.bar + 1)
        return self.frequent(candidates.take((lower < upper) & could_be_frequent))

    def grow(self) -> Iterator[Level]:
        """A set costs twice as much with each item, so a search that must fail is stopped early."""
        may_sample = self.query.top is None and isinstance(self.db, Transactions)
        for level in super().grow():
            yield level
            if may_sample and self.n_members > max(_SAMPLE_AFTER, self.effort / 20):
                may_sample = False
                if surely_more_than(self.effort, self.query, self.order):
                    raise Overflow

    def prospects(self, level: Level) -> Array:
        """A count on one of its bounds leaves a cell empty, so every superset is derivable."""
        counts, columns = super().prospects(level), level.columns
        if "lower" in columns and level.links.shape[1] < self.depth:
            is_on_bound = (counts == columns["lower"]) | (counts == columns["upper"])
            counts[is_on_bound] = -np.inf
        return counts

    def bounds(self, candidates: Level, depth: int) -> tuple[Array, Array]:
        """The lower and upper bounds, from the rules that drop at most `depth` items."""
        length = len(self.levels) + 1
        plan = _derivation_plan(length, int(min(depth, length)))
        empty_set = np.array([len(self.db)], np.int32)
        links = [empty_set, *(level.links for level in [*self.levels, candidates])]
        counts = [empty_set, *(level.columns["count"] for level in self.levels)]
        addresses = Addresses(_addresses(links), _addresses(counts))
        lower, upper = np.empty((2, len(candidates)), np.int32)
        even_share = max(len(candidates) // self.query.threads + 1, _SMALLEST_TASK)
        size = max(min(even_share, _TASK_SUBSETS // len(plan.subsets)), BLOCK)

        def work(start: int) -> None:
            stop = min(start + size, len(candidates))
            scratch = np.empty(2 * BLOCK * len(plan.subsets), np.int32)
            derive(addresses, plan, start, stop, scratch, lower, upper)

        parallel_map(work, range(0, len(candidates), size), self.query.threads, "Deriving")
        return lower, upper


def surely_more_than(most: int, query: Query, items: Array) -> bool:
    """Whether a sample of the sets of a few items shows that more than `most` are non-derivable.

    It is a binomial test on subsets drawn uniformly from the items nearest to half the baskets.
    """
    from scipy.special import rel_entr

    db = query.db
    balanced = items[np.argsort(abs(2 * db.item_counts[items] - len(db)), kind="stable")]
    sampled = balanced[:_SAMPLED_ITEMS]
    allowed = most / 2 ** len(sampled)
    if allowed >= 1:
        return False
    # A basket or a set is a word, with a bit for each of the sampled items.
    baskets = (db.to_sparse()[:, sampled] @ (1 << np.arange(len(sampled)))).astype(np.uint32)
    random = np.random.default_rng(0)
    for size in _SAMPLE_SIZES:
        sets = random.integers(0, 2 ** len(sampled), size, np.uint32)
        seen = sum(_is_non_derivable(itemset, baskets, query) for itemset in sets) / size
        if seen <= allowed:
            return False
        # Chernoff's bound on the chance of seeing so many, were the true share `allowed`.
        divergence = rel_entr(seen, allowed) + rel_entr(1 - seen, 1 - allowed)
        if exp(-size * divergence) < _RISK_OF_WRONG_REFUSAL / len(_SAMPLE_SIZES):
            return True
    return False


def _is_non_derivable(itemset: np.uint32, baskets: Array, query: Query) -> bool:
    """Whether the set is frequent, and has no empty odd cell or no empty even cell."""
    length = int(itemset).bit_count()
    if not 0 < length <= query.longest or 2 ** (length - 1) > len(baskets):
        return False
    cell_of = np.sort(baskets & itemset)
    occupied = cell_of[np.append(True, cell_of[1:] != cell_of[:-1])]
    n_odd = np.count_nonzero(np.bitwise_count(occupied) & 1)
    is_frequent = np.count_nonzero(cell_of == itemset) >= query.least_count
    return bool(is_frequent and 2 ** (length - 1) in (n_odd, len(occupied) - n_odd))


def _addresses(arrays: list[Array]) -> Array:
    return np.array([array.ctypes.data for array in arrays])


@cache
def _derivation_plan(length: int, depth: int) -> Plan:
    """The plan for the subsets that drop at most `depth` items. A mask marks those dropped."""
    drops = (drop for size in range(depth + 1) for drop in combinations(range(length), size))
    masks = np.sort([sum(1 << position for position in drop) for drop in drops])
    lowest = masks & -masks
    comes_from = np.searchsorted(masks, masks ^ lowest)
    dropped = np.bitwise_count(lowest - 1)
    subsets = np.column_stack([comes_from, dropped, length - np.bitwise_count(masks).astype(int)])
    differences = []
    for position in range(length):
        lacking = np.flatnonzero(masks >> position & 1)
        holding = np.searchsorted(masks, masks[lacking] ^ 1 << position)
        differences.append(np.column_stack([lacking, holding]))
    return Plan(subsets.astype(np.int32), np.concatenate(differences).astype(np.int32))
