"""Counts itemsets, in any order, in bitsets of distinct baskets that each stand for several."""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import Pointer, at, intersect


class WeightedBitsets(NamedTuple):
    """`bits[row_of[code]]` is the bitset of an item or an absence. `bits[0]` has every basket.

    A bit in word w stands for `2 ** shifts[w]` baskets.
    """

    bits: Array
    row_of: Array
    shifts: Array


@kernel
def mark_items(codes: Array, is_used: Array) -> None:
    """Flag the item of each code, present or absent."""
    for code in codes:
        is_used[max(code, ~code)] = True


@inline
def _bitset(bitsets: WeightedBitsets, code: int) -> Pointer:
    return at(bitsets.bits, bitsets.row_of[code] * len(bitsets.shifts))


@kernel
def count_weighted(
    bitsets: WeightedBitsets, indptr: Array, items: Array, scratch: Array, counts: Array
) -> None:
    """How many baskets hold each set. `scratch` has room for a bitset."""
    width, shifts = len(bitsets.shifts), at(bitsets.shifts, 0)
    everyone, shared = at(bitsets.bits, 0), at(scratch, 0)
    for row in range(len(counts)):
        so_far = last = everyone
        for entry in range(indptr[row], indptr[row + 1]):
            if entry > indptr[row] + 1:
                intersect(shared, so_far, last, 0, None, width)
                so_far = shared
            else:
                so_far = last
            last = _bitset(bitsets, items[entry])
        counts[row] = intersect(None, so_far, last, 0, shifts, width)


@kernel
def count_weighted_rests(
    bitsets: WeightedBitsets, indptr: Array, items: Array, scratch: Array, counts: Array
) -> None:
    """For each entry of each set, how many baskets hold the rest of the set.

    The rest is the items before the entry and those after it, so each of these is built up once.
    `scratch` has room for a bitset for each item of the longest set, and one more.
    """
    width, shifts = len(bitsets.shifts), at(bitsets.shifts, 0)
    everyone, suffix, prefixes = at(bitsets.bits, 0), at(scratch, 0), at(scratch, width)
    intersect(prefixes, everyone, everyone, 0, None, width)
    for row in range(len(indptr) - 1):
        start, length = indptr[row], indptr[row + 1] - indptr[row]
        for position in range(length - 1):
            before, item = at(prefixes, position * width), _bitset(bitsets, items[start + position])
            intersect(at(before, width), before, item, 0, None, width)
        after = everyone
        for position in range(length - 1, -1, -1):
            before = at(prefixes, position * width)
            counts[start + position] = intersect(None, before, after, 0, shifts, width)
            intersect(suffix, after, _bitset(bitsets, items[start + position]), 0, None, width)
            after = suffix
