"""Finds the patterns of one result in another, by their labels."""

import numpy as np

from workbench.arrays import Array, offsets
from workbench.catalogue import Catalogue
from workbench.patterns.rows import Rows
from workbench.patterns.set_index import SetIndex
from workbench.patterns.sets import Sets


def positions_in(rows: Rows, catalogue: Catalogue, others: Rows, theirs: Catalogue) -> Array:
    """For each of `rows`, a position of the same pattern in `others`, or -1 if it has none."""
    wanted = _keys(rows, np.arange(catalogue.n_items))
    unknown = catalogue.n_items
    our_code = np.array([catalogue.code_of.get(label, unknown) for label in theirs.labels], int)
    indexes = {}
    for positions, matrix in _keys(others, our_code).by_length():
        indexes[matrix.shape[1]] = SetIndex(matrix.shape[1])
        indexes[matrix.shape[1]].add(np.sort(matrix, axis=1), positions)
    found = np.full(rows.n_rows, -1)
    for positions, matrix in wanted.by_length():
        if matrix.shape[1] in indexes:
            found[positions] = indexes[matrix.shape[1]].values_of(np.sort(matrix, axis=1))
    return found


def _keys(rows: Rows, new_code: Array) -> Sets:
    """Each pattern as one set of numbers, each of which gives an item, its sign and its side."""
    signed_code = np.concatenate([new_code, ~new_code[::-1]])
    sides = rows.pattern_sides
    indptr = offsets(np.sum([side.lengths for side in sides], axis=0))
    keys, starts = np.empty(indptr[-1], np.int32), indptr[:-1]
    for number, side in enumerate(sides):
        places = np.arange(len(side.items)) + np.repeat(starts - side.indptr[:-1], side.lengths)
        keys[places] = 2 * signed_code[side.items] + number
        starts = starts + side.lengths
    return Sets(indptr, keys)
