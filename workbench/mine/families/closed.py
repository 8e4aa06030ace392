"""Closed itemsets."""

from typing import Unpack

from workbench.loading import Source
from workbench.mine.family import Family, register
from workbench.mine.question import Question, Reasons
from workbench.mine.searches import depth_first_curve, find_depth_first
from workbench.results import Itemsets
from workbench.search.query import Constraints, Threshold


def closed(
    db: Source,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The frequent itemsets to which no item can be added without losing a basket."""
    return FAMILY.mine(db, constraints, min_support=min_support, min_count=min_count, top=top)


def _why_missing(q: Question) -> Reasons:
    item, count = q.best_extension()
    if count and count == q.count_of(q.codes):
        yield f"It is not closed: every basket that holds it also holds {item}."


FAMILY = register(
    Family(
        closed,
        find_depth_first,
        thresholds=("min_support", "min_count", "top"),
        curve=depth_first_curve,
        profile_limit=1_000_000,
        why_missing=_why_missing,
        on_cluster=True,
    )
)
