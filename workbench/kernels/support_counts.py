"""Counts pairs, and given itemsets, in one item's baskets at a time.

The baskets that hold item i are `holders[holder_starts[i]:holder_starts[i + 1]]`. One more item,
past the last, is in every basket.
"""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import (
    LANES,
    Pointer,
    at,
    claim,
    intersect,
    lowest_bit,
    whole_vectors,
)
from workbench.kernels.projection import Chosen, choose, count_columns, set_bits

WIDEST = 128  # Baskets are taken in blocks of at most this many words, which stay in cache.
# A matrix with fewer rows is mostly padding, and one with more columns would crowd out the rest.
_FEWEST_ROWS_SHELVED, _MOST_COLUMNS_SHELVED = 64, 1024


class Shelf(NamedTuple):
    """Bit matrices of single items' baskets, kept because the next level needs the same columns.

    An entry of `words` is its number of columns, their items and, from the next vector on, their
    bitsets. `found_at` and `put_at` give each item's entry, and entry 0 is empty. Threads read the
    one and write the other, so none of them meets an entry that is half made.
    """

    words: Array
    n_used: Array
    found_at: Array
    put_at: Array


@kernel
def count_pairs(
    indptr: Array,
    indices: Array,
    holder_starts: Array,
    holders: Array,
    roots: Array,
    rank: Array,
    min_count: int,
    buffer: Array,
    scratch: Array,
    out: Array,
) -> int:
    """Pair each root with the items of higher rank. Rows of `out` get two ranks and a count.

    `scratch` is two rows of zeros, each with a place for every item and one more.
    """
    counts, seen, size = at(scratch, 0), at(scratch, scratch.shape[1]), 0
    ranks = at(rank, 0)
    for root in roots:
        first, n_rows = holder_starts[root], holder_starts[root + 1] - holder_starts[root]
        baskets, root_rank = (
            choose(indptr, indices, at(holders, first), n_rows, buffer),
            ranks[root],
        )
        for place in range(count_columns(baskets, len(rank), counts, seen)):
            item, pair = seen[place], at(out, 3 * size)
            count, counts[item] = counts[item], 0
            pair[0], pair[1], pair[2] = root_rank, ranks[item], count
            size += (ranks[item] > root_rank) & (count >= min_count)
    return size


@kernel
def fill_blocks(
    indptr: Array, indices: Array, rows: Array, column_of: Array, buffer: Array, blocks: Array
) -> None:
    """Fill a bit matrix of all items for each block of the rows."""
    _, n_columns, width = blocks.shape
    for block in range(len(blocks)):
        first = 64 * width * block
        size = min(64 * width, len(rows) - first)
        baskets = choose(indptr, indices, at(rows, first), size, buffer)
        _fill(baskets, column_of, n_columns, width, at(blocks, block * n_columns * width))


@kernel
def tally_blocks(
    blocks: Array, sets: Array, column_of: Array, stack: Array, every: Array, none: Array
) -> None:
    """`tally`, in the matrices that `fill_blocks` made."""
    _, n_columns, width = blocks.shape
    for block in range(len(blocks)):
        bits = at(blocks, block * n_columns * width)
        _count_block(bits, width, at(column_of, 0), sets, 0, len(sets), at(stack, 0), every, none)


