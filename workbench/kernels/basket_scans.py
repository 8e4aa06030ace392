"""Passes over baskets held as offsets (`indptr`) into one array of item codes (`indices`)."""

from workbench.arrays import Array
from workbench.kernels.jit import kernel


@kernel
def rename_items(
    indptr: Array, indices: Array, new_code: Array, last_basket: Array, item_counts: Array
) -> int:
    """Recode in place, dropping repeats within a basket and items whose new code is negative.

    `last_basket` starts at -1 and `item_counts` at 0. Returns how many entries remain.
    """
    size, start = 0, indptr[0]
    for basket in range(len(indptr) - 1):
        stop = indptr[basket + 1]
        for old in indices[start:stop]:
            item = new_code[old]
            if item >= 0 and last_basket[item] != basket:
                last_basket[item] = basket
                item_counts[item] += 1
                indices[size] = item
                size += 1
        indptr[basket + 1], start = size, stop
    return size


@kernel
def sum_repeats(indptr: Array, indices: Array, values: Array, place_of: Array) -> int:
    """Add the value of each repeat to its item's first entry in the basket, closing the gaps.

    `place_of` starts at -1 for each item. Returns how many values remain.
    """
    size = 0
    for basket in range(len(indptr) - 1):
        first_place = size
        for entry in range(indptr[basket], indptr[basket + 1]):
            item = indices[entry]
            if place_of[item] >= first_place:
                values[place_of[item]] += values[entry]
            else:
                place_of[item] = size
                values[size] = values[entry]
                size += 1
    return size


@kernel
def mark_matches(indptr: Array, indices: Array, score: Array, needed: int, matches: Array) -> None:
    """Mark the baskets whose items' scores add up to `needed`."""
    for basket in range(len(indptr) - 1):
        total = 0
        for item in indices[indptr[basket] : indptr[basket + 1]]:
            total += score[item]
        matches[basket] = total == needed


@kernel
def gather_rows(indptr: Array, indices: Array, rows: Array, gathered: Array) -> None:
    """Copy the given rows end to end."""
    size = 0
    for row in rows:
        for item in indices[indptr[row] : indptr[row + 1]]:
            gathered[size] = item
            size += 1
