"""Baskets as rows of column numbers: counting them, and turning them on their side.

A loop over short rows mispredicts the end of each one, which costs more than the row. So rows are
first copied end to end into a small buffer, in whole vectors, and all other loops run over that.
"""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import BLOCK, Pointer, at, copy_block, fill_block, prefetch

_BATCH = 1024


class Chosen(NamedTuple):
    """Some rows of a database or a table. A row's entries are in no fixed order.

    A database's row r is `entries[starts[r]:starts[r + 1]]`. A table's `is_packed`: its row is
    named by its offset in `entries`, where its length comes first. That saves a cache miss a row.
    """

    is_packed: bool
    starts: Pointer
    entries: Pointer
    n_entries: int
    rows: Pointer
    n_rows: int
    buffer: Pointer
    owners: Pointer  # For each entry in the buffer, its row's place among the chosen.


def new_buffer(n_columns: int) -> Array:
    """Room for a batch of entries and for their owners."""
    return np.empty((2, _BATCH + n_columns + BLOCK), np.int32)


@inline
def choose(indptr: Array, indices: Array, rows: Pointer, n_rows: int, buffer: Array) -> Chosen:
    """Some baskets of a database."""
    owners = at(buffer, buffer.shape[1])
    source = False, at(indptr, 0), at(indices, 0), len(indices)
    return Chosen(*source, rows, n_rows, at(buffer, 0), owners)


@step
def _gather(chosen: Chosen, place: int) -> tuple[int, int]:
    """Fill the buffer with rows from `place` on. Returns the next place, and the entries."""
    is_packed, starts, entries, n_entries, rows, n_rows, buffer, owners = chosen
    size = 0
    while place < n_rows and size < _BATCH:
        row, soon = rows[place], rows[min(place + 24, n_rows - 1)]
        if is_packed:
            ahead, start, stop = at(entries, soon), row + 1, row + 1 + entries[row]
        else:
            prefetch(at(starts, rows[min(place + 48, n_rows - 1)]))
            ahead, start, stop = at(entries, starts[soon]), starts[row], starts[row + 1]
        prefetch(ahead)
        prefetch(at(ahead, BLOCK))
        if stop + BLOCK <= n_entries:
            for offset in range(0, stop - start, BLOCK):
                copy_block(at(buffer, size + offset), at(entries, start + offset))
                fill_block(at(owners, size + offset), place)
        else:
            for offset in range(stop - start):
                buffer[size + offset], owners[size + offset] = entries[start + offset], place
        place, size = place + 1, size + stop - start
    return place, size


@inline
def _rename(chosen: Chosen, size: int, new_column: Pointer) -> int:
    """Renumber the buffer's columns, and drop those that become negative."""
    buffer, owners, n_kept = chosen.buffer, chosen.owners, 0
    for entry in range(size):
        column = new_column[buffer[entry]]
        buffer[n_kept], owners[n_kept] = column, owners[entry]
        n_kept += column >= 0
    return n_kept


@step
def count_columns(chosen: Chosen, n_columns: int, counts: Pointer, seen: Pointer) -> int:
    """Add the rows to `counts`, which start at 0. Lists the columns met, and says how many.

    With few rows the list is kept along the way, so that nothing sweeps over every column.
    """
    buffer, sweeps = chosen.buffer, 4 * chosen.n_rows >= n_columns
    place = n_seen = 0
    while place < chosen.n_rows:
        place, size = _gather(chosen, place)
        if sweeps:
            for entry in range(size):
                counts[buffer[entry]] += 1
        else:
            for entry in range(size):
                count = counts[buffer[entry]]
                counts[buffer[entry]], seen[n_seen] = count + 1, buffer[entry]
                n_seen += count == 0
    for column in range(n_columns * sweeps):
        seen[n_seen] = column
        n_seen += counts[column] > 0
    return n_seen


@step
def set_bits(
    chosen: Chosen, new_column: Pointer, n_columns: int, width: int, bits: Pointer
) -> None:
    """Make a bitset of `width` words for each new column, with a bit for each chosen row."""
    for word in range(n_columns * width):
        bits[word] = 0
    place = 0
    while place < chosen.n_rows:
        place, size = _gather(chosen, place)
        for entry in range(_rename(chosen, size, new_column)):
            row = chosen.owners[entry]
            bits[chosen.buffer[entry] * width + (row >> 6)] |= 1 << (row & 63)


@step
def pack_rows(
    chosen: Chosen, new_column: Pointer, entries: Pointer, next_place: Pointer, holders: Pointer
) -> None:
    """Pack the rows in their new columns, and list the rows that hold each column.

    `next_place` goes from the start of each column's list to its end.
    """
    place, last, start, owner = 0, -1, 0, -1
    while place < chosen.n_rows:
        place, size = _gather(chosen, place)
        for entry in range(_rename(chosen, size, new_column)):
            column, is_first = chosen.buffer[entry], chosen.owners[entry] != owner
            start += (last + 1 - start) * is_first
            last, owner = last + 1 + is_first, chosen.owners[entry]
            entries[start], entries[last] = last - start, column
            _append(next_place, holders, column, start)


@step
def bring_near(chosen: Chosen, copy: Pointer, room: int) -> Chosen:
    """Packed rows, copied side by side if they fit, so that a second pass finds them in cache."""
    rows, entries, size = copy, at(copy, chosen.n_rows), 0
    for place in range(chosen.n_rows):
        ahead = at(chosen.entries, chosen.rows[min(place + 32, chosen.n_rows - 1)])
        prefetch(ahead)
        prefetch(at(ahead, BLOCK - 1))
        start = chosen.rows[place]
        n_ints = chosen.entries[start] + 1
        if (
            chosen.n_rows + size + n_ints + BLOCK > room
            or start + n_ints + BLOCK > chosen.n_entries
        ):
            return chosen
        for offset in range(0, n_ints, BLOCK):
            copy_block(at(entries, size + offset), at(chosen.entries, start + offset))
        rows[place], size = size, size + n_ints
    source = True, chosen.starts, entries, room - chosen.n_rows
    return Chosen(*source, rows, chosen.n_rows, chosen.buffer, chosen.owners)


@inline
def _append(next_place: Pointer, holders: Pointer, column: int, row: int) -> None:
    place = next_place[column]
    holders[place], next_place[column] = row, place + 1
    prefetch(at(holders, place + 16))


@kernel
def index_baskets(indptr: Array, indices: Array, next_place: Array, holders: Array) -> None:
    """List the baskets that hold each item. `next_place` goes from each list's start to its end."""
    for basket in range(len(indptr) - 1):
        for entry in range(indptr[basket], indptr[basket + 1]):
            _append(at(next_place, 0), at(holders, 0), at(indices, 0)[entry], basket)
