"""Extends an itemset whose table holds rows, by LCM's occurrence deliver.

One sweep over the rows that hold the added item counts every other column, and a second builds
the new table. In a table of rows, each column's slot is its own number.
"""

from workbench.kernels.conditional_database import (
    ENTRY_WORK,
    FREQUENT,
    ROW_WORK,
    Table,
    fill,
    lay_out,
)
from workbench.kernels.jit import inline, on_demand
from workbench.kernels.machine import LOW_HALF, Pointer, at
from workbench.kernels.ordering import sort_words
from workbench.kernels.projection import Chosen, choose_packed, copy_together, count_columns
from workbench.kernels.search_state import (
    BUILT,
    NO_ROOM,
    PRUNED,
    RowSpace,
    Search,
    has_room,
    least_useful_count,
    words_of,
)

CACHED_INTS = 1 << 22  # Larger tables of rows do not stay in the processor's cache.


@on_demand
def extend_rows(search: Search, space: RowSpace, parent: Table, table: Table, count: int) -> int:
    """Build `table` from the rows that hold the cursor's column."""
    if not has_room(search.progress, 0, table.keys + 2 * parent.n_columns):
        return NO_ROOM
    stride = space.by_column.shape[1]
    counts, seen = at(space.by_column, 0), at(space.by_column, stride)
    new_column = at(space.by_column, 2 * stride)

    rows = _rows_at_cursor(search, space, parent, count)
    n_seen = count_columns(rows, parent.n_columns, counts, seen)
    for place in range(n_seen):
        new_column[seen[place]] = -1
    n_useful = _keep_useful(search, parent, table, count, counts, seen, n_seen)
    if not _sort_out(search, parent, table, count, n_useful):
        return PRUNED
    if table.n_columns == table.n_excluded:
        return BUILT

    _renumber(search, parent, table, new_column)
    lay_out(table, search.words, count, search.goal.family)
    # Two more bitsets are the scratch of `complete_greedily`.
    if not has_room(search.progress, table.ints_end, table.words_end + 2 * table.width):
        return NO_ROOM
    fill(table, at(space.ints, 0), search.words, rows, new_column)
    return BUILT


@inline
def _rows_at_cursor(search: Search, space: RowSpace, table: Table, count: int) -> Chosen:
    ints = space.ints if table.length else space.top_ints
    list_end = words_of(search, table)[table.tid_list_ends + table.cursor]
    tid_list = at(ints, table.tid_lists + list_end - count)
    entries, n_entries = at(ints, table.entries), len(ints) - table.entries
    rows = choose_packed(search.words, entries, n_entries, tid_list, count, space.buffer)
    if table.tid_lists - table.entries > CACHED_INTS:
        return copy_together(rows, space.cache, space.buffer)
    return rows


@inline
def _keep_useful(
    search: Search,
    parent: Table,
    table: Table,
    count: int,
    counts: Pointer,
    seen: Pointer,
    n_seen: int,
) -> int:
    """Write a key for each counted column that is still of use, and set `counts` back to 0."""
    keys, cursor = at(search.words, table.keys), parent.cursor
    least = least_useful_count(search.goal, table, count)
    first = cursor + 1 if search.goal.family == FREQUENT else 0
    n_useful = n_entries = 0
    for place in range(n_seen):
        column = seen[place]
        shared = counts[column]
        counts[column] = 0
        keys[n_useful] = shared << 32 | column
        n_useful += (shared >= least) & (column >= first) & (column != cursor)
        n_entries += shared
    search.progress.work += count * ROW_WORK + n_entries * ENTRY_WORK
    return n_useful


@inline
def _sort_out(search: Search, parent: Table, table: Table, count: int, n_useful: int) -> bool:
    """Put perfect extensions on the path, and excluded columns before the candidates.

    False if the set fails LCM's closure test: an excluded column is a perfect extension.
    """
    keys, items = at(search.words, table.keys), at(words_of(search, parent), parent.items)
    n_kept = n_excluded = 0
    for place in range(n_useful):
        key = keys[place]
        is_excluded = key & LOW_HALF < parent.cursor
        if key >> 32 < count:
            keys[n_kept] = keys[n_excluded]
            keys[n_excluded if is_excluded else n_kept] = key
            n_kept += 1
            n_excluded += is_excluded
        elif is_excluded:
            return False
        else:
            search.path[table.length] = items[key & LOW_HALF]
            table.length += 1
    table.n_columns, table.n_excluded = n_kept, n_excluded
    return True


@inline
def _renumber(search: Search, parent: Table, table: Table, new_column: Pointer) -> None:
    """Put the rarest candidates first, and note the new number of each of the parent's columns."""
    keys, old_items = at(search.words, table.keys), at(words_of(search, parent), parent.items)
    sort_words(at(keys, table.n_excluded), table.n_columns - table.n_excluded)
    table.items = table.keys + table.n_columns
    for slot in range(table.n_columns):
        column = keys[slot] & LOW_HALF
        keys[slot] += slot - column
        search.words[table.items + slot] = old_items[column]
        new_column[column] = slot
