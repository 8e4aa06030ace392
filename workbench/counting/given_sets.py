"""Counts and closures of given itemsets."""

from collections.abc import Iterator
from functools import singledispatch
from itertools import pairwise

import numpy as np

from workbench.arrays import Array, offsets, spans
from workbench.catalogue import Catalogue
from workbench.counting.counter import Counter, counter_for
from workbench.counting.merged_baskets import MergedBaskets
from workbench.patterns.set_index import SetIndex
from workbench.patterns.sets import Sets
from workbench.transactions import Transactions

_BATCH = 1 << 20


def count_sets(db: Catalogue, sets: Sets, threads: int | None = None) -> Array:
    """How many baskets hold each set. A set may name absences."""
    if merged := MergedBaskets.if_worthwhile(db, sets):
        return merged.count(sets, threads)
    counter, counts = counter_for(db, threads), np.full(len(sets), len(db))
    for rows, matrix in sets.by_length():
        if matrix.shape[1] == 1:
            counts[rows] = db.counts_of(matrix[:, 0])
        elif matrix.shape[1]:
            for positions, arranged in rarest_first(db, matrix):
                counts[rows[positions]] = counter.tally(arranged).every
    return counts


def count_violations(db: Catalogue, sets: Sets, counts: Array | None = None) -> Array:
    """How many baskets hold some of each set's items, but not all. Give `counts` if known."""
    if counts is None:
        counts = count_sets(db, sets)
    return len(db) - counts - count_sets(db, Sets(sets.indptr, ~sets.items))


def count_rests(db: Catalogue, sets: Sets) -> Array:
    """For each of `sets.items`, how many baskets hold the rest of its set."""
    if merged := MergedBaskets.if_worthwhile(db, sets):
        return merged.count_rests(sets)
    counts = np.full(len(sets.items), len(db), np.int32)
    for rows, matrix in sets.by_length():
        length = matrix.shape[1]
        if length < 2:
            continue
        # Sets share most of their subsets, so each of those is counted once.
        distinct = SetIndex(length - 1)
        for position in range(length):
            distinct.add(np.delete(matrix, position, axis=1))
        distinct.values[:] = count_sets(db, Sets.from_matrix(distinct.sets))
        for position in range(length):
            rests = np.delete(matrix, position, axis=1)
            counts[sets.indptr[rows] + position] = distinct.values_of(rests)
    return counts


@singledispatch
def closures(db: Catalogue, sets: Sets) -> Sets:
    """Each set with all the items that its baskets share. Every set must occur."""
    assert isinstance(db, Transactions)
    counter = Counter(db)
    positions, parts = [np.empty(0, np.int64)], []
    for rows, matrix in sets.by_length():
        doubled = np.hstack([matrix, matrix[:, -1:]])  # A tally needs two columns.
        for places, arranged in rarest_first(db, doubled):
            for span in spans(np.full(len(places), len(db.indices) / len(db)), _BATCH):
                counted = counter.tally(arranged[span], example=True)
                # The closure lies within any one of the baskets, so try each item of one.
                basket = Sets(db.indptr, db.indices).take(counted.example)
                owner = np.repeat(np.arange(len(basket)), basket.lengths)
                tried = np.column_stack([arranged[span][owner], basket.items])
                shared = counter.tally(tried).every == counted.every[owner]
                members = np.sort(owner[shared] << 32 | basket.items[shared])
                parts.append(Sets(offsets(basket.sum(shared)), members.astype(np.int32)))
                positions.append(rows[places[span]])
    return Sets.concatenate(parts).take(np.argsort(np.concatenate(positions)))


def rarest_first(db: Catalogue, matrix: Array) -> Iterator[tuple[Array, Array]]:
    """The rows as `tally` wants them, with their positions: each led by its rarest present item."""
    rarest = np.argsort(db.item_counts, kind="stable")
    code_of = np.concatenate([rarest, ~rarest]).astype(np.int32)
    rank = np.empty_like(code_of)
    rank[code_of] = np.arange(len(code_of))
    ranks = np.sort(rank[matrix], axis=1)
    order = Sets.from_matrix(ranks).order(ranks[:, 0])
    codes = code_of[ranks[order]]
    n_led = int(np.count_nonzero(codes[:, 0] >= 0))
    for start, stop in pairwise([0, n_led, len(codes)]):
        if start < stop:
            part = codes[start:stop]
            yield order[start:stop], part if part[0, 0] >= 0 else np.insert(part, 0, db.n_items, 1)
