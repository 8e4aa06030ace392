"""Fisher's exact test, and Brin's chi-squared for itemsets of any length."""

from math import exp, log, log1p
from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.fisher import fisher_log_p
from workbench.kernels.jit import inline, kernel


@kernel
def fisher_log_tails(n: int, both: Array, left: Array, right: Array, log_p: Array) -> None:
    """The log chance that independent sides meet in `both` baskets or more."""
    for row in range(len(log_p)):
        log_p[row] = fisher_log_p(n, both[row], left[row], right[row])


class Cells(NamedTuple):
    """A partition of the baskets. It starts as zeros, with all the baskets in cell 0."""

    of_basket: Array
    size: Array
    parent: Array  # the cell that it was split from
    offshoot: Array  # the cell last split from it
    following: Array  # a linked list, whose order does not depend on that of the baskets
    leaving: Array  # how many of its baskets a set's last item would move
    log_odds: Array  # its expected size, against that of cell 0


@inline
def _split(cells: Cells, n_cells: int, baskets: Array, log_odds: float) -> int:
    """Move the given baskets out of each cell into a new one. Returns the number of cells."""
    first_new = n_cells
    for basket in baskets:
        old = cells.of_basket[basket]
        new = cells.offshoot[old]
        if new < first_new:
            new = cells.offshoot[old] = n_cells
            cells.size[new], cells.offshoot[new], cells.parent[new] = 0, 0, old
            cells.log_odds[new] = cells.log_odds[old] + log_odds
            cells.following[new], cells.following[old] = cells.following[old], new
            n_cells += 1
        cells.of_basket[basket] = new
        cells.size[new] += 1
    for new in range(first_new, n_cells):
        cells.size[cells.parent[new]] -= cells.size[new]
    return n_cells


@inline
def _rejoin(cells: Cells, first_new: int, n_cells: int, baskets: Array) -> None:
    """Undo the latest split, which moved these baskets."""
    for basket in baskets:
        cells.of_basket[basket] = cells.parent[cells.of_basket[basket]]
    for new in range(first_new, n_cells):
        old = cells.parent[new]
        cells.size[old] += cells.size[new]
        cells.offshoot[old], cells.following[old] = 0, cells.following[new]


@kernel
def chi_squared_of_sets(
    indptr: Array,
    items: Array,
    starts: Array,
    baskets: Array,
    cells: Cells,
    n_cells: Array,
    values: Array,
) -> None:
    """Item i splits off `baskets[starts[i]:starts[i + 1]]`, which is never all of them, or none.

    The statistic is Σ O²/E - n, so of the 2^k cells only those that hold a basket are visited.
    A set keeps the splits of the prefix that it shares with the set before, and its last item's
    baskets are counted without being moved. `n_cells[d]` is scratch: the cells after d splits.
    """
    n, depth, previous = len(cells.of_basket), 0, items
    cells.size[0], cells.following[0], n_cells[0] = n, -1, 1
    for row in range(len(values)):
        members, shared = items[indptr[row] : indptr[row + 1]], 0
        while shared < min(depth, len(members) - 1) and members[shared] == previous[shared]:
            shared += 1
        while depth > shared:
            depth -= 1
            moved = baskets[starts[previous[depth]] : starts[previous[depth] + 1]]
            _rejoin(cells, n_cells[depth], n_cells[depth + 1], moved)
        previous, log_expected, odds = members, log(n), 1.0
        for place, item in enumerate(members):
            moved = baskets[starts[item] : starts[item + 1]]
            log_expected += log1p(-len(moved) / n)
            odds = len(moved) / (n - len(moved))
            if place == len(members) - 1:
                for basket in moved:
                    cells.leaving[cells.of_basket[basket]] += 1
            elif place == depth:
                n_cells[depth + 1] = _split(cells, n_cells[depth], moved, log(odds))
                depth += 1
        total, cell = 0.0, 0
        while cell >= 0:
            if cells.size[cell]:
                leaving, cells.leaving[cell] = float(cells.leaving[cell]), 0
                squares = (cells.size[cell] - leaving) ** 2 + leaving**2 / odds
                total += squares * exp(-log_expected - cells.log_odds[cell])
            cell = cells.following[cell]
        values[row] = max(total - n, 0.0)
