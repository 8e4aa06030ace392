"""Calders and Goethals's bounds on the count of an itemset, from the counts of its subsets.

Inclusion-exclusion turns the subsets' counts into the cells of the set's partition, each plus or
minus the set's own count. No cell is negative, so each gives one bound. A block of candidates is
taken at once, one in each lane of a vector.
"""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import BLOCK, Pointer, at, ints_at, minimum_block, subtract_block


class Addresses(NamedTuple):
    """Where each level's `links` and `counts` are, by length. The last level is the candidates."""

    links: Array
    counts: Array


class Plan(NamedTuple):
    """The subsets that the rules need. The first is the set itself, and the second lacks one item.

    Each row of `subsets` has the earlier subset that it comes from, the position that it drops, and
    its length. Each row of `differences` has a subset, and another to take away from it.
    """

    subsets: Array
    differences: Array


@kernel
def derive(
    levels: Addresses, plan: Plan, start: int, stop: int, scratch: Array, lower: Array, upper: Array
) -> None:
    """The tightest bounds on the counts of candidates `start` to `stop`."""
    length = len(levels.links) - 1
    rows, cells = at(scratch, 0), at(scratch, BLOCK * len(plan.subsets))
    for first in range(start, stop, BLOCK):
        for lane in range(BLOCK):
            rows[lane] = min(first + lane, stop - 1)
            cells[lane] = 0  # The candidate's own count is left out.
        _look_up_subsets(levels, plan.subsets, rows, cells)

        # The Möbius transform, from counts to cells.
        for step in range(len(plan.differences)):
            cell, other = plan.differences[step, 0], plan.differences[step, 1]
            subtract_block(at(cells, cell * BLOCK), at(cells, other * BLOCK))

        # A cell that lacks an odd number of the items gives an upper bound; the rest, a lower.
        least_even, least_odd = cells, at(cells, BLOCK)
        for subset in range(2, len(plan.subsets)):
            is_odd = (length - plan.subsets[subset, 2]) & 1
            minimum_block(least_odd if is_odd else least_even, at(cells, subset * BLOCK))
        for lane in range(min(BLOCK, stop - first)):
            lower[first + lane] = -least_even[lane]
            upper[first + lane] = least_odd[lane]


@inline
def _look_up_subsets(levels: Addresses, subsets: Array, rows: Pointer, cells: Pointer) -> None:
    """Follow the links from a block of candidates to each subset, and fetch its count."""
    for subset in range(1, len(subsets)):
        above, dropped, length = subsets[subset, 0], subsets[subset, 1], subsets[subset, 2]
        links = at(ints_at(levels.links[length + 1]), dropped)
        counts = ints_at(levels.counts[length])
        for lane in range(BLOCK):
            row = links[rows[above * BLOCK + lane] * (length + 1)]
            rows[subset * BLOCK + lane] = row
            cells[subset * BLOCK + lane] = counts[row]
