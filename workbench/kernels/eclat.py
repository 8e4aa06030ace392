"""Depth-first search for frequent, closed and maximal itemsets: Eclat (Zaki), with LCM's tests.

Each step adds one candidate to the current set, and builds the new set's conditional database, or
table. A candidate that is in all of the new set's baskets is a perfect extension, and joins the
set without a step. The candidates before the added one become excluded. If one of those is a
perfect extension, the branch holds no closed or maximal set: that is the prefix-preserving closure
test of LCM (Uno, Kiyomi and Arimura). So no store of found sets is needed, and threads share
nothing but a counter.

The stack is explicit and all state is in arrays, so the search can pause at any step: to be
interrupted, to hand over its output, or to be given larger arenas.
"""

from workbench.arrays import Array
from workbench.kernels.bitset_extension import complete_greedily, extend_bitsets
from workbench.kernels.conditional_database import (
    FREQUENT,
    MAXIMAL,
    Table,
    merge,
    room_to_merge,
    schedule_merge,
)
from workbench.kernels.cubes import HEADER, cube_size, write_record
from workbench.kernels.jit import inline, kernel, on_demand
from workbench.kernels.machine import LOW_HALF, Pointer, at, claim
from workbench.kernels.row_extension import extend_rows
from workbench.kernels.search_state import (
    BUILT,
    NO_ROOM,
    PRUNED,
    Goal,
    Job,
    RowSpace,
    Search,
    Stack,
    has_room,
    words_of,
)

RECORD_STEPS = 16  # Writing a record, and having it read, takes about this many steps' time.
_STEP_WORK = 8  # In vector operations, apart from building the table.


@kernel
def eclat(job: Job, stack: Stack, row_space: RowSpace, out: Array, budget: int) -> None:
    """Search on for `budget` operations, and write the sets found to `out` as records."""
    goal, progress = stack.goal[0], stack.progress[0]
    search = Search(goal, progress, at(stack.path, 0), at(stack.words, 0), at(job.top_words, 0))
    stop_at = progress.work + budget
    last_record_at = len(out) - HEADER - len(stack.path)

    while progress.work < stop_at and progress.n_written <= last_record_at:
        parent, table = stack.tables[progress.depth], stack.tables[progress.depth + 1]
        if not _has_candidate(parent):
            if progress.depth:
                progress.depth -= 1
                continue
            turn = claim(at(job.next_root, 0), 1)
            if turn >= len(job.roots):
                progress.finished = True
                return
            parent.cursor = job.roots[turn]

        if progress.work >= parent.merge_at:
            if not has_room(progress, 0, room_to_merge(parent)):
                return
            merge(parent, search.words, goal.family)

        count = _add_candidate(search, parent, table)
        if not _may_be_wanted(search, parent, table, count):
            outcome = PRUNED
        elif _is_leaf(search, parent, table, count):
            outcome = BUILT
        elif parent.width:
            outcome = extend_bitsets(search, parent, table, count)
        else:
            outcome = extend_rows(search, row_space, parent, table, count)
        if outcome == NO_ROOM:
            return
        _pass_candidate(search, parent)

        if outcome == BUILT:
            _finish_table(search, at(job.may_omit, 0), parent, table, count)
            _report(search, table, count, at(out, progress.n_written))
            if _has_candidate(table) and table.length - table.n_optional < goal.longest:
                schedule_merge(table, progress.work)
                progress.depth += 1


@inline
def _has_candidate(table: Table) -> bool:
    return table.cursor >= table.n_excluded


@inline
def _add_candidate(search: Search, parent: Table, table: Table) -> int:
    """Add the item at the parent's cursor to the path, start its table, and return its count."""
    words = words_of(search, parent)
    key = words[parent.keys + parent.cursor]
    search.path[parent.length] = words[parent.items + (key & LOW_HALF)]
    search.progress.n_unchanged = min(search.progress.n_unchanged, parent.length)

    table.length, table.n_optional = parent.length + 1, parent.n_optional
    table.n_columns = table.n_excluded = 0
    # A table lies right after its parent, unless that is the top one, in arenas of its own.
    table.keys = parent.words_end if parent.length else 0
    table.ints_end = parent.ints_end if parent.length else 0
    return key >> 32


