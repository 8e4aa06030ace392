"""The counts behind a result's patterns, and the measures of itemsets of any length."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.measures import contingency
from workbench.measures.brin import chi_squared_of
from workbench.measures.contingency import Tables
from workbench.measures.quotients import ROWS_AT_ONCE, divide
from workbench.measures.strength import strengths
from workbench.patterns.sets import Sets
from workbench.transactions import Transactions


class Evidence:
    """The counts behind itemsets. Those that the result does not hold are taken from its data."""

    def __init__(self, result: Any, sets: Sets, count: Array | None = None) -> None:
        self.result, self.sets, self._count = result, sets, count
        self.n = int(result.catalogue.n_baskets)
        self.starts, self.lengths = sets.indptr[:-1], np.diff(sets.indptr)

    @property
    def data(self) -> Transactions:
        if self.result.data is None:
            raise ValueError(
                "This measure needs the baskets, which a reloaded result does not hold. "
                "Add it before saving, or mine again."
            )
        return self.result.data

    @cached_property
    def member_counts(self) -> Array:
        """The count of each entry of each set, present or absent."""
        return self.result.catalogue.counts_of(self.sets.items)

    @cached_property
    def count(self) -> Array:
        from workbench.counting import count_sets

        if self._count is not None:
            return self._count.astype(np.int64, copy=False)
        if (self.lengths == 1).all():
            return self.member_counts
        return count_sets(self.data, self.sets)

    @cached_property
    def violations(self) -> Array:
        from workbench.counting import count_violations

        if (self.lengths > 2).any():
            return count_violations(self.data, self.sets)
        return self.sets.sum(self.member_counts) - self.lengths * self.count

    def of_pairs(self, formula: Callable[[Tables], Array]) -> Array:
        """A measure of 2 × 2 tables for the sets of two items, and NaN for the others."""
        pairs = self.lengths == 2
        first, second = (self.member_counts[self.starts[pairs] + at] for at in (0, 1))
        values = np.full(len(pairs), np.nan)
        values[pairs] = formula(Tables(self.n, self.count[pairs], first, second))
        return values

    def against_chance(self, observed: Array, formula: Callable[..., tuple[Any, Any]]) -> Array:
        """The ratio of the two integers that `formula(observed, together, agreeing, whole)` gives.

        Each argument is a share of the baskets, times nᵏ: the one observed, and those in which
        independent items would all hold, and would all hold or all fail. `whole` is nᵏ.
        """
        values = np.empty(len(observed))
        powers = np.empty(self.lengths.max(initial=0) + 1, object)
        for length in np.unique(self.lengths).tolist():
            powers[length] = self.n ** (length - 1)
        for first in range(0, len(values), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            indptr = self.sets.indptr[first : first + ROWS_AT_ONCE + 1]
            counts, starts = self.member_counts[indptr[0] : indptr[-1]], indptr[:-1] - indptr[0]
            together = np.multiply.reduceat(counts.astype(object), starts)
            agreeing = together + np.multiply.reduceat((self.n - counts).astype(object), starts)
            scale = powers[self.lengths[rows]]
            shares = observed[rows].astype(object) * scale, together, agreeing, self.n * scale
            values[rows] = divide(*formula(*shares))
        return values


def lift(e: Evidence) -> Array:
    return e.against_chance(e.count, lambda seen, together, _, __: (seen, together))


def expected_count(e: Evidence) -> Array:
    return e.against_chance(e.count, lambda _, together, __, whole: (e.n * together, whole))


def leverage(e: Evidence) -> Array:
    return e.against_chance(e.count, lambda seen, together, _, whole: (seen - together, whole))


def violation_ratio(e: Evidence) -> Array:
    return e.against_chance(e.violations, lambda seen, _, agreeing, whole: (seen, whole - agreeing))


def agreement_ratio(e: Evidence) -> Array:
    return e.against_chance(e.n - e.violations, lambda seen, _, agreeing, __: (seen, agreeing))


def strength(e: Evidence) -> Array:
    return strengths(e.result.catalogue, e.sets, e.violations)


def chi_squared(e: Evidence) -> Array:
    values = e.of_pairs(contingency.chi_squared)
    longer = np.flatnonzero(e.lengths > 2)
    if len(longer):
        values[longer] = chi_squared_of(e.data, e.sets, longer)
    return values


def log_p_value(e: Evidence) -> Array:
    """The weakest of the tests of each item against the rest of its set."""
    values = e.of_pairs(contingency.log_p_value)
    for rows, matrix in e.sets.by_length():
        length = matrix.shape[1]
        if length > 2:
            rests = np.concatenate([np.delete(matrix, at, axis=1) for at in range(length)])
            rest = Evidence(e.result, Sets.from_matrix(rests)).count
            item = e.result.catalogue.counts_of(matrix.T.ravel())
            tables = Tables(e.n, np.tile(e.count[rows], length), rest, item)
            values[rows] = contingency.log_p_value(tables).reshape(length, -1).max(axis=0)
    return values
