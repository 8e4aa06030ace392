"""Counts of pairs and of given itemsets. They add up across parts of a database."""

from workbench.counting.counter import Counter, counter_for
from workbench.counting.given_sets import closures, count_rests, count_sets, count_violations
from workbench.counting.runs import Pairs
from workbench.kernels.support_counts import Tally

__all__ = [
    "Counter",
    "Pairs",
    "Tally",
    "closures",
    "count_rests",
    "count_sets",
    "count_violations",
    "counter_for",
]
