"""Sorting: short runs of keys inside other kernels, and itemsets by their labels."""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import Pointer, at, prefetch


@step
def sort_words(words: Pointer, size: int) -> None:
    """Shell sort, which is insertion sort for the short runs that are usual."""
    gap = 1
    while gap * 24 < size:
        gap = gap * 3 + 1
    while gap:
        for unsorted in range(gap, size):
            word, place = words[unsorted], unsorted
            while place >= gap and words[place - gap] > word:
                words[place] = words[place - gap]
                place -= gap
            words[place] = word
        gap //= 3


@kernel
def counting_sort(keys: Array, next_place: Array, order: Array) -> None:
    """Fill `order` with the keys' positions. `next_place` starts where each key's run does."""
    for position in range(len(keys)):
        order[next_place[keys[position]]] = position
        next_place[keys[position]] += 1


class _Spelling(NamedTuple):
    """Sets as strings of fields: a set's items (counted from 1), then a 0, and then its signs.

    A key holds `per_key` fields of `bits` bits each.
    """

    indptr: Pointer
    items: Pointer
    bits: int
    per_key: int


@kernel
def sort_by_labels(
    indptr: Array, items: Array, bits: int, groups: Array, order: Array, scratch: Array
) -> None:
    """Sort each `order[groups[g]:groups[g + 1]]` by its sets' items, signs last, prefixes first.

    A most-significant-digit sort: a run is sorted on one key, and each run of ties in it waits on
    a stack for the next key. `scratch` holds six words for each set of the largest group.
    """
    room = len(scratch) // 6
    pairs, spare, stack = at(scratch, 0), at(scratch, 2 * room), at(scratch, 4 * room)
    spelling = _Spelling(at(indptr, 0), at(items, 0), bits, 63 // bits)
    for group in range(len(groups) - 1):
        top = _push_run(stack, 0, groups[group], groups[group + 1], 0)
        while top:
            top -= 3
            start, stop, first_field = stack[top], stack[top + 1], stack[top + 2]
            size, rows = stop - start, at(order, start)
            longest = _pair_with_keys(spelling, rows, size, first_field, pairs)
            ordered = _merge_sort(pairs, spare, size)
            next_field = first_field + spelling.per_key
            first_tied = 0
            for place in range(size):
                rows[place] = ordered[2 * place + 1]
                ends_run = place + 1 == size or ordered[2 * place + 2] != ordered[2 * place]
                if ends_run:
                    if next_field <= 2 * longest:
                        top = _push_run(
                            stack, top, start + first_tied, start + place + 1, next_field
                        )
                    first_tied = place + 1


@inline
def _push_run(stack: Pointer, top: int, start: int, stop: int, first_field: int) -> int:
    """Put a run on the stack, if it has anything to sort. Returns the new top."""
    if stop - start < 2:
        return top
    stack[top] = start
    stack[top + 1] = stop
    stack[top + 2] = first_field
    return top + 3


@inline
def _pair_with_keys(
    spelling: _Spelling, rows: Pointer, size: int, first_field: int, pairs: Pointer
) -> int:
    """Write a (key, row) pair for each row. Returns the length of the longest set."""
    indptr, items = spelling.indptr, spelling.items
    longest = 0
    for place in range(size):
        prefetch(at(indptr, rows[min(place + 16, size - 1)]))
        prefetch(at(items, indptr[rows[min(place + 8, size - 1)]] + first_field))
        row = rows[place]
        length = indptr[row + 1] - indptr[row]
        pairs[2 * place] = _key(spelling, at(items, indptr[row]), length, first_field)
        pairs[2 * place + 1] = row
        longest = max(longest, length)
    return longest


@inline
def _key(spelling: _Spelling, codes: Pointer, length: int, first_field: int) -> int:
    """A set's fields from `first_field` on, the first of them in the highest bits."""
    end_field = first_field + spelling.per_key
    key, shift = 0, spelling.bits * spelling.per_key
    for position in range(first_field, min(length, end_field)):
        shift -= spelling.bits
        item = max(codes[position], ~codes[position])
        key |= (item + 1) << shift
    # Sets that get as far as their signs are equally long, so a sign needs only one bit.
    if first_field <= length:
        shift -= spelling.bits
    for position in range(max(first_field - length - 1, 0), min(length, end_field - length - 1)):
        shift -= 1
        key |= (codes[position] < 0) << shift
    return key


@inline
def _merge_sort(pairs: Pointer, spare: Pointer, size: int) -> Pointer:
    """Sort (key, row) pairs, and return whichever buffer they end up in."""
    run = 1
    while run < size:
        for start in range(0, size, 2 * run):
            _merge(pairs, spare, start, min(start + run, size), min(start + 2 * run, size))
        pairs, spare = spare, pairs
        run *= 2
    return pairs


@inline
def _merge(pairs: Pointer, merged: Pointer, start: int, middle: int, stop: int) -> None:
    left, right, place = start, middle, start
    while left < middle and right < stop:
        from_right = pairs[2 * right] < pairs[2 * left]
        taken = left + (right - left) * from_right  # No branch to mispredict.
        merged[2 * place] = pairs[2 * taken]
        merged[2 * place + 1] = pairs[2 * taken + 1]
        left += 1 - from_right
        right += from_right
        place += 1
    rest = left if left < middle else right
    for word in range(2 * (stop - place)):
        merged[2 * place + word] = pairs[2 * rest + word]
