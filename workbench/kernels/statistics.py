"""Fisher's exact test, for arrays of 2 × 2 tables and for itemsets."""

from math import inf, nan

from workbench.arrays import Array
from workbench.kernels.fisher import fisher_log_p, log_p_at_most
from workbench.kernels.jit import kernel


@kernel
def fisher_log_tails(n: int, both: Array, left: Array, right: Array, log_p: Array) -> None:
    """The log chance that independent sides meet in `both` baskets or more."""
    for row in range(len(log_p)):
        log_p[row] = fisher_log_p(n, both[row], left[row], right[row])


@kernel
def weakest_log_tails(
    table: Array,
    indptr: Array,
    items: Array,
    count_of: Array,
    rests: Array,
    both: Array,
    out: Array,
) -> None:
    """For each set, the greatest log p among the tests of one item against the rest.

    The item with the least z-score is tested first, and bounds usually rule out the others.
    """
    n = len(table) - 1
    for row in range(len(out)):
        start, stop = indptr[row], indptr[row + 1]
        if stop - start < 2:
            out[row] = nan
            continue
        weakest, least_score = start, inf
        for entry in range(start, stop):
            item, rest = float(count_of[items[entry]]), float(rests[entry])
            excess = n * both[row] - item * rest
            score = excess * abs(excess) / (item * (n - item) * rest * (n - rest) + 1)
            if score < least_score:
                weakest, least_score = entry, score

        log_p = fisher_log_p(n, both[row], count_of[items[weakest]], int(rests[weakest]))
        for entry in range(start, stop):
            left, right = count_of[items[entry]], int(rests[entry])
            if entry != weakest and not log_p_at_most(table, both[row], left, right, log_p):
                log_p = max(log_p, fisher_log_p(n, both[row], left, right))
        out[row] = log_p
