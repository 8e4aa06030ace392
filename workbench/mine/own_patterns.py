"""`itemsets`: patterns from anywhere, counted and made into a result."""

from collections.abc import Iterable

import numpy as np

from workbench.counting import count_sets
from workbench.labels import Items
from workbench.loading import Source, as_baskets
from workbench.patterns import Origin, Rows, Sets
from workbench.results import Itemsets, Rules


def itemsets(patterns: Iterable[Items], db: Source) -> Itemsets:
    """Your own itemsets as a result, with their counts in `db`: commonest first, each listed once.

    `patterns` may also be a frame from `to_frame` or from mlxtend. An item may be `Not(x)`.

    >>> list(itemsets([("tea", "jam"), ["tea"]], [["tea", "jam"], ["tea"]]))
    [('tea',), ('jam', 'tea')]
    """
    baskets = as_baskets(db)
    distinct = dict.fromkeys(frozenset(baskets.encode(items)) for items in _listed(patterns))
    for codes in distinct:
        if not codes:
            raise ValueError("An itemset needs at least one item.")
        if any(~code in codes for code in codes):
            raise ValueError("An item can appear only once in a pattern, present or absent.")
    sets = Sets.from_lists([list(codes) for codes in distinct])
    parameters = {"negations": True} if np.any(sets.items < 0) else {}
    rows = Rows({"itemset": sets}, {"count": count_sets(baskets, sets)})
    return Itemsets.from_unsorted(Origin("itemsets", parameters, baskets), rows)


def _listed(patterns: Iterable[Items]) -> Iterable[Items]:
    if isinstance(patterns, str | Rules) or not isinstance(patterns, Iterable):
        raise ValueError("Give a list of itemsets, such as [('tea', 'jam'), ('figs',)].")
    if isinstance(patterns, Itemsets) or not hasattr(patterns, "columns"):
        return patterns
    for name in "itemset", "itemsets":
        if name in patterns.columns:
            return list(patterns[name])  # type: ignore[index]
    raise ValueError("This frame has no column called itemset. Pass the column of itemsets.")
