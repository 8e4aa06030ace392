"""Brin, Motwani and Silverstein's chi-squared: an itemset's 2^k cells against independence."""

import numpy as np

from workbench.arrays import Array, offsets, spans
from workbench.counting.merged_baskets import MergedBaskets, items_used
from workbench.kernels.chi_squared import Cells, Splits, chi_squared_of_sets, rank_sets
from workbench.patterns.sets import Sets
from workbench.threads import parallel_map
from workbench.transactions import Transactions

_MOVES_PER_TASK = 1 << 23
_SETS_PER_TASK = 1 << 16


def chi_squared_of(db: Transactions, sets: Sets) -> Array:
    """The statistic of each set. An item in no basket, or in all, makes it NaN."""
    # Negating an item only renames the cells, so each is taken in its rarer form. Items that move
    # most baskets go first, where many sets share the work.
    merged = MergedBaskets.if_worthwhile(db, sets)
    used = merged.items if merged else items_used(db, sets)
    moves = np.minimum(db.item_counts, len(db) - db.item_counts)
    used = used[np.argsort(-moves[used], kind="stable")]
    ranks = _ranked(db, sets, used)
    order = ranks.order(ranks.items[ranks.indptr[:-1]])
    splits = _splits(db, used, merged)
    n_moved = np.diff(splits.starts)
    values = np.empty(len(sets))

    def compute(task: slice) -> None:
        batch = ranks.take(order[task])
        longest = np.diff(batch.indptr).max()
        most_cells = np.sort(n_moved)[-longest:].sum() + 1
        size, parent, child, following, leaving = np.zeros((5, most_cells), np.int32)
        of_basket = np.zeros(len(splits.weights), np.int32)
        cells = Cells(of_basket, size, parent, child, following, leaving, np.zeros(most_cells))
        n_cells, found = np.empty(longest, np.int64), np.empty(len(batch))
        chi_squared_of_sets(batch.indptr, batch.items, splits, cells, n_cells, found)
        values[order[task]] = found

    last_moves = n_moved[ranks.items[ranks.indptr[1:] - 1]]
    parallel_map(compute, spans(last_moves[order] + 16, _MOVES_PER_TASK), None, "Measuring")
    values[last_moves == 0] = np.nan
    return values


def _ranked(db: Transactions, sets: Sets, items: Array) -> Sets:
    """Each set as the ascending positions of its items in `items`, whatever their signs."""
    rank_of = np.zeros(2 * db.n_items, np.int32)
    rank_of[items] = rank_of[~items] = np.arange(len(items))
    ranks = np.empty(len(sets.items), np.int32)

    def rank(start: int) -> None:
        rank_sets(sets.indptr[start : start + _SETS_PER_TASK + 1], sets.items, rank_of, ranks)

    parallel_map(rank, range(0, len(sets), _SETS_PER_TASK), None, "Sorting")
    return Sets(sets.indptr, ranks)


def _splits(db: Transactions, items: Array, merged: MergedBaskets | None) -> Splits:
    """For each item, the baskets that hold it or those that lack it, whichever are fewer."""
    if merged:
        weights = merged.weights
        columns = merged.held.T[np.searchsorted(merged.items, items)]
        tid_lists = [np.flatnonzero(column) for column in columns]
    else:
        weights = np.ones(len(db), np.int32)
        table = db.to_sparse()[:, items].tocsc()
        tid_lists = np.split(table.indices, table.indptr[1:-1])
    counts, everyone = db.item_counts[items], np.arange(len(weights))
    moved = [
        tids if 2 * count <= len(db) else np.delete(everyone, tids)
        for tids, count in zip(tid_lists, counts, strict=True)
    ]
    return Splits(
        starts=offsets(np.array([len(baskets) for baskets in moved])),
        baskets=np.concatenate(moved, dtype=np.int32),
        shares=np.minimum(counts, len(db) - counts) / max(len(db), 1),
        weights=weights.astype(np.int32),
        n=len(db),
    )
