"""Counts given itemsets by intersecting bitsets.

Dense data has a bitset of each item over all baskets, cut into blocks. In sparse data those would
be mostly zeros, so the bitsets are made over just the baskets of a set's first item, its anchor.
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
from workbench.kernels.projection import Chosen, choose, set_bits

WIDEST = 128  # Baskets are taken in blocks of at most this many words, which stay in cache.
# A matrix with fewer rows is mostly padding, and one with more columns would crowd out the rest.
_FEWEST_ROWS_CACHED, _MOST_COLUMNS_CACHED = 64, 1024


class Index(NamedTuple):
    """The baskets, and their tid-lists: item i is in `tids[starts[i]:starts[i + 1]]`.

    One more item, past the last, is in every basket.
    """

    indptr: Array
    indices: Array
    starts: Array
    tids: Array


class Tally(NamedTuple):
    """Among the baskets with each set's first item: how many have all the rest, and none of it.

    `example` is a basket with the whole set. It and `none` may be empty, to skip them.
    """

    every: Array
    none: Array
    example: Array


class MatrixCache(NamedTuple):
    """Bit matrices of anchors' baskets, kept because the next level needs the same columns.

    An entry of `words` is its number of columns, their items and, from the next vector on, their
    bitsets. `found_at` and `put_at` give each item's entry, and entry 0 is empty. Threads read the
    one and write the other, so none of them meets an entry that is half made.
    """

    words: Array
    n_used: Array
    found_at: Array
    put_at: Array


class TallySpace(NamedTuple):
    """Working space. `column_of` and `item_of` number one anchor's columns, and start at -1."""

    column_of: Array
    item_of: Array
    buffer: Array
    words: Array  # For the stack of intersections, and after it a matrix that is not cached.


class Matrix(NamedTuple):
    """The bitset of an item is the `width` words from `bits[column_of[item] * width]` on."""

    bits: Pointer
    width: int
    column_of: Pointer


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
def tally_blocks(blocks: Array, sets: Array, column_of: Array, stack: Array, out: Tally) -> None:
    """Tally sets in the matrices that `fill_blocks` made."""
    _, n_columns, width = blocks.shape
    for block in range(len(blocks)):
        matrix = Matrix(at(blocks, block * n_columns * width), width, at(column_of, 0))
        _count_sets(matrix, sets, 0, len(sets), at(stack, 0), out)


