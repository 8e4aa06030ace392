"""The partition of baskets by an itemset, and the bounds on its count that follow from it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from workbench.arrays import Array
from workbench.labels import Items, Label, label_text
from workbench.transactions import Transactions

if TYPE_CHECKING:
    import pandas as pd

MAX_ITEMS = 24
MAX_ITEMS_WRITTEN_OUT = 12
_MAX_ITEMS_SHOWN = 5

Positions = tuple[int, ...]


def cell_counts(db: Transactions, items: Items) -> Array:
    """How many baskets show each of the 2^k patterns of presence and absence of k items.

    There is an axis for each distinct item, in the order given, and index 1 means that it holds:
    `cell_counts(db, ["tea", "jam"])[1, 0]` counts the baskets with tea and no jam.
    """
    distinct = db.decode(db.encode(items))
    if len(distinct) > MAX_ITEMS:
        raise ValueError(
            f"{len(distinct):,} items split the baskets into 2^{len(distinct)} cells; "
            f"the limit is {MAX_ITEMS} items."
        )
    cell = np.zeros(len(db), np.int32)
    for item in distinct:
        cell = 2 * cell + db.matches([item])
    return np.bincount(cell, minlength=2 ** len(distinct)).reshape((2,) * len(distinct))


class Bounds:
    """The derivation rules of one itemset I: one for each subset X, its starting point.

    The cell that holds X and nothing else of I cannot be negative. Inclusion-exclusion writes it
    as the counts of proper subsets, plus or minus the count of I: plus if I has an even number of
    items beyond X, which gives a lower bound; minus if odd, which gives an upper bound.
    """

    def __init__(self, itemset: Sequence[Label], cells: Array) -> None:
        self.itemset = tuple(itemset)
        self.count = int(cells.flat[-1])
        self._cells = cells
        is_upper = (len(itemset) - np.bitwise_count(np.arange(cells.size))) % 2 == 1
        # The count of I cancels here, so each bound is a sum over proper subsets alone.
        self.upper = self.count + int(cells.ravel()[is_upper].min())
        self.lower = self.count - int(cells.ravel()[~is_upper].min())

    @property
    def derivable(self) -> bool:
        return self.lower == self.upper

    def to_frame(self) -> pd.DataFrame:
        """Every rule, shortest first: its start, kind, formula, arithmetic and value."""
        import pandas as pd

        size = len(self.itemset)
        if size > MAX_ITEMS_WRITTEN_OUT:
            raise ValueError(
                f"The rules of {size} items have 3^{size} terms; they are written out for up to "
                f"{MAX_ITEMS_WRITTEN_OUT} items. Use .lower and .upper."
            )
        counts = subset_counts(self._cells)
        subsets = list(_largest_first(range(size)))
        labels = {subset: tuple(self.itemset[at] for at in subset) for subset in subsets}
        name = {subset: f"sup({itemset_name(labels[subset])})" for subset in subsets}
        count = {s: int(counts[tuple(int(at in s) for at in range(size))]) for s in subsets}
        rows = []
        for start in subsets:
            rest = [at for at in range(size) if at not in start]
            between = [tuple(sorted(start + more)) for more in _largest_first(rest)][1:]
            terms = [(1 if (size - len(subset)) % 2 else -1, subset) for subset in between]
            value = sum(sign * count[subset] for sign, subset in terms)
            kind, best = ("upper", self.upper) if len(rest) % 2 else ("lower", self.lower)
            formula = _signed_sum([(sign, name[subset]) for sign, subset in terms])
            arithmetic = _signed_sum([(sign, count[subset]) for sign, subset in terms])
            rows.append((labels[start], kind, formula, arithmetic, value, value == best))
        columns = ["start", "bound", "formula", "arithmetic", "value", "tightest"]
        return pd.DataFrame(rows, columns=columns)

    def __repr__(self) -> str:
        verdict = "derivable" if self.derivable else "non-derivable"
        return (
            f"sup({itemset_name(self.itemset)}) is in [{self.lower:,}, {self.upper:,}]: "
            f"{verdict}, with count {self.count:,}"
        )

    def _repr_html_(self) -> str:
        page = f"<p>{escape(repr(self))}</p>"
        if len(self.itemset) <= _MAX_ITEMS_SHOWN:
            rules = self.to_frame()
            page += rules.assign(start=rules["start"].map(itemset_name)).to_html(index=False)
        return f'<div class="tex2jax_ignore mathjax_ignore">{page}</div>'


def subset_counts(cells: Array) -> Array:
    """The count of every subset, from `cell_counts`. Index 0 now means "whether or not"."""
    counts = cells.copy()
    for axis in range(counts.ndim):
        along = np.moveaxis(counts, axis, 0)
        along[0] += along[1]
    return counts


def itemset_name(itemset: Sequence[Label]) -> str:
    """An itemset as the texts write it: `ABD` if its labels are letters, else `tea, jam`."""
    names = [label_text(label) for label in itemset]
    letters = all(len(bare := name.removeprefix("¬")) == 1 and bare.isalpha() for name in names)
    return ("" if letters else ", ").join(names) if names else "∅"


def _largest_first(positions: Sequence[int]) -> Iterator[Positions]:
    for size in range(len(positions), -1, -1):
        yield from combinations(positions, size)


def _signed_sum(terms: Sequence[tuple[int, object]]) -> str:
    text = " ".join(f"{'+' if sign > 0 else '−'} {term}" for sign, term in terms)
    return text.removeprefix("+ ") or "0"
