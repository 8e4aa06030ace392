"""How many patterns each threshold would give."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.arrays import Array
from workbench.search.query import UNBOUNDED, Query

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 12


@dataclass(frozen=True)
class Profile:
    """Falling `thresholds` of the `argument`, and the number of `patterns` at each.

    The curve ends before it passes `limit`. `beyond` is the next threshold, which would pass it.
    """

    family: str
    n_baskets: int
    thresholds: Array
    patterns: Array
    limit: int
    beyond: float | None
    argument: str = "min_count"

    @classmethod
    def of_scores(cls, query: Query, scores: Array, argument: str = "min_count") -> Profile:
        """From the scores of the best patterns, of which there may be more than the limit."""
        thresholds, ties = np.unique(scores, return_counts=True)
        thresholds, patterns = thresholds[::-1], np.cumsum(ties[::-1])
        n = int(np.searchsorted(patterns, query.limit, side="right"))
        beyond = thresholds[n].item() if n < len(thresholds) else None
        curve = thresholds[:n], patterns[:n]
        return cls(query.family, len(query.db), *curve, query.limit, beyond, argument)

    def __len__(self) -> int:
        return len(self.thresholds)

    def _columns(self) -> dict[str, Array]:
        if self.argument != "min_count":
            return {self.argument: self.thresholds, "patterns": self.patterns}
        support = self.thresholds / self.n_baskets
        return {"min_count": self.thresholds, "min_support": support, "patterns": self.patterns}

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self._columns())

    def n_within(self, n: int) -> int:
        """How many of the thresholds, from the highest down, give at most n patterns."""
        return int(np.searchsorted(np.maximum.accumulate(self.patterns), n, side="right"))

    def threshold_for(self, n: int) -> dict[str, Any]:
        """The arguments that give as many patterns as possible, up to n: `{"min_count": 12}`.

        If even the highest threshold gives more, since so many patterns tie, it is `{"top": n}`.
        """
        if not (n_within := self.n_within(n)):
            return {"top": n}
        threshold = self.thresholds[n_within - 1].item()
        if self.argument == "min_count":
            return {"min_count": threshold}
        below = self.thresholds[n_within] if n_within < len(self) else self.beyond or 1
        # A level is a rounded fraction, so stay clear of both ends.
        low, high = math.nextafter(below, math.inf), math.nextafter(threshold, 0)
        return {self.argument: short_decimal(Fraction(low), Fraction(high))}

    def __repr__(self) -> str:
        title = f"Patterns of the family {self.family} at each threshold"
        steps = np.geomspace(1, self.patterns.max(initial=1), _ROWS_SHOWN)
        rows = np.unique([self.n_within(step + 0.5) for step in steps] + [len(self)]) - 1
        columns = self._columns()
        lines = ["".join(f"{name:>14}" for name in columns)]
        for row in rows[rows >= 0]:
            cells = (values[row].item() for values in columns.values())
            lines.append("".join(f"{v:>14,}" if type(v) is int else f"{v:>14.5g}" for v in cells))
        ending = [f"Lower thresholds give more than {self.limit:,}."] if self.beyond else []
        return "\n".join([title, *lines, *ending])


def one_past_limit(query: Query) -> Query:
    """A top query that finds enough of the best patterns to tell where the limit is passed."""
    return query.but(top=query.limit + 1, limit=max(query.effort, query.limit + 1))


def short_decimal(low: Fraction, high: Fraction) -> float:
    """A decimal with few digits that is above `low` and at most `high`."""
    high = min(high, low + UNBOUNDED)
    decimals = (Fraction(math.floor(low * 10**n) + 1, 10**n) for n in count())
    return float(next(decimal for decimal in decimals if decimal <= high or low >= high))
