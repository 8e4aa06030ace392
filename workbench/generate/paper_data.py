"""The first two stages of Aggarwal and Yu's generator, after Agrawal and Srikant's Quest."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from workbench.arrays import Array, offsets
from workbench.generate.streams import (
    Purpose,
    blocks,
    check_between,
    check_choice,
    check_entries,
    check_whole,
    stream,
)
from workbench.generate.synthetic import Synthetic
from workbench.kernels.quest import Packing, Pool, fill_baskets
from workbench.threads import parallel_map

_ROUNDINGS: dict[str, Callable[[float], int]] = {"down": math.floor, "up": math.ceil}


def quest(
    n_baskets: int = 100_000,
    *,
    seed: int = 0,
    pattern_seed: int | None = None,
    basket_size: float = 10,
    pattern_size: float = 6,
    n_patterns: int = 2000,
    shared_fraction: float = 0.5,
    noise_mean: float = 0.5,
    noise_variance: float = 0.1,
    overflow: float = 0.5,
    noise_mode: str = "drop",
    n_items: int = 1000,
    geometric: str = "successes",
    noise_outside: str = "redraw",
    noise_from: str = "pattern",
    fit: str = "after_noise",
    min_pattern_size: int = 1,
    round_shared: str = "down",
    count_repeats: bool = False,
    empty_baskets: bool = False,
    threads: int | None = None,
) -> Synthetic:
    """Baskets over the items 0 to `n_items` - 1. The defaults are the paper's T10.I6.D100K.

    `pattern_seed`, which defaults to `seed`, fixes the pool of patterns: hold it and vary `seed`
    for partitions of one database. The paper states the settings up to `overflow`, the chance
    that a pattern too large for a basket goes in all the same. It also says that noise drops a
    geometric number of a pattern's items. `noise_mode="keep"` keeps that number instead, which
    comes much closer to the paper's results. The paper leaves the rest open:

    - `geometric`: that number, for a pattern with noise level n. "successes" counts one more
      item with chance n; "failures" does so with chance 1 - n; "trials" is "failures" plus one.
    - `noise_outside`: "redraw" or "clip" a noise level that falls outside 0 to 1.
    - `noise_from`: noise drops items of the "pattern" being added, or any of the "basket".
    - `fit`: whether a pattern fits is judged "after_noise" or "before_noise".
    - `min_pattern_size`: a smaller Poisson draw is raised to this.
    - `round_shared`: round the number of items kept from the last pattern "down" or "up".
    - `count_repeats`: whether an item that a basket already holds takes up room again.
    - `empty_baskets`: whether a basket may stay empty, or always takes its first pattern.

    The result's `patterns` are the pool, with the most often drawn first.

    >>> db = quest(1000, seed=1)
    >>> db, len(db.patterns)
    (<Synthetic: 1,000 baskets, 1,000 items>, 2000)
    """
    pattern_seed = seed if pattern_seed is None else pattern_seed
    check_whole(0, n_baskets=n_baskets, seed=seed, pattern_seed=pattern_seed)
    check_whole(1, 10_000_000, n_items=n_items, n_patterns=n_patterns)
    check_whole(0, n_items, min_pattern_size=min_pattern_size)
    check_between(0, n_items, basket_size=basket_size, pattern_size=pattern_size)
    check_between(0, 1, shared_fraction=shared_fraction, overflow=overflow)
    check_between(0, 1, noise_mean=noise_mean, noise_variance=noise_variance)
    check_choice(("drop", "keep"), noise_mode=noise_mode)
    check_choice(("successes", "failures", "trials"), geometric=geometric)
    check_choice(("redraw", "clip"), noise_outside=noise_outside)
    check_choice(("pattern", "basket"), noise_from=noise_from)
    check_choice(("after_noise", "before_noise"), fit=fit)
    check_choice(tuple(_ROUNDINGS), round_shared=round_shared)
    check_choice((True, False), count_repeats=count_repeats, empty_baskets=empty_baskets)
    typical_pattern = max(pattern_size, min_pattern_size)
    check_entries(n_baskets * max(basket_size, typical_pattern) + n_patterns * typical_pattern)

    pool = draw_pool(
        pattern_seed,
        n_patterns=n_patterns,
        pattern_size=pattern_size,
        min_pattern_size=min_pattern_size,
        n_items=n_items,
        shared_fraction=shared_fraction,
        round_shared=round_shared,
        noise_mean=noise_mean,
        noise_variance=noise_variance,
        noise_outside=noise_outside,
        geometric=geometric,
        noise_mode=noise_mode,
    )
    longest = np.diff(pool.indptr).max()
    packing = Packing(
        float(overflow),
        bool(count_repeats),
        bool(empty_baskets),
        noise_from_basket=noise_from == "basket",
        fit_before_noise=fit == "before_noise",
    )

    def fill(block: range) -> tuple[Array, Array]:
        rng = stream(seed, Purpose.BASKETS, block.start)
        lengths = rng.poisson(basket_size, len(block))
        held = np.empty(longest, np.int32)
        indices = np.empty(lengths.sum() + len(block) * len(held), np.int32)
        end = fill_baskets(pool, packing, rng, lengths, held, np.full(n_items, -1), indices)
        return lengths, indices[:end].copy()

    parts = parallel_map(fill, blocks(n_baskets, basket_size + longest), threads, "Generating")
    lengths, indices = map(np.concatenate, zip(*parts, strict=True))
    db = Synthetic(offsets(lengths), indices, range(n_items))
    db.patterns = _patterns_by_weight(pool)
    return db


def _patterns_by_weight(pool: Pool) -> tuple[tuple[int, ...], ...]:
    items = pool.items.tolist()
    patterns = [tuple(sorted(items[start:end])) for start, end in pairwise(pool.indptr.tolist())]
    weights = np.diff(pool.cumulative_weight, prepend=0)
    return tuple(patterns[position] for position in np.argsort(-weights))


def draw_pool(
    seed: int,
    *,
    n_patterns: int,
    pattern_size: float,
    min_pattern_size: int,
    n_items: int,
    shared_fraction: float,
    round_shared: str,
    noise_mean: float,
    noise_variance: float,
    noise_outside: str,
    geometric: str,
    noise_mode: str,
) -> Pool:
    """Stage one: the potentially large itemsets, each with its weight and its noise level."""
    rng = stream(seed, Purpose.POOL)
    sizes = rng.poisson(pattern_size, n_patterns).clip(min_pattern_size, n_items)
    weights = rng.exponential(1.0, n_patterns).cumsum()
    items = _chain_patterns(rng, sizes, n_items, shared_fraction, _ROUNDINGS[round_shared])
    noise = _noise_levels(rng, n_patterns, noise_mean, noise_variance, noise_outside)
    return Pool(
        indptr=offsets(sizes),
        items=items,
        cumulative_weight=weights / weights[-1],
        pick_chance=noise if geometric == "successes" else 1 - noise,
        sure_picks=int(geometric == "trials"),
        keeps_picked=noise_mode == "keep",
    )


def _chain_patterns(
    rng: np.random.Generator,
    sizes: Array,
    n_items: int,
    shared_fraction: float,
    rounded: Callable[[float], int],
) -> Array:
    """Patterns end to end, each with a share of its items from the one before."""
    items: list[int] = []
    previous: list[int] = []
    for size in sizes.tolist():
        rng.shuffle(previous)
        shared = previous[: rounded(size * shared_fraction)]
        fresh = rng.choice(n_items, size, replace=False).tolist()
        previous = list(dict.fromkeys(shared + fresh))[:size]
        items += previous
    return np.array(items, np.int32)


def _noise_levels(
    rng: np.random.Generator, n_patterns: int, mean: float, variance: float, outside: str
) -> Array:
    noise = rng.normal(mean, math.sqrt(variance), n_patterns)
    while outside == "redraw" and (stray := (noise < 0) | (noise > 1)).any():
        noise[stray] = rng.normal(mean, math.sqrt(variance), np.count_nonzero(stray))
    return noise.clip(0, 1)