@inline
def _may_be_wanted(search: Search, parent: Table, table: Table, count: int) -> bool:
    """Whether the new set, or any extension of it, can meet the goal."""
    goal = search.goal
    longest_reachable = parent.length + parent.n_columns - parent.cursor
    if count < goal.floor or longest_reachable < goal.shortest:
        return False
    n_free = _free_places(goal, table, count)
    return n_free > 0 or (n_free == 0 and (count > goal.floor or _has_early_item(search, table)))


@inline
def _free_places(goal: Goal, table: Table, count: int) -> int:
    """How many items a wanted set with this count may have besides the required ones."""
    longest = goal.longest if count > goal.floor else min(goal.longest, goal.tie_length)
    return longest - (table.length - table.n_optional)


@inline
def _has_early_item(search: Search, table: Table) -> bool:
    """Whether a required item comes early enough in label order to win a tie at the floor."""
    place = table.length
    while place:
        place -= 1
        if 0 <= search.path[place] <= search.goal.tie_item:
            return True
    return False


@inline
def _is_leaf(search: Search, parent: Table, table: Table, count: int) -> bool:
    """Whether the new set needs no table: nothing can be added, and there is no closure to test."""
    is_last = parent.cursor + 1 == parent.n_columns
    is_full = _free_places(search.goal, table, count) == 0
    return search.goal.family == FREQUENT and (is_last or is_full)


@inline
def _pass_candidate(search: Search, parent: Table) -> None:
    """Move the cursor on. In the top table it is the next claimed root that sets it."""
    parent.cursor = parent.cursor - 1 if parent.length else -1
    search.progress.work += _STEP_WORK
    search.progress.n_steps += 1


@inline
def _finish_table(
    search: Search, may_omit: Pointer, parent: Table, table: Table, count: int
) -> None:
    """Start the cursor, and mark the perfect extensions that a frequent set may take or leave."""
    table.cursor, table.n_slots = table.n_columns - 1, table.n_columns
    for place in range(parent.length + 1, table.length):
        all_bits_if_optional = may_omit[search.path[place]]
        search.path[place] ^= all_bits_if_optional
        table.n_optional -= all_bits_if_optional
    goal = search.goal
    if count == goal.floor and table.length - table.n_optional + 1 == goal.tie_length:
        _drop_losing_ties(search, parent, table)


@on_demand
def _drop_losing_ties(search: Search, parent: Table, table: Table) -> None:
    """With room for one more item, leave out the new optional ones that would lose the tie."""
    if _has_early_item(search, table):
        return
    length = parent.length + 1
    for place in range(length, table.length):
        code = search.path[place]
        search.path[length] = code
        length += ~code <= search.goal.tie_item  # This keeps the required ones too.
    table.n_optional -= table.length - length
    table.length = length


@inline
def _report(search: Search, table: Table, count: int, out: Pointer) -> None:
    """Write the path as a record, if it stands for any set of the family of a wanted length."""
    goal, progress, length = search.goal, search.progress, table.length
    if goal.family == MAXIMAL and table.n_columns:
        if not (_has_candidate(table) and table.width):
            return
        count, length = complete_greedily(search, table)
        if count < goal.floor:
            return
    n_sets, n_items = cube_size(length, table.n_optional, goal.shortest, goal.longest)
    if n_sets:
        progress.n_written += write_record(out, count, search.path, progress.n_unchanged, length)
        progress.n_unchanged = length
        progress.n_sets += n_sets
        progress.n_items += n_items
        progress.n_steps += RECORD_STEPS
