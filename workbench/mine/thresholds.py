"""How many patterns each threshold would give."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.arrays import Array
from workbench.mine.associations import find_rules
from workbench.mine.find_itemsets import grow_lattice
from workbench.search.collectors import Collector, Histogram, Overflow
from workbench.search.depth_first import plan_search, run_search
from workbench.search.query import UNBOUNDED, Query

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 12
_STEP = 0.8  # Between the thresholds tried for maximal sets.


@dataclass(frozen=True)
class Profile:
    """Falling `thresholds` (counts, or levels for `collective`), and the `patterns` at each.

    The curve ends before it passes `limit`. `beyond` is the next threshold, which would pass it.
    """

    family: str
    n_baskets: int
    thresholds: Array
    patterns: Array
    limit: int
    beyond: float | None

    def __len__(self) -> int:
        return len(self.thresholds)

    def _columns(self) -> dict[str, Array]:
        if self.family == "collective":
            return {"level": self.thresholds, "patterns": self.patterns}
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
        if self.family != "collective":
            return {"min_count": threshold}
        below = self.thresholds[n_within] if n_within < len(self) else self.beyond or 1
        # A level is a rounded fraction, so stay clear of both ends.
        low, high = math.nextafter(below, math.inf), math.nextafter(threshold, 0)
        return {"level": short_decimal(Fraction(low), Fraction(high))}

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


def profile_of(query: Query) -> Profile:
    """The curve as far as `query.limit`, or down to the query's own threshold."""
    beyond = None
    if query.family == "maximal":
        points = dict(_maximal_counts(query))
        beyond = next((threshold for threshold, n in points.items() if n < 0), None)
        points.pop(beyond or 0, None)
        thresholds, patterns = np.array([[*points], [*points.values()]], np.int64)
    elif query.family in ("frequent", "closed"):
        plan = plan_search(query)
        histogram = Histogram(plan.shape, query.limit, int(query.db.item_counts.max(initial=0)))
        run_search(query.db, plan, histogram, query.threads)
        by_count, floor = histogram.by_count, histogram.floor
        thresholds = np.flatnonzero(by_count[floor:])[::-1] + floor
        patterns, beyond = (
            np.cumsum(by_count[thresholds]).astype(np.int64),
            max(floor - 1, 0) or None,
        )
    else:
        scores = _best_scores(
            query.but(top=query.limit + 1, limit=max(query.effort, query.limit + 1))
        )
        thresholds, ties = (values[::-1] for values in np.unique(scores, return_counts=True))
        patterns = np.cumsum(ties)
        if len(patterns) and patterns[-1] > query.limit:
            n_within = int(np.searchsorted(patterns, query.limit, side="right"))
            beyond = thresholds[n_within].item()
            thresholds, patterns = thresholds[:n_within], patterns[:n_within]
    return Profile(query.family, len(query.db), thresholds, patterns, query.limit, beyond)


def _best_scores(query: Query) -> Array:
    if query.family == "rules":
        return find_rules(query.without("by"), query.origin()).columns["count"]
    return grow_lattice(query).scores()


def _maximal_counts(query: Query) -> Iterator[tuple[int, int]]:
    """Maximal sets differ from one threshold to the next, so each is a search. -1: too many."""
    threshold = int(query.db.item_counts.max(initial=0))
    while threshold >= query.least_count:
        plan = plan_search(query.given(min_count=threshold))
        counted = Collector(plan.shape, query.limit)
        try:
            run_search(query.db, plan, counted, query.threads)
        except Overflow:
            yield threshold, -1
            return
        yield threshold, int(counted.n_sets)
        threshold = max(int(threshold * _STEP), int(threshold > 1))


def short_decimal(low: Fraction, high: Fraction) -> float:
    """A decimal with few digits that is above `low` and at most `high`."""
    high = min(high, low + UNBOUNDED)
    decimals = (Fraction(math.floor(low * 10**n) + 1, 10**n) for n in count())
    return float(next(decimal for decimal in decimals if decimal <= high or low >= high))
