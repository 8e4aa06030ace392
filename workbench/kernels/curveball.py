"""Curveball trades (Strona and others, 2014), which keep item counts and basket sizes.

Two baskets keep the items that they share, pool the rest, and deal the pool out again at random.
A trade is as likely as its reverse, so in the long run every table with these margins is equally
likely.
"""

import numpy as np

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import at, prefetch

_PREFETCH_AHEAD = 8


@kernel
def trade_pairs(spans: Array, indices: Array, seed: int, occurrences: Array, pool: Array) -> None:
    """Let baskets 0 and 1 of `spans` trade, then 2 and 3, and so on.

    A row of `spans` is a basket's start and end in `indices`. `occurrences` has a zero for each
    item, and `pool` has room for two baskets.
    """
    state = np.uint64(seed)
    for row in range(0, len(spans) - 1, 2):
        upcoming = min(row + _PREFETCH_AHEAD, len(spans) - 2)
        prefetch(at(indices, spans[upcoming, 0]))
        prefetch(at(indices, spans[upcoming + 1, 0]))
        first = indices[spans[row, 0] : spans[row, 1]]
        second = indices[spans[row + 1, 0] : spans[row + 1, 1]]
        if spans[row, 0] == spans[row + 1, 0]:
            continue  # a basket drawn against itself
        if len(first) <= len(second):
            state = _trade(first, second, state, occurrences, pool)
        else:
            state = _trade(second, first, state, occurrences, pool)


@inline
def _trade(
    small: Array, large: Array, state: np.uint64, occurrences: Array, pool: Array
) -> np.uint64:
    """One trade. Returns the random generator's new state."""
    for item in small:
        occurrences[np.uint32(item)] = 1
    for item in large:
        occurrences[np.uint32(item)] += 1
    # The shared items move to the front of both baskets, and the rest into the pool.
    n_shared = n_pooled = 0
    for item in small:
        pool[n_pooled] = small[n_shared] = item
        is_shared = occurrences[np.uint32(item)] == 2
        n_shared += is_shared
        n_pooled += not is_shared
    for item in large:
        pool[n_pooled] = item
        n_pooled += occurrences[np.uint32(item)] == 1
        occurrences[np.uint32(item)] = 0
    for position in range(n_pooled):
        occurrences[np.uint32(pool[position])] = 0
    for position in range(n_shared):
        large[position] = small[position]
    # The small basket draws from the pool without replacement, and the large one takes the rest.
    for position in range(n_shared, len(small)):
        state, drawn = _random_below(state, n_pooled)
        n_pooled -= 1
        small[position] = pool[drawn]
        pool[drawn] = pool[n_pooled]
    for position in range(n_pooled):
        large[n_shared + position] = pool[position]
    return state


@inline
def _random_below(state: np.uint64, bound: int) -> tuple[np.uint64, int]:
    """One step of SplitMix64: its next state, and a whole number from 0 to `bound` - 1."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state, int((bits >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))
