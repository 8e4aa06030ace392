"""Stage two of the paper's generator: baskets filled from a pool of patterns."""

from typing import Any, NamedTuple

from workbench.kernels.jit import Array, inline, kernel

# A pool may be too small or too noisy ever to fill a basket.
FRUITLESS_DRAWS = 100


class Pool(NamedTuple):
    """The potentially large itemsets."""

    indptr: Array
    items: Array
    cumulative_weight: Array  # rises to 1
    drop_chance: Array  # of losing one more item
    sure_drops: int


class Packing(NamedTuple):
    """How patterns are fitted into a basket."""

    overflow: float
    count_repeats: bool
    empty_baskets: bool


@inline
def _draw(pool: Pool, rng: Any, held: Array) -> int:
    """Roll the weighted die, and put what noise leaves of that pattern at the front of `held`."""
    roll, pattern, span = rng.random(), 0, len(pool.cumulative_weight)
    while span > 1:
        half = span // 2
        pattern += half * (pool.cumulative_weight[pattern + half - 1] <= roll)
        span -= half
    start = pool.indptr[pattern]
    n_held = pool.indptr[pattern + 1] - start
    for at in range(n_held):
        held[at] = pool.items[start + at]
    dropped = 0
    while n_held and (dropped < pool.sure_drops or rng.random() < pool.drop_chance[pattern]):
        held[int(rng.random() * n_held)] = held[n_held - 1]
        n_held -= 1
        dropped += 1
    return n_held


def _fill_baskets(
    pool: Pool,
    packing: Packing,
    rng: Any,
    sizes: Array,
    held: Array,
    last_basket: Array,
    indices: Array,
) -> int:
    """Fill a basket for each target size, and replace the target by the size that it reached.

    `last_basket` starts at -1 for each item. Returns the number of entries written.
    """
    end = n_held = 0
    for basket in range(len(sizes)):
        start, room, fruitless = end, sizes[basket], 0
        must_take = not packing.empty_baskets
        while (room > 0 or must_take) and fruitless < FRUITLESS_DRAWS:
            if n_held == 0:
                n_held = _draw(pool, rng, held)
            needed = 0
            for at in range(n_held):
                needed += packing.count_repeats or last_basket[held[at]] != basket
            if needed > room and not must_take and rng.random() >= packing.overflow:
                break  # the pattern stays in `held` for the next basket
            for at in range(n_held):
                if last_basket[held[at]] != basket:
                    last_basket[held[at]] = basket
                    indices[end] = held[at]
                    end += 1
            room, n_held = room - needed, 0
            fruitless = 0 if needed else fruitless + 1
            must_take = must_take and end == start
        sizes[basket] = end - start
    return end


# NumPy's random generators need Numba's runtime.
fill_baskets = kernel(_fill_baskets, _nrt=True)
