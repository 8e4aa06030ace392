"""Extends an itemset whose table holds bitsets, by Eclat's intersection of tid-sets."""

from typing import NamedTuple

from workbench.kernels.conditional_database import FREQUENT, MAXIMAL, Table, intersection_work
from workbench.kernels.jit import inline, on_demand
from workbench.kernels.machine import (
    LANES,
    LOW_HALF,
    Pointer,
    at,
    covers,
    intersect,
    popcount,
    whole_vectors,
)
from workbench.kernels.ordering import sort_words
from workbench.kernels.search_state import (
    BUILT,
    NO_ROOM,
    PRUNED,
    Search,
    has_room,
    least_useful_count,
    words_of,
)


class Columns(NamedTuple):
    """The parts of a table of bitsets, as `Table` describes them."""

    keys: Pointer
    items: Pointer
    bits: Pointer
    shifts: Pointer
    width: int


@inline
def _columns(table: Table, words: Pointer) -> Columns:
    keys, items = at(words, table.keys), at(words, table.items)
    return Columns(keys, items, at(words, table.bits), at(words, table.shifts), table.width)


@inline
def _tid_set(columns: Columns, column: int) -> Pointer:
    return at(columns.bits, (columns.keys[column] & LOW_HALF) * columns.width)


@inline
def _intersect(columns: Columns, column: int, baskets: Pointer, out: Pointer) -> int:
    """Store which of the baskets hold the column's item, and return their count."""
    other = _tid_set(columns, column)
    if columns.width == 1:
        both = out[0] = baskets[0] & other[0]
        return popcount(both) << columns.shifts[0]
    return intersect(out, baskets, other, 0, columns.shifts, columns.width)


@inline
def extend_bitsets(search: Search, parent: Table, table: Table, count: int) -> int:
    """Build `table` by intersecting the cursor's bitset with each other column's."""
    goal, progress = search.goal, search.progress
    old, width = _columns(parent, words_of(search, parent)), parent.width
    n_earlier = 0 if goal.family == FREQUENT else parent.cursor
    if n_earlier:
        progress.work += n_earlier * (1 + (width > 1))
        if _fails_closure_test(parent, old):
            return PRUNED

    # The candidates are written first, with room before them for the excluded columns.
    table.keys += n_earlier
    table.items = table.keys + parent.n_columns
    table.bits = whole_vectors(table.items + parent.n_columns)
    table.shifts, table.width = parent.shifts, width
    if not parent.length:  # The top table's shifts lie in another arena, and need copying.
        table.shifts = table.bits
        table.bits += width
    table.bits += n_earlier * width
    n_later = parent.n_columns - parent.cursor
    if not has_room(progress, 0, table.bits + (n_later + 2) * width):
        return NO_ROOM
    new = _columns(table, search.words)
    least = least_useful_count(goal, table, count)

    n_candidates = _add_candidates(search, parent, table, old, new, count, least)
    progress.work += n_later * intersection_work(width)
    if n_earlier and (n_candidates or goal.family == MAXIMAL):
        # With no candidate, one frequent extension is enough to show that a set is not maximal.
        most = n_earlier if n_candidates else 1
        table.n_excluded = _add_excluded(parent, old, new, least, most)
        progress.work += n_earlier * intersection_work(width)
    table.n_columns = table.n_excluded + n_candidates
    if n_candidates:
        table.n_rows = min(count, parent.n_rows)
        _arrange(table, new, n_candidates)
        if not parent.length:
            for word in range(width):
                new.shifts[word] = old.shifts[word]
    return BUILT


@inline
def _fails_closure_test(table: Table, columns: Columns) -> bool:
    """LCM's test: whether the item of an earlier column is in all of the cursor's baskets."""
    baskets = _tid_set(columns, table.cursor)
    if _any_covers(columns.bits, table.n_excluded, baskets, columns.width):
        # A tid-set inside an excluded item's is in no closed set, and any branch that it would
        # prune is pruned by that item too. So drop the column, unless other threads share it.
        if table.length:
            table.n_columns -= 1
            for column in range(table.cursor, table.n_columns):
                columns.keys[column] = columns.keys[column + 1]
        return True
    for column in range(table.cursor - 1, table.n_excluded - 1, -1):
        if _any_covers(_tid_set(columns, column), 1, baskets, columns.width):
            return True
    return False


