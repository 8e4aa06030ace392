"""The one structure that every reader builds and every miner takes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Array, offsets, read_only
from workbench.catalogue import Catalogue
from workbench.errors import InputError, did_you_mean
from workbench.files import replacing
from workbench.kernels.basket_scans import gather_rows, mark_matches, rename_items, sum_repeats
from workbench.labels import Items, Label, label_order

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array


class Transactions(Catalogue):
    """Baskets of labelled items, held sparsely. Build one with `load` or `quest`.

    Basket b holds the codes `indices[indptr[b]:indptr[b + 1]]`, each once, in no fixed order.
    `values` gives the money behind each of those entries, or is None if there are no prices.
    `ids` names the baskets as their source did, or numbers them from 0. Arrays are read-only.
    """

    def __init__(
        self,
        indptr: Array,
        indices: Array,
        labels: Sequence[Label],
        *,
        ids: Sequence[Any] | Array | None = None,
        notes: Iterable[str] = (),
        details: pd.DataFrame | None = None,
        values: Array | None = None,
        table_columns: Mapping[str, Sequence[Label]] | None = None,
    ) -> None:
        """`indices` are positions in `labels`, which are distinct and in any order.

        An item that is repeated within a basket counts once, and its values are added up.
        """
        indptr, indices = _checked_copies(indptr, indices, len(labels))
        self.values = None if values is None else _summed(indptr, indices, values, len(labels))

        order = label_order(labels)
        new_code = np.empty(len(labels), np.int32)
        new_code[order] = np.arange(len(labels))
        item_counts = np.zeros(len(labels), np.int64)
        size = rename_items(indptr, indices, new_code, np.full(len(labels), -1), item_counts)

        in_order = [labels[old] for old in order]
        super().__init__(in_order, item_counts, len(indptr) - 1, notes, table_columns)
        self.indptr = read_only(indptr)
        self.indices = read_only(indices[:size])
        self.ids = range(len(self)) if ids is None else ids
        self._details = details
        if len(self.ids) != len(self):
            raise InputError(f"There are {len(self.ids):,} ids for {len(self):,} baskets.")

    @property
    def details(self) -> pd.DataFrame:
        """The columns that `load(keep=...)` kept, with a row for each basket."""
        if self._details is None:
            import pandas as pd

            self._details = pd.DataFrame(index=pd.RangeIndex(len(self)))
        if len(self._details) != len(self):
            raise ValueError(
                f"details has {len(self._details):,} rows for {len(self):,} baskets. "
                "To select baskets, use where() or take()."
            )
        return self._details

    def detail(self, name: str) -> pd.Series:
        """One kept column."""
        if name not in self.details.columns:
            raise ValueError(
                f"No column called {name!r} was kept.{did_you_mean(name, self.details.columns)} "
                f"To keep it, load with keep={name!r}."
            )
        return self.details[name]

    def matches(self, items: Items) -> Array:
        """For each basket, whether it holds all of `items`. `Not(x)` asks for x to be absent."""
        codes = self.encode(items)
        present = [code for code in codes if code >= 0]
        score = np.zeros(self.n_items, np.int64)
        score[present] = 1
        score[[~code for code in codes if code < 0]] = -1
        matches = np.empty(len(self), np.bool_)
        mark_matches(self.indptr, self.indices, score, len(present), matches)
        return matches

    def count(self, items: Items) -> int:
        """How many baskets hold all of `items`. `Not(x)` asks for x to be absent."""
        return int(np.count_nonzero(self.matches(items)))

    def take(self, positions: ArrayLike | slice) -> Transactions:
        """The baskets at the given positions, slice or boolean mask, with the same labels."""
        rows = selected_rows(len(self), positions, "baskets")
        indptr, indices = take_rows(self.indptr, self.indices, rows)
        values = details = None
        if self.values is not None:
            shifts = np.repeat(self.indptr[rows] - indptr[:-1], np.diff(indptr))
            values = self.values[np.arange(len(indices)) + shifts]
        if self._details is not None:
            details = self.details.take(rows).reset_index(drop=True)
        return Transactions(
            indptr,
            indices,
            self.labels,
            ids=self._ids_at(rows),
            notes=self.notes,
            details=details,
            values=values,
            table_columns=self.table_columns,
        )

    def _ids_at(self, rows: Array) -> Sequence[Any] | Array:
        if isinstance(self.ids, range):
            return self.ids.start + self.ids.step * rows
        if hasattr(self.ids, "take"):
            return self.ids.take(rows)
        return [self.ids[row] for row in rows]

    def where(self, query: str) -> Transactions:
        """The baskets whose `details` meet a pandas query, such as `"Country == 'France'"`.

        `@name` stands for a variable of the caller. Put backticks round a name that has spaces.
        """
        import pandas as pd

        if not isinstance(query, str):
            raise ValueError("where takes a query as text. For a mask or positions, use take().")
        try:
            meets = self.details.eval(query, level=1)
        except (NameError, SyntaxError, TypeError, AttributeError, ValueError) as error:
            kept = ", ".join(map(repr, self.details.columns)) or "none; load with keep=[...]"
            raise ValueError(
                f"Cannot apply {query!r}: {error}. The kept columns are {kept}."
            ) from None
        if not isinstance(meets, pd.Series) or not pd.api.types.is_bool_dtype(meets):
            raise ValueError(f"{query!r} is not a condition, such as \"Country == 'France'\".")
        return self.take(meets.to_numpy(dtype=bool, na_value=False))

    def split(
        self, share: float = 0.5, *, seed: int = 0, by: str | None = None
    ) -> tuple[Transactions, Transactions]:
        """A random `share` of the baskets, and the rest. Each part keeps its order.

        by: a kept column, such as the customer. Baskets with the same value stay on one side, so
            the share is met only as nearly as that allows. A basket with no value goes by itself.
        """
        if not isinstance(share, Real) or not 0 < share < 1:
            raise ValueError(f"The share to split off is between 0 and 1, not {share!r}.")
        groups = np.arange(len(self))
        if by is not None:
            groups, known = self.detail(by).factorize()
            unknown = np.flatnonzero(groups < 0)
            groups[unknown] = len(known) + np.arange(len(unknown))
        sizes = np.bincount(groups)
        if len(sizes) < 2:
            needed = "baskets" if by is None else f"values of {by!r}"
            raise ValueError(f"A split needs two or more {needed}.")
        shuffled = np.random.default_rng(seed).permutation(len(sizes))
        sizes_of_first_part = np.cumsum(sizes[shuffled])[:-1]
        n_groups = 1 + np.abs(sizes_of_first_part - share * len(self)).argmin()
        is_first = np.isin(groups, shuffled[:n_groups])
        return self.take(is_first), self.take(~is_first)

    def to_lists(self) -> list[list[Label]]:
        """Each basket's labels, in label order."""
        return [[self.labels[code] for code in codes] for codes in self._sorted_codes()]

    def _sorted_codes(self) -> Iterable[list[int]]:
        codes = self.indices.tolist()
        return (sorted(codes[start:stop]) for start, stop in pairwise(self.indptr.tolist()))

    def to_sparse(self) -> csr_array:
        """A SciPy array of ones, with a row for each basket and a column for each label."""
        from scipy.sparse import csr_array

        ones = np.ones(len(self.indices), np.int32)
        parts = ones, self.indices.copy(), self.indptr.copy()
        return csr_array(parts, shape=(len(self), self.n_items))

    @property
    def item_numbers(self) -> dict[int, Label]:
        """The label behind each number that `save` writes.

        Labels that are all whole numbers stand for themselves. Otherwise items count from 1.
        """
        if all(re.fullmatch("0|[1-9][0-9]{0,8}", str(label)) for label in self.labels):
            own_numbers = {int(str(label)): label for label in self.labels}
            if len(own_numbers) == self.n_items:
                return own_numbers
        return dict(enumerate(self.labels, 1))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a FIMI file for another miner: a line of `item_numbers` for each basket."""
        if Path(path).suffix.lower() not in (".dat", ".txt"):
            raise ValueError(f"Baskets are saved as FIMI, so end {path} in .dat or .txt.")
        numbers = [b"%d" % number for number in self.item_numbers]
        with replacing(path) as file:
            for codes in self._sorted_codes():
                file.write(b" ".join([numbers[code] for code in codes]) + b"\n")


def selected_rows(n_rows: int, selection: ArrayLike | slice, noun: str) -> Array:
    """The positions that a position, a list of them, a slice or a boolean mask selects."""
    index = selection if isinstance(selection, slice) else np.atleast_1d(selection)
    if isinstance(index, np.ndarray):
        if not index.size:
            return np.empty(0, np.int64)
        if index.ndim > 1 or index.dtype.kind not in "biu":
            raise ValueError(f"Select {noun} by position, slice or boolean mask.")
    return np.ascontiguousarray(np.arange(n_rows)[index])


def take_rows(indptr: Array, indices: Array, rows: Array) -> tuple[Array, Array]:
    """The offsets and entries of the given rows."""
    taken = offsets(indptr[rows + 1] - indptr[rows])
    gathered = np.empty(taken[-1], np.int32)
    gather_rows(indptr, indices, rows, gathered)
    return taken, gathered


def _checked_copies(indptr: Array, indices: Array, n_labels: int) -> tuple[Array, Array]:
    """Kernels do not check bounds, so nothing malformed may reach them."""
    indptr, indices = np.asarray(indptr), np.asarray(indices)
    for array in indptr, indices:
        if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
            raise InputError("Basket offsets and item codes must be flat arrays of integers.")
    spans_all = len(indptr) > 0 and indptr[0] == 0 and indptr[-1] == len(indices)
    if not spans_all or np.any(indptr[1:] < indptr[:-1]):
        raise InputError("Basket offsets must rise from 0 to the number of entries.")
    if len(indices) and (indices.min() < 0 or indices.max() >= n_labels):
        raise InputError("An item code is not a position in the labels.")
    if len(indptr) + len(indices) > np.iinfo(np.int32).max:
        raise InputError(
            "The data passes the limit of 2.1 billion baskets and entries together. "
            "Load it as partitions, on a cluster."
        )
    return indptr.astype(np.int64), indices.astype(np.int32)


def _summed(indptr: Array, indices: Array, values: Array, n_labels: int) -> Array:
    """One value for each entry that remains once repeats are dropped."""
    values = np.array(values, np.float64)
    if values.shape != indices.shape:
        raise InputError(f"There are {values.size:,} values for {len(indices):,} entries.")
    size = sum_repeats(indptr, indices, values, np.full(n_labels, -1))
    return read_only(values[:size])
