"""The itemsets that rules are cut from, together with every subset whose count a rule needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.kernels.rule_splitting import HashedSets, hash_sets, index_sets
from workbench.patterns import Sets
from workbench.patterns.set_index import SetIndex, subsets
from workbench.patterns.sets import in_label_order
from workbench.search.collectors import Overflow
from workbench.search.query import Query

_BATCH = 1 << 20
_ITEMS_PER_SET = 8  # Long subsets fill memory before they reach the limit in number.


@dataclass
class Pool:
    """Distinct sets and their counts. Rules come from the first `n_whole`."""

    sets: Sets
    counts: Array
    n_whole: int
    n_items: int

    @cached_property
    def hashed(self) -> HashedSets:
        indptr, items = self.sets.indptr, self.sets.items
        hashes, random = np.empty(len(self.sets), np.int64), np.random.default_rng(0)
        while True:
            keys = random.integers(-(2**63), 2**63, 2 * self.n_items)
            table = np.zeros(1 << (2 * len(hashes)).bit_length(), np.int64)
            hash_sets(indptr, items, keys, hashes)
            if index_sets(hashes, table):
                counts = self.counts.astype(np.int32, copy=False)
                return HashedSets(indptr, items, counts, keys, hashes, table)


def with_subsets(
    query: Query, sets: Sets, counts: Array, most_dropped: int, count: Callable[[Sets], Array]
) -> Pool:
    """A pool of the sets, with their subsets that lack, or hold, at most `most_dropped` items."""
    levels: dict[int, SetIndex] = {}
    groups = list(sets.by_length())
    for _, matrix in groups:
        levels[matrix.shape[1]] = SetIndex(matrix.shape[1])
        levels[matrix.shape[1]].add(matrix)
    n_whole = {length: len(level) for length, level in levels.items()}

    def add(source: Array, length: int) -> None:
        level = levels.setdefault(length, SetIndex(length))
        for batch in subsets(source, length):
            level.add(batch)
            n_items = sum(level.sets.size for level in levels.values()) - len(sets.items)
            if n_items > _ITEMS_PER_SET * query.effort:
                raise Overflow

    longest = max(levels, default=0)
    needs_all = most_dropped >= longest // 2
    if (2**longest - 2 if needs_all else comb(longest, most_dropped)) > len(sets) + query.effort:
        raise Overflow  # The longest set alone has that many.
    if needs_all:
        for length in range(longest - 1, 0, -1):
            add(levels[length + 1].sets, length)
    else:
        for _, matrix in groups:
            dropped = range(1, min(most_dropped + 1, matrix.shape[1]))
            for length in {*dropped, *(matrix.shape[1] - n for n in dropped)}:
                add(matrix, length)
    parts = [Sets.from_matrix(level.sets[n_whole.get(k, 0) :]) for k, level in levels.items()]
    missing = Sets.concatenate(parts)
    all_counts = np.concatenate([counts, count(missing)])
    return Pool(Sets.concatenate([sets, missing]), all_counts, len(sets), query.db.n_items)


def with_absences(
    query: Query, sets: Sets, counts: Array, absent: Array, most: int
) -> tuple[Sets, Array]:
    """The sets, and those of their extensions by up to `most` absences that are frequent."""
    absent = absent[len(query.db) - query.db.item_counts[absent] >= query.least_count]
    all_sets, all_counts = [sets], [counts]
    frontier = [matrix for _, matrix in sets.by_length()]
    for _ in range(min(most, len(absent))):
        extended = []
        for matrix in frontier:
            for candidates in (
                _extensions(matrix, absent) if matrix.shape[1] < query.longest else ()
            ):
                counted = count_sets(query.db, Sets.from_matrix(candidates), query.threads)
                frequent = counted >= query.least_count
                extended.append(candidates[frequent])
                all_sets.append(Sets.from_matrix(extended[-1]))
                all_counts.append(counted[frequent].astype(np.int32))
                if sum(map(len, all_counts)) > query.effort:
                    raise Overflow
        frontier = extended
    return Sets.concatenate(all_sets), np.concatenate(all_counts)


def _extensions(sets: Array, absent: Array) -> Iterator[Array]:
    """Each set with one more absence, after any that it has. Rows stay in label order."""
    step = _BATCH // len(absent) + 1
    for start in range(0, len(sets), step):
        batch = sets[start : start + step]
        is_open = absent > (~batch).max(axis=1, initial=-1)[:, None]
        for codes in batch.T:
            is_open &= absent != codes[:, None]
        rows, added = np.nonzero(is_open)
        yield in_label_order(np.column_stack([batch[rows], ~absent[added]]))
