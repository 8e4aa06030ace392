"""Whether itemsets are productive: whether the two parts of every split depend on each other."""

from fractions import Fraction
from inspect import unwrap
from math import comb, log

import numpy as np

from workbench.arrays import Array, spans
from workbench.counting.vertical import new_bitsets, vertical_layout
from workbench.kernels.fisher import log_factorials, rounding_error
from workbench.kernels.splits import LONGEST, VERDICT, SplitTester, judge_sets
from workbench.patterns import Sets
from workbench.threads import parallel_map
from workbench.transactions import Transactions

_TASK_WORDS = 100_000_000


class SplitTests:
    """Fisher's test of splits in one database, corrected for the number of sets of each length."""

    def __init__(self, db: Transactions, alpha: Fraction) -> None:
        self.db, self._vertical, self._table = db, vertical_layout(db), log_factorials(len(db))
        self.critical_values = _critical_values(alpha, int(np.count_nonzero(db.item_counts)))
        self._ceilings = np.array(
            [log(value.numerator) - log(value.denominator) for value in self.critical_values]
        )
        self._error = unwrap(rounding_error)(self._table)  # Python cannot call a compiled step.
        self.lenient_ceilings = self._ceilings + self._error

    def new_tester(self, longest: int = LONGEST) -> SplitTester:
        columns, stack = (new_bitsets(longest + 1, len(self.db)) for _ in range(2))
        stack[0] = -1
        counts = np.empty(1 << longest, np.int64)
        return SplitTester(self._vertical, self._table, counts, columns, stack)

    def judge(
        self,
        sets: Sets,
        threads: int | None = None,
        barred: Sets | None = None,
        first_barred: Array | None = None,
    ) -> Array:
        """A `VERDICT` for each set of 2 to `LONGEST` items.

        Set s is judged without the baskets that hold any of the sets in `barred` from
        `first_barred[s]` up to `first_barred[s + 1]`.
        """
        left_out = Sets.from_lists([]) if barred is None else barred
        firsts = np.zeros(len(sets) + 1, np.int64) if first_barred is None else first_barred
        verdicts, lengths = np.zeros(len(sets), VERDICT), sets.lengths

        def judge_some(rows: slice) -> None:
            tester = self.new_tester(int(lengths[rows].max()))
            judged = sets.indptr[rows.start :], sets.items
            exclusions = firsts[rows.start :], left_out.indptr, left_out.items
            judge_sets(tester, *judged, *exclusions, verdicts[rows])

        work = (2**lengths + 2 * np.diff(firsts)) * self._vertical.bits.shape[1]
        parallel_map(judge_some, spans(work, _TASK_WORDS), threads, "Testing")
        return verdicts

    def are_productive(self, verdicts: Array, lengths: Array) -> Array:
        """Exact: a p-value that rounding leaves in doubt is worked out in whole numbers."""
        excess = verdicts["log_p"] - self._ceilings[lengths]
        productive = excess <= 0
        for row in np.flatnonzero(np.abs(excess) <= self._error):
            table = verdicts[["n_baskets", "count", "left", "right"]][row].tolist()
            productive[row] = _exact_p(*table) <= self.critical_values[lengths[row]]
        return productive


def least_scores(verdicts: Array, by: str) -> Array:
    """The least leverage, or lift, of any split of each set."""
    n, product = verdicts["n_baskets"], verdicts["largest_product"]
    with np.errstate(divide="ignore", invalid="ignore"):
        if by == "lift":
            return n * verdicts["count"] / product
        return (n * verdicts["count"] - product) / (n * n)


def _critical_values(alpha: Fraction, n_items: int) -> list[Fraction]:
    """For each length, the highest p that a split may have: Webb's layered critical values."""
    values = [alpha, alpha]
    for length in range(2, LONGEST + 3):
        n_tests = max(comb(n_items, length), 1)
        values.append(min(values[-1], alpha / (2 ** (length - 1) * n_tests)))
    return values


def _exact_p(n: int, both: int, left: int, right: int) -> Fraction:
    ways = term = comb(left, both) * comb(n - left, right - both)
    for shared in range(both, min(left, right)):
        term *= (left - shared) * (right - shared)
        term //= (shared + 1) * (n - left - right + shared + 1)
        ways += term
    return Fraction(ways, comb(n, right))
