"""The conditional database, or table, of one itemset: its baskets, cut down to the useful items.

Tables are stacked in two arenas, of int32 `ints` and int64 `words`, and a `Table` record holds
the offsets of its parts. Each item is a column. The excluded columns come first: the search may
not add them, but they can show that a set is not closed or not maximal. Candidates follow, rarest
first. A table holds a bitset for each column or, where that would be mostly zeros, its rows and a
tid-list for each column.
"""

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, on_demand, step
from workbench.kernels.machine import LANES, Pointer, at, whole_vectors
from workbench.kernels.merging import (
    BitMatrix,
    bitset_width,
    merge_rows,
    merging_room,
    merging_work,
)
from workbench.kernels.projection import Chosen, choose, pack_rows, set_bits

FREQUENT, CLOSED, MAXIMAL = range(3)
NEVER = 1 << 62
# The work, in vector operations, of reading one row or one entry, and of setting up a table.
ROW_WORK, ENTRY_WORK, _TABLE_WORK = 8, 1, 100
_SMALL_MATRIX = 1 << 15  # Words. Past this, bitsets may take no more room than rows would.
_MOST_COLUMNS_MERGED = 128  # Over more, the top table's rows seldom repeat.


class Table:
    """A record. Columns may be sorted or dropped, but the slots that hold their data stay put."""

    length: int  # The itemset's length.
    n_optional: int  # How many of its items are perfect extensions that may be left out.
    cursor: int  # The next column to add. It moves towards the excluded ones.
    n_columns: int
    n_excluded: int
    n_slots: int  # The columns that the table was built with.
    n_rows: int  # At least the number of rows that hold a candidate.
    width: int  # Words in a bitset, or 0 for a table of rows.
    merge_at: int  # The search's work at which merging equal rows will have paid for itself.
    # Offsets in `words`.
    keys: int  # For each column in order: its count in the high half, its slot in the low.
    items: int  # The item in each slot.
    bits: int  # The bitset of each slot.
    shifts: int  # For each word of a bitset, the binary logarithm of the weight of its rows.
    tid_list_ends: int  # Where each slot's list ends, counted from `tid_lists`.
    words_end: int
    # Offsets in `ints`.
    entries: int  # Each row's length and then its slots.
    tid_lists: int  # The rows that hold each slot.
    ints_end: int


@inline
def intersection_work(width: int) -> int:
    """The work of one intersection, in vector operations."""
    return 1 if width == 1 else 4 + (width >> 3)


@step
def lay_out(table: Table, words: Pointer, n_rows: int, family: int) -> None:
    """Choose bitsets or rows for a table whose columns are known, and place its parts.

    The choice weighs what it would cost to extend by every candidate.
    """
    n_columns, n_candidates = table.n_columns, table.n_columns - table.n_excluded
    n_entries = n_row_visits = 0
    for column in range(n_columns):
        count = words[table.keys + column] >> 32
        n_entries += count
        n_row_visits += count * (column >= table.n_excluded)
    width = bitset_width((n_rows + 63) >> 6)
    n_pairs = n_candidates * (n_columns / 2 if family == FREQUENT else n_columns)
    work_per_row = ROW_WORK + ENTRY_WORK * n_entries / n_rows
    work_in_rows = n_row_visits * work_per_row + _TABLE_WORK * n_candidates
    is_quicker = n_pairs * intersection_work(width) <= work_in_rows
    is_compact = n_columns * width <= n_entries + _SMALL_MATRIX

    table.n_rows = n_rows
    if is_quicker and is_compact:
        table.width = width
        table.shifts = whole_vectors(table.items + n_columns)
        table.bits = table.shifts + width
        table.words_end = table.bits + n_columns * width
    else:
        table.width = 0
        table.tid_list_ends = table.items + n_columns
        table.words_end = table.tid_list_ends + n_columns
        table.entries = table.ints_end
        table.tid_lists = table.entries + n_rows + n_entries
        table.ints_end = table.tid_lists + n_entries


@inline
def fill(table: Table, ints: Pointer, words: Pointer, chosen: Chosen, new_column: Pointer) -> None:
    """Fill a laid-out table from the chosen rows of another."""
    if table.width:
        for word in range(table.shifts, table.bits):
            words[word] = 0
        set_bits(chosen, new_column, table.n_columns, table.width, at(words, table.bits))
    else:
        _fill_rows(table, ints, words, chosen, new_column)


@on_demand
def _fill_rows(
    table: Table, ints: Pointer, words: Pointer, chosen: Chosen, new_column: Pointer
) -> None:
    next_place, place = at(words, table.tid_list_ends), 0
    for column in range(table.n_columns):
        next_place[column] = place
        place += words[table.keys + column] >> 32
    pack_rows(chosen, new_column, at(ints, table.entries), next_place, at(ints, table.tid_lists))


@inline
def schedule_merge(table: Table, work: int) -> None:
    """Merge equal rows once the search has spent on this table what merging would cost.

    That is the ski-rental rule. The intersections that are sure to come count as spent already.
    """
    table.merge_at = NEVER
    if table.width > 1:
        n_certain = (table.n_columns - table.n_excluded) * table.n_columns // 2
        merging = merging_work(table.n_columns, table.width, table.n_rows)
        table.merge_at = work + merging - n_certain * intersection_work(table.width)


@inline
def room_to_merge(table: Table) -> int:
    """The size of arena that `merge` needs."""
    room = merging_room(table.n_slots, table.width, table.n_rows)
    return table.words_end + LANES + table.width + room


@on_demand
def merge(table: Table, words: Pointer, family: int) -> None:
    """LCM's database reduction: merge equal rows, if that narrows the bitsets."""
    new_shifts = whole_vectors(table.words_end)
    n_loose = table.n_excluded if family == CLOSED else 0
    old = BitMatrix(at(words, table.bits), at(words, table.shifts), table.width, table.n_slots)
    scratch = at(words, new_shifts + table.width)
    width = merge_rows(old, table.n_rows, table.n_excluded, n_loose, at(words, new_shifts), scratch)
    if width < table.width:
        table.width, table.shifts, table.words_end = width, new_shifts, new_shifts + width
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
