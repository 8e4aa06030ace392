"""Baskets as rows of column numbers: counting them, and making bitsets or tid-lists of them.

A loop over short rows mispredicts the end of each one, which costs more than the row. So rows are
first copied end to end into a small buffer, in whole vectors, and all other loops run over that.
"""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import BLOCK, Pointer, at, copy_block, fill_block, prefetch

_BATCH = 1024
_AHEAD = 24  # How many rows before its turn a row is fetched from memory.


class Chosen(NamedTuple):
    """Some rows of a database or a table. A row's entries are in no fixed order.

    A database's row r is `entries[starts[r]:starts[r + 1]]`. A table's rows are packed: each is
    named by its offset in `entries`, where its length comes first, and `starts` is not read. That
    saves a cache miss a row.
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
    starts, entries, owners = at(indptr, 0), at(indices, 0), at(buffer, buffer.shape[1])
    return Chosen(False, starts, entries, len(indices), rows, n_rows, at(buffer, 0), owners)


@inline
def choose_packed(
    starts: Pointer, entries: Pointer, n_entries: int, rows: Pointer, n_rows: int, buffer: Array
) -> Chosen:
    """Some rows of a table. `starts` is any pointer to words."""
    owners = at(buffer, buffer.shape[1])
    return Chosen(True, starts, entries, n_entries, rows, n_rows, at(buffer, 0), owners)


@step
def _gather(chosen: Chosen, place: int) -> tuple[int, int]:
    """Fill the buffer with rows from `place` on. Returns the next place, and the entries."""
    is_packed, starts, entries, n_entries, rows, n_rows, buffer, owners = chosen
    size = 0
    while place < n_rows and size < _BATCH:
        row, later_row = rows[place], rows[min(place + _AHEAD, n_rows - 1)]
        if is_packed:
            start, stop = row + 1, row + 1 + entries[row]
            ahead = at(entries, later_row)
        else:
            start, stop = starts[row], starts[row + 1]
            ahead = at(entries, starts[later_row])
            prefetch(at(starts, rows[min(place + 2 * _AHEAD, n_rows - 1)]))
        prefetch(ahead)
        prefetch(at(ahead, BLOCK))
        if stop + BLOCK <= n_entries:
            for offset in range(0, stop - start, BLOCK):
                copy_block(at(buffer, size + offset), at(entries, start + offset))
                fill_block(at(owners, size + offset), place)
        else:
            for offset in range(stop - start):
                buffer[size + offset] = entries[start + offset]
                owners[size + offset] = place
        size += stop - start
        place += 1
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
                column = buffer[entry]
                count = counts[column]
                counts[column] = count + 1
                seen[n_seen] = column
                n_seen += count == 0
    if sweeps:
        for column in range(n_columns):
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
    chosen: Chosen, new_column: Pointer, entries: Pointer, next_place: Pointer, tid_lists: Pointer
) -> None:
    """Pack the rows in their new columns, and make each column's tid-list: the rows that hold it.

    `next_place` goes from the start of each column's list to its end.
    """
    place, owner = 0, -1
    row_start, last = 0, -1  # Where the current row's length is, and the last entry written.
    while place < chosen.n_rows:
        place, size = _gather(chosen, place)
        for entry in range(_rename(chosen, size, new_column)):
            column = chosen.buffer[entry]
            starts_row = chosen.owners[entry] != owner
            owner = chosen.owners[entry]
            row_start += (last + 1 - row_start) * starts_row  # A branch would be mispredicted.
            last += 1 + starts_row
            entries[row_start] = last - row_start
            entries[last] = column
            _append(next_place, tid_lists, column, row_start)


@step
def copy_together(chosen: Chosen, cache: Array, buffer: Array) -> Chosen:
    """Packed rows, copied side by side if they fit, so that a second pass finds them in cache."""
    rows, entries = at(cache, 0), at(cache, chosen.n_rows)
    size, room = 0, len(cache) - chosen.n_rows
    for place in range(chosen.n_rows):
        ahead = at(chosen.entries, chosen.rows[min(place + 32, chosen.n_rows - 1)])
        prefetch(ahead)
        prefetch(at(ahead, BLOCK - 1))
        start = chosen.rows[place]
        n_ints = chosen.entries[start] + 1
        if size + n_ints + BLOCK > room or start + n_ints + BLOCK > chosen.n_entries:
            return chosen
        for offset in range(0, n_ints, BLOCK):
            copy_block(at(entries, size + offset), at(chosen.entries, start + offset))
        rows[place] = size
        size += n_ints
    return choose_packed(chosen.starts, entries, room, rows, chosen.n_rows, buffer)


@inline
def _append(next_place: Pointer, tid_lists: Pointer, column: int, row: int) -> None:
    place = next_place[column]
    tid_lists[place] = row
    next_place[column] = place + 1
    prefetch(at(tid_lists, place + 16))


@kernel
def index_baskets(indptr: Array, indices: Array, next_place: Array, tid_lists: Array) -> None:
    """List the baskets that hold each item. `next_place` goes from each list's start to its end."""
    for basket in range(len(indptr) - 1):
        for entry in range(indptr[basket], indptr[basket + 1]):
            _append(at(next_place, 0), at(tid_lists, 0), at(indices, 0)[entry], basket)
