"""The compact form in which searches store itemsets, and its expansion.

A stream is a run of int32 records: a count, how many items to keep from the previous record, the
new length, and the new items. An item written as `~code` is optional, so a record with p optional
items is a cube: it stands for 2 ** p sets that share one count. This is LCM's hypercube
decomposition.
"""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import LOW_HALF, Pointer, at
from workbench.kernels.ordering import sort_words

HEADER = 3
_PAST_ANY_LIMIT = 1e30


class Cursor:
    """A record of how far a stream has been expanded."""

    position: int
    length: int  # That of the path.
    sets_needed: int  # The room in the output that the record at `position` needs.
    items_needed: int


class Selection(NamedTuple):
    """Which of a stream's sets to write."""

    shortest: int
    longest: int
    most_per_cube: int
    cutoff: Array  # The count and then the items of a set that they must rank before, or empty.


class Listing(NamedTuple):
    """Where sets are written. Their items start at `indptr[0]`."""

    indptr: Array
    items: Array
    counts: Array


class Cube(NamedTuple):
    """A record's items, each kind in order."""

    required: Pointer
    n_required: int
    optional: Pointer
    n_optional: int


@inline
def write_record(out: Pointer, count: int, path: Pointer, n_kept: int, length: int) -> int:
    """Returns the ints written."""
    out[0], out[1], out[2] = count, n_kept, length
    for place in range(n_kept, length):
        out[HEADER + place - n_kept] = path[place]
    return HEADER + length - n_kept


@inline
def cube_size(length: int, n_optional: int, shortest: int, longest: int) -> tuple[float, float]:
    """A cube's sets of a wanted length, and their items. Exact as far as they could be stored."""
    n_required = length - n_optional
    if shortest <= n_required and length <= longest and n_optional < 62:
        n_sets = float(1 << n_optional)
        return n_sets, n_sets * (n_required + n_optional / 2)
    n_sets = n_items = 0.0
    for set_length in range(max(shortest, n_required), min(longest, length) + 1):
        ways = _binomial(n_optional, set_length - n_required)
        n_sets += ways
        n_items += ways * set_length
        if n_sets > _PAST_ANY_LIMIT:
            break
    return n_sets, n_items


@step
def _binomial(n: int, k: int) -> float:
    ways = 1.0
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) / (taken + 1)
        if ways > _PAST_ANY_LIMIT:
            break
    return ways


@kernel
def add_to_histogram(
    stream: Array, shortest: int, longest: int, n_optional: Array, by_count: Array
) -> None:
    """Add each record's sets to `by_count`.

    `n_optional[n]` is scratch: how many of the path's first n items are optional.
    """
    position = n_optional[0] = 0
    while position < len(stream):
        count, n_kept, length = stream[position], stream[position + 1], stream[position + 2]
        position += HEADER
        for place in range(n_kept, length):
            n_optional[place + 1] = n_optional[place] + (stream[position] < 0)
            position += 1
        by_count[count] += cube_size(length, n_optional[length], shortest, longest)[0]


@kernel
def expand_cubes(
    stream: Array, cursors: Array, scratch: Array, wanted: Selection, out: Listing
) -> int:
    """Write the records' sets until the output is full, and return how many were written.

    `scratch` has four rows, each with a place for every item. It keeps the path between calls.
    """
    cursor, stride = cursors[0], scratch.shape[1]
    path, chosen = at(scratch, 0), at(scratch, stride)
    required, optional = at(scratch, 2 * stride), at(scratch, 3 * stride)
    cutoff, cutoff_length = at(wanted.cutoff, 0), len(wanted.cutoff) - 1
    cutoff_count = cutoff[0] if cutoff_length > 0 else 0
    indptr, counts = at(out.indptr, 0), at(out.counts, 0)
    position, length, n_sets, size = cursor.position, cursor.length, 0, indptr[0]

    while position < len(stream):
        record = at(stream, position)
        count, length = record[0], _update_path(path, length, record)
        cube = _split(path, length, required, optional)
        longest = min(wanted.longest, length)
        if count <= cutoff_count:
            longest = min(longest, cutoff_length) if count == cutoff_count else -1
        all_sets, all_items = cube_size(length, cube.n_optional, wanted.shortest, longest)
        n_left = int(min(all_sets, wanted.most_per_cube))
        n_items = int(min(all_items, n_left * longest))
        if n_sets + n_left > len(out.counts) or size + n_items > len(out.items):
            cursor.sets_needed, cursor.items_needed = n_left, n_items
            break

        # Shorter sets come first, and then label order, so the best of a cube are its first.
        set_length = max(wanted.shortest, cube.n_required)
        while n_left and set_length <= longest:
            n_chosen = set_length - cube.n_required
            for place in range(n_chosen):
                chosen[place] = place
            is_tie = count == cutoff_count and set_length == cutoff_length
            while n_left:
                written = at(out.items, size)
                _write_set(cube, chosen, n_chosen, written)
                if is_tie and not _precedes(written, at(cutoff, 1), set_length):
                    break
                size += set_length
                counts[n_sets], indptr[n_sets + 1] = count, size
                n_sets, n_left = n_sets + 1, n_left - 1
                if not _next_combination(chosen, n_chosen, cube.n_optional):
                    break
            set_length += 1
        position += HEADER + length - record[1]
    cursor.position, cursor.length = position, length
    return n_sets


@inline
def _update_path(path: Pointer, length: int, record: Pointer) -> int:
    """Apply a record to the path, which is kept in item order, and return the new length.

    A word holds an item in its high half, then its place in the record, then 1 if it is optional.
    """
    n_kept, size = record[1], 0
    new_length = record[2] & LOW_HALF  # As a word, so that no step is compiled again for int32.
    for place in range(length):
        path[size] = path[place]
        size += (path[place] & LOW_HALF) >> 1 < n_kept
    for place in range(n_kept, new_length):
        code = record[HEADER + place - n_kept]
        item = code ^ (code >> 31)
        path[place] = item << 32 | place << 1 | (code < 0)
    sort_words(path, new_length)
    return new_length


@inline
def _split(path: Pointer, length: int, required: Pointer, optional: Pointer) -> Cube:
    n_required = n_optional = 0
    for place in range(length):
        required[n_required] = optional[n_optional] = path[place] >> 32
        n_optional += path[place] & 1
        n_required += ~path[place] & 1
    return Cube(required, n_required, optional, n_optional)


@inline
def _write_set(cube: Cube, chosen: Pointer, n_chosen: int, out: Pointer) -> None:
    """Write the required items, and insert each chosen optional one at its place in the order."""
    for place in range(cube.n_required):
        out[place] = cube.required[place]
    for turn in range(n_chosen):
        item, place = cube.optional[chosen[turn]], cube.n_required + turn
        while place and out[place - 1] > item:
            out[place] = out[place - 1]
            place -= 1
        out[place] = item


@inline
def _next_combination(chosen: Pointer, n_chosen: int, n_options: int) -> bool:
    """Step to the next combination in dictionary order, which is also the order of the sets."""
    place = n_chosen - 1
    while place >= 0 and chosen[place] == n_options - n_chosen + place:
        place -= 1
    if place < 0:
        return False
    first = chosen[place] + 1
    for later in range(place, n_chosen):
        chosen[later] = first + later - place
    return True


@inline
def _precedes(one: Pointer, other: Pointer, length: int) -> bool:
    for place in range(length):
        if one[place] != other[place]:
            return one[place] < other[place]
    return False
