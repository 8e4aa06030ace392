"""Brin, Motwani and Silverstein's chi-squared: an itemset's 2^k cells against independence."""

import numpy as np

from workbench.arrays import Array, offsets, spans
from workbench.kernels.statistics import Cells, chi_squared_of_sets
from workbench.patterns.sets import Sets
from workbench.threads import parallel_map
from workbench.transactions import Transactions

_MOVES_PER_TASK = 1 << 24


def chi_squared_of(db: Transactions, sets: Sets, rows: Array) -> Array:
    """The statistic of the given rows of `sets`. An item in no basket, or in all, makes it NaN."""
    # Negating an item only renames the cells, so each is taken in its rarer form.
    sets = sets.take(rows)
    codes = np.maximum(sets.items, ~sets.items)
    sizes = np.minimum(db.item_counts, len(db) - db.item_counts)
    # Items that move most baskets go first, where many sets share the work.
    used = np.flatnonzero(np.bincount(codes))
    used = used[np.argsort(-sizes[used], kind="stable")]
    rank = np.empty(db.n_items, np.int64)
    rank[used] = np.arange(len(used))
    owners = np.repeat(np.arange(len(sets)), sets.lengths)
    ranked = Sets(sets.indptr, np.sort(owners << 32 | rank[codes]).astype(np.int32))
    sizes, order = sizes[used], ranked.order(np.zeros(len(sets), np.int64))
    last_moves = sizes[ranked.items[ranked.indptr[1:] - 1]]
    order = order[last_moves[order] > 0]
    ranked, (starts, baskets) = ranked.take(order), _rarer_forms(db, used)
    indptr, items, moves = ranked.indptr, ranked.items, ranked.sum(sizes[ranked.items])
    values = np.full(len(sets), np.nan)

    def compute(task: slice) -> None:
        most, bounds = moves[task].max() + 1, indptr[task.start : task.stop + 1]
        size, parent, offshoot, following, leaving = np.zeros((5, most), np.int64)
        of_basket = np.zeros(len(db), np.int64)
        cells = Cells(of_basket, size, parent, offshoot, following, leaving, np.zeros(most))
        n_cells, found = np.empty(np.diff(bounds).max(), np.int64), np.empty(len(bounds) - 1)
        chi_squared_of_sets(bounds, items, starts, baskets, cells, n_cells, found)
        values[order[task]] = found

    parallel_map(compute, spans(last_moves[order], _MOVES_PER_TASK), None, "Measuring")
    return values


def _rarer_forms(db: Transactions, codes: Array) -> tuple[Array, Array]:
    """For each item, the baskets that hold it or those that lack it, whichever are fewer."""
    columns = db.to_sparse()[:, codes].tocsc()
    holders = np.split(columns.indices, columns.indptr[1:-1])
    rarer = [
        held if 2 * len(held) <= len(db) else np.delete(np.arange(len(db)), held)
        for held in holders
    ]
    return offsets(np.array(list(map(len, rarer)))), np.concatenate(rarer, dtype=np.int32)
