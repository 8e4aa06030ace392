"""Baskets as rows of column numbers: counting them, copying them, and turning them on their side.

Row r is `entries[starts[r]:starts[r + 1]]`, in no fixed order.
"""

from workbench.kernels.jit import Array, inline, kernel, step
from workbench.kernels.machine import Pointer, at, prefetch


@inline
def fetch_ahead(starts: Pointer, entries: Pointer, rows: Pointer, place: int, n_rows: int) -> None:
    """Chosen rows lie far apart, so ask for them early."""
    prefetch(at(starts, rows[min(place + 24, n_rows - 1)]))
    ahead = at(entries, starts[rows[min(place + 12, n_rows - 1)]])
    prefetch(ahead)
    prefetch(at(ahead, 15))


@step
def count_columns(
    starts: Pointer, entries: Pointer, rows: Pointer, n_rows: int, counts: Pointer, seen: Pointer
) -> int:
    """Add the chosen rows to `counts`, which start at 0. Lists the columns met, and says how many.

    The list lets the caller read and clear the counts without a sweep over every column.
    """
    n_seen = 0
    for place in range(n_rows):
        fetch_ahead(starts, entries, rows, place, n_rows)
        for entry in range(starts[rows[place]], starts[rows[place] + 1]):
            column = entries[entry]
            count = counts[column]
            counts[column], seen[n_seen] = count + 1, column
            n_seen += count == 0
    return n_seen


@step
def copy_rows(
    starts: Pointer,
    entries: Pointer,
    rows: Pointer,
    n_rows: int,
    new_column: Pointer,
    new_starts: Pointer,
    new_entries: Pointer,
) -> int:
    """Copy the chosen rows, less the columns whose new number is negative. Returns the rows kept.

    Rows that end up empty are dropped. `new_entries` needs one spare place.
    """
    size = n_kept = new_starts[0] = 0
    for place in range(n_rows):
        fetch_ahead(starts, entries, rows, place, n_rows)
        before = size
        for entry in range(starts[rows[place]], starts[rows[place] + 1]):
            column = new_column[entries[entry]]
            new_entries[size] = column
            size += column >= 0
        n_kept += size > before
        new_starts[n_kept] = size
    return n_kept


@step
def list_holders(
    starts: Pointer, entries: Pointer, n_rows: int, next_place: Pointer, holders: Pointer
) -> None:
    """List the rows that hold each column. `next_place` goes from each list's start to its end."""
    for row in range(n_rows):
        for entry in range(starts[row], starts[row + 1]):
            column = entries[entry]
            place = next_place[column]
            holders[place], next_place[column] = row, place + 1
            prefetch(at(holders, place + 16))


@kernel
def index_baskets(indptr: Array, indices: Array, next_place: Array, holders: Array) -> None:
    """`list_holders` for a whole database."""
    list_holders(at(indptr, 0), at(indices, 0), len(indptr) - 1, at(next_place, 0), at(holders, 0))
