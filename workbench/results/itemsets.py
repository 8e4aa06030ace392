"""The result of every itemset miner."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from workbench.arrays import Array
from workbench.patterns import Origin, Rows
from workbench.patterns.rows import best_itemsets
from workbench.patterns.sets import Sets
from workbench.results.expansion import expand, look_up
from workbench.results.result import Result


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
        origin, rows = expand(self, limit)
        return Itemsets.from_unsorted(origin, len(rows.columns["count"]), lambda: rows)

    def count(self, items: Any) -> int | None:
        """The count of any frequent itemset, without the data. None if it is not frequent."""
        return look_up(self, items)
