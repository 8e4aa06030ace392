"""Sorting: short runs of keys inside other kernels, and itemsets by their labels."""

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
def sort_by_labels(
    indptr: Array, items: Array, bits: int, groups: Array, order: Array, scratch: Array
) -> None:
    """Sort each `order[groups[g]:groups[g + 1]]` by its sets' items, signs last, prefixes first.

    As many items as fit are packed into one key, at `bits` each. Runs that tie are sorted again
    on their next items. `scratch` holds six words for each set of the largest group.
    """
    room = len(scratch) // 6
    pairs, spare, runs = at(scratch, 0), at(scratch, 2 * room), at(scratch, 4 * room)
    per_key = 63 // bits
    for group in range(len(groups) - 1):
        runs[0], runs[1], runs[2], n_runs = groups[group], groups[group + 1], 0, 1
        while n_runs:
            n_runs -= 1
            start, stop, skip = runs[3 * n_runs], runs[3 * n_runs + 1], runs[3 * n_runs + 2]
            size, rows = stop - start, at(order, start)
            longest = _pack(at(indptr, 0), at(items, 0), rows, size, skip, bits, pairs)
            ordered, tie = _merge_sort(pairs, spare, size), 0
            for place in range(size):
                rows[place] = ordered[2 * place + 1]
                if place + 1 == size or ordered[2 * place + 2] != ordered[2 * place]:
                    if place > tie and skip + per_key <= 2 * longest:
                        runs[3 * n_runs], runs[3 * n_runs + 1] = start + tie, start + place + 1
                        runs[3 * n_runs + 2] = skip + per_key
                        n_runs += 1
                    tie = place + 1


@inline
def _pack(
    indptr: Pointer, items: Pointer, rows: Pointer, size: int, skip: int, bits: int, pairs: Pointer
) -> int:
    """Pair each row with its key, and return the greatest length.

    A set reads as its items (from 1), a 0, and then its signs.
    """
    longest, per_key = 0, 63 // bits
    for place in range(size):
        prefetch(at(indptr, rows[min(place + 16, size - 1)]))
        prefetch(at(items, indptr[rows[min(place + 8, size - 1)]] + skip))
        row = rows[place]
        codes, length = at(items, indptr[row]), indptr[row + 1] - indptr[row]
        key, shift = 0, bits * per_key
        for field in range(skip, min(length, skip + per_key)):
            shift -= bits
            key |= ((codes[field] ^ (codes[field] >> 31)) + 1) << shift
        if skip > length:
            for field in range(skip - length - 1, min(length, skip - length - 1 + per_key)):
                key = key << 1 | (codes[field] < 0)
        elif shift:
            for field in range(min(length, skip + per_key - length - 1)):
                key |= (codes[field] < 0) << (shift - bits - 1 - field)
        pairs[2 * place], pairs[2 * place + 1] = key, row
        longest = max(longest, length)
    return longest


@inline
def _merge_sort(pairs: Pointer, spare: Pointer, size: int) -> Pointer:
    """Sort (key, row) pairs, and return whichever buffer they end up in."""
    run = 1
    while run < size:
        for start in range(0, size, 2 * run):
            middle, stop = min(start + run, size), min(start + 2 * run, size)
            left, right, place = start, middle, start
            while left < middle and right < stop:
                from_right = pairs[2 * right] < pairs[2 * left]
                taken = left + (right - left) * from_right  # No branch to mispredict.
                spare[2 * place], spare[2 * place + 1] = pairs[2 * taken], pairs[2 * taken + 1]
                left, right, place = left + 1 - from_right, right + from_right, place + 1
            rest = left if left < middle else right
            for word in range(2 * (stop - place)):
                spare[2 * place + word] = pairs[2 * rest + word]
        pairs, spare, run = spare, pairs, 2 * run
    return pairs
