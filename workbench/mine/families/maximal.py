"""Maximal itemsets."""

from functools import partial
from typing import Unpack

import numpy as np

from workbench.loading import Source
from workbench.mine.advice import too_many
from workbench.mine.family import Family, register
from workbench.mine.question import Question, Reasons
from workbench.mine.searches import find_depth_first
from workbench.mine.thresholds import Profile
from workbench.results import Itemsets
from workbench.search.collectors import Collector, Overflow
from workbench.search.depth_first import plan_search, run_search
from workbench.search.query import Constraints, Query, Threshold

_STEP = 0.8  # From one threshold of the curve to the next.


def maximal(
    db: Source,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The frequent itemsets that have no frequent superset. Even `top` needs a threshold."""
    return FAMILY.mine(db, constraints, min_support=min_support, min_count=min_count, top=top)


def _curve(query: Query) -> Profile:
    """Maximal sets differ from one threshold to the next, so each point is a search of its own."""
    sizes, beyond = {}, None
    threshold = int(query.db.item_counts.max(initial=0))
    while threshold >= query.least_count:
        plan = plan_search(query.given(min_count=threshold))
        counted = Collector(plan.shape, query.limit)
        try:
            run_search(query.db, plan, counted, query.threads)
        except Overflow:
            beyond = threshold
            break
        sizes[threshold] = int(counted.n_sets)
        threshold = int(threshold * _STEP)
    thresholds, patterns = np.array([list(sizes), list(sizes.values())], np.int64)
    return Profile(query.family, len(query.db), thresholds, patterns, query.limit, beyond)


def _why_missing(q: Question) -> Reasons:
    item, count = q.best_extension()
    if count >= (q.result.origin.min_count or 1):
        yield f"It is not maximal: with {item} added it is still frequent, with count {count:,}."


FAMILY = register(
    Family(
        maximal,
        find_depth_first,
        thresholds=("min_support", "min_count"),
        curve=_curve,
        refusal=partial(too_many, curve=_curve, top_helps=False),
        why_missing=_why_missing,
        on_cluster=True,
    )
)
