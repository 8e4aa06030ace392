"""Questions about one itemset: its collective strength, and the bounds on its count."""

import numpy as np

from workbench.labels import Items, Not, label_key
from workbench.loading import Source, as_baskets
from workbench.measures.derivation import Bounds, cell_counts
from workbench.measures.strength import exact_strength


def strength(db: Source, items: Items) -> float:
    """The collective strength of two or more items, of which any may be `Not(item)`.

    It is 1 for independent items, infinite if they always occur together, and 0 if no basket has
    all or none of them.

    >>> strength([["tea", "jam"], ["tea", "jam"], ["tea"], []], ["tea", "jam"])
    3.0
    """
    db = as_baskets(db)
    codes = db.encode(items)
    if len(codes) < 2:
        raise ValueError("Collective strength needs two or more different items.")
    labels = db.decode(codes)
    violations = len(db) - db.count(labels) - db.count([Not(label) for label in labels])
    return float(exact_strength(len(db), violations, db.counts_of(np.array(codes)).tolist()))


def bounds(db: Source, items: Items) -> Bounds:
    """The range that the counts of an itemset's proper subsets leave for its own count.

    >>> baskets = [list(basket) for basket in "ABDE BCE ABDE ABCE ABCDE BCD".split()]
    >>> found = bounds(baskets, ["A", "D"])
    >>> found.lower, found.upper, found.derivable
    (2, 4, False)
    """
    db = as_baskets(db)
    itemset = sorted(db.decode(db.encode(items)), key=label_key)
    if not itemset:
        raise ValueError("bounds needs at least one item.")
    return Bounds(itemset, cell_counts(db, itemset))
