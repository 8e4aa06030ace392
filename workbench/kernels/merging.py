"""Narrows a bit matrix by dropping the rows that no longer matter, and merging equal rows.

A merged row of weight w is written once for each binary digit of w. Rows of one digit share
words, so a count is still a popcount, shifted by the word's digit.
"""

from typing import NamedTuple

from workbench.kernels.jit import inline, step
from workbench.kernels.machine import Pointer, at, lowest_bit, mix, transpose, whole_vectors

_ROW_WORK = 24  # The work of merging one row, in vector operations.
_BLOCK_WORK = 120  # The work of transposing 64 rows of 64 columns, there and back.


class BitMatrix(NamedTuple):
    """A bitset of `width` words for each column. The rows of word w weigh `2 ** shifts[w]`."""

    bits: Pointer
    shifts: Pointer
    width: int
    n_columns: int


class DistinctRows(NamedTuple):
    """A hash set of weighted rows. A row has one word for each group of 64 columns."""

    n_groups: int
    compared: Pointer  # For each group, the columns in which equal rows must agree.
    rows: Pointer
    weights: Pointer
    slots: Pointer  # The hash table, of row numbers or -1.
    slot_mask: int


@inline
def bitset_width(n_words: int) -> int:
    return 1 if n_words <= 1 else whole_vectors(n_words)


@inline
def merging_work(n_columns: int, width: int, n_rows: int) -> int:
    n_groups = (n_columns + 63) >> 6
    return n_rows * (_ROW_WORK + 2 * n_groups) + width * n_groups * _BLOCK_WORK


@inline
def merging_room(n_columns: int, width: int, n_rows: int) -> int:
    """The scratch words that `merge_rows` needs."""
    n_groups = (n_columns + 63) >> 6
    return 64 + n_groups * (66 + n_rows) + 6 * n_rows + 8


@step
def merge_rows(
    matrix: BitMatrix,
    n_rows: int,
    n_excluded: int,
    n_loose: int,
    new_shifts: Pointer,
    scratch: Pointer,
) -> int:
    """Rewrite the matrix at a smaller width and return it, or return its width if none would do.

    Only the rows that are in a column past the excluded ones are kept, and there are at most
    `n_rows` of them. The first `n_loose` columns serve only the closure test, so they need not
    agree for rows to merge: the merged row keeps the bits that all of its parts have.
    """
    n_groups = (matrix.n_columns + 63) >> 6
    blocks = scratch
    distinct = _empty_set(at(scratch, 64 * n_groups), n_groups, n_rows, n_loose)
    n_distinct = 0
    for word in range(matrix.width):
        kept = _read_rows(matrix, word, n_excluded, n_groups, blocks)
        while kept:
            row = _find_or_add(distinct, n_distinct, at(blocks, lowest_bit(kept)))
            n_distinct += row == n_distinct
            distinct.weights[row] += 1 << matrix.shifts[word]
            kept &= kept - 1

    new_width, digits = _weighted_width(distinct.weights, n_distinct)
    if new_width >= matrix.width:
        return matrix.width
    narrower = BitMatrix(matrix.bits, new_shifts, new_width, matrix.n_columns)
    _write_rows(narrower, distinct, n_distinct, digits, blocks)
    return new_width


@inline
def _empty_set(scratch: Pointer, n_groups: int, n_rows: int, n_loose: int) -> DistinctRows:
    compared = scratch
    for group in range(n_groups):
        n_ignored = max(n_loose - 64 * group, 0)
        compared[group] = -1 << n_ignored if n_ignored < 64 else 0
    rows = at(compared, n_groups)
    weights = at(rows, n_groups * (n_rows + 1))
    slots, slot_mask = at(weights, n_rows + 1), 1
    while slot_mask < 2 * n_rows - 1:
        slot_mask = 2 * slot_mask + 1
    for slot in range(slot_mask + 1):
        slots[slot] = -1
    return DistinctRows(n_groups, compared, rows, weights, slots, slot_mask)


@inline
def _read_rows(
    matrix: BitMatrix, word: int, n_excluded: int, n_groups: int, blocks: Pointer
) -> int:
    """Transpose one word's rows into a block for each group. Returns a mask of those to keep."""
    for column in range(matrix.n_columns):
        blocks[column] = matrix.bits[column * matrix.width + word]
    kept = 0
    for column in range(n_excluded, matrix.n_columns):
        kept |= blocks[column]
    for column in range(matrix.n_columns, 64 * n_groups):
        blocks[column] = 0
    for group in range(n_groups):
        transpose(at(blocks, 64 * group))
    return kept


@inline
def _find_or_add(distinct: DistinctRows, n_distinct: int, row: Pointer) -> int:
    """The number of the row that `row` joins. Its words lie 64 apart, one in each block."""
    n_groups, compared, rows, weights, slots, slot_mask = distinct
    slot = 0
    for group in range(n_groups):
        slot = mix(slot + (row[64 * group] & compared[group]))
    while slots[slot & slot_mask] >= 0:
        other, differences = at(rows, slots[slot & slot_mask] * n_groups), 0
        for group in range(n_groups):
            differences |= (other[group] ^ row[64 * group]) & compared[group]
        if not differences:
            for group in range(n_groups):
                other[group] &= row[64 * group]
            return slots[slot & slot_mask]
        slot += 1
    for group in range(n_groups):
        rows[n_distinct * n_groups + group] = row[64 * group]
    weights[n_distinct] = 0
    slots[slot & slot_mask] = n_distinct
    return n_distinct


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


@inline
def _write_rows(
    matrix: BitMatrix, distinct: DistinctRows, n_distinct: int, digits: int, blocks: Pointer
) -> None:
    """Write the rows of each digit in turn, 64 to a word, and zero the words that are left."""
    n_groups, word = distinct.n_groups, 0
    chosen = distinct.slots  # The hash table has served its purpose.
    while digits:
        digit, n_chosen = lowest_bit(digits), 0
        for row in range(n_distinct):
            chosen[n_chosen] = row
            n_chosen += distinct.weights[row] >> digit & 1
        for first in range(0, n_chosen, 64):
            for group in range(n_groups):
                block = at(blocks, 64 * group)
                for place in range(64):
                    block[place] = 0
                for place in range(min(64, n_chosen - first)):
                    block[place] = distinct.rows[chosen[first + place] * n_groups + group]
                transpose(block)
            for column in range(matrix.n_columns):
                matrix.bits[column * matrix.width + word] = blocks[column]
            matrix.shifts[word] = digit
            word += 1
        digits &= digits - 1
    for padding in range(word, matrix.width):
        matrix.shifts[padding] = 0
        for column in range(matrix.n_columns):
            matrix.bits[column * matrix.width + padding] = 0
