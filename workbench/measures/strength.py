"""Collective strength: (1 - v) / (1 - E) · E / v.

v is the share of baskets that hold some of an itemset but not all of it, and E is the share that
independent items would give. There are two forms: floating point for many sets, and exact
integers for one set or a near-tie.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import inf, nan, prod
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.kernels.strength_estimate import estimate
from workbench.patterns.sets import Sets
from workbench.transactions import Catalogue

_ROWS_AT_ONCE = 1 << 16


def strength_ratio(n: int, violations: Any, counts: Any) -> tuple[Any, Any]:
    """The strength's numerator and denominator, from integers or arrays that cannot overflow."""
    agreeing = prod(counts) + prod(n - count for count in counts)
    return (n - violations) * (n ** len(counts) - agreeing), violations * agreeing


def exact_strength(n: int, violations: int, item_counts: Iterable[int]) -> Fraction | float:
    """The strength as a fraction, or infinity for x/0, or NaN for 0/0."""
    above, below = strength_ratio(int(n), int(violations), [int(c) for c in item_counts])
    if below:
        return Fraction(above, below)
    return inf if above else nan


def rounded_strengths(n: int, violations: Array, item_counts: Array) -> Array:
    """The strength of each row of a matrix of item counts, correctly rounded: equal ones tie."""
    whole = np.int64 if n ** (item_counts.shape[1] + 1) < 2**53 else object
    values = np.empty(len(violations))
    for start in range(0, len(values), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        counts = item_counts[rows].T.astype(whole)
        above, below = strength_ratio(n, violations[rows].astype(whole), counts)
        is_finite = above >> 1023 < below if whole is object else below > 0
        ratios = (above / np.where(is_finite, below, above + 1)).astype(np.float64)
        values[rows] = np.where(is_finite, ratios, np.where(above > 0, inf, nan))
    return values


def estimated_strengths(catalogue: Catalogue, sets: Array, violations: Array) -> Array:
    """The strength of each row of a matrix of codes, to within the kernel's `MARGIN`."""
    values = np.empty(len(sets))
    estimate(sets, catalogue.item_counts, len(catalogue), violations.astype(np.int64), values)
    return values


def strengths(catalogue: Catalogue, sets: Sets, violations: Array) -> Array:
    """The correctly rounded strength of each set, given how many baskets violate it."""
    values = np.empty(len(sets))
    for rows, matrix in sets.by_length():
        counts = catalogue.counts_of(matrix)
        values[rows] = rounded_strengths(len(catalogue), violations[rows], counts)
    return values