@inline
def _any_covers(bits: Pointer, n_bitsets: int, baskets: Pointer, width: int) -> bool:
    """Whether any of a run of bitsets has all the baskets."""
    if width == 1:
        n_covering = 0
        for slot in range(n_bitsets):
            n_covering += baskets[0] & ~bits[slot] == 0
        return n_covering > 0
    for slot in range(n_bitsets - 1, -1, -1):
        word = 0
        while covers(at(bits, slot * width + word), at(baskets, word)):
            word += LANES
            if word == width:
                return True
    return False


@inline
def _add_candidates(
    search: Search, parent: Table, table: Table, old: Columns, new: Columns, count: int, least: int
) -> int:
    """Keep the later columns that stay useful, and put the perfect extensions on the path."""
    baskets, n_kept, length = _tid_set(old, parent.cursor), 0, table.length
    # Each result is written to the next free place, which is then kept or reused without a branch.
    for column in range(parent.cursor + 1, parent.n_columns):
        item = old.items[old.keys[column] & LOW_HALF]
        shared = _intersect(old, column, baskets, at(new.bits, n_kept * old.width))
        new.keys[n_kept] = shared << 32 | n_kept
        new.items[n_kept] = search.path[length] = item
        n_kept += (shared >= least) & (shared < count)
        length += shared == count
    table.length = length
    return n_kept


@inline
def _add_excluded(parent: Table, old: Columns, new: Columns, least: int, most: int) -> int:
    """Keep up to `most` useful earlier columns. Their bitsets go just before the candidates'."""
    baskets, n_kept, column = _tid_set(old, parent.cursor), 0, parent.cursor
    while column and n_kept < most:
        column -= 1
        out = at(new.bits, (-1 - n_kept) * old.width)
        n_kept += _intersect(old, column, baskets, out) >= least
    return n_kept


@inline
def _arrange(table: Table, new: Columns, n_candidates: int) -> None:
    """Put the rarest candidates first, and let the table start at its first excluded column."""
    n_excluded = table.n_excluded
    if n_candidates > 1:
        sort_words(new.keys, n_candidates)
    table.words_end = table.bits + n_candidates * new.width
    if n_excluded:
        for column in range(n_candidates):
            new.keys[column] += n_excluded
        for column in range(n_excluded):
            new.keys[column - n_excluded] = column
        table.keys -= n_excluded
        table.items -= n_excluded
        table.bits -= n_excluded * new.width


@on_demand
def complete_greedily(search: Search, table: Table) -> tuple[int, int]:
    """Add candidates to the path, commonest first, for as long as the set stays frequent.

    Returns its count, or 0 if an excluded item can still be added, and its length. Any other
    maximal set of this table holds a candidate that this one lacks, which is LCMmax's pruning.
    So the columns that were added move past the cursor, and never start a branch.
    """
    columns, width = _columns(table, search.words), table.width
    baskets, trial = at(search.words, table.words_end), at(search.words, table.words_end + width)
    for word in range(width):
        baskets[word] = -1
    count, length = 0, table.length
    search.progress.work += table.n_columns * intersection_work(width)
    for column in range(table.n_columns - 1, -1, -1):
        shared = _intersect(columns, column, baskets, trial)
        if shared < search.goal.min_count:
            continue
        if column < table.n_excluded:
            return 0, length
        key = columns.keys[column]
        for moved in range(column, table.cursor):
            columns.keys[moved] = columns.keys[moved + 1]
        columns.keys[table.cursor] = key
        table.cursor -= 1
        search.path[length] = columns.items[key & LOW_HALF]
        baskets, trial = trial, baskets
        count, length = shared, length + 1
    return count, length
