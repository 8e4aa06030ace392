"""Baskets of unrelated items, to see whether the report invents findings or misses a real one."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from workbench.arrays import Array, offsets
from workbench.transactions import Transactions

N_ITEMS = 100
_DAYS = 365
_SEASON_DAYS = 120
_SEASONAL_SHARE = 1 / 3
_PLANTED_SHARE = 0.01

# Each gives the number of draws for each of n baskets.
SIZE_MIXES: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "always 4": lambda rng, n: np.full(n, 4),
    "Poisson": lambda rng, n: 1 + rng.poisson(4, n),
    "geometric": lambda rng, n: rng.geometric(0.2, n),
    "log-normal": lambda rng, n: np.ceil(rng.lognormal(1.2, 0.9, n)).astype(int),
    "1% wholesale": lambda rng, n: np.where(rng.random(n) < 0.01, 150, 1 + rng.poisson(2, n)),
    "2 or 40": lambda rng, n: np.where(rng.random(n) < 0.1, 40, 2),
}


def unrelated_baskets(mix: str, seasons: bool, n_baskets: int, seed: int) -> Transactions:
    """Independent draws from items whose weights are 1, 1/2, 1/3 and so on.

    With `seasons`, each basket has a date, and a third of the items are on sale only for 120 days,
    which start on any day of the year.
    """
    rng = np.random.default_rng(seed)
    draws = SIZE_MIXES[mix](rng, n_baskets)
    day = np.sort(rng.integers(_DAYS, size=n_baskets))
    weights = np.tile(1 / np.arange(1, N_ITEMS + 1), (_DAYS, 1))
    details = None
    if seasons:
        is_seasonal = rng.random(N_ITEMS) < _SEASONAL_SHARE
        days_since_start = (np.arange(_DAYS)[:, None] - rng.integers(_DAYS, size=N_ITEMS)) % _DAYS
        weights[is_seasonal & (days_since_start >= _SEASON_DAYS)] = 0
        details = pd.DataFrame({"date": np.datetime64("2025-01-01") + day})

    # Day d's items divide the interval from d to d + 1 by their weights.
    bounds = np.cumsum(weights / weights.sum(axis=1, keepdims=True))[:-1]
    points = np.repeat(day, draws) + rng.random(draws.sum())
    items = np.searchsorted(bounds, points) % N_ITEMS
    return Transactions(offsets(draws), items, range(N_ITEMS), details=details)


def with_planted_pair(db: Transactions, seed: int) -> tuple[Transactions, tuple[int, int]]:
    """The baskets with two of their items, chosen at random, added to 1% of them; and those two."""
    rng = np.random.default_rng([seed, 1])
    first, second = sorted(rng.choice(db.n_items, 2, replace=False).tolist())
    chosen = rng.choice(len(db), round(_PLANTED_SHARE * len(db)), replace=False)
    sizes = np.diff(db.indptr)
    sizes[chosen] += 2
    places = np.repeat(db.indptr[chosen], 2)
    indices = np.insert(db.indices, places, np.tile([first, second], len(chosen)))
    return Transactions(offsets(sizes), indices, db.labels, details=db.details), (first, second)
