"""Drops the productive itemsets that longer ones explain: the last step to self-sufficiency."""

from itertools import combinations

import numpy as np

from workbench.arrays import Array, offsets, spans
from workbench.measures.productivity import SplitTests
from workbench.patterns import Sets
from workbench.patterns.set_index import SetIndex

_BATCH_SUBSETS = 1 << 18


def stand_alone(sets: Sets, tests: SplitTests, threads: int) -> Array:
    """Which sets are still productive on the baskets that their kept supersets do not reach."""
    is_kept = np.ones(len(sets), np.bool_)
    longer: list[Array] = []
    for rows, matrix in reversed(list(sets.by_length())):
        owners, remainders = _remainders(matrix, longer)
        if len(owners):
            contained, n_supersets = np.unique(owners, return_counts=True)
            barred = remainders.take(np.argsort(owners, kind="stable"))
            tested = Sets.from_matrix(matrix[contained])
            verdicts = tests.judge(tested, threads, barred, offsets(n_supersets))
            is_kept[rows[contained]] = tests.are_productive(verdicts, tested.lengths)
        longer.append(matrix[is_kept[rows]])
    return is_kept


def _remainders(sets: Array, longer: list[Array]) -> tuple[Array, Sets]:
    """For each set X and each superset Y among the longer matrices: the row of X, and Y − X."""
    length = sets.shape[1]
    index = SetIndex(length)
    index.add(sets, np.arange(len(sets)))
    owners, remainders = [np.empty(0, np.int64)], []
    for supersets in longer:
        positions = range(supersets.shape[1])
        inside = np.array(list(combinations(positions, length)))
        # The complements of combinations come in the reverse order.
        outside = np.array(list(combinations(positions, len(positions) - length)))[::-1]
        for batch in spans(np.full(len(supersets), len(inside)), _BATCH_SUBSETS):
            rows = index.values_of(supersets[batch][:, inside].reshape(-1, length))
            superset, choice = np.divmod(np.flatnonzero(rows >= 0), len(inside))
            owners.append(rows[rows >= 0])
            remainders.append(
                Sets.from_matrix(supersets[batch][superset[:, None], outside[choice]])
            )
    return np.concatenate(owners), Sets.concatenate(remainders)
