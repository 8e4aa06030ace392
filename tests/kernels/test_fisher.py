"""The Fisher steps against sums of binomial coefficients."""

from itertools import product
from math import comb, log

import numba
import pytest

from workbench.kernels.fisher import fisher_log_p, log_factorials, log_p_at_most


@numba.njit
def value_and_verdicts(table, both, left, right):
    value = fisher_log_p(len(table) - 1, both, left, right)
    ceilings = (value - 3, value - 1e-9, value, value + 1e-9, value + 3)
    verdicts = 0
    for ceiling in ceilings:
        verdicts = 2 * verdicts + log_p_at_most(table, both, left, right, ceiling)
    return value, verdicts


@pytest.mark.parametrize(("n", "stride"), [(1, 1), (12, 1), (200, 23)])
def test_every_table_gets_its_exact_tail_and_the_same_verdict(n, stride):
    table = log_factorials(n)
    for left, right in product(range(0, n + 1, stride), repeat=2):
        ways = 0
        for both in range(min(left, right), max(left + right - n, 0) - 1, -1):
            ways += comb(right, both) * comb(n - right, left - both)
            value, verdicts = value_and_verdicts(table, both, left, right)
            assert value == pytest.approx(log(ways) - log(comb(n, left)), abs=1e-11)
            assert verdicts == 0b00111
