"""Brin's chi-squared for itemsets of any length, by partition refinement.

The statistic is Σ O²/E - n over the 2^k cells of a set, so only the cells that hold a basket are
visited. Each item splits the cells in two, by moving its baskets to new cells. A set keeps the
splits of the prefix that it shares with the set before it.
"""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import Pointer, at


class Splits(NamedTuple):
    """Item i moves `baskets[starts[i]:starts[i + 1]]`, which make up `shares[i]` of the data.

    Basket b stands for `weights[b]` equal ones, and the weights add up to `n`.
    """

    starts: Array
    baskets: Array
    shares: Array
    weights: Array
    n: int


class Cells(NamedTuple):
    """A partition of the baskets. It starts as zeros, with all the baskets in cell 0."""

    of_basket: Array
    size: Array
    parent: Array  # The cell that it was split from.
    child: Array  # The cell that was last split from it.
    following: Array  # A linked list, whose order does not depend on that of the baskets.
    leaving: Array  # How many of its baskets a set's last item would move.
    rarity: Array  # The expected size of cell 0, over its own.


@inline
def _split(cells: Cells, n_cells: int, splits: Splits, item: int) -> int:
    """Move the item's baskets out of each cell into a new one. Returns the number of cells."""
    cell_of, size, child = at(cells.of_basket, 0), at(cells.size, 0), at(cells.child, 0)
    parent, following = at(cells.parent, 0), at(cells.following, 0)
    rarity, weights = at(cells.rarity, 0), at(splits.weights, 0)
    moved, n_moved = _moved(splits, item)
    odds_against = 1 / splits.shares[item] - 1
    first_new = n_cells
    for place in range(n_moved):
        basket = moved[place]
        old = cell_of[basket]
        if child[old] < first_new:
            child[old] = n_cells
            parent[n_cells] = old
            size[n_cells] = child[n_cells] = 0
            n_cells += 1
        cell_of[basket] = child[old]
        size[child[old]] += weights[basket]
    for new in range(first_new, n_cells):
        old = parent[new]
        size[old] -= size[new]
        rarity[new] = rarity[old] * odds_against
        following[new] = following[old]
        following[old] = new
    return n_cells


@inline
def _rejoin(cells: Cells, first_new: int, n_cells: int, splits: Splits, item: int) -> None:
    """Undo the latest split, which was by this item."""
    cell_of, size, child = at(cells.of_basket, 0), at(cells.size, 0), at(cells.child, 0)
    parent, following = at(cells.parent, 0), at(cells.following, 0)
    moved, n_moved = _moved(splits, item)
    for place in range(n_moved):
        cell_of[moved[place]] = parent[cell_of[moved[place]]]
    for new in range(first_new, n_cells):
        old = parent[new]
        size[old] += size[new]
        child[old] = 0
        following[old] = following[new]


@inline
def _sum_squares(cells: Cells, splits: Splits, item: int) -> float:
    """Σ O² × rarity, over the cells that a split by the item would give. No basket is moved."""
    cell_of, size, leaving = at(cells.of_basket, 0), at(cells.size, 0), at(cells.leaving, 0)
    following, rarity, weights = at(cells.following, 0), at(cells.rarity, 0), at(splits.weights, 0)
    moved, n_moved = _moved(splits, item)
    for place in range(n_moved):
        leaving[cell_of[moved[place]]] += weights[moved[place]]
    odds_against = 1 / splits.shares[item] - 1
    total = 0.0
    cell = 0
    while cell >= 0:
        stay, leave = float(size[cell] - leaving[cell]), float(leaving[cell])
        leaving[cell] = 0
        # An empty cell adds nothing, even if its rarity has overflowed.
        total += (stay * stay + leave * leave * odds_against) * (rarity[cell] if size[cell] else 0)
        cell = following[cell]
    return total


@inline
def _moved(splits: Splits, item: int) -> tuple[Pointer, int]:
    return at(splits.baskets, splits.starts[item]), splits.starts[item + 1] - splits.starts[item]


@kernel
def rank_sets(indptr: Array, items: Array, rank_of: Array, ranks: Array) -> None:
    """Write each set as the ranks of its codes, in ascending order, by insertion sort."""
    for row in range(len(indptr) - 1):
        codes, ordered = at(items, indptr[row]), at(ranks, indptr[row])
        for size in range(indptr[row + 1] - indptr[row]):
            # The larger of each two is carried on, which leaves no branch to mispredict.
            carried = rank_of[codes[size]]
            for place in range(size):
                ordered[place], carried = min(ordered[place], carried), max(ordered[place], carried)
            ordered[size] = carried


@kernel
def chi_squared_of_sets(
    indptr: Array, items: Array, splits: Splits, cells: Cells, n_cells: Array, values: Array
) -> None:
    """The statistic of each set. `n_cells[d]` is scratch: the number of cells after d splits."""
    cells.size[0] = splits.n
    cells.following[0] = -1
    cells.rarity[0] = n_cells[0] = 1
    depth = 0
    previous = items
    for row in range(len(values)):
        members = items[indptr[row] : indptr[row + 1]]
        shared = 0
        while shared < min(depth, len(members) - 1) and members[shared] == previous[shared]:
            shared += 1
        while depth > shared:
            depth -= 1
            _rejoin(cells, n_cells[depth], n_cells[depth + 1], splits, previous[depth])
        while depth < len(members) - 1:
            n_cells[depth + 1] = _split(cells, n_cells[depth], splits, members[depth])
            depth += 1
        previous = members

        expected_in_cell_0 = float(splits.n)
        for item in members:
            expected_in_cell_0 *= 1 - splits.shares[item]
        total = _sum_squares(cells, splits, members[-1]) / expected_in_cell_0
        values[row] = max(total - splits.n, 0.0)
