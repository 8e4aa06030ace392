"""Builds tid-lists and bitsets of a database's items."""

import numpy as np

from workbench.arrays import Array, offsets
from workbench.kernels.bitsets import Vertical, fill_bitsets
from workbench.kernels.machine import LANES, aligned_words
from workbench.kernels.projection import index_baskets
from workbench.transactions import Transactions

_SMALL_MATRIX_WORDS = 1 << 17


def bitset_width(n_baskets: int) -> int:
    """The words in a bitset: a whole number of vectors, with at least one bit to spare."""
    return (n_baskets // (64 * LANES) + 1) * LANES


def new_bitsets(n_rows: int, n_baskets: int) -> Array:
    """An uninitialised matrix with a bitset in each row."""
    width = bitset_width(n_baskets)
    return aligned_words(n_rows * width).reshape(n_rows, width)


def vertical_layout(db: Transactions, items: Array | None = None) -> Vertical:
    """Tid-lists of all items, and bitsets of `items`, in that order.

    By default the commonest items get bitsets, as many as fit in a word for each entry of the data.
    """
    starts = offsets(db.item_counts)
    baskets = np.empty(starts[-1], np.int32)
    index_baskets(db.indptr, db.indices, starts.copy(), baskets)
    if items is None:
        n_rows = max(len(baskets), _SMALL_MATRIX_WORDS) // bitset_width(len(db))
        items = np.argsort(-db.item_counts, kind="stable")[:n_rows]
    bits = new_bitsets(len(items), len(db))
    fill_bitsets(starts, baskets, np.array(items, np.int64), bits)
    row_of = np.full(db.n_items, -1)
    row_of[items] = np.arange(len(items))
    return Vertical(starts, baskets, row_of, bits)
