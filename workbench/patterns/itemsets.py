"""The result of every itemset miner."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.kernels.jit import Array
from workbench.patterns.result import Origin, Result, Rows
from workbench.patterns.sets import Sets


class Itemsets(Result):
    """Itemsets with their counts, best first."""

    _naming_sides = ("itemset",)

    @classmethod
    def from_unsorted(cls, origin: Origin, size: int, build: Callable[[], Rows]) -> Itemsets:
        """The best `size` of the rows that `build` gives in any order."""
        return cls(origin, size, lambda n: best_itemsets(build(), n))

    @property
    def sets(self) -> Sets:
        return self.sides["itemset"]

    def numbers(self) -> dict[str, Array]:
        if "count" not in self.columns:
            return self.columns
        count = self.columns["count"]
        return {"count": count, "support": count / len(self.catalogue)} | self.columns

    def expand(self, limit: int | None = None) -> Itemsets:
        """Every frequent itemset with its count, from closed or non-derivable sets alone."""
        from workbench.mine.summaries import expand

        return expand(self, limit)

    def count(self, items: Any) -> int | None:
        """The count of any frequent itemset, without the data. None if it is not frequent."""
        from workbench.mine.summaries import look_up

        return look_up(self, items)


def best_itemsets(rows: Rows, n: int) -> Rows:
    """The first n rows in result order: by level or count, then shorter, then by labels."""
    score = "level" if "level" in rows.columns else "count"
    if n < len(rows.columns[score]):
        rows = rows.take(contenders(rows.columns[score], n))
    return rows.take(rows.sides["itemset"].best_first(rows.columns[score])[:n])


def contenders(scores: Array, n: int) -> Array:
    """The positions of the n highest scores, and of all that tie with the last of them."""
    if n == 0 or n >= len(scores):
        return np.arange(min(n, len(scores)))
    cut = -np.partition(-scores, n - 1)[n - 1]
    return np.arange(len(scores)) if np.isnan(cut) else np.flatnonzero(scores >= cut)
