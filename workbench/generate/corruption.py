"""Stage three of the paper's generator: noise items that are independent of all others."""

from itertools import count, islice

import numpy as np

from workbench.arrays import Array, offsets
from workbench.generate.streams import (
    Purpose,
    blocks,
    check_between,
    check_entries,
    check_whole,
    stream,
)
from workbench.generate.synthetic import Synthetic
from workbench.read import read_source
from workbench.threads import parallel_map


def corrupt(
    db: object,
    probability: float = 0.15,
    *,
    seed: int = 0,
    n_corrupt: int = 10,
    threads: int | None = None,
) -> Synthetic:
    """The paper's third stage: add items that each join each basket with `probability`.

    They are called `corrupt-0`, `corrupt-1` and so on, skipping any name that the data uses.

    >>> corrupt([["tea"], ["corrupt-0"]], 0.5, n_corrupt=2).corrupt_items
    ('corrupt-1', 'corrupt-2')
    """
    check_between(0, 1, probability=probability)
    check_whole(0, seed=seed)
    check_whole(0, 10_000_000, n_corrupt=n_corrupt)
    data = read_source(db)
    check_entries(len(data) * n_corrupt)
    taken = {str(label).casefold() for label in data.labels}
    free = (name for number in count() if (name := f"corrupt-{number}") not in taken)
    names = tuple(islice(free, n_corrupt))

    def extend(block: range) -> tuple[Array, Array]:
        # The number of items keys the stream, so that a second call adds unrelated items.
        rng = stream(seed, Purpose.CORRUPTION, data.n_items, block.start)
        basket, item = np.nonzero(rng.random((len(block), n_corrupt)) < probability)
        indptr = data.indptr[block.start : block.stop + 1]
        indices = data.indices[indptr[0] : indptr[-1]]
        lengths = np.diff(indptr) + np.bincount(basket, minlength=len(block))
        return lengths, np.insert(indices, indptr[basket] - indptr[0], data.n_items + item)

    parts = parallel_map(extend, blocks(len(data), n_corrupt), threads, "Corrupting")
    lengths, indices = map(np.concatenate, zip(*parts, strict=True))
    labels = data.labels + names
    corrupted = Synthetic(
        offsets(lengths),
        indices,
        labels,
        ids=data.ids,
        notes=data.notes,
        details=data.details.copy(),
        table_columns=data.table_columns,
    )
    if isinstance(data, Synthetic):
        corrupted.patterns = data.patterns
        corrupted.corrupt_items = data.corrupt_items
    corrupted.corrupt_items += names
    return corrupted
