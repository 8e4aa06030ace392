"""Items that are values of table columns, such as `age=30`, and columns that repeat each other."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.labels import Label
from workbench.patterns import Sets
from workbench.transactions import Transactions

ITEMS_PAIRED = 400
_NO_COLUMN = -1
_LEAST_VARYING_ROWS = 20
_LEAST_ROWS_PER_VALUE = 5


class ItemColumns:
    """The column of each item. An item that belongs to no column is called a product.

    `of_item` gives each item's column as a position in `names`.
    """

    def __init__(self, db: Transactions) -> None:
        self.db = db
        self.labels = db.table_columns or _columns_named_in(db.labels)
        self.names = list(self.labels)
        self.of_item = np.full(db.n_items, _NO_COLUMN)
        for number, labels in enumerate(self.labels.values()):
            self.of_item[db.encode(labels)] = number
        self.is_product = self.of_item == _NO_COLUMN

    @property
    def is_table(self) -> bool:
        return bool(self.names) and not self.is_product.any()

    @cached_property
    def is_unnamed_table(self) -> bool:
        """Whether most baskets have one size and none is larger, as a table's rows would."""
        baskets_of_size = np.bincount(np.diff(self.db.indptr), minlength=1)
        if self.names or len(baskets_of_size) == 1:
            return False
        return bool(2 * baskets_of_size[-1] >= len(self.db))

    @cached_property
    def restatements(self) -> list[tuple[int, int]]:
        """Pairs of columns of which the first fixes the second, as a town fixes its country."""
        pairs = commonest_pairs(self.db, np.flatnonzero(~self.is_product))
        counts = count_sets(self.db, Sets.from_matrix(pairs))
        meetings = defaultdict(list)
        for (a, b), count in zip(pairs[counts > 0], counts[counts > 0], strict=True):
            meetings[self.of_item[a], self.of_item[b]].append((a, b, count))
            meetings[self.of_item[b], self.of_item[a]].append((b, a, count))

        is_paired = np.isin(np.arange(self.db.n_items), pairs)
        partly_counted = set(self.of_item[~is_paired])
        found: list[tuple[int, int]] = []
        for (first, second), met in meetings.items():
            if first == second or (second, first) in found or partly_counted & {first, second}:
                continue
            if _first_fixes_second(*np.array(met).T):
                found.append((int(first), int(second)))
        return found

    def restates(self, codes: Array) -> Array:
        """Whether each row of codes holds values of two columns of which one fixes the other."""
        columns = self.of_item[codes]
        restates = np.zeros(len(codes), np.bool_)
        for first, second in self.restatements:
            restates |= (columns == first).any(axis=1) & (columns == second).any(axis=1)
        return restates

    def topics(self, labels: Iterable[Label]) -> set[Hashable]:
        """What a pattern is about: its items, and each pair of its columns.

        A column that another fixes stands for that one too.
        """
        codes = self.db.encode(labels)
        columns = set(self.of_item[codes].tolist()) - {_NO_COLUMN}
        stands_for = {second: first for first, second in self.restatements}
        columns = {stands_for.get(column, column) for column in columns}
        return {*codes, *combinations(sorted(columns), 2)}


def commonest_pairs(db: Transactions, codes: Array) -> Array:
    """Every pair of the `ITEMS_PAIRED` commonest of the given items, as rows in label order."""
    commonest_first = np.argsort(-db.item_counts[codes], kind="stable")
    common = np.sort(codes[commonest_first[:ITEMS_PAIRED]])
    return common[np.column_stack(np.triu_indices(len(common), 1))]


def _columns_named_in(labels: Sequence[Label]) -> dict[str, tuple[Label, ...]]:
    """The columns of labels that were written as `column=value`."""
    columns = defaultdict(list)
    for label in labels:
        name, equals_sign, _ = str(label).partition("=")
        if name and equals_sign:
            columns[name].append(label)
    return {name: tuple(values) for name, values in columns.items() if len(values) > 1}


def _first_fixes_second(first: Array, second: Array, rows: Array) -> bool:
    """The arguments list the pairs of values that meet, and the number of rows in which they do."""
    has_one_partner = len(set(first)) == len(first)
    # A column that hardly varies is fixed by anything, and a column of ids fixes everything.
    varying_rows = rows.sum() - np.bincount(second, rows).max()
    values_recur = rows.sum() >= _LEAST_ROWS_PER_VALUE * len(first)
    return bool(has_one_partner and values_recur and varying_rows >= _LEAST_VARYING_ROWS)
