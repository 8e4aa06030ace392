"""Brin, Motwani and Silverstein's chi-squared: an itemset's 2^k cells against independence."""

import numpy as np

from workbench.driver import parallel_map
from workbench.kernels.jit import Array
from workbench.kernels.statistics import Cells, chi_squared_of_sets
from workbench.patterns.sets import Sets
from workbench.transactions import Transactions, offsets, take_rows

_MOVES_PER_TASK = 1 << 23


def chi_squared_of(db: Transactions, sets: Sets, rows: Array) -> Array:
    """The statistic of the given rows of `sets`. An item in no basket, or in all, makes it NaN."""
    indptr, codes = take_rows(sets.indptr, sets.items, rows)
    # Negating an item only renames the cells, so each is taken in its rarer form.
    used, items = np.unique(np.maximum(codes, ~codes), return_inverse=True)
    starts, baskets = _rarer_forms(db, used)
    sizes = np.diff(starts)[items]
    moves = np.add.reduceat(sizes, indptr[:-1])
    values = np.empty(len(rows))

    def compute(task: Array) -> None:
        first, last = task[0], task[-1] + 1
        most = moves[first:last].max() + 1
        size, offshoot, following = np.empty((3, most), np.int64)
        cells = Cells(np.zeros(len(db), np.int64), size, np.empty(most), offshoot, following)
        chi_squared_of_sets(
            indptr[first : last + 1], items, starts, baskets, cells, values[first:last]
        )

    breaks = np.flatnonzero(np.diff(moves.cumsum() // _MOVES_PER_TASK)) + 1
    parallel_map(compute, np.split(np.arange(len(rows)), breaks), None, "Measuring")
    values[np.minimum.reduceat(sizes, indptr[:-1]) == 0] = np.nan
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
