"""The counts behind a result's itemsets, and the measures of itemsets of any length."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from workbench.arrays import Array, spans
from workbench.catalogue import Catalogue
from workbench.counting import count_rests, count_sets, count_violations
from workbench.kernels.double_double import AGREEING, MIXED, TOGETHER, WHOLE
from workbench.kernels.fisher import log_factorials
from workbench.kernels.statistics import weakest_log_tails
from workbench.measures import contingency
from workbench.measures.brin import chi_squared_of
from workbench.measures.contingency import Tables
from workbench.measures.quotients import ratio_to_chance
from workbench.measures.strata import local_baskets
from workbench.measures.strength import counts_by_code, strengths
from workbench.patterns import Patterns
from workbench.threads import parallel_map

_TASK_TESTS = 1 << 18


class Evidence:
    """The counts behind itemsets. Those that the result does not hold are taken from its data."""

    def __init__(self, result: Patterns) -> None:
        self._result = result
        self.catalogue, self.sets = result.catalogue, result.sides["itemset"]
        self.n = len(self.catalogue)

    @property
    def data(self) -> Catalogue:
        """The baskets, here or on a cluster."""
        if self._result.data is None:
            raise ValueError(
                "This measure needs the baskets, which a reloaded result does not hold. "
                "Add it before saving, or call evaluate(db) first."
            )
        return self.catalogue

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.sets.indptr)

    @cached_property
    def member_counts(self) -> Array:
        """The count of each entry of each set, present or absent."""
        return self.catalogue.counts_of(self.sets.items)

    @cached_property
    def count(self) -> Array:
        if "count" in self._result.columns:
            return self._result.columns["count"].astype(np.int64, copy=False)
        if (self.lengths == 1).all():
            return self.member_counts
        return count_sets(self.data, self.sets)

    @cached_property
    def violations(self) -> Array:
        """The baskets that hold some of each set, but not all."""
        if (self.lengths > 2).any():
            return count_violations(self.data, self.sets, self.count)
        return self.sets.sum(self.member_counts) - self.lengths * self.count

    def of_pairs(self, formula: Callable[[Tables], Array]) -> Array:
        """A measure of 2 × 2 tables for the sets of two items, and NaN for the others."""
        pairs = np.flatnonzero(self.lengths == 2)
        first, second = self.catalogue.counts_of(self.sets.take(pairs).items).reshape(-1, 2).T
        values = np.full(len(self.sets), np.nan)
        values[pairs] = formula(Tables(self.n, self.count[pairs], first, second))
        return values

    def ratio(
        self,
        above: tuple[Array | int, int],
        below: tuple[Array | int, int],
        offset: Array | int = 0,
    ) -> Array:
        """`ratio_to_chance`, of these sets."""
        count_of = counts_by_code(self.catalogue)
        return ratio_to_chance(self.n, count_of, self.sets, above, below, offset)


def lift(e: Evidence) -> Array:
    return e.ratio((e.count, WHOLE), (e.n, TOGETHER))


def expected_count(e: Evidence) -> Array:
    return e.ratio((e.n, TOGETHER), (1, WHOLE))


def leverage(e: Evidence) -> Array:
    return e.ratio((-e.n, TOGETHER), (e.n, WHOLE), offset=e.count)


def violation_ratio(e: Evidence) -> Array:
    return e.ratio((e.violations, WHOLE), (e.n, MIXED))


def agreement_ratio(e: Evidence) -> Array:
    return e.ratio((e.n - e.violations, WHOLE), (e.n, AGREEING))


def strength(e: Evidence) -> Array:
    return strengths(e.catalogue, e.sets, e.violations)


def commonest_count(e: Evidence) -> Array:
    """The count of each set's commonest item."""
    return np.maximum.reduceat(e.member_counts, e.sets.indptr[:-1])


def chi_squared(e: Evidence) -> Array:
    pairs = e.of_pairs(contingency.chi_squared)
    if not (e.lengths > 2).any():
        return pairs
    baskets = local_baskets(e.catalogue, "chi_squared of three or more items")
    return np.where(e.lengths > 2, chi_squared_of(baskets, e.sets), pairs)


def log_p_value(e: Evidence) -> Array:
    """The weakest of the tests of each item against the rest of its set."""
    if not (e.lengths > 2).any():
        return e.of_pairs(contingency.log_p_value)
    rests, table = count_rests(e.data, e.sets), log_factorials(e.n)
    count_of, counts = counts_by_code(e.catalogue), np.array(e.count)
    log_p = np.empty(len(e.sets))

    def test(rows: slice) -> None:
        indptr, items = e.sets.indptr[rows.start :], e.sets.items
        weakest_log_tails(table, indptr, items, count_of, rests, counts[rows], log_p[rows])

    parallel_map(test, spans(e.lengths, _TASK_TESTS), None, "Testing")
    return log_p
