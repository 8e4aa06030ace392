"""Stage two of the paper's generator: baskets filled from a pool of patterns."""

from typing import NamedTuple

from numpy.random import Generator

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel

# A pool may be too small or too noisy ever to fill a basket.
FRUITLESS_DRAWS = 100


class Pool(NamedTuple):
    """The potentially large itemsets."""

    indptr: Array
    items: Array
    cumulative_weight: Array  # rises to 1
    # Noise picks a geometric number of a pattern's items: `sure_picks`, and then each further one
    # with `pick_chance`. The picked items are dropped or, with `keeps_picked`, all the others are.
    pick_chance: Array
    sure_picks: int
    keeps_picked: bool


class Packing(NamedTuple):
    """How patterns are fitted into a basket."""

    overflow: float
    count_repeats: bool
    empty_baskets: bool
    noise_from_basket: bool
    fit_before_noise: bool


@inline
def _draw(pool: Pool, rng: Generator, held: Array) -> tuple[int, int]:
    """Draw a pattern by weight and copy it to `held`, with the items that survive noise first.

    Returns the pattern's size, and how many of its items survive.
    """
    roll = rng.random()
    pattern, span = 0, len(pool.cumulative_weight)
    while span > 1:  # a binary search without branches
        half = span // 2
        pattern += half * (pool.cumulative_weight[pattern + half - 1] <= roll)
        span -= half
    start = pool.indptr[pattern]
    size = n_left = pool.indptr[pattern + 1] - start
    for at in range(size):
        held[at] = pool.items[start + at]
    while n_left and (size - n_left < pool.sure_picks or rng.random() < pool.pick_chance[pattern]):
        n_left = _move_one_to_end(held, 0, n_left, rng)
    if not pool.keeps_picked:
        return size, n_left
    for at in range(size // 2):
        held[at], held[size - 1 - at] = held[size - 1 - at], held[at]
    return size, size - n_left


@inline
def _move_one_to_end(items: Array, start: int, end: int, rng: Generator) -> int:
    """Swap a random one of `items[start:end]` into the last place, and return that place."""
    at, last = start + int(rng.random() * (end - start)), end - 1
    items[at], items[last] = items[last], items[at]
    return last


def _fill_baskets(
    pool: Pool,
    packing: Packing,
    rng: Generator,
    sizes: Array,
    held: Array,
    last_basket: Array,
    indices: Array,
) -> int:
    """Fill a basket for each target size, and replace the target by the size that it reached.

    `last_basket` gives the last basket that took each item, and starts at -1. Returns the number
    of entries written.
    """
    end = size = n_left = 0
    for basket in range(len(sizes)):
        start = end
        room = least_room = sizes[basket]
        must_take = not packing.empty_baskets
        fruitless = 0
        while (room > 0 or must_take) and fruitless < FRUITLESS_DRAWS:
            if size == 0:
                size, n_left = _draw(pool, rng, held)
            n_added = size if packing.noise_from_basket else n_left
            # The room that the pattern takes before noise, and after it.
            whole = 0
            growth = n_left - n_added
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
                end = _move_one_to_end(indices, start, end, rng)
                last_basket[indices[end]] = -1
            room -= growth
            size = 0
            fruitless = 0 if room < least_room else fruitless + 1
            least_room = min(least_room, room)
            must_take = must_take and end == start
        sizes[basket] = end - start
    return end


# NumPy's random generators need Numba's runtime.
fill_baskets = kernel(_fill_baskets, _nrt=True)
