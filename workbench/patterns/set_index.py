"""Finds and removes repeats among itemsets of one length."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from workbench.arrays import Array
from workbench.kernels.hashing import locate

_BATCH_ITEMS = 1 << 21


class SetIndex:
    """Distinct sets of one length, each with the highest value that it was added with."""

    def __init__(self, length: int) -> None:
        self._size = 0
        self._sets, self._values = np.empty((0, length), np.int32), np.empty(0, np.int64)
        self._table = np.full(1, -1, np.int32)

    def __len__(self) -> int:
        return self._size

    @property
    def sets(self) -> Array:
        return self._sets[: self._size]

    @property
    def values(self) -> Array:
        return self._values[: self._size]

    def add(self, sets: Array, values: Array | int = 0) -> None:
        if self._size + len(sets) > len(self._sets):
            known, known_values = self.sets, self.values
            room = 1 << (self._size + len(sets)).bit_length()
            self._sets = np.empty((room, sets.shape[1]), np.int32)
            self._values = np.zeros(room, np.int64)
            self._table, self._size = np.full(2 * room, -1, np.int32), 0
            self.add(known, known_values)
        rows = self._locate(sets, adding=True)
        np.maximum.at(self._values, rows, np.asarray(values, np.int64))

    def values_of(self, sets: Array) -> Array:
        """Each set's value, or -1 if it was never added."""
        return np.append(self.values, -1)[self._locate(sets, adding=False)]

    def _locate(self, sets: Array, adding: bool) -> Array:
        found, rows = np.empty(len(sets), np.int64), np.ascontiguousarray(sets, np.int32)
        self._size = locate(rows, self._table, self._sets, self._size, adding, found)
        return found


def subsets(sets: Array, length: int) -> Iterator[Array]:
    """Batches of the rows' subsets of one length."""
    choices = combinations(range(sets.shape[1]), length)
    while len(sets) and (positions := list(islice(choices, _BATCH_ITEMS // length // 16 + 1))):
        n_rows = _BATCH_ITEMS // (length * len(positions)) + 1
        for start in range(0, len(sets), n_rows):
            yield sets[start : start + n_rows].take(positions, axis=1).reshape(-1, length)
