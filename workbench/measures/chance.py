"""What chance would give, where chance is independence inside each stratum."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import inf, isqrt, log
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, spans
from workbench.catalogue import Catalogue
from workbench.counting import count_sets
from workbench.counting.basket_sums import BasketSums
from workbench.kernels.fisher import log_factorials
from workbench.kernels.stratified_tails import (
    Design,
    Space,
    StratumCounts,
    Tests,
    null_moments,
    stratified_log_tails,
)
from workbench.measures import contingency
from workbench.measures.contingency import Tables
from workbench.measures.quotients import quotient
from workbench.measures.strata import Strata, local_baskets
from workbench.patterns.sets import Sets
from workbench.threads import parallel_map

_BATCH_CELLS = 1 << 24  # Counts by stratum that are held at once.
_TASK_CELLS = 1 << 18
_BOUND_SLACK = 1e-6  # A bound on a log p-value decides nothing this close to the cut-off.


class Outcome(NamedTuple):
    """For each test: the baskets with both sides, the number that chance gives, and log p."""

    count: Array  # type: ignore[assignment]
    expected: Array
    log_p: Array


def chance_test(
    db: Catalogue,
    left: Sets,
    right: Sets,
    strata: Strata,
    avoidance: bool = False,
    cutoff: float | None = None,
) -> Outcome:
    """Test whether each left set meets its right set more often than by chance, or less often.

    Giving `cutoff`, a p-value, saves time: `log_p` may then be a mere bound, on the same side of
    the cut-off as the exact value.
    """
    count = count_sets(db, united(left, right))
    return Chance(db, strata).test(left, right, count, avoidance, cutoff)


def united(left: Sets, right: Sets) -> Sets:
    """Each left set followed by the items of its right set."""
    both = Sets.concatenate([left, right])
    alternating = both.take(np.arange(len(both)).reshape(2, -1).T.ravel())
    return Sets(alternating.indptr[::2], alternating.items)


class Chance:
    """Expected counts and exact tests in the strata of one database."""

    def __init__(self, db: Catalogue, strata: Strata) -> None:
        if len(strata.of_basket) != len(db):
            raise ValueError(
                f"The strata divide {len(strata.of_basket):,} baskets, but there are {len(db):,}."
            )
        self.db, self.strata = db, strata

    def test(
        self,
        left: Sets,
        right: Sets,
        count: Array,
        avoidance: bool = False,
        cutoff: float | None = None,
    ) -> Outcome:
        """`chance_test`, given how many baskets hold both sides."""
        count = count.astype(np.int64)
        n_items = left.lengths + right.lengths
        n_rivals = self._n_rivals(left, right, avoidance)
        if len(self.strata) <= 1 and not n_rivals.any():
            return self._fisher_test(left, right, count, avoidance)
        expected, log_p = np.empty((2, len(count)))
        for rows, counts, (lefts, rights) in self._batches([left, right]):
            tests = Tests(lefts, rights, count[rows], n_items[rows], n_rivals[rows])
            expected[rows], log_p[rows] = self._outcomes(counts, tests, avoidance, cutoff).T
        return Outcome(count, expected, log_p)

    def expected_count(self, factors: Sequence[Sets]) -> Array:
        """How many baskets would hold a set from each of `factors`, if those were independent."""
        from scipy.sparse import csr_array

        sizes = self.strata.sizes
        expected = np.empty(len(factors[0]))
        for rows, (starts, cells), places in self._batches(factors):
            strata, counts = np.ascontiguousarray(cells.T)
            shape = len(starts) - 1, len(sizes)
            shares = csr_array((counts / sizes[strata], strata, starts), shape)
            together = shares[places[0]]
            for more in places[1:]:
                together = together.multiply(shares[more])
            expected[rows] = together @ sizes
        return expected

    def are_significant(
        self, first: Array, second: Array, count: Array, cutoff: float, avoidance: bool
    ) -> Array:
        """Which pairs of items, with these counts, have a p-value of at most `cutoff`."""
        counts, place_of = self._item_counts
        n_rivals = int(avoidance and self.strata.by_size)
        columns = place_of[first], place_of[second], count, 2, n_rivals
        tests = Tests(*(np.full(len(count), column, np.int64) for column in columns))
        return self._outcomes(counts, tests, avoidance, cutoff)[:, 1] <= log_of(cutoff)

    def _outcomes(
        self, counts: StratumCounts, tests: Tests, avoidance: bool, cutoff: float | None
    ) -> Array:
        """As `_exact`, but a bound stands in for log p where it settles the side of `cutoff`."""
        if cutoff is None:
            return self._exact(counts, tests, avoidance)
        mean, variance = self._moments(counts, tests).T
        excess = mean - tests.both if avoidance else tests.both - mean
        at_least, at_most = _log_tail_bounds(excess, variance)
        fails = at_least > log_of(cutoff) + _BOUND_SLACK
        # The allowance for rivals raises a p-value, so only the lower bound still holds with it.
        passes = (at_most < log_of(cutoff) - _BOUND_SLACK) & (tests.n_rivals == 0)
        outcomes = np.column_stack([mean, np.where(passes, at_most, at_least)])
        unsure = np.flatnonzero(~passes & ~fails)
        outcomes[unsure] = self._exact(counts, _take(tests, unsure), avoidance)
        return outcomes

    def _fisher_test(self, left: Sets, right: Sets, count: Array, avoidance: bool) -> Outcome:
        n = len(self.db)
        t = Tables(n, count, count_sets(self.db, left), count_sets(self.db, right))
        tested = Tables(n, t.only_left, t.left, n - t.right) if avoidance else t
        return Outcome(count, quotient([t.left, t.right], [n]), contingency.log_p_value(tested))

    def _n_rivals(self, left: Sets, right: Sets, avoidance: bool) -> Array:
        """The pairs of items, one from each side, whose keeping apart would favour the outcome."""
        if not self.strata.by_size:
            return np.zeros(len(left), np.int64)
        left_absent, right_absent = left.sum(left.items < 0), right.sum(right.items < 0)
        opposite = left_absent * (right.lengths - right_absent)
        opposite += right_absent * (left.lengths - left_absent)
        return left.lengths * right.lengths - opposite if avoidance else opposite

    @cached_property
    def _index(self) -> BasketSums:
        return BasketSums(local_baskets(self.db, "within"), self.strata.of_basket)

    @cached_property
    def _item_counts(self) -> tuple[StratumCounts, Array]:
        return self._index.count_by_stratum(Sets.from_matrix(np.arange(self.db.n_items)[:, None]))

    @cached_property
    def _design(self) -> Design:
        sizes = self.strata.sizes
        strata, counts = self._item_counts[0].cells.T
        room = np.bincount(strata, counts * (sizes[strata] - counts), len(sizes)) / sizes**2
        return Design(sizes, room, log_factorials(int(sizes.max(initial=0))))

    def _batches(self, sides: Sequence[Sets]) -> Iterator[tuple[slice, StratumCounts, Array]]:
        """Runs of rows, with their sets' counts by stratum, and each side's places in those."""
        if not len(sides[0]):
            return
        most_cells = np.zeros(len(sides[0]), np.int64)
        for sets in sides:
            rarest = np.minimum.reduceat(self.db.counts_of(sets.items), sets.indptr[:-1])
            most_cells += np.minimum(rarest, len(self.strata)) + 1
        for rows in spans(most_cells, _BATCH_CELLS):
            positions = np.arange(rows.start, rows.stop)
            batch = Sets.concatenate([sets.take(positions) for sets in sides])
            counts, places = self._index.count_by_stratum(batch)
            yield rows, counts, places.reshape(len(sides), -1)

    def _moments(self, counts: StratumCounts, tests: Tests) -> Array:
        moments = np.empty((len(tests.both), 2))

        def compute(rows: slice) -> None:
            left_in = np.zeros(len(self.strata), np.int64)
            null_moments(counts, _take(tests, rows), self.strata.sizes, left_in, moments[rows])

        work = np.diff(counts.starts)[tests.right]
        parallel_map(compute, spans(work, 32 * _TASK_CELLS), None, "Testing")
        return moments

    def _exact(self, counts: StratumCounts, tests: Tests, avoidance: bool) -> Array:
        """A row for each test: its expected count and its log p-value."""
        design, outcomes = self._design, np.empty((len(tests.both), 2))
        # By Hoeffding's inequality, no more outcomes than this escape being negligible.
        width = 20 * isqrt(len(self.db)) + 20

        def compute(rows: slice) -> None:
            tables = np.empty((len(self.strata), 4))
            space = Space(tables, weights=np.empty(width), sums=np.empty((2, 2 * width)))
            some = _take(tests, rows)
            stratified_log_tails(counts, some, design, avoidance, space, outcomes[rows])

        n_cells = np.diff(counts.starts)
        work = np.minimum(n_cells[tests.left], n_cells[tests.right]) + tests.both + 1
        parallel_map(compute, spans(work, _TASK_CELLS), None, "Testing")
        return outcomes


def log_of(p: float) -> float:
    return log(p) if p else -inf


def _take(tests: Tests, rows: slice | Array) -> Tests:
    return Tests(*(column[rows] for column in tests))


def _log_tail_bounds(excess: Array, variance: Array) -> tuple[Array, Array]:
    """Bounds on the log chance that a count passes its mean by `excess` or more.

    A hypergeometric count is a sum of independent coin flips, and so is a sum of such counts. The
    upper bound is then Bennett's inequality. For the lower, tilt the sum so that the count is its
    mean, and so its mode. A tilt t changes the variance by a factor of at most exp(t), which limits
    the tilt that is needed, and a mode has a chance of at least 1 / √(1 + 12 variance).
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        u = excess / variance
        at_most = -variance * ((1 + u) * np.log1p(u) - u)
        at_least = -variance * ((1 - u) * np.log1p(-u) + u) - np.log1p(12 * variance / (1 - u)) / 2
    # A count at or below the mean is at or below the median.
    at_least = np.where(excess <= _BOUND_SLACK, np.log(0.5), np.where(u < 1, at_least, -np.inf))
    return at_least, np.where(excess > _BOUND_SLACK, at_most, 0.0)
