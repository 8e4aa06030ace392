"""Measures of a 2 × 2 table: a rule's two sides, or the two items of a pair."""

from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Array
from workbench.kernels.statistics import fisher_log_tails
from workbench.measures.quotients import quotient
from workbench.threads import parallel_map

_TESTS_PER_TASK = 1 << 15


class Tables(NamedTuple):
    """Of `n` baskets, how many hold `both` sides, the `left` side and the `right` side.

    Counts stay below 2³¹, so a sum of two products of two counts fits in 64 bits.
    """

    n: int
    both: Array
    left: Array
    right: Array

    @property
    def only_left(self) -> Array:
        return self.left - self.both

    @property
    def only_right(self) -> Array:
        return self.right - self.both

    @property
    def neither(self) -> Array:
        return self.n - self.left - self.only_right

    @property
    def excess(self) -> Array:
        """n times the excess of `both` over what independence would give."""
        return self.n * self.both - self.left * self.right

    @property
    def violations(self) -> Array:
        return self.only_left + self.only_right

    @property
    def expected_violations(self) -> Array:
        """n times the violations that independence would give."""
        return self.left * (self.n - self.right) + self.right * (self.n - self.left)

    @property
    def margins(self) -> list[Array]:
        return [self.left * (self.n - self.left), self.right * (self.n - self.right)]


def tables(n: int, both: ArrayLike, left: ArrayLike, right: ArrayLike) -> Tables:
    """Checked tables from counts, or from flat arrays of counts."""
    if not isinstance(n, Integral) or not 0 <= int(n) < 2**31:
        raise ValueError(f"n must be a whole number from 0 to 2,147,483,647, not {n!r}.")
    counts = np.broadcast_arrays(*map(np.atleast_1d, (both, left, right)))
    if any(count.ndim > 1 or (count.size and count.dtype.kind not in "iu") for count in counts):
        raise ValueError("Counts must be integers, or flat arrays of integers.")
    made = Tables(int(n), *(count.astype(np.int64, copy=False) for count in counts))
    if any((cell < 0).any() for cell in (made.both, made.only_left, made.only_right, made.neither)):
        raise ValueError("These counts are impossible: a cell of their 2 × 2 table is negative.")
    return made


def correlation(t: Tables) -> Array:
    return np.sign(t.excess) * np.sqrt(quotient([t.excess, t.excess], t.margins))


def chi_squared(t: Tables) -> Array:
    return quotient([t.n, t.excess, t.excess], t.margins)


def zhangs_metric(t: Tables) -> Array:
    return quotient([t.excess], [np.maximum(t.both * (t.n - t.left), t.left * t.only_right)])


def strength(t: Tables) -> Array:
    """The collective strength of the two sides, each taken as one item."""
    agreements, expected_agreements = t.n - t.violations, t.n**2 - t.expected_violations
    return quotient([agreements, t.expected_violations], [t.violations, expected_agreements])


def log_p_value(t: Tables) -> Array:
    """The log of Fisher's one-sided p-value, which stays finite where the value underflows."""
    log_p = np.empty(len(t.both))

    def test(start: int) -> None:
        rows = slice(start, start + _TESTS_PER_TASK)
        both, left, right = (np.array(counts[rows]) for counts in (t.both, t.left, t.right))
        fisher_log_tails(t.n, both, left, right, log_p[rows])

    parallel_map(test, range(0, len(log_p), _TESTS_PER_TASK), None, "Testing")
    return log_p


def fisher_p(n: int, both: ArrayLike, left: ArrayLike, right: ArrayLike) -> Array:
    """Fisher's exact test, one-sided: the chance that independent sides meet this often or more.

    >>> fisher_p(8, 4, 4, 4).round(6).tolist()
    [0.014286]
    """
    return np.exp(log_p_value(tables(n, both, left, right)))
