"""Corrections of p-values for the number of patterns that a search could have returned."""

from collections.abc import Callable
from math import comb, log

import numpy as np

from workbench.arrays import Array
from workbench.patterns import Patterns

# From ascending log p-values, and the number of tests, to corrected log p-values.
Correction = Callable[[Array, int], Array]


def search_space(result: Patterns, length: int) -> int:
    """How many patterns of `length` items the search behind `result` could have returned.

    Thresholds and item constraints do not reduce it: they filter the same answer.
    """
    settings = result.parameters
    itemsets = comb(result.catalogue.n_items, length)
    if "itemset" in result.sides:
        # A set and its mirror image are listed once.
        return itemsets * (2 ** (length - 1) if settings.get("negations") else 1)

    def choices(least: int, setting: str) -> int:
        most = settings.get(setting, 1)
        most = length - 1 if most is None else min(most, length - 1)
        return sum(comb(length, size) for size in range(least, most + 1))

    signs = choices(0, "max_negations") if settings.get("negations") else 1
    return itemsets * choices(1, "max_consequent") * signs


def bonferroni(log_p: Array, tests: int) -> Array:
    return log_p + log(tests)


def holm(log_p: Array, tests: int) -> Array:
    remaining = np.log1p(-np.arange(len(log_p)) * (1 / tests))
    return np.maximum.accumulate(bonferroni(log_p, tests) + remaining)


def benjamini_hochberg(log_p: Array, tests: int) -> Array:
    scaled = bonferroni(log_p, tests) - np.log(np.arange(1, len(log_p) + 1))
    return np.minimum.accumulate(scaled[::-1])[::-1]


def corrected(correction: Correction, result: Patterns, log_p: Array) -> Array:
    """Correct each length apart. Patterns that are not in the result count as having p = 1."""
    lengths = sum(sets.lengths for side, sets in result.sides.items() if side != "closure")
    values = np.full(len(log_p), np.nan)
    for length in np.unique(lengths).tolist():
        rows = np.flatnonzero((lengths == length) & ~np.isnan(log_p))
        if len(rows):
            rows = rows[np.argsort(log_p[rows])]
            tests = max(search_space(result, length), len(rows))
            values[rows] = np.exp(np.minimum(correction(log_p[rows], tests), 0))
    return values
