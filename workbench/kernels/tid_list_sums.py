"""Finds the baskets that hold each itemset, to count them by stratum or to add up their money.

A set is a row of codes whose last item is present. The other items are its prefix: each of them
adds 1 to the score of the baskets in its tid-list, or takes 1 away if it must be absent. The scores
of a prefix are kept for as long as the following rows share it, so a set usually costs one pass
over its last item's tid-list.
"""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import kernel, step


class TidLists(NamedTuple):
    """The baskets that hold item i are `baskets[starts[i]:starts[i + 1]]`, in ascending order."""

    starts: Array
    baskets: Array


class Scan(NamedTuple):
    """Working space, with a place for each basket. The scores start at 0."""

    scores: Array
    matches: Array


@step
def _add_scores(tids: TidLists, code: int, amount: int, scores: Array) -> None:
    item = code if code >= 0 else ~code
    change = amount if code >= 0 else -amount
    for basket in tids.baskets[tids.starts[item] : tids.starts[item + 1]]:
        scores[basket] += change


@step
def _find_matches(tids: TidLists, sets: Array, row: int, scan: Scan) -> int:
    """List the baskets that hold a row, and say how many. Rows must be taken in order from 0."""
    full_score = 0
    for position in range(sets.shape[1] - 1):
        code = sets[row, position]
        full_score += code >= 0
        if row == 0:
            _add_scores(tids, code, 1, scan.scores)
        elif code != sets[row - 1, position]:
            _add_scores(tids, sets[row - 1, position], -1, scan.scores)
            _add_scores(tids, code, 1, scan.scores)

    last = sets[row, -1]
    n_matches = 0
    for basket in tids.baskets[tids.starts[last] : tids.starts[last + 1]]:
        scan.matches[n_matches] = basket
        n_matches += scan.scores[basket] == full_score
    return n_matches


@kernel
def count_by_stratum(
    tids: TidLists, sets: Array, stratum_of: Array, scan: Scan, lengths: Array, cells: Array
) -> int:
    """Write a row of `cells` (a stratum and a count) for each stratum in which a set occurs.

    Baskets must be numbered stratum by stratum. `lengths` gets the number of cells of each set,
    and their total is returned.
    """
    size = 0
    for row in range(len(sets)):
        first_cell = size
        previous = -1
        run_start = 0
        for place in range(_find_matches(tids, sets, row, scan)):
            stratum = stratum_of[scan.matches[place]]
            if stratum != previous:
                previous = stratum
                run_start = place
                size += 1
            cells[size - 1, 0] = stratum
            cells[size - 1, 1] = place + 1 - run_start
        lengths[row] = size - first_cell
    return size


@step
def _seek(baskets: Array, start: int, stop: int, basket: int) -> int:
    """Where a basket is in part of a tid-list, by binary search."""
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half * (baskets[start + half] <= basket)
        size -= half
    return start


@kernel
def add_values(tids: TidLists, sets: Array, values: Array, scan: Scan, totals: Array) -> None:
    """Sum the values of each set's own entries, over the baskets that hold it.

    `values` lines up with `tids.baskets`. Knuth's two-sum keeps what each addition rounds off, so
    that a large sale and its refund do not swallow the small ones.
    """
    for row in range(len(sets)):
        matches = scan.matches[: _find_matches(tids, sets, row, scan)]
        total = rounded_off = 0.0
        for item in sets[row]:
            if item < 0:
                continue
            for basket in matches:
                value = values[
                    _seek(tids.baskets, tids.starts[item], tids.starts[item + 1], basket)
                ]
                new_total = total + value
                added = new_total - total
                rounded_off += (total - (new_total - added)) + (value - added)
                total = new_total
        totals[row] = total + rounded_off
