"""Shrinks a bit matrix by dropping its dead rows and merging the rest where they are equal.

A merged row of weight w is written once for each binary digit of w. Rows of one digit share
words, so a count is still a popcount, shifted by the word's digit.
"""

from workbench.kernels.jit import inline, step
from workbench.kernels.machine import (
    Pointer,
    at,
    lowest_bit,
    mix,
    transpose,
    whole_vectors,
)

_ROW_COST = 24  # The work of merging one row, in vector operations.
_BLOCK_COST = 120  # The work of transposing 64 rows of 64 columns, there and back.


@inline
def bitset_width(n_words: int) -> int:
    return 1 if n_words <= 1 else whole_vectors(n_words)


@inline
def merging_cost(n_columns: int, width: int, n_rows: int) -> int:
    n_groups = (n_columns + 63) >> 6
    return n_rows * (_ROW_COST + 2 * n_groups) + width * n_groups * _BLOCK_COST


@inline
def merging_room(n_columns: int, width: int, n_rows: int) -> int:
    """The scratch words that `merge_rows` needs for at most `n_rows` live rows."""
    n_groups = (n_columns + 63) >> 6
    return 64 + n_groups * (66 + n_rows) + 6 * n_rows + 8


@step
def merge_rows(
    bits: Pointer,
    shifts: Pointer,
    width: int,
    n_columns: int,
    n_witnesses: int,
    n_excluded: int,
    n_rows: int,
    new_shifts: Pointer,
    scratch: Pointer,
) -> int:
    """Rewrite `bits` at a smaller width and return it, or return `width` if none would do.

    A row is live if it is in a column past the excluded ones. The first `n_witnesses` columns
    are only ever asked whether they hold all of some rows, so they need not agree for rows to
    merge: the merged row keeps the bits that all of its parts have.
    """
    n_groups = (n_columns + 63) >> 6
    blocks, compared = scratch, at(scratch, 64 * n_groups)
    merged = at(compared, n_groups)
    weights = at(merged, n_groups * (n_rows + 1))
    table = at(weights, n_rows + 1)
    table_mask = 1
    while table_mask < 2 * n_rows - 1:
        table_mask = 2 * table_mask + 1
    for slot in range(table_mask + 1):
        table[slot] = -1
    for group in range(n_groups):
        ignored = max(n_witnesses - 64 * group, 0)
        compared[group] = -1 << ignored if ignored < 64 else 0

    n_merged = 0
    for word in range(width):
        live = 0
        for column in range(n_columns):
            blocks[column] = bits[column * width + word]
        for column in range(n_excluded, n_columns):
            live |= blocks[column]
        for column in range(n_columns, 64 * n_groups):
            blocks[column] = 0
        for group in range(n_groups):
            transpose(at(blocks, 64 * group))
        while live:
            row = _find_or_add(
                at(blocks, lowest_bit(live)),
                compared,
                n_groups,
                table,
                table_mask,
                merged,
                n_merged,
            )
            if row == n_merged:
                weights[row], n_merged = 0, n_merged + 1
            weights[row] += 1 << shifts[word]
            live &= live - 1

    new_width, digits = _weighted_width(weights, n_merged)
    if new_width >= width:
        return width
    word, chosen = 0, table
    while digits:
        digit, n_chosen = lowest_bit(digits), 0
        for row in range(n_merged):
            chosen[n_chosen] = row
            n_chosen += weights[row] >> digit & 1
        for first in range(0, n_chosen, 64):
            for group in range(n_groups):
                block, size = at(blocks, 64 * group), min(64, n_chosen - first)
                for place in range(64):
                    block[place] = 0
                for place in range(size):
                    block[place] = merged[chosen[first + place] * n_groups + group]
                transpose(block)
            for column in range(n_columns):
                bits[column * new_width + word] = blocks[column]
            new_shifts[word], word = digit, word + 1
        digits &= digits - 1
    for padding in range(word, new_width):
        new_shifts[padding] = 0
        for column in range(n_columns):
            bits[column * new_width + padding] = 0
    return new_width


@inline
def _find_or_add(
    row: Pointer,
    compared: Pointer,
    n_groups: int,
    table: Pointer,
    table_mask: int,
    merged: Pointer,
    n_merged: int,
) -> int:
    """The merged row that `row` joins. Its words lie 64 apart, one in each transposed block."""
    slot = 0
    for group in range(n_groups):
        slot = mix(slot + (row[64 * group] & compared[group]))
    while table[slot & table_mask] >= 0:
        other, differences = at(merged, table[slot & table_mask] * n_groups), 0
        for group in range(n_groups):
            differences |= (other[group] ^ row[64 * group]) & compared[group]
        if not differences:
            for group in range(n_groups):
                other[group] &= row[64 * group]
            return table[slot & table_mask]
        slot += 1
    for group in range(n_groups):
        merged[n_merged * n_groups + group] = row[64 * group]
    table[slot & table_mask] = n_merged
    return n_merged


@inline
def _weighted_width(weights: Pointer, n_rows: int) -> tuple[int, int]:
    """The width that these rows need, and the binary digits that occur in their weights."""
    digits = 0
    for row in range(n_rows):
        digits |= weights[row]
    n_words = 0
    for digit in range(32):
        if digits >> digit & 1:
            n_with_digit = 0
            for row in range(n_rows):
                n_with_digit += weights[row] >> digit & 1
            n_words += (n_with_digit + 63) >> 6
    return bitset_width(n_words), digits
