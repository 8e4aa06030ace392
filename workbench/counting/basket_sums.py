"""Sums over the baskets that hold each itemset: their number in each stratum, and their money."""

from collections.abc import Iterator

import numpy as np

from workbench.arrays import Array, offsets, sorted_positions, spans
from workbench.counting.given_sets import rarest_first
from workbench.kernels.stratified_tails import StratumCounts
from workbench.kernels.tid_list_sums import Scan, TidLists, add_values, count_by_stratum
from workbench.patterns.sets import Sets
from workbench.threads import parallel_map
from workbench.transactions import Transactions

_TASK_ENTRIES = 1 << 23


class BasketSums:
    """The tid-list of each item. One more item, past the last, is in every basket."""

    def __init__(self, db: Transactions, stratum_of: Array) -> None:
        """`stratum_of` numbers each basket's stratum. Baskets are renumbered in that order."""
        self.db = db
        by_stratum = sorted_positions(stratum_of)
        self._stratum_of = stratum_of[by_stratum].astype(np.int32)
        self._n_strata = int(stratum_of.max(initial=0)) + 1

        table = db.to_sparse()
        table.data = np.arange(len(db.indices), dtype=np.int32)
        columns = table[by_stratum].tocsc()
        self._entries = columns.data  # Where each tid stands in `db.indices`.
        self._lengths = np.append(db.item_counts, len(db))
        baskets = np.concatenate([columns.indices, np.arange(len(db))], dtype=np.int32)
        self._tids = TidLists(offsets(self._lengths), baskets)

    def count_by_stratum(self, sets: Sets) -> tuple[StratumCounts, Array]:
        """The counts of the distinct sets, and for each of `sets` its place among them."""

        def count(codes: Array) -> tuple[Array, Array]:
            most_cells = np.minimum(self._lengths[codes[:, -1]], self._n_strata).sum()
            lengths = np.empty(len(codes), np.int64)
            cells = np.empty((most_cells, 2), np.int32)
            size = count_by_stratum(
                self._tids, codes, self._stratum_of, self._scan(), lengths, cells
            )
            return lengths, cells[:size].copy()

        tasks, places = self._tasks(sets)
        counted = parallel_map(count, tasks, None, "Counting")
        lengths = np.concatenate([np.empty(0, np.int64), *(part[0] for part in counted)])
        cells = np.concatenate([np.empty((0, 2), np.int32), *(part[1] for part in counted)])
        return StratumCounts(offsets(lengths), cells), places

    def total_values(self, sets: Sets, values: Array) -> Array:
        """For each set, the sum of its entries' `values` in the baskets that hold all of it."""
        by_tid = np.concatenate([values[self._entries], np.zeros(len(self.db))])

        def add(codes: Array) -> Array:
            totals = np.empty(len(codes))
            add_values(self._tids, codes, by_tid, self._scan(), totals)
            return totals

        tasks, places = self._tasks(sets)
        return np.concatenate([np.empty(0), *parallel_map(add, tasks, None, "Adding")])[places]

    def _scan(self) -> Scan:
        return Scan(*np.zeros((2, len(self.db) + 1), np.int32))

    def _tasks(self, sets: Sets) -> tuple[list[Array], Array]:
        """The distinct sets in matrices for the kernels, and each set's place among their rows."""
        tasks: list[Array] = []
        places = np.empty(len(sets), np.int64)
        n_distinct = 0
        for rows, codes in self._rarest_last(sets):
            order = sorted_positions(*(codes.T + self.db.n_items))
            codes = codes[order]
            is_new = np.append(True, (codes[1:] != codes[:-1]).any(axis=1))
            places[rows[order]] = n_distinct + np.cumsum(is_new) - 1
            distinct = np.ascontiguousarray(codes[is_new], np.int32)
            n_distinct += len(distinct)
            work = self._lengths[distinct[:, -1]] + 1
            tasks += [distinct[span] for span in spans(work, _TASK_ENTRIES)]
        return tasks, places

    def _rarest_last(self, sets: Sets) -> Iterator[tuple[Array, Array]]:
        for rows, matrix in sets.by_length():
            for positions, codes in rarest_first(self.db, matrix):
                yield rows[positions], codes[:, ::-1]
