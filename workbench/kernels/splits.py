"""Tests an itemset on every split into two parts, as Webb's self-sufficient itemsets require.

A subset of a set is a mask, whose bit p stands for the set's item at position p.
"""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.kernels.bitsets import Vertical, bitset_of
from workbench.kernels.fisher import fisher_log_p, log_p_at_most
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import Pointer, at, intersect, lowest_bit, popcount

LONGEST = 24  # A set of k items has 2^k subsets to count.

VERDICT = np.dtype(
    [
        ("n_baskets", np.int64),
        ("count", np.int64),
        ("largest_product", np.int64),  # of the counts of a split's two parts
        ("implied", np.int64),  # An item that a smaller subset always brings along, or -1.
        ("premise", np.int64),  # That subset.
        ("log_p", np.float64),  # The highest of any split. The fields below describe that split.
        ("part", np.int64),
        ("left", np.int64),
        ("right", np.int64),
    ]
)


class SplitTester(NamedTuple):
    """What one thread needs in order to test sets."""

    vertical: Vertical
    log_factorials: Array
    counts: Array  # of each subset of the set in hand
    columns: Array  # a bitset for each of its items
    stack: Array  # Row d has the baskets of a subset of d items. Row 0 has those that are counted.


@step
def count_subsets(tester: SplitTester, items: Pointer, length: int) -> None:
    """Count every subset but the empty one, among the baskets in row 0 of the stack."""
    width = tester.stack.shape[1]
    for position in range(length):
        column = at(tester.columns, position * width)
        bitset = bitset_of(tester.vertical, items[position], column)
        intersect(column, bitset, at(tester.stack, 0), 0, None, width)
    # In rising order, the latest subset with one item fewer is this one without its lowest bit.
    for subset in range(1, 1 << length):
        baskets = at(tester.stack, popcount(subset) * width)
        column = at(tester.columns, lowest_bit(subset) * width)
        tester.counts[subset] = intersect(baskets, at(baskets, -width), column, 0, None, width)


@inline
def largest_product(counts: Array, length: int) -> int:
    """The largest product of two parts' counts: it gives the least leverage and the least lift."""
    whole, largest = (1 << length) - 1, 0
    for part in range(1, 1 << (length - 1)):
        largest = max(largest, counts[part] * counts[whole ^ part])
    return largest


@step
def give_verdict(tester: SplitTester, n_baskets: int, length: int, verdict: np.void) -> None:
    """Judge the set whose subsets were last counted, in `n_baskets` baskets."""
    counts, whole = tester.counts, (1 << length) - 1
    verdict["n_baskets"], verdict["count"] = n_baskets, counts[whole]
    verdict["largest_product"] = largest_product(counts, length)

    # What a subset implies, its supersets imply too. So only the largest subsets need a look.
    verdict["implied"] = -1
    for left_out in range(length):
        for implied in range(length):
            premise = whole & ~(1 << left_out | 1 << implied)
            is_proper = premise != 0 and implied != left_out
            if is_proper and counts[premise] == counts[premise | 1 << implied]:
                verdict["implied"], verdict["premise"] = implied, premise

    table = tester.log_factorials[: n_baskets + 1]
    verdict["log_p"] = -np.inf
    for part in range(1, 1 << (length - 1)):
        left, right = counts[part], counts[whole ^ part]
        if not log_p_at_most(table, verdict["count"], left, right, verdict["log_p"]):
            verdict["log_p"] = fisher_log_p(n_baskets, verdict["count"], left, right)
            verdict["part"], verdict["left"], verdict["right"] = part, left, right


@kernel
def judge_sets(
    tester: SplitTester,
    indptr: Array,
    items: Array,
    first_barred: Array,
    barred_indptr: Array,
    barred_items: Array,
    verdicts: Array,
) -> None:
    """Judge each set on the baskets that hold none of its barred sets.

    Those of set s are numbered from `first_barred[s]` up to `first_barred[s + 1]`.
    """
    width = tester.stack.shape[1]
    counted, holding = at(tester.stack, 0), at(tester.stack, width)
    for row in range(len(verdicts)):
        n_baskets = len(tester.log_factorials) - 1
        for word in range(width):
            counted[word] = -1
        for barred in range(first_barred[row], first_barred[row + 1]):
            so_far, n_holding = counted, 0
            for entry in range(barred_indptr[barred], barred_indptr[barred + 1]):
                bitset = bitset_of(tester.vertical, barred_items[entry], at(tester.columns, 0))
                n_holding = intersect(holding, so_far, bitset, 0, None, width)
                so_far = holding
            intersect(counted, counted, holding, -1, None, width)
            n_baskets -= n_holding
        length = indptr[row + 1] - indptr[row]
        count_subsets(tester, at(items, indptr[row]), length)
        give_verdict(tester, n_baskets, length, verdicts[row])
