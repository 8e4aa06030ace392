"""Data of any density with known positive and negative patterns, to score methods against."""

from collections.abc import Sequence
from itertools import cycle, islice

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
from workbench.generate.synthetic import Synthetic
from workbench.labels import Label, Not


class Planted(Synthetic):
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
    pattern_size: int | Sequence[int] = 2,
    overlap: int = 0,
    noise: float = 0.3,
    seed: int = 0,
) -> Planted:
    """Baskets over the items 0 to `n_items` - 1, each present with chance `density`.

    The items of a positive pattern come and go together. So do those of a negative pattern but
    for the last, which avoids the others as far as the density allows. With chance `noise`, an
    item ignores its pattern in a basket. A `(low, high)` density is drawn anew for each pattern
    and for each unrelated item.

    With a `(low, high)` pattern size, the patterns take each size in turn. Each positive pattern
    shares `overlap` items with the one before. A shared item is present if any of its patterns
    brings it, so it is commoner than `density`.

    >>> db = planted(100, n_items=6, n_positive=1, n_negative=1)
    >>> db.positive, db.negative
    (((0, 1),), ((2, Not(3)),))
    >>> planted(100, n_positive=3, n_negative=0, pattern_size=(2, 4), overlap=1).patterns
    ((0, 1), (1, 2, 3), (3, 4, 5, 6))
    """
    check_whole(0, n_baskets=n_baskets, seed=seed)
    check_whole(0, 10_000_000, n_positive=n_positive, n_negative=n_negative)
    check_between(0, 1, noise=noise)
    densities, size_range = _ends(density), _ends(pattern_size)
    for end in densities:
        check_between(0, 1, density=end)
    for end in size_range:
        check_whole(2, 10_000_000, pattern_size=end)
    check_whole(0, min(size_range) - 1, overlap=overlap)
    size_cycle = cycle(range(min(size_range), max(size_range) + 1))
    sizes = np.array(list(islice(size_cycle, n_positive + n_negative)), np.int64)
    n_shared = overlap * max(n_positive - 1, 0)
    check_whole(max(int(sizes.sum()) - n_shared, 1), 10_000_000, n_items=n_items)
    n_columns = n_items + n_shared
    check_entries(n_baskets * n_columns)

    # There is a column for each item of each pattern, and then one for each unrelated item.
    starts = offsets(sizes)
    first_of_pattern = np.arange(n_columns)
    first_of_pattern[: starts[-1]] = starts[:-1].repeat(sizes)
    steps = np.ones(n_columns, np.int64)
    steps[starts[:n_positive][1:]] -= overlap
    item_of_column = steps.cumsum() - 1
    avoiders = starts[n_positive + 1 :] - 1

    rng = stream(seed, Purpose.PLANTING)
    chance = rng.uniform(min(densities), max(densities), n_columns)[first_of_pattern]
    lengths, indices = [], []
    for block in blocks(n_baskets, n_columns):
        # An item is present where its draw is low. Every draw is uniform, so its density is exact.
        shared, own, straying = rng.random((3, len(block), n_columns), np.float32)
        draw = shared[:, first_of_pattern]
        draw[:, avoiders] = 1 - draw[:, avoiders]
        present = np.where(straying < noise, own, draw) < chance
        lengths.append(present.sum(axis=1))
        indices.append(item_of_column[np.nonzero(present)[1]].astype(np.int32))

    db = Planted(offsets(np.concatenate(lengths)), np.concatenate(indices), range(n_items))
    groups = [group.tolist() for group in np.split(item_of_column, starts[1:])[:-1]]
    db.positive = tuple(map(tuple, groups[:n_positive]))
    db.negative = tuple((*rest, Not(last)) for *rest, last in groups[n_positive:])
    db.patterns = db.positive + db.negative
    return db


def _ends[Number: (int, float)](setting: Number | Sequence[Number]) -> list[Number]:
    """The two ends of a range, or else the setting itself, for the caller to check."""
    if isinstance(setting, list | tuple) and len(setting) == 2:
        return list(setting)
    return [setting]  # type: ignore[list-item]
