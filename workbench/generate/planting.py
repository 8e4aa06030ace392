"""Data of any density with known positive and negative patterns, to score methods against."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import offsets
from workbench.generate.streams import (
    Purpose,
    blocks,
    check_between,
    check_entries,
    check_whole,
    stream,
)
from workbench.labels import Label, Not
from workbench.transactions import Transactions


class Planted(Transactions):
    """Baskets in which only the items within each of `positive` and `negative` are related."""

    positive: tuple[tuple[Label, ...], ...] = ()
    negative: tuple[tuple[Label, ...], ...] = ()


def planted(
    n_baskets: int = 10_000,
    *,
    density: float | Sequence[float] = 0.1,
    n_items: int = 60,
    n_positive: int = 5,
    n_negative: int = 5,
    pattern_size: int = 2,
    noise: float = 0.3,
    seed: int = 0,
) -> Planted:
    """Baskets over the items 0 to `n_items` - 1, each present with chance `density`.

    The items of a positive pattern come and go together. So do those of a negative pattern but
    for the last, which avoids the others as far as the density allows. With chance `noise`, an
    item ignores its pattern in a basket. A `(low, high)` density is drawn anew for each pattern
    and for each unrelated item.

    >>> db = planted(100, n_items=6, n_positive=1, n_negative=1)
    >>> db.positive, db.negative
    (((0, 1),), ((2, Not(3)),))
    """
    check_whole(0, n_baskets=n_baskets, n_positive=n_positive, n_negative=n_negative, seed=seed)
    check_whole(2, pattern_size=pattern_size)
    n_planted = (n_positive + n_negative) * pattern_size
    check_whole(max(n_planted, 1), 10_000_000, n_items=n_items)
    check_between(0, 1, noise=noise)
    check_entries(n_baskets * n_items)
    is_range = isinstance(density, list | tuple) and len(density) == 2
    ends = np.array(density if is_range else [density, density], object)
    for end in ends:
        check_between(0, 1, density=end)

    groups = np.arange(n_planted).reshape(-1, pattern_size)
    leader = np.concatenate([groups[:, 0].repeat(pattern_size), np.arange(n_planted, n_items)])
    avoiders = groups[n_positive:, -1]
    rng = stream(seed, Purpose.PLANTING)
    chance = rng.uniform(min(ends), max(ends), n_items)[leader]
    lengths, indices = [], []
    for block in blocks(n_baskets, n_items):
        # An item is present where its draw is low. Every draw is uniform, so its density is exact.
        shared, own, straying = rng.random((3, len(block), n_items), np.float32)
        draw = shared[:, leader]
        draw[:, avoiders] = 1 - draw[:, avoiders]
        present = np.where(straying < noise, own, draw) < chance
        lengths.append(present.sum(axis=1))
        indices.append(np.nonzero(present)[1].astype(np.int32))
    db = Planted(offsets(np.concatenate(lengths)), np.concatenate(indices), range(n_items))
    db.positive = tuple(map(tuple, groups[:n_positive].tolist()))
    db.negative = tuple((*rest, Not(last)) for *rest, last in groups[n_positive:].tolist())
    return db
