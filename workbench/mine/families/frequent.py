"""Frequent itemsets."""

from functools import partial
from typing import Unpack

from workbench.loading import Source
from workbench.mine.advice import too_many
from workbench.mine.family import Family, register
from workbench.mine.searches import depth_first_curve, find_depth_first
from workbench.results import Itemsets
from workbench.search.query import Constraints, Threshold


def frequent(
    db: Source,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The itemsets that are in enough baskets.

    >>> list(frequent([["jam", "tea"], ["tea"], ["jam", "tea"]], min_count=2))
    [('tea',), ('jam',), ('jam', 'tea')]
    """
    return FAMILY.mine(db, constraints, min_support=min_support, min_count=min_count, top=top)


FAMILY = register(
    Family(
        frequent,
        find_depth_first,
        thresholds=("min_support", "min_count", "top"),
        curve=depth_first_curve,
        refusal=partial(
            too_many,
            curve=depth_first_curve,
            other_ways="use closed or maximal, set max_length, or raise limit",
        ),
        profile_limit=1_000_000,
        on_cluster=True,
    )
)
