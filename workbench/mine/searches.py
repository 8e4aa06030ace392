"""The two searches that a family of itemsets can be built on, each as its `find` and `curve`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.mine.thresholds import Profile, one_past_limit
from workbench.patterns import Origin, Sets
from workbench.patterns.ranking import best_itemsets
from workbench.results import Itemsets
from workbench.search.collectors import Best, Histogram, Overflow, best_of
from workbench.search.depth_first import find_all, plan_search, run_search
from workbench.search.levelwise import Lattice, run_lattice
from workbench.search.query import UNBOUNDED, Query

_SLACK = 1 - 1e-9  # Scores may be rounded.


def find_depth_first(query: Query, origin: Origin) -> Itemsets:
    """Frequent, closed or maximal sets, as the query's family says."""
    plan = plan_search(query)
    if query.kept is None:
        chunks = find_all(query, plan)
        size = int(sum(chunk.n_sets for chunk in chunks))
        return Itemsets(origin, size, partial(best_of, plan.shape, chunks))
    best = Best(plan.shape, query.effort, query.kept)
    run_search(query.db, plan, best, query.threads)
    found = Itemsets.from_rows(origin, best.rows())
    if len(found) > query.limit:
        raise Overflow
    return found


def depth_first_curve(query: Query) -> Profile:
    """For frequent and closed sets, where one search serves every threshold."""
    plan = plan_search(query)
    histogram = Histogram(plan.shape, query.limit, int(query.db.item_counts.max(initial=0)))
    run_search(query.db, plan, histogram, query.threads)
    by_count, floor = histogram.by_count, histogram.floor
    thresholds = np.flatnonzero(by_count[floor:])[::-1] + floor
    patterns = np.cumsum(by_count[thresholds]).astype(np.int64)
    beyond = floor - 1 if floor > 1 else None
    return Profile(query.family, len(query.db), thresholds, patterns, query.limit, beyond)


class LevelWise:
    """Runs a `Lattice` whose sets are ranked by count. A subclass may rank them otherwise."""

    threshold = "min_count"  # The argument that bounds the lattice's score.

    def __init__(self, lattice: type[Lattice]) -> None:
        self.lattice = lattice

    def find(self, query: Query, origin: Origin) -> Itemsets:
        grown = self.grow(query)
        size = min(grown.n_listed, query.top or UNBOUNDED)
        return Itemsets(origin, size, lambda n: best_itemsets(grown.rows(), n))

    def curve(self, query: Query) -> Profile:
        scores = self.grow(one_past_limit(query)).scores()
        return Profile.of_scores(query, scores, self.threshold)

    def grow(self, query: Query) -> Lattice:
        items = np.flatnonzero(~np.isin(np.arange(query.db.n_items), query.exclude))
        ceilings = self._ceilings(query, items)
        for narrower, floor in self._narrower_queries(query, ceilings):
            grown = run_lattice(query.db, self.lattice(narrower, items[ceilings >= floor]))
            if grown.n_listed >= (query.top or 0):
                break
        return grown

    def lowest_score(self, query: Query) -> float:
        return query.least_count

    def threshold_at(self, score: float) -> float:
        """A value of the threshold that keeps the sets with this score."""
        return int(score)

    def pair_scores(self, query: Query, pairs: Array, counts: Array) -> Array:
        return counts

    def _ceilings(self, query: Query, items: Array) -> Array:
        """For each item, about the best score of a set that holds it and the included items."""
        ceilings = np.full(len(items), np.inf)
        for code in query.include:
            included = np.full(len(items), max(code, ~code))
            pairs = np.column_stack([included, items]).astype(np.int32)
            counts = count_sets(query.db, Sets.from_matrix(pairs), query.threads)
            scores = np.nan_to_num(self.pair_scores(query, pairs, counts), nan=0, posinf=np.inf)
            ceilings = np.minimum(ceilings, scores)
        return ceilings

    def _narrower_queries(self, query: Query, ceilings: Array) -> Iterator[tuple[Query, float]]:
        """Queries with falling thresholds, each with the ceiling that its items need.

        A top search raises its bar only on sets that it lists. If constraints hide the first ones
        it would have no bar at all, so it is tried at high thresholds until it finds enough. The
        last is `query` itself.
        """
        lowest = self.lowest_score(query)
        hides_first_sets = query.include or query.shortest > self.lattice.smallest
        size, tried = query.top if hides_first_sets else None, np.inf
        while size:
            scores = ceilings if query.include else self._unconstrained_scores(query, size)
            floor = min(np.sort(scores)[-size], 1e15) if len(scores) >= size else 0
            if floor * _SLACK <= lowest:
                break
            if floor < tried:
                value = self.threshold_at(floor)
                yield query.given(**{self.threshold: value}), value * _SLACK
            size, tried = 2 * size, floor
        yield query, lowest * _SLACK

    def _unconstrained_scores(self, query: Query, top: int) -> Array:
        wider = query.unconstrained().but(top=top, limit=query.effort, exclude=query.exclude)
        return self.grow(wider).scores()
