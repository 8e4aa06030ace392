"""Proposes sets for a code table as Slim does: unions of two codes that baskets use together."""

from math import log2
from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.covers import CodeTable, code_bits
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import at, prefetch


class Uses(NamedTuple):
    """The covers without their rarely used codes, and what follows each use of a code in them.

    Code c has the rows of `followers` from `starts[c]` up to `starts[c + 1]`. A row says where the
    rest of one cover starts and stops in `covers`.
    """

    starts: Array
    followers: Array
    covers: Array


@kernel
def index_uses(table: CodeTable, least_usage: int, uses: Uses, next_row: Array) -> int:
    """Fill in `uses`, and return how many pairs it holds. `next_row` is a copy of its starts."""
    kept, size, n_pairs = at(uses.covers, 0), 0, 0
    for basket in range(len(table.cover_sizes)):
        cover, start = at(table.covers, table.indptr[basket]), size
        for position in range(table.cover_sizes[basket]):
            kept[size] = cover[position]
            size += table.codes[cover[position]]["usage"] >= least_usage
        for entry in range(start, size):
            row = at(uses.followers, 2 * next_row[kept[entry]])
            row[0], row[1] = entry + 1, size
            next_row[kept[entry]] += 1
        n_pairs += (size - start) * (size - start - 1) // 2
    return n_pairs


@kernel
def estimate_unions(
    table: CodeTable,
    uses: Uses,
    firsts: Array,
    bits_per_use: float,
    least_usage: int,
    least_gain: float,
    scratch: Array,
    unions: Array,
) -> tuple[int, int]:
    """List the unions of `firsts` with later codes that are estimated to gain over `least_gain`.

    The estimate supposes that the union replaces its parts where both are used, and changes nothing
    else. Stops when `unions` is half full, and returns the numbers of firsts done and of unions.
    `scratch` is two rows of zeros. A row, like half of `unions`, has room for every code.
    """
    together, seen = at(scratch, 0), at(scratch, scratch.shape[1])
    covers, followers = at(uses.covers, 0), at(uses.followers, 0)
    bits_per_code, n_unions = log2(table.totals[0]["usage"]), 0
    for n_done in range(len(firsts)):
        if 2 * n_unions > len(unions):
            return n_done, n_unions
        first, n_seen = firsts[n_done], 0
        for row in range(uses.starts[first], uses.starts[first + 1]):
            prefetch(at(covers, followers[2 * min(row + 16, len(uses.followers) - 1)]))
            for entry in range(followers[2 * row], followers[2 * row + 1]):
                second = seen[n_seen] = covers[entry]
                n_seen += together[second] == 0
                together[second] += 1
        for place in range(n_seen):
            second = seen[place]
            both, together[second] = together[second], 0
            if both < least_usage:
                continue
            item_bits = table.codes[first]["item_bits"] + table.codes[second]["item_bits"]
            gain = both * bits_per_use - bits_per_code - code_bits(table, item_bits, both)
            gain += _gain_of_part(table, first, both, bits_per_code)
            gain += _gain_of_part(table, second, both, bits_per_code)
            if gain > least_gain:
                union = unions[n_unions]
                union["first"], union["second"] = first, second
                union["together"], union["estimate"] = both, gain
                n_unions += 1
    return len(firsts), n_unions


@inline
def _gain_of_part(table: CodeTable, code: int, lost: int, bits_per_code: float) -> float:
    """What a code gains by losing some of its uses. With none left, it leaves the table."""
    item_bits, usage = table.codes[code]["item_bits"], table.codes[code]["usage"]
    gain = code_bits(table, item_bits, usage) - code_bits(table, item_bits, usage - lost)
    return gain + bits_per_code * (usage == lost)
