"""Finds the patterns of one result in another, by their labels."""

import numpy as np

from workbench.arrays import Array, offsets
from workbench.catalogue import Catalogue
from workbench.patterns.rows import Rows
from workbench.patterns.set_index import SetIndex
from workbench.patterns.sets import Sets


def positions_in(rows: Rows, catalogue: Catalogue, others: Rows, theirs: Catalogue) -> Array:
    """For each of `rows`, a position of the same pattern in `others`, or -1 if it has none."""
    if catalogue.labels == theirs.labels and _are_identical(rows, others):
        return np.arange(rows.n_rows)
    wanted = _keys(rows, catalogue.codes_in(catalogue))
    return _look_up(wanted, _keys(others, theirs.codes_in(catalogue)))


def distinct_rows(rows: Rows, catalogue: Catalogue) -> Rows:
    """The rows, with one for each pattern."""
    keys = _keys(rows, catalogue.codes_in(catalogue))
    return rows.take(np.unique(_look_up(keys, keys)))


def _look_up(wanted: Sets, listed: Sets) -> Array:
    indexes = {}
    for positions, matrix in listed.by_length():
        indexes[matrix.shape[1]] = SetIndex(matrix.shape[1])
        indexes[matrix.shape[1]].add(np.sort(matrix, axis=1), positions)
    found = np.full(len(wanted), -1)
    for positions, matrix in wanted.by_length():
        if matrix.shape[1] in indexes:
            found[positions] = indexes[matrix.shape[1]].values_of(np.sort(matrix, axis=1))
    return found


def _are_identical(rows: Rows, others: Rows) -> bool:
    return all(
        np.array_equal(ours.indptr, theirs.indptr) and np.array_equal(ours.items, theirs.items)
        for ours, theirs in zip(rows.pattern_sides, others.pattern_sides, strict=True)
    )


def _keys(rows: Rows, new_code: Array) -> Sets:
    """Each pattern as one set of numbers, each of which gives an item, its sign and its side."""
    sides = rows.pattern_sides
    indptr = offsets(np.sum([side.lengths for side in sides], axis=0))
    keys, starts = np.empty(indptr[-1], np.int32), indptr[:-1]
    for number, side in enumerate(sides):
        places = np.arange(len(side.items)) + np.repeat(starts - side.indptr[:-1], side.lengths)
        keys[places] = 2 * new_code[side.items] + number
        starts = starts + side.lengths
    return Sets(indptr, keys)
