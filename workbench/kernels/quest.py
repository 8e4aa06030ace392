"""Stage two of the paper's generator: baskets filled from a pool of patterns."""

from typing import Any, NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel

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
    noise_from_basket: bool
    fit_before_noise: bool


@inline
def _draw(pool: Pool, rng: Any, held: Array) -> tuple[int, int]:
    """Roll the weighted die, and put that pattern in `held` with what noise leaves of it first.

    Returns the pattern's size, and how many of its items are left.
    """
    roll, pattern, span = rng.random(), 0, len(pool.cumulative_weight)
    while span > 1:
        half = span // 2
        pattern += half * (pool.cumulative_weight[pattern + half - 1] <= roll)
        span -= half
    start = pool.indptr[pattern]
    size = n_left = pool.indptr[pattern + 1] - start
    for at in range(size):
        held[at] = pool.items[start + at]
    while n_left and (size - n_left < pool.sure_drops or rng.random() < pool.drop_chance[pattern]):
        n_left = _set_aside(held, 0, n_left, rng)
    return size, n_left


@inline
def _set_aside(items: Array, start: int, end: int, rng: Any) -> int:
    """Swap a random one of `items[start:end]` into the last place, and return that place."""
    at, last = start + int(rng.random() * (end - start)), end - 1
    items[at], items[last] = items[last], items[at]
    return last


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
    end = size = n_left = 0
    for basket in range(len(sizes)):
        start, room, fruitless = end, sizes[basket], 0
        least_room, must_take = room, not packing.empty_baskets
        while (room > 0 or must_take) and fruitless < FRUITLESS_DRAWS:
            if size == 0:
                size, n_left = _draw(pool, rng, held)
            n_added = size if packing.noise_from_basket else n_left
            whole, growth = 0, n_left - n_added
            for at in range(size):
                takes_room = packing.count_repeats or last_basket[held[at]] != basket
                whole += takes_room
                growth += takes_room and at < n_added
            needed = whole if packing.fit_before_noise else growth
            if needed > room and not must_take and rng.random() >= packing.overflow:
                break  # the pattern stays in `held` for the next basket
            for at in range(n_added):
                if last_basket[held[at]] != basket:
                    last_basket[held[at]] = basket
                    indices[end] = held[at]
                    end += 1
            for _ in range(n_added - n_left):
                end = _set_aside(indices, start, end, rng)
                last_basket[indices[end]] = -1
            room, size = room - growth, 0
            fruitless = 0 if room < least_room else fruitless + 1
            least_room = min(least_room, room)
            must_take = must_take and end == start
        sizes[basket] = end - start
    return end


# NumPy's random generators need Numba's runtime.
fill_baskets = kernel(_fill_baskets, _nrt=True)
