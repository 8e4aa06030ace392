"""The conditional database of one itemset: its baskets, cut down to the items still of use.

Tables are stacked in two arenas, of int32 `ints` and int64 `words`, and a `TABLE` record holds
the offsets of its parts. Each item is a column. The excluded columns come first: the search may
not add them, but they can show that a set is not closed or not maximal. Candidates follow, rarest
first. A table holds a bitset for each column or, where that would be mostly zeros, lists of rows.
"""

from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, on_demand, step
from workbench.kernels.machine import LANES, Pointer, at, whole_vectors
from workbench.kernels.merging import bitset_width, merge_rows, merging_cost, merging_room
from workbench.kernels.projection import Chosen, choose, pack_rows, set_bits

Record = Any
FREQUENT, CLOSED, MAXIMAL = range(3)
NEVER = 1 << 62
# The work, in vector operations, of reading one row or one entry, and of setting up a table.
ROW_COST, ENTRY_COST, TABLE_COST = 8, 1, 100
_SMALL_MATRIX = 1 << 15  # Words. Past this, bitsets may take no more room than rows would.
_MOST_COLUMNS_MERGED = 128  # Over more, the top table's rows seldom repeat.


def record_type(*fields: str) -> Any:
    return np.dtype([(name, np.int64) for name in fields])


TABLE = record_type(
    "n_columns",
    "n_excluded",
    "n_slots",  # The columns that the table was built with.
    "n_rows",  # At least the number of live rows.
    "keys",  # In words, for each column in order: its count in the high half, its slot in the low.
    "items",  # In words, the item in each slot.
    "width",  # Words in a bitset, or 0 for a table of rows.
    "bits",  # In words, the bitset of each slot.
    "shifts",  # In words, the binary logarithm of the weight of each word's rows.
    "entries",  # In ints, each row's length and then its slots.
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
def lay_out(table: Record, words: Pointer, n_rows: int, family: int) -> None:
    """Choose bitsets or rows for a table whose columns are known, and place its parts.

    The choice weighs what it would cost to extend by every candidate.
    """
    n_columns, n_candidates = table.n_columns, table.n_columns - table.n_excluded
    n_entries = n_visits = 0
    for column in range(n_columns):
        count = words[table.keys + column] >> 32
        n_entries += count
        n_visits += count * (column >= table.n_excluded)
    width = bitset_width((n_rows + 63) >> 6)
    n_pairs = n_candidates * (n_columns / 2 if family == FREQUENT else n_columns)
    row_work = n_visits * (ROW_COST + ENTRY_COST * n_entries / n_rows) + TABLE_COST * n_candidates
    is_compact = n_columns * width <= n_entries + _SMALL_MATRIX
    table.width = width if is_compact and n_pairs * operations(width) <= row_work else 0
    table.n_rows = n_rows
    if table.width:
        table.shifts = whole_vectors(table.items + n_columns)
        table.bits = table.shifts + width
        table.words_end = table.bits + n_columns * width
    else:
        table.holder_ends = table.items + n_columns
        table.words_end = table.holder_ends + n_columns
        table.entries, table.holders = table.ints_end, table.ints_end + n_rows + n_entries
        table.ints_end = table.holders + n_entries


@step
def fill(table: Record, ints: Pointer, words: Pointer, chosen: Chosen, new_column: Pointer) -> None:
    """Fill a laid-out table from the chosen rows of another."""
    if table.width:
        for word in range(table.shifts, table.bits):
            words[word] = 0
        set_bits(chosen, new_column, table.n_columns, table.width, at(words, table.bits))
    else:
        next_place, place = at(words, table.holder_ends), 0
        for column in range(table.n_columns):
            next_place[column] = place
            place += words[table.keys + column] >> 32
        pack_rows(chosen, new_column, at(ints, table.entries), next_place, at(ints, table.holders))


@inline
def schedule_merge(table: Record, work: int) -> None:
    """Merge rows once the search has spent here what merging costs, as one rents before buying."""
    table.merge_at = NEVER
    if table.width > 1:
        certain = (table.n_columns - table.n_excluded) * table.n_columns // 2
        cost = merging_cost(table.n_columns, table.width, table.n_rows)
        table.merge_at = work + cost - certain * operations(table.width)


@inline
def room_to_merge(table: Record) -> int:
    room = merging_room(table.n_slots, table.width, table.n_rows)
    return table.words_end + 8 + table.width + room


@on_demand
def merge(table: Record, words: Pointer, family: int) -> None:
    shifts = whole_vectors(table.words_end)
    width = merge_rows(
        at(words, table.bits),
        at(words, table.shifts),
        table.width,
        table.n_slots,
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
    buffer: Array,
    family: int,
) -> tuple[int, int]:
    """Build the table of the empty set, whose keys and items are already in `words`.

    Returns the ints and words needed, and builds nothing unless the arenas have them.
    """
    table, arena = top[0], at(words, 0)
    table.ints_end = 0
    lay_out(table, arena, len(rows), family)
    merges = table.width > LANES and table.n_columns <= _MOST_COLUMNS_MERGED
    n_words = room_to_merge(table) if merges else table.words_end
    if table.ints_end <= len(ints) and n_words <= len(words):
        baskets = choose(indptr, indices, at(rows, 0), len(rows), buffer)
        fill(table, at(ints, 0), arena, baskets, at(new_column, 0))
        if merges:
            merge(table, arena, family)
    return table.ints_end, n_words