@kernel
def tally_by_anchor(
    index: Index, sets: Array, space: TallySpace, cache: MatrixCache, out: Tally
) -> None:
    """Tally sets in their anchors' baskets. Sets with a common prefix should be adjacent."""
    length = sets.shape[1]
    start = 0
    while start < len(sets):
        anchor = sets[start, 0]
        stop = start + 1
        while stop < len(sets) and sets[stop, 0] == anchor:
            stop += 1

        # The cached columns keep their numbers, so the cached matrix serves if none is added.
        entry = at(cache.words, cache.found_at[anchor])
        n_columns = _number_columns(at(entry, 1), entry[0], 0, space)
        n_codes = (stop - start) * length
        n_columns = _number_columns(at(sets, start * length), n_codes, n_columns, space)

        block_size = 64 * min(WIDEST, len(space.words) // (n_columns + 2 * length) & -LANES)
        for first in range(index.starts[anchor], index.starts[anchor + 1], block_size):
            tids = index.tids[first : min(first + block_size, index.starts[anchor + 1])]
            matrix = _matrix(index, anchor, tids, n_columns, 2 * length, space, cache)
            if len(out.example):
                _count_with_examples(matrix, sets, start, stop, tids, space.words, out)
            else:
                _count_sets(matrix, sets, start, stop, at(space.words, 0), out)

        for column in range(n_columns):
            space.column_of[space.item_of[column]] = -1
        start = stop


@inline
def _number_columns(codes: Pointer, n_codes: int, n_columns: int, space: TallySpace) -> int:
    """Give the next columns to the codes' items that have none. Returns the new total."""
    column_of, item_of = at(space.column_of, 0), at(space.item_of, 0)
    for place in range(n_codes):
        item = max(codes[place], ~codes[place])
        if column_of[item] < 0:
            column_of[item] = n_columns
            item_of[n_columns] = item
            n_columns += 1
    return n_columns


@inline
def _matrix(
    index: Index,
    anchor: int,
    tids: Array,
    n_columns: int,
    stack_height: int,
    space: TallySpace,
    cache: MatrixCache,
) -> Matrix:
    """The numbered columns over some of an anchor's baskets: from the cache, or newly filled."""
    width = whole_vectors((len(tids) + 63) >> 6)
    is_whole = len(tids) == index.starts[anchor + 1] - index.starts[anchor]
    entry = at(cache.words, cache.found_at[anchor])
    if is_whole and n_columns == entry[0]:
        return Matrix(at(entry, whole_vectors(1 + n_columns)), width, at(space.column_of, 0))

    bits = at(space.words, stack_height * width)
    if is_whole and len(tids) >= _FEWEST_ROWS_CACHED and n_columns <= _MOST_COLUMNS_CACHED:
        bits = _new_entry(cache, anchor, space.item_of[:n_columns], width, bits)
    baskets = choose(index.indptr, index.indices, at(tids, 0), len(tids), space.buffer)
    _fill(baskets, space.column_of, n_columns, width, bits)
    return Matrix(bits, width, at(space.column_of, 0))


@inline
def _new_entry(
    cache: MatrixCache, anchor: int, items: Array, width: int, otherwise: Pointer
) -> Pointer:
    """Where to put the bits of a new entry, or `otherwise` if the cache is full."""
    header = whole_vectors(1 + len(items))
    size = header + len(items) * width
    entry = claim(at(cache.n_used, 0), size)
    if entry + size > len(cache.words):
        return otherwise
    cache.put_at[anchor] = entry
    cache.words[entry] = len(items)
    for column in range(len(items)):
        cache.words[entry + 1 + column] = items[column]
    return at(cache.words, entry + header)


@inline
def _fill(baskets: Chosen, column_of: Array, n_columns: int, width: int, bits: Pointer) -> None:
    set_bits(baskets, at(column_of, 0), n_columns, width, bits)
    everyone = column_of[-1]
    if everyone >= 0:
        for row in range(baskets.n_rows):
            bits[everyone * width + (row >> 6)] |= 1 << (row & 63)


@step
def _count_sets(
    matrix: Matrix, sets: Array, start: int, stop: int, stack: Pointer, out: Tally
) -> None:
    """Add the counts of sets `start` to `stop` in one matrix."""
    length = sets.shape[1]
    every, none = at(out.every, 0), at(out.none, 0)
    for row in range(start, stop):
        codes = at(sets, row * length)
        shared = 0
        while row > start and shared < length - 1 and codes[shared] == codes[shared - length]:
            shared += 1
        every[row] += _count_set(matrix, codes, length, shared, 0, stack)
        if len(out.none):
            none_stack = at(stack, length * matrix.width)
            none[row] += _count_set(matrix, codes, length, shared, -1, none_stack)


@inline
def _count_set(
    matrix: Matrix, codes: Pointer, length: int, shared: int, flip: int, stack: Pointer
) -> int:
    """Count the baskets with the first item and all the rest, or none of the rest if `flip` is -1.

    Row p of `stack` has the baskets that fit the first p + 1 items. The first `shared` rows are
    still right, from the set before.
    """
    width = matrix.width
    baskets = at(stack, (shared - 1) * width) if shared > 1 else _column(matrix, codes[0])
    for position in range(max(shared, 1), length - 1):
        code, narrowed = codes[position], at(stack, position * width)
        intersect(narrowed, baskets, _column(matrix, code), flip ^ _sign(code), None, width)
        baskets = narrowed
    code = codes[length - 1]
    return intersect(None, baskets, _column(matrix, code), flip ^ _sign(code), None, width)


@inline
def _count_with_examples(
    matrix: Matrix, sets: Array, start: int, stop: int, tids: Array, stack: Array, out: Tally
) -> None:
    """`_count_sets`, which also notes the first basket that holds each set."""
    for row in range(start, stop):
        _count_sets(matrix, sets, row, row + 1, at(stack, 0), out)
        for word in range(matrix.width):
            holding = -1
            for code in sets[row]:
                holding &= _column(matrix, code)[word] ^ _sign(code)
            if holding:
                out.example[row] = tids[64 * word + lowest_bit(holding)]
                break


@inline
def _column(matrix: Matrix, code: int) -> Pointer:
    return at(matrix.bits, matrix.column_of[max(code, ~code)] * matrix.width)


@inline
def _sign(code: int) -> int:
    """All ones for an absence, so that it inverts a word, and 0 for a present item."""
    return code >> 31
