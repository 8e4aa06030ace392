"""Non-derivable itemsets (Calders and Goethals)."""

from typing import Unpack

from workbench.loading import Source
from workbench.mine.family import Family, register
from workbench.mine.one_itemset import bounds
from workbench.mine.question import Question, Reasons
from workbench.mine.searches import LevelWise
from workbench.results import Itemsets
from workbench.search.query import Constraints, Query, Threshold, whole_number
from workbench.search.summarising import NonDerivable

_SEARCH = LevelWise(NonDerivable)


def non_derivable(
    db: Source,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    depth: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The frequent itemsets whose count is not fixed by their subsets' counts, with its bounds.

    depth: use only the derivation rules that drop at most this many items. Each set then costs
        less, and more are listed; the result still expands to the frequent sets.
    """
    return FAMILY.mine(
        db, constraints, min_support=min_support, min_count=min_count, top=top, depth=depth
    )


def _prepare(query: Query) -> Query:
    depth = whole_number(query.parameters, "depth")
    return query if depth is None else query.given(depth=depth)


def _why_missing(q: Question) -> Reasons:
    if q.setting("depth") is not None:
        return
    # The gap between the bounds at least halves with each item.
    if len(q.codes) > len(q.db).bit_length() + 1:
        yield f"It is derivable, as is every set this long in {len(q.db):,} baskets."
    elif (found := bounds(q.db, q.db.decode(q.codes))).derivable:
        yield f"It is derivable: its subsets' counts fix its own at {found.count:,}."


def _other_causes(q: Question) -> Reasons:
    if q.setting("depth") is not None:
        yield f"it is derivable at depth={q.setting('depth')}"


FAMILY = register(
    Family(
        non_derivable,
        _SEARCH.find,
        columns=("lower", "upper"),
        thresholds=("min_support", "min_count", "top"),
        prepare=_prepare,
        curve=_SEARCH.curve,
        why_missing=_why_missing,
        other_causes=_other_causes,
        on_cluster=True,
    )
)
