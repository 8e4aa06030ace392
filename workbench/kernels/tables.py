"""The conditional database of one itemset: its baskets, cut down to the items still of use.

Tables are stacked in two arenas, of int32 `ints` and int64 `words`, and a `TABLE` record holds
the offsets of its parts. Each item is a column. The excluded columns come first: the search may
not add them, but they can show that a set is not closed or not maximal. Candidates follow, rarest
first. A table holds a bitset for each column or, where that would be mostly zeros, lists of rows.
"""

from typing import Any

import numpy as np

from workbench.kernels.jit import Array, inline, kernel, step
from workbench.kernels.machine import Pointer, at, whole_vectors
from workbench.kernels.merging import bitset_width, merge_rows, merging_cost, merging_room
from workbench.kernels.rows import copy_rows, list_holders

Record = Any
FREQUENT, CLOSED, MAXIMAL = range(3)
NEVER = 1 << 62


def record_type(*fields: str) -> Any:
    return np.dtype([(name, np.int64) for name in fields])


TABLE = record_type(
    "n_columns",
    "n_excluded",
    "n_rows",  # At least the number of live rows.
    "keys",  # In words, for each column in order: its count in the high half, its slot in the low.
    "items",  # In words, the item in each slot.
    "width",  # Words in a bitset, or 0 for a table of rows.
    "bits",  # In words, the bitset of each slot.
    "shifts",  # In words, the binary logarithm of the weight of each word's rows.
    "starts",  # In words, where each row starts in the entries.
    "entries",  # In ints, the rows' slots.
    "holder_ends",  # In words, where each slot's list ends in the holders.
    "holders",  # In ints, the rows that hold each slot.
    "ints_end",
    "words_end",
    "merge_at",  # The search's work at which merging rows will have paid for itself.
    "cursor",  # The next column to add. It moves towards the excluded ones.
    "length",  # The itemset's length.
    "n_optional",  # How many of its items were added for free, as perfect extensions.
)


@inline
def operations(width: int) -> int:
    """The work of one intersection, in vector operations."""
    return 1 if width == 1 else 4 + (width >> 3)


@step
def lay_out(table: Record, words: Pointer, n_rows: int, family: int, ints_start: int) -> int:
    """Choose bitsets or rows for a table whose columns are known, and place its parts.

    The choice weighs what it would cost to extend by every candidate. Returns the table's entries.
    """
    n_columns, n_candidates = table.n_columns, table.n_columns - table.n_excluded
    n_entries = n_candidate_entries = 0
    for column in range(n_columns):
        count = words[table.keys + column] >> 32
        n_entries += count
        n_candidate_entries += count * (column >= table.n_excluded)
    width = bitset_width((n_rows + 63) >> 6)
    n_pairs = n_candidates * (n_columns / 2 if family == FREQUENT else n_columns)
    row_work = (
        n_candidate_entries * (ROW_VISIT + ENTRY * n_entries / n_rows) + TABLE_COST * n_candidates
    )
    table.width = width if n_pairs * operations(width) <= row_work else 0
    table.n_rows = n_rows
    table.entries = ints_start
    if table.width:
        table.shifts = whole_vectors(table.items + n_columns)
        table.bits = table.shifts + width
        table.words_end = table.bits + n_columns * width
        table.starts, table.ints_end = table.words_end, ints_start
    else:
        table.holder_ends = table.items + n_columns
        table.starts = table.holder_ends + n_columns
        table.words_end = table.starts + n_rows + 1
        table.holders = ints_start + n_entries + 1
        table.ints_end = table.holders + n_entries
    return n_entries


ROW_VISIT, ENTRY, TABLE_COST = 30, 3, 200  # In vector operations.


@step
def fill(
    table: Record,
    ints: Pointer,
    words: Pointer,
    starts: Pointer,
    entries: Pointer,
    rows: Pointer,
    new_column: Pointer,
) -> None:
    """Fill a laid-out table from the chosen rows of another."""
    new_starts, new_entries = at(words, table.starts), at(ints, table.entries)
    n_rows = copy_rows(starts, entries, rows, table.n_rows, new_column, new_starts, new_entries)
    table.n_rows = n_rows
    if table.width:
        width, bits = table.width, at(words, table.bits)
        for word in range(table.shifts, table.words_end):
            words[word] = 0
        for row in range(n_rows):
            word_of, bit = at(bits, row >> 6), 1 << (row & 63)
            for entry in range(new_starts[row], new_starts[row + 1]):
                word_of[new_entries[entry] * width] |= bit
    else:
        next_place, place = at(words, table.holder_ends), 0
        for column in range(table.n_columns):
            next_place[column] = place
            place += words[table.keys + column] >> 32
        list_holders(new_starts, new_entries, n_rows, next_place, at(ints, table.holders))


@inline
def schedule_merge(table: Record, work: int) -> None:
    """Merge rows once the search has spent here what merging costs, as one rents before buying."""
    table.merge_at = NEVER
    if table.width > 1:
        certain = (table.n_columns - table.n_excluded) * table.n_columns // 2
        cost = merging_cost(table.n_columns, table.width, table.n_rows)
        table.merge_at = work + PATIENCE * cost - certain * operations(table.width)


PATIENCE = 1


@inline
def room_to_merge(table: Record) -> int:
    room = merging_room(table.n_columns, table.width, table.n_rows)
    return table.words_end + 8 + table.width + room


@step
def merge(table: Record, words: Pointer, family: int) -> None:
    shifts = whole_vectors(table.words_end)
    width = merge_rows(
        at(words, table.bits),
        at(words, table.shifts),
        table.width,
        table.n_columns,
        table.n_excluded if family == CLOSED else 0,
        table.n_excluded,
        table.n_rows,
        at(words, shifts),
        at(words, shifts + table.width),
    )
    if width < table.width:
        table.width, table.shifts, table.words_end = width, shifts, shifts + width
        table.n_rows = min(table.n_rows, 64 * width)
    table.merge_at = NEVER


@kernel
def build_top(
    top: Array,
    ints: Array,
    words: Array,
    indptr: Array,
    indices: Array,
    rows: Array,
    new_column: Array,
    family: int,
) -> tuple[int, int]:
    """Build the table of the empty set, whose keys and items are already in `words`.

    Returns the ints and words needed, and builds nothing unless the arenas have them.
    """
    table, arena = top[0], at(words, 0)
    n_entries = lay_out(table, arena, len(rows), family, 0)
    # Rows seldom repeat over many columns.
    merges = table.width > 8 and table.n_columns <= 128
    n_ints = max(table.ints_end, n_entries + 1)
    n_words = max(table.starts + len(rows) + 1, room_to_merge(table) if merges else 0)
    if n_ints <= len(ints) and n_words <= len(words):
        source = at(indptr, 0), at(indices, 0), at(rows, 0), at(new_column, 0)
        fill(table, at(ints, 0), arena, *source)
        if merges:
            merge(table, arena, family)
    return n_ints, n_words
