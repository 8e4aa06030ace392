"""The result of every itemset miner."""

from __future__ import annotations

import numpy as np

from workbench.arrays import Array
from workbench.labels import Items
from workbench.patterns import Sets
from workbench.results.expansion import expand, look_up
from workbench.results.result import Result


class Itemsets(Result):
    """Itemsets with their counts, best first."""

    noun = "itemset"

    @property
    def sets(self) -> Sets:
        return self.sides["itemset"]

    def numbers(self) -> dict[str, Array]:
        if "count" not in self.columns:
            return self.columns
        count = self.columns["count"]
        with np.errstate(invalid="ignore"):  # There may be no baskets.
            return {"count": count, "support": count / len(self.catalogue)} | self.columns

    def expand(self, limit: int | None = None) -> Itemsets:
        """Every frequent itemset with its count, from closed or non-derivable sets alone."""
        return Itemsets.from_unsorted(*expand(self, limit))

    def count(self, items: Items) -> int | None:
        """The count of any frequent itemset, without the data. None if it is not frequent."""
        return look_up(self, items)
