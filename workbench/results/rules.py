"""The result of rule mining."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal, overload

import numpy as np

from workbench.arrays import Array
from workbench.labels import Label
from workbench.loading import Source, as_baskets
from workbench.measures.quotients import quotient
from workbench.patterns import RULE_COUNTS
from workbench.results import prediction
from workbench.results.result import Result
from workbench.threads import parallel_map

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 1 << 15  # Rows whose temporary arrays stay in cache.


class Rules(Result):
    """Association rules, best first.

    Each keeps three counts (`count`, `antecedent_count`, `consequent_count`), from which every
    measure follows.
    """

    noun = "rule"

    def numbers(self) -> dict[str, Array]:
        added = dict(self.columns)
        both, left, right = (added.pop(name) for name in RULE_COUNTS)
        n, lift = len(self.catalogue), np.empty(len(self))

        def fill(start: int) -> None:
            rows = slice(start, start + _BATCH)
            lift[rows] = quotient([n, both[rows]], [left[rows], right[rows]])

        parallel_map(fill, range(0, len(self), _BATCH), None, "Measuring")
        with np.errstate(invalid="ignore"):  # In other baskets, an antecedent may never occur.
            usual = {"support": both / n, "confidence": both / left, "lift": lift}
        return {"count": both} | usual | added

    @cached_property
    def _recommender(self) -> prediction.Recommender:
        return prediction.Recommender.of_rules(self)

    @overload
    def predict(
        self, baskets: Source, top: int = 10, *, explain: Literal[False] = False
    ) -> list[list[Label]]: ...

    @overload
    def predict(
        self, baskets: Source, top: int = 10, *, explain: Literal[True]
    ) -> pd.DataFrame: ...

    def predict(
        self, baskets: Source, top: int = 10, *, explain: bool = False
    ) -> list[list[Label]] | pd.DataFrame:
        """For each basket, up to `top` items that it lacks and that the rules suggest, best first.

        An item scores the highest confidence among the rules whose antecedent the basket meets.
        Ties go to the commoner item, then by label. Unknown items are ignored.

        explain: give a frame instead, with a row for each suggestion and the rule behind it.

        >>> import workbench as wb
        >>> wb.rules([["jam", "tea"], ["tea"]], min_count=1).predict([["jam"], ["figs"]])
        [['tea'], []]
        """
        if explain:
            return prediction.explained(self, self._recommender, as_baskets(baskets), top)
        return prediction.predict(self._recommender, as_baskets(baskets), top)

    def hit_rate(self, baskets: Source, top: int = 10, *, seed: int = 0) -> prediction.HitRate:
        """How often `predict` finds an item hidden from each basket, beside the commonest items.

        Give baskets that the rules were not mined from. `seed` picks the hidden items.
        """
        return prediction.hit_rate(self._recommender, as_baskets(baskets), top, seed)
