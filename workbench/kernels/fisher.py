"""Fisher's one-sided exact test, as steps that kernels call.

Of `n` baskets, `left` hold one side, `right` hold the other, and `both` hold the two. The p-value
is the chance that independent sides meet in `both` baskets or more.
"""

from math import exp, lgamma, log, log1p

import numpy as np

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, step

_NEGLIGIBLE = 1e-17


@inline
def _log_choose(n: float, k: float) -> float:
    return lgamma(n + 1) - (lgamma(k + 1) + lgamma(n - k + 1))


@inline
def _log_tail(a: float, b: float, c: float, d: float) -> float:
    """The log chance of the table [[a, b], [c, d]], or of one with its margins and a larger a."""
    first = _log_choose(a + b, a) + _log_choose(c + d, c) - _log_choose(a + b + c + d, a + c)
    total = term = 1.0
    while term > total * _NEGLIGIBLE:
        a, d = a + 1, d + 1
        term *= b * c / (a * d)
        b, c = b - 1, c - 1
        total += term
    return first + log(total)


@step
def fisher_log_p(n: int, both: int, left: int, right: int) -> float:
    """The natural log of the p-value."""
    # Tables that differ by a reflection take one form, so that their values tie exactly.
    neither = n - left - right + both
    a, d = float(min(both, neither)), float(max(both, neither))
    b, c = float(min(left, right) - both), float(max(left, right) - both)
    if a == 0:
        return 0.0
    if a * d > b * c:
        return _log_tail(a, b, c, d)
    # Terms shrink only away from the mean, so sum the other tail.
    return log1p(-exp(_log_tail(b + 1, a - 1, d - 1, c + 1)))


@kernel
def _fill_log_factorials(table: Array) -> None:
    for k in range(len(table)):
        table[k] = lgamma(k + 1.0)


def log_factorials(n: int) -> Array:
    """log k! for k from 0 to n: the `table` that the steps below take. It stands for n too."""
    table = np.empty(n + 1)
    _fill_log_factorials(table)
    return table


@inline
def rounding_error(table: Array) -> float:
    """More than a log p-value can be out by. Values that are closer than this may be equal."""
    return 1e-13 * (table[len(table) - 1] + 100)


@inline
def log_point_probability(table: Array, both: int, left: int, right: int) -> float:
    """The log chance of exactly `both`: a lower bound on log p that costs a few look-ups."""
    n = len(table) - 1
    margins = table[left] + table[n - left] + table[right] + table[n - right] - table[n]
    cells = table[both] + table[left - both] + table[right - both] + table[n - left - right + both]
    return margins - cells


@step
def log_p_at_most(table: Array, both: int, left: int, right: int, ceiling: float) -> bool:
    """Whether `fisher_log_p` is at most `ceiling`. The tail is summed only if bounds differ."""
    n, error = len(table) - 1, rounding_error(table)
    lower = log_point_probability(table, both, left, right)
    if lower > ceiling + error:
        return False
    # The ratio of each term to the one before only falls, so a geometric series bounds the tail.
    ratio = (left - both) * (right - both) / ((both + 1) * (n - left - right + both + 1))
    if ratio < 1 and lower - log1p(-ratio) < ceiling - error:
        return True
    return fisher_log_p(n, both, left, right) <= ceiling
