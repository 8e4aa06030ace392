"""The one structure that every reader builds and every miner takes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.arrays import Array, offsets
from workbench.errors import InputError, did_you_mean
from workbench.kernels.basket_scans import gather_rows, mark_matches, rename_items
from workbench.labels import Label, Not, label_order


class Catalogue:
    """What is known of a database without its baskets: their number, and each item's count.

    An item's code is its position in `labels`, which are in label order. The code of its absence
    is `~code`.
    """

    def __init__(
        self, labels: Sequence[Label], item_counts: Array, n_baskets: int, notes: Iterable[str] = ()
    ) -> None:
        self.labels = tuple(labels)
        self.item_counts = item_counts
        self.n_baskets = n_baskets
        self.notes = list(notes)

    def __len__(self) -> int:
        return self.n_baskets

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} baskets, {self.n_items:,} items>"

    @property
    def n_items(self) -> int:
        return len(self.labels)

    @cached_property
    def _code_of(self) -> dict[Label, int]:
        return {label: code for code, label in enumerate(self.labels)}

    def encode(self, items: Any) -> list[int]:
        """The distinct codes of a collection of labels, or of one label. `Not(x)` gives `~code`."""
        if isinstance(items, str | bytes) or not isinstance(items, Iterable):
            items = [items]
        return list(dict.fromkeys(map(self._encode_one, items)))

    def _encode_one(self, item: Label) -> int:
        if isinstance(item, Not):
            return ~self._encode_one(item.item)
        if not isinstance(item, Hashable) or item not in self._code_of:
            raise ValueError(f"No item is called {item!r}.{did_you_mean(item, self.labels)}")
        return self._code_of[item]

    @cached_property
    def _code_counts(self) -> Array:
        return np.concatenate([self.item_counts, len(self) - self.item_counts[::-1]])

    def counts_of(self, codes: Array) -> Array:
        """How many baskets hold each item or, for `~code`, lack it."""
        return self._code_counts[codes]

    def decode(self, codes: Iterable[int]) -> tuple[Label, ...]:
        """The labels of the given codes."""
        return tuple(self.labels[code] if code >= 0 else Not(self.labels[~code]) for code in codes)


class Transactions(Catalogue):
    """Baskets of labelled items, held sparsely. Build one with `load` or `quest`.

    Basket b holds the codes `indices[indptr[b]:indptr[b + 1]]`, each once, in no fixed order.
    `ids` names the baskets as their source did, or numbers them from 0.
    """

    def __init__(
        self,
        indptr: Array,
        indices: Array,
        labels: Sequence[Label],
        *,
        ids: Sequence[Any] | Array | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        """`indices` are positions in `labels`, which are distinct and in any order.

        Repeats within a basket are dropped. To spare a copy, the two arrays are taken over and
        rewritten if they are already int64 and int32.
        """
        indptr = np.require(indptr, np.int64, ["C", "W"])
        indices = np.require(indices, np.int32, ["C", "W"])
        _check_structure(indptr, indices, len(labels))
        order = label_order(labels)
        new_code = np.empty(len(labels), np.int32)
        new_code[order] = np.arange(len(labels))
        item_counts = np.zeros(len(labels), np.int64)
        size = rename_items(indptr, indices, new_code, np.full(len(labels), -1), item_counts)
        super().__init__([labels[old] for old in order], item_counts, len(indptr) - 1, notes)
        self.indptr, self.indices = indptr, indices[:size]
        self.ids = range(len(self)) if ids is None else ids

    def to_lists(self) -> list[list[Label]]:
        """Each basket's labels, in label order."""
        codes, label = self.indices.tolist(), self.labels.__getitem__
        return [list(map(label, sorted(codes[a:b]))) for a, b in pairwise(self.indptr.tolist())]

    def to_sparse(self) -> Any:
        """A SciPy array of ones, with a row for each basket and a column for each label."""
        from scipy.sparse import csr_array

        ones = np.ones(len(self.indices), np.int32)
        parts = ones, self.indices.copy(), self.indptr.copy()
        return csr_array(parts, shape=(len(self), self.n_items))

    def matches(self, items: Any) -> Array:
        """For each basket, whether it holds all of `items`. `Not(x)` asks for x to be absent."""
        codes = self.encode(items)
        present = [code for code in codes if code >= 0]
        score = np.zeros(self.n_items, np.int64)
        score[present] = 1
        score[[~code for code in codes if code < 0]] = -1
        matches = np.empty(len(self), np.bool_)
        mark_matches(self.indptr, self.indices, score, len(present), matches)
        return matches

    def count(self, items: Any) -> int:
        """How many baskets hold all of `items`. `Not(x)` asks for x to be absent."""
        return int(np.count_nonzero(self.matches(items)))

    def take(self, positions: Any) -> Transactions:
        """The baskets at the given positions, slice or boolean mask, with the same labels."""
        rows = np.ascontiguousarray(np.arange(len(self))[positions])
        indptr, indices = take_rows(self.indptr, self.indices, rows)
        if isinstance(self.ids, range):
            ids: Any = self.ids.start + self.ids.step * rows
        elif hasattr(self.ids, "take"):
            ids = self.ids.take(rows)
        else:
            ids = [self.ids[row] for row in rows]
        return Transactions(indptr, indices, self.labels, ids=ids, notes=self.notes)


def take_rows(indptr: Array, indices: Array, rows: Array) -> tuple[Array, Array]:
    """The offsets and entries of the given rows."""
    taken = offsets(indptr[rows + 1] - indptr[rows])
    gathered = np.empty(taken[-1], np.int32)
    gather_rows(indptr, indices, rows, gathered)
    return taken, gathered


def _check_structure(indptr: Array, indices: Array, n_labels: int) -> None:
    """Kernels do not check bounds, so nothing malformed may reach them."""
    spans_all = len(indptr) > 0 and indptr[0] == 0 and indptr[-1] == len(indices)
    if not spans_all or np.any(indptr[1:] < indptr[:-1]):
        raise InputError("Basket offsets must rise from 0 to the number of entries.")
    if len(indices) and indices.view(np.uint32).max() >= n_labels:
        raise InputError("An item code is not a position in the labels.")
    if len(indptr) + len(indices) > np.iinfo(np.int32).max:
        raise InputError(
            "The data passes the limit of 2.1 billion baskets and entries together. "
            "Load it as partitions, on a cluster."
        )
