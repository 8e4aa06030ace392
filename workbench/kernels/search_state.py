"""What a depth-first search is asked for, and the memory that it works in."""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.conditional_database import MAXIMAL, Table
from workbench.kernels.jit import inline
from workbench.kernels.machine import Pointer

# How an attempt to extend a set ends.
BUILT, PRUNED, NO_ROOM = range(3)


class Goal:
    """A record of the sets that are wanted. The last three fields may tighten during a search."""

    family: int
    min_count: int
    shortest: int
    longest: int
    floor: int  # No set with a lower count is wanted.
    tie_length: int  # Nor is a longer set whose count is exactly the floor,
    tie_item: int  # nor one of this length whose items are all above this one.


class Progress:
    """A record of where one thread's search stands."""

    depth: int  # The place of the current set's table on the stack.
    work: int  # In vector operations, since the search began.
    finished: int
    ints_needed: int  # The size that each arena has or, if that is too small, needs.
    words_needed: int
    # The rest describe the output of one call.
    n_steps: int
    n_written: int
    n_unchanged: int  # How much of the path is as the last record left it.
    n_sets: float
    n_items: float


class Job(NamedTuple):
    """What all threads share. The top table, that of the empty set, has arenas of its own."""

    roots: Array  # The top table's columns to search from, in order.
    next_root: Array  # One counter: how many roots have been claimed.
    may_omit: Array  # For each item, -1 if it is optional as a perfect extension, and otherwise 0.
    top_words: Array


class Stack(NamedTuple):
    """One thread's state. `tables[0]` is the top table, and each later one extends the last."""

    goal: Array
    progress: Array
    tables: Array
    words: Array
    path: Array  # The current set's items, with `~item` for an optional one.


class RowSpace(NamedTuple):
    """The memory that only tables of rows need. All but `top_ints` is one thread's own."""

    top_ints: Array
    ints: Array
    by_column: Array  # Three rows of scratch, with a place for each top column.
    buffer: Array
    cache: Array  # Where rows that lie far apart are copied side by side.


class Search(NamedTuple):
    """A running search as its steps see it, with pointers in place of arrays."""

    goal: Goal
    progress: Progress
    path: Pointer
    words: Pointer
    top_words: Pointer


@inline
def words_of(search: Search, table: Table) -> Pointer:
    """The arena that holds the table."""
    return search.words if table.length else search.top_words


@inline
def has_room(progress: Progress, n_ints: int, n_words: int) -> bool:
    """Whether the arenas are large enough. If not, notes the need for the caller to meet."""
    if n_ints <= progress.ints_needed and n_words <= progress.words_needed:
        return True
    progress.ints_needed = max(progress.ints_needed, n_ints)
    progress.words_needed = max(progress.words_needed, n_words)
    return False


@inline
def least_useful_count(goal: Goal, table: Table, count: int) -> int:
    """The count below which a column can be left out of the new table of a set with `count`."""
    if goal.family == MAXIMAL:
        return goal.min_count  # Any frequent extension counts against maximality.
    if count > goal.floor and table.length - table.n_optional >= goal.tie_length:
        return goal.floor + 1  # An extension is too long to win a tie.
    return goal.floor
