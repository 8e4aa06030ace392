"""Counts pairs, and given itemsets, in one item's baskets at a time.

The baskets that hold item i are `holders[holder_starts[i]:holder_starts[i + 1]]`.
"""

from workbench.kernels.jit import Array, inline, kernel
from workbench.kernels.machine import LANES, Pointer, at, intersect, lowest_bit, whole_vectors
from workbench.kernels.rows import count_columns, fetch_ahead

# Bits of unwanted items go to these columns. With only one, each write would wait for the last.
SPARE_COLUMNS = 8
_WIDEST = 256


@kernel
def count_pairs(
    indptr: Array,
    indices: Array,
    holder_starts: Array,
    holders: Array,
    roots: Array,
    rank: Array,
    min_count: int,
    scratch: Array,
    out: Array,
) -> int:
    """Pair each root with the items of higher rank. Rows of `out` get two ranks and a count.

    `scratch` is two rows of zeros, each with a place for every item and one more.
    """
    counts, seen, size = at(scratch, 0), at(scratch, scratch.shape[1]), 0
    for root in roots:
        rows, n_rows = (
            at(holders, holder_starts[root]),
            holder_starts[root + 1] - holder_starts[root],
        )
        for place in range(
            count_columns(at(indptr, 0), at(indices, 0), rows, n_rows, counts, seen)
        ):
            item, pair = seen[place], at(out, 3 * size)
            pair[0], pair[1], pair[2] = rank[root], rank[item], counts[item]
            size += (rank[item] > rank[root]) & (counts[item] >= min_count)
            counts[item] = 0
    return size


@kernel
def tally(
    indptr: Array,
    indices: Array,
    holder_starts: Array,
    holders: Array,
    sets: Array,
    column_of: Array,
    matrix: Array,
    every: Array,
    none: Array,
    example: Array,
) -> None:
    """Among the baskets with a set's first item, count those with all the rest, and with none.

    Rows of `sets` that share a prefix should be adjacent. A first item one past the last code is
    in every basket. `none` and `example` (a basket with the whole set) may be empty, to skip them.
    With no `holder_starts`, `holders` lists all baskets, and one bit matrix serves all the sets.
    """
    n_sets, length = sets.shape
    start = 0
    while start < n_sets:
        stop, rows, n_rows = n_sets, at(holders, 0), len(holders)
        if len(holder_starts):
            anchor, stop = sets[start, 0], start + 1
            while stop < n_sets and sets[stop, 0] == anchor:
                stop += 1
            rows = at(holders, holder_starts[anchor])
            n_rows = holder_starts[anchor + 1] - holder_starts[anchor]
        codes, n_columns = at(sets, start * length), SPARE_COLUMNS
        for place in range((stop - start) * length):
            item = codes[place] ^ (codes[place] >> 31)
            if column_of[item] < SPARE_COLUMNS:
                column_of[item], n_columns = n_columns, n_columns + 1

        # Baskets are taken a block at a time, so that the matrix stays in cache.
        widest = min(_WIDEST, len(matrix) // (n_columns + 2 * length) & -LANES)
        for first in range(0, n_rows, 64 * widest):
            block, size = at(rows, first), min(64 * widest, n_rows - first)
            width, bits = whole_vectors((size + 63) >> 6), at(matrix, 0)
            _fill(at(indptr, 0), at(indices, 0), block, size, column_of, n_columns, width, bits)
            stack = at(bits, n_columns * width)
            for row in range(start, stop):
                codes, shared = at(sets, row * length), 1
                while (
                    row > start and shared < length - 1 and codes[shared] == codes[shared - length]
                ):
                    shared += 1
                if row > start and codes[0] != codes[-length]:
                    shared = 1
                every[row] += _descend(bits, width, column_of, codes, shared, length, 0, stack)
                if len(none):
                    others = at(stack, length * width)
                    none[row] += _descend(bits, width, column_of, codes, shared, length, -1, others)
                if len(example):
                    baskets = at(stack, (length - 1) * width)
                    for word in range(width):
                        if baskets[word]:
                            example[row] = block[64 * word + lowest_bit(baskets[word])]
                            break

        codes = at(sets, start * length)
        for place in range((stop - start) * length):
            item = codes[place] ^ (codes[place] >> 31)
            column_of[item] = item % SPARE_COLUMNS
        start = stop


@inline
def _fill(
    indptr: Pointer,
    indices: Pointer,
    rows: Pointer,
    n_rows: int,
    column_of: Array,
    n_columns: int,
    width: int,
    bits: Pointer,
) -> None:
    columns, everyone = at(column_of, 0), column_of[-1]
    for word in range(n_columns * width):
        bits[word] = 0
    for place in range(n_rows):
        fetch_ahead(indptr, indices, rows, place, n_rows)
        word_of, bit = at(bits, place >> 6), 1 << (place & 63)
        word_of[everyone * width] |= bit
        for entry in range(indptr[rows[place]], indptr[rows[place] + 1]):
            word_of[columns[indices[entry]] * width] |= bit


@inline
def _descend(
    bits: Pointer,
    width: int,
    column_of: Array,
    codes: Pointer,
    shared: int,
    length: int,
    flip: int,
    stack: Pointer,
) -> int:
    """Intersect on from position `shared`. Row p of `stack` holds the baskets of p + 1 items."""
    baskets = (
        at(stack, (shared - 1) * width) if shared > 1 else at(bits, column_of[codes[0]] * width)
    )
    count = 0
    for position in range(shared, length):
        sign = codes[position] >> 31
        column, out = (
            at(bits, column_of[codes[position] ^ sign] * width),
            at(stack, position * width),
        )
        count, baskets = intersect(out, baskets, column, sign ^ flip, None, width), out
    return count