@kernel
def tally(
    indptr: Array,
    indices: Array,
    holder_starts: Array,
    holders: Array,
    sets: Array,
    column_of: Array,
    item_of: Array,
    buffer: Array,
    matrix: Array,
    shelf: Shelf,
    every: Array,
    none: Array,
    example: Array,
) -> None:
    """Among the baskets with a set's first item, count those with all the rest, and with none.

    Rows of `sets` that share a prefix should be adjacent. `column_of` starts at -1. `none` and
    `example` (a basket with the whole set) may be empty, to skip them.
    """
    n_sets, length = sets.shape
    columns, items, stack, start = at(column_of, 0), at(item_of, 0), at(matrix, 0), 0
    while start < n_sets:
        anchor, stop = sets[start, 0], start + 1
        while stop < n_sets and sets[stop, 0] == anchor:
            stop += 1
        entry = at(shelf.words, shelf.found_at[anchor])
        n_columns = _number(at(entry, 1), entry[0], 0, columns, items)
        n_codes = (stop - start) * length
        n_columns = _number(at(sets, start * length), n_codes, n_columns, columns, items)

        n_rows = holder_starts[anchor + 1] - holder_starts[anchor]
        widest = min(WIDEST, len(matrix) // (n_columns + 2 * length) & -LANES)
        for first in range(holder_starts[anchor], holder_starts[anchor + 1], 64 * widest):
            size = min(64 * widest, holder_starts[anchor + 1] - first)
            width, bits = whole_vectors((size + 63) >> 6), at(entry, whole_vectors(1 + entry[0]))
            if n_columns > entry[0] or size < n_rows:
                bits = at(stack, 2 * length * width)
                if size == n_rows >= _FEWEST_ROWS_SHELVED and n_columns <= _MOST_COLUMNS_SHELVED:
                    bits = _shelved(shelf, anchor, items, n_columns, width, bits)
                baskets = choose(indptr, indices, at(holders, first), size, buffer)
                _fill(baskets, column_of, n_columns, width, bits)
            at_once = 1 if len(example) else stop - start
            for row in range(start, stop, at_once):
                _count_block(bits, width, columns, sets, row, row + at_once, stack, every, none)
                for word in range(width * (len(example) > 0)):
                    holding = stack[(length - 1) * width + word]
                    if holding:
                        example[row] = holders[first + 64 * word + lowest_bit(holding)]
                        break

        for column in range(n_columns):
            columns[items[column]] = -1
        start = stop


@inline
def _number(codes: Pointer, n_codes: int, n_columns: int, columns: Pointer, items: Pointer) -> int:
    """Give the next columns to the codes' items that have none. Returns the new total."""
    for place in range(n_codes):
        item = codes[place] ^ (codes[place] >> 31)
        if columns[item] < 0:
            columns[item], items[n_columns], n_columns = n_columns, item, n_columns + 1
    return n_columns


@inline
def _shelved(
    shelf: Shelf, anchor: int, items: Pointer, n_columns: int, width: int, otherwise: Pointer
) -> Pointer:
    """Where to put the bits of a new entry, or `otherwise` if the shelf is full."""
    header = whole_vectors(1 + n_columns)
    entry = claim(at(shelf.n_used, 0), header + n_columns * width)
    if entry + header + n_columns * width > len(shelf.words):
        return otherwise
    shelf.put_at[anchor], shelf.words[entry] = entry, n_columns
    for column in range(n_columns):
        shelf.words[entry + 1 + column] = items[column]
    return at(shelf.words, entry + header)


@inline
def _fill(baskets: Chosen, column_of: Array, n_columns: int, width: int, bits: Pointer) -> None:
    set_bits(baskets, at(column_of, 0), n_columns, width, bits)
    if column_of[-1] >= 0:
        for row in range(baskets.n_rows):
            bits[column_of[-1] * width + (row >> 6)] |= 1 << (row & 63)


@step
def _count_block(
    bits: Pointer,
    width: int,
    column_of: Pointer,
    sets: Array,
    start: int,
    stop: int,
    stack: Pointer,
    every: Array,
    none: Array,
) -> None:
    """Row p of `stack` holds the baskets with a set's first p + 1 items; the next set reuses it."""
    length = sets.shape[1]
    for row in range(start, stop):
        codes, shared = at(sets, row * length), 0
        while row > start and shared < length - 1 and codes[shared] == codes[shared - length]:
            shared += 1
        shared = max(shared, 1)
        every[row] += _descend(bits, width, column_of, codes, shared, length, 0, stack)
        if len(none):
            others = at(stack, length * width)
            none[row] += _descend(bits, width, column_of, codes, shared, length, -1, others)


@inline
def _descend(
    bits: Pointer,
    width: int,
    column_of: Pointer,
    codes: Pointer,
    shared: int,
    length: int,
    flip: int,
    stack: Pointer,
) -> int:
    first = at(bits, column_of[codes[0]] * width)
    baskets, count = at(stack, (shared - 1) * width) if shared > 1 else first, 0
    for position in range(shared, length):
        sign, out = codes[position] >> 31, at(stack, position * width)
        column = at(bits, column_of[codes[position] ^ sign] * width)
        count, baskets = intersect(out, baskets, column, sign ^ flip, None, width), out
    return count
