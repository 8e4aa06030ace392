"""The compact form in which searches store itemsets, and its expansion.

A stream is a run of int32 records: a count, how many items to keep from the previous record, the
new length, and the new items. An item written as `~code` is optional, so a record with p optional
items is a cube: it stands for 2 ** p sets that share one count.
"""

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import LOW_HALF, Pointer, at
from workbench.kernels.ordering import sort_words

HEADER = 3
_ASTRONOMICAL = 1e30


@inline
def write_record(out: Pointer, count: int, path: Pointer, kept: int, length: int) -> int:
    """Returns the ints written."""
    out[0], out[1], out[2] = count, kept, length
    for place in range(kept, length):
        out[HEADER + place - kept] = path[place]
    return HEADER + length - kept


@inline
def cube_size(length: int, n_optional: int, shortest: int, longest: int) -> tuple[float, float]:
    """A cube's sets of a wanted length, and their items. Exact as far as they could be stored."""
    n_required = length - n_optional
    if shortest <= n_required and length <= longest and n_optional < 62:
        n_sets = float(1 << n_optional)
        return n_sets, n_sets * (n_required + n_optional / 2)
    n_sets = n_items = 0.0
    for set_length in range(max(shortest, n_required), min(longest, length) + 1):
        ways = _choose(n_optional, set_length - n_required)
        n_sets, n_items = n_sets + ways, n_items + ways * set_length
        if n_sets > _ASTRONOMICAL:
            break
    return n_sets, n_items


@step
def _choose(n: int, k: int) -> float:
    ways = 1.0
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) / (taken + 1)
        if ways > _ASTRONOMICAL:
            break
    return ways


@kernel
def weigh(stream: Array, shortest: int, longest: int, optional: Array, by_count: Array) -> float:
    """Add each record's sets to `by_count`, if that is not empty, and return all their items.

    `optional[n]` is scratch: how many of the path's first n items are optional.
    """
    position = optional[0] = 0
    total = 0.0
    while position < len(stream):
        count, kept, length = stream[position], stream[position + 1], stream[position + 2]
        position += HEADER
        for place in range(kept, length):
            optional[place + 1] = optional[place] + (stream[position] < 0)
            position += 1
        n_sets, n_items = cube_size(length, optional[length], shortest, longest)
        total += n_items
        if len(by_count):
            by_count[count] += n_sets
    return total


@kernel
def expand(
    stream: Array,
    cursor: Array,
    shortest: int,
    longest: int,
    bar: Array,
    quota: int,
    scratch: Array,
    indptr: Array,
    items: Array,
    counts: Array,
) -> int:
    """Spell out records until the output is full, and return how many sets were written.

    Only sets that rank before `bar` (a count and then items; or empty) are written, and at most
    `quota` from a cube. `cursor` holds the position and the path's length between calls, and then
    the sets and items that the next record needs. `scratch` holds four words for each item.
    """
    room = len(scratch) // 4
    path, required = at(scratch, 0), at(scratch, room)
    optional, chosen = at(scratch, 2 * room), at(scratch, 3 * room)
    position, length, n_sets, size = cursor[0], cursor[1], 0, indptr[0]
    while position < len(stream):
        record = at(stream, position)
        count, length = record[0], _update_path(path, length, record)
        n_required = n_optional = 0
        for place in range(length):
            required[n_required] = optional[n_optional] = path[place] >> 32
            n_optional += path[place] & 1
            n_required += ~path[place] & 1
        most = min(longest, length)
        if len(bar) and count <= bar[0]:
            most = min(most, len(bar) - 1) if count == bar[0] else -1
        all_sets, all_items = cube_size(length, n_optional, shortest, most)
        n_left = int(min(all_sets, quota))
        n_items = int(min(all_items, n_left * most))
        if n_sets + n_left > len(counts) or size + n_items > len(items):
            cursor[2], cursor[3] = n_left, n_items
            break
        n_chosen = max(shortest - n_required, 0)
        while n_left and n_required + n_chosen <= most:
            for place in range(n_chosen):
                chosen[place] = place
            set_length = n_required + n_chosen
            contested = len(bar) - 1 == set_length and count == bar[0]
            while n_left:
                written = at(items, size)
                _merge(required, optional, chosen, n_chosen, set_length, written)
                if contested and not _precedes(written, at(bar, 1), set_length):
                    break
                size += set_length
                counts[n_sets], indptr[n_sets + 1] = count, size
                n_sets, n_left = n_sets + 1, n_left - 1
                if not _next_choice(chosen, n_chosen, n_optional):
                    break
            n_chosen += 1
        position += HEADER + length - record[1]
    cursor[0], cursor[1] = position, length
    return n_sets


@inline
def _update_path(path: Pointer, length: int, record: Pointer) -> int:
    """Keep the path in item order. A word holds an item, its place, and whether it is optional."""
    kept, size = record[1], 0
    for place in range(length):
        path[size] = path[place]
        size += (path[place] & LOW_HALF) >> 1 < kept
    for place in range(kept, record[2]):
        code = record[HEADER + place - kept]
        path[place] = (code ^ (code >> 31)) << 32 | place << 1 | (code < 0)
    sort_words(path, record[2])
    return record[2]


@inline
def _merge(
    required: Pointer, optional: Pointer, chosen: Pointer, n_chosen: int, length: int, out: Pointer
) -> None:
    for place in range(length - n_chosen):
        out[place] = required[place]
    for n_placed in range(length - n_chosen, length):
        item, place = optional[chosen[n_placed - length + n_chosen]], n_placed
        while place and out[place - 1] > item:
            out[place] = out[place - 1]
            place -= 1
        out[place] = item


@inline
def _next_choice(chosen: Pointer, n_chosen: int, n_options: int) -> bool:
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
