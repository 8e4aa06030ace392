"""Collective strength: (1 - v) / (1 - E) · E / v.

v is the share of baskets that hold some of an itemset but not all of it, and E is the share that
independent items would give.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import inf, nan

import numpy as np

from workbench.arrays import Array
from workbench.catalogue import Catalogue
from workbench.kernels.double_double import AGREEING, MIXED
from workbench.measures.quotients import independent_shares, ratio_to_chance
from workbench.patterns.sets import Sets


def exact_strength(n: int, violations: int, item_counts: Iterable[int]) -> Fraction | float:
    """The strength as a fraction, or infinity for x/0, or NaN for 0/0."""
    n, violations = int(n), int(violations)
    shares = independent_shares(n, [int(count) for count in item_counts])
    above, below = (n - violations) * shares[MIXED], violations * shares[AGREEING]
    if below:
        return Fraction(above, below)
    return inf if above else nan


def strengths(catalogue: Catalogue, sets: Sets, violations: Array) -> Array:
    """The correctly rounded strength of each set, given how many baskets violate it."""
    n, count_of = len(catalogue), counts_by_code(catalogue)
    return ratio_to_chance(n, count_of, sets, (n - violations, MIXED), (violations, AGREEING))


def counts_by_code(catalogue: Catalogue) -> Array:
    """The count of each item, and at `~code` that of its absence."""
    return catalogue.counts_of(np.arange(2 * catalogue.n_items))
