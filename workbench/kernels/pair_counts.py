"""Counts pairs of items in sparse data: for each item, the later items of its baskets.

Baskets are first rewritten as the ranks of their items, highest first. The items that come later
than a given one are then a stretch at the start of the basket, so each pair is read just once.
"""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import kernel
from workbench.kernels.machine import at, prefetch
from workbench.kernels.projection import choose, count_columns
from workbench.kernels.support_counts import Index


class Ranked(NamedTuple):
    """The baskets as ranks, and for each tid in the index the stretch of later items.

    That of tid number t is `entries[stretches[2 * t]:stretches[2 * t + 1]]`.
    """

    order: Array  # The item of each rank.
    entries: Array
    stretches: Array


class PairSpace(NamedTuple):
    """Working space. `counts` (all 0) and `seen` have a place for each rank, and one more."""

    buffer: Array
    counts: Array
    seen: Array
    evens: Array  # 0, 2, 4 and so on, one for each basket of the commonest item.


@kernel
def rank_baskets(index: Index, filled: Array, ranked: Ranked) -> None:
    """Fill `ranked`. Both columns of `filled` start with where each basket's entries are to go."""
    tids, entries, stretches = at(index.tids, 0), at(ranked.entries, 0), at(ranked.stretches, 0)
    last_tid = len(index.tids) - 1
    for rank in range(len(ranked.order) - 1, -1, -1):
        item = ranked.order[rank]
        for place in range(index.starts[item], index.starts[item + 1]):
            prefetch(at(filled, 2 * tids[min(place + 32, last_tid)]))
            prefetch(at(entries, at(filled, 2 * tids[min(place + 16, last_tid)])[1]))
            stretch = at(filled, 2 * tids[place])
            stretches[2 * place] = stretch[0]
            stretches[2 * place + 1] = stretch[1]
            entries[stretch[1]] = rank
            stretch[1] += 1


@kernel
def count_pairs(
    starts: Array, ranked: Ranked, first: int, stop: int, least: int, space: PairSpace, out: Array
) -> int:
    """Pair ranks `first` to `stop` with all higher ones. Returns the number of pairs written.

    A row of `out` gets two ranks and their count, if that is at least `least`.
    """
    counts, seen = at(space.counts, 0), at(space.seen, 0)
    size = 0
    for rank in range(first, stop):
        item = ranked.order[rank]
        stretches = ranked.stretches[2 * starts[item] :]
        n_baskets = starts[item + 1] - starts[item]
        later = choose(stretches, ranked.entries, at(space.evens, 0), n_baskets, space.buffer)
        for place in range(count_columns(later, len(ranked.order), counts, seen)):
            other, pair = seen[place], at(out, 3 * size)
            pair[0], pair[1], pair[2] = rank, other, counts[other]
            size += counts[other] >= least
            counts[other] = 0
    return size
