"""Scores for a list of patterns, by which mining methods can be compared.

Each takes the result of any miner, or your own patterns through `wb.itemsets`. A rule counts as
the set of its items. Each score is a share, from 0 to 1, and a share of nothing is NaN.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import nan

import numpy as np

import workbench as wb
from workbench.arrays import Array
from workbench.generate import Synthetic
from workbench.generate.streams import check_between
from workbench.labels import Label
from workbench.results import Itemsets, Rules
from workbench.transactions import Transactions

__all__ = ["impurity", "is_impure", "recovery", "redundancy", "survival"]

ListOfSets = Iterable[Iterable[Label]]


def is_impure(found: Itemsets | Rules) -> Array:
    """For each itemset, whether it names one of the items that `wb.corrupt` added."""
    found = _as_itemsets(found)
    if not (isinstance(found.data, Synthetic) and found.data.corrupt_items):
        raise ValueError("Impurity needs patterns that were mined from the result of wb.corrupt.")
    codes = np.array(found.data.encode(found.data.corrupt_items))
    return found.sets.sum(np.isin(found.sets.items, [codes, ~codes])) > 0


def impurity(found: Itemsets | Rules) -> float:
    """The share of the itemsets that name a corrupt item: Aggarwal and Yu's score.

    >>> db = wb.corrupt([["jam", "tea"]], probability=1, n_corrupt=1)
    >>> impurity(wb.frequent(db, min_count=1, min_length=2))
    0.75
    """
    return _share(is_impure(found))


def recovery(found: Rules | ListOfSets, patterns: ListOfSets, similarity: float = 1.0) -> float:
    """The share of the true `patterns` that are listed.

    A pattern counts if its Jaccard similarity to a listed itemset, which is the number of items
    in both over the number in either, is at least `similarity`. So 1 asks for the very pattern.

    >>> found = [("jam", "tea")]
    >>> truth = [("jam", "tea"), ("figs", "jam", "tea")]
    >>> recovery(found, truth), recovery(found, truth, similarity=0.5)
    (0.5, 1.0)
    """
    listed = _SimilarSets(similarity)
    for itemset in _as_sets(found):
        listed.add(itemset)
    return _share([listed.has_one_like(frozenset(pattern)) for pattern in patterns])


def redundancy(found: Rules | ListOfSets, similarity: float = 0.5) -> float:
    """The share of the itemsets with a Jaccard `similarity`, or more, to one listed earlier."""
    earlier = _SimilarSets(similarity)
    repeats = []
    for itemset in _as_sets(found):
        repeats.append(earlier.has_one_like(itemset))
        earlier.add(itemset)
    return _share(repeats)


def survival(
    found: Itemsets | Rules,
    held_out: Transactions,
    alpha: float = 0.05,
    within: str | Sequence[str] | None = "size",
) -> float:
    """The share of the itemsets that are beyond chance in other baskets too.

    Each item must attract the rest of its set there, `within` strata, with a p-value of at most
    `alpha` over the number of itemsets.
    """
    check_between(0, 1, alpha=alpha)
    retested = _as_itemsets(found).evaluate(held_out)
    p_values = wb.measures.measure(retested, "p_value", within=within or [])
    return _share(p_values * len(retested) <= alpha)


class _SimilarSets:
    """Sets indexed by item, so that a search visits only those that share an item."""

    def __init__(self, similarity: float) -> None:
        if not 0 < similarity <= 1:
            raise ValueError(f"similarity must be above 0 and at most 1, not {similarity!r}.")
        self._similarity = similarity
        self._sets_with: dict[Label, list[frozenset[Label]]] = defaultdict(list)

    def add(self, itemset: frozenset[Label]) -> None:
        for item in itemset:
            self._sets_with[item].append(itemset)

    def has_one_like(self, itemset: frozenset[Label]) -> bool:
        # The latest sets come first: in a ranking, they are the likeliest to be similar.
        others = (other for item in itemset for other in reversed(self._sets_with[item]))
        return any(
            len(itemset & other) / len(itemset | other) >= self._similarity for other in others
        )


def _as_itemsets(found: Itemsets | Rules) -> Itemsets:
    if isinstance(found, Itemsets):
        return found
    if not isinstance(found, Rules):
        raise ValueError("Pass a miner's result, or wb.itemsets(your_sets, db).")
    return wb.itemsets(_as_sets(found), found.data)


def _as_sets(found: Rules | ListOfSets) -> list[frozenset[Label]]:
    """The sets in their order. Rules with the same items give one set."""
    if isinstance(found, Rules):
        return list(dict.fromkeys(frozenset(left + right) for left, right in found))
    return list(map(frozenset, found))


def _share(flags: Sequence[bool] | Array) -> float:
    return float(np.mean(flags)) if len(flags) else nan
