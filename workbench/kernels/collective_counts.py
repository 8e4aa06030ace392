"""Steps of the search for collective itemsets: screening pairs, and inferring counts."""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import kernel
from workbench.kernels.machine import at

EVERY_IMPLIED, NONE_IMPLIED = 1, 2


class Agreements(NamedTuple):
    """For each set, the baskets with `every` item and those with `none`.

    `implied` has a flag for each of the two counts, which says that a subset has the same count.
    """

    every: Array
    none: Array
    implied: Array


@kernel
def screen_pairs(
    pairs: Array, counts: Array, n: int, floor: float, signed: bool, out: Array
) -> int:
    """Copy the pairs (two ranks and a count) whose strength may reach `floor`. Returns how many.

    In `out` the second is a literal. If `signed`, a pair that is rarer than chance stands for the
    first item with the second's absence.
    """
    count_of = at(counts, 0)
    size = 0
    for row in range(len(pairs)):
        pair, kept = at(pairs, 3 * row), at(out, 3 * size)
        first, second, both = pair[0], pair[1], int(pair[2])
        left, right = count_of[first], count_of[second]
        # Strength is above 1 exactly where the pair is commoner than chance.
        is_absent = signed and both * n < left * right
        if is_absent:
            right = n - right
            both = left - both
        violations = left + right - 2 * both
        expected = left * (n - right) + right * (n - left)
        above = float(n - violations) * expected
        below = float(n * n - expected) * violations
        if above >= floor * below and both * n > left * right:
            kept[0], kept[1], kept[2] = first, 2 * second + is_absent, both
            size += 1
    return size


@kernel
def infer_counts(
    links: Array, mirrored: Array, below: Agreements, sets: Agreements, unknown: Array
) -> int:
    """Counting inference, as in Bastide and others' Pascal. Lists the sets that must be counted.

    If an item is implied by the rest of some subset, it is implied in the whole set too, whose
    count is then the least of its subsets' counts. The same holds for the baskets with none of the
    items. Each set gets those least counts, and its subsets' flags.
    """
    every_of, none_of, implied_of = at(below.every, 0), at(below.none, 0), at(below.implied, 0)
    length = links.shape[1]
    n_unknown = 0
    for row in range(len(links)):
        subsets = at(links, row * length)
        every, none, implied = every_of[subsets[0]], none_of[subsets[0]], implied_of[subsets[0]]
        if mirrored[row]:  # Without its first item, the set is listed as its mirror image.
            every, none = none, every
            implied = (implied >> 1) | (implied & 1) << 1
        for position in range(1, length):
            every = min(every, every_of[subsets[position]])
            none = min(none, none_of[subsets[position]])
            implied |= implied_of[subsets[position]]
        sets.every[row], sets.none[row], sets.implied[row] = every, none, implied
        unknown[n_unknown] = row
        n_unknown += implied != EVERY_IMPLIED | NONE_IMPLIED
    return n_unknown
