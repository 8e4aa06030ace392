"""Checks that a result holds what the short lists' kernels can take."""

from workbench.patterns import Patterns, Sets
from workbench.transactions import Transactions


def plain_itemsets(patterns: Patterns) -> Sets | None:
    """Its sets, if each has two or more items and no absence, and its baskets are at hand.

    Kernels do not check bounds, and a saved file may have a column of any name.
    """
    sets = patterns.sides.get("itemset")
    if sets is None or not isinstance(patterns.data, Transactions):
        return None
    return sets if (sets.lengths >= 2).all() and (sets.items >= 0).all() else None
