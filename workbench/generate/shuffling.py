"""Copies of a database in which whatever goes together does so by chance."""

from collections.abc import Iterator

import numpy as np

from workbench.arrays import Array, offsets
from workbench.generate.streams import Purpose, check_whole, stream
from workbench.kernels.curveball import trade_pairs
from workbench.read import read_source
from workbench.threads import drive
from workbench.transactions import Transactions


def shuffle_items(db: object, *, seed: int = 0) -> Transactions:
    """Deal each item to baskets chosen at random. It keeps item counts, but not basket sizes."""
    from scipy.sparse import csc_array

    check_whole(0, seed=seed)
    data = read_source(db)
    rng = stream(seed, Purpose.SHUFFLING)
    starts = offsets(data.item_counts)
    baskets = np.empty(starts[-1], np.int32)
    for start, size in zip(starts.tolist(), data.item_counts.tolist(), strict=False):
        baskets[start : start + size] = rng.choice(len(data), size, replace=False, shuffle=False)
    ones = np.ones(len(baskets), np.bool_)
    rows = csc_array((ones, baskets, starts), shape=(len(data), data.n_items)).tocsr()
    return _refilled(data, rows.indptr, rows.indices)


def shuffle_baskets(db: object, seed: int = 0, *, rounds: int = 50) -> Transactions:
    """A random database with the same item counts and the same basket sizes.

    In each round, random pairs of baskets trade the items that they do not share. With enough
    rounds, every database with these counts and sizes is equally likely.

    >>> shuffled = shuffle_baskets([["tea", "jam"], ["tea"], ["figs", "ham", "jam"]])
    >>> [len(basket) for basket in shuffled.to_lists()], shuffled.count("tea")
    ([2, 1, 3], 2)
    """
    check_whole(0, seed=seed)
    check_whole(1, rounds=rounds)
    data = read_source(db)
    rng = stream(seed, Purpose.TRADING)
    spans = trading_turns(data)
    indices = data.indices.copy()
    occurrences = np.zeros(data.n_items, np.uint8)
    pool = np.empty(2 * np.diff(data.indptr).max(initial=0), np.int32)
    finished = 0

    def trade() -> Iterator[None]:
        nonlocal finished
        for _ in range(rounds):
            rng.shuffle(spans.view(np.int64).ravel())  # one word for each start and end
            trade_pairs(spans, indices, int(rng.integers(2**63)), occurrences, pool)
            finished += 1
            yield

    drive([trade()], "Shuffling", lambda: finished / rounds)
    return _refilled(data, data.indptr, indices)


def trading_turns(db: Transactions) -> Array:
    """The start and end of each basket, once for each turn that it has in a round.

    A trade moves no more items than the smaller basket holds. So a basket k times the mean size
    has k turns, or it would keep its items long after the others had mixed.
    """
    sizes = np.diff(db.indptr)
    mean_size = sizes.sum() / np.count_nonzero(sizes) if sizes.any() else 1
    turns = np.ceil(sizes / mean_size).astype(np.int64)
    spans = np.column_stack([db.indptr[:-1], db.indptr[1:]]).astype(np.int32)
    return spans.repeat(turns, axis=0)


def _refilled(db: Transactions, indptr: Array, indices: Array) -> Transactions:
    """The same baskets with other contents."""
    return Transactions(
        indptr,
        indices,
        db.labels,
        ids=db.ids,
        notes=db.notes,
        details=db.details.copy(),
        table_columns=db.table_columns,
    )
