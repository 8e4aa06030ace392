"""Minimal generators, also called free sets."""

from itertools import combinations
from typing import Unpack

from workbench.counting import closures
from workbench.loading import Source
from workbench.mine.family import Family, register
from workbench.mine.question import Question, Reasons
from workbench.mine.searches import LevelWise
from workbench.patterns import Origin, Rows
from workbench.results import Itemsets
from workbench.search.query import Constraints, Query, Threshold
from workbench.search.summarising import Generators

_SEARCH = LevelWise(Generators)


def generators(
    db: Source,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The minimal generators: frequent itemsets that are rarer than each non-empty subset.

    Itemsets with the same baskets form an equivalence class. These are its smallest members, and
    the `closure` column gives its largest.
    """
    return FAMILY.mine(db, constraints, min_support=min_support, min_count=min_count, top=top)


def _find(query: Query, origin: Origin) -> Itemsets:
    found = _SEARCH.find(query, origin)

    def with_closures(n: int) -> Rows:
        best = found.head(n)
        return Rows(best.sides | {"closure": closures(query.db, best.sets)}, best.columns)

    return Itemsets(origin, len(found), with_closures)


def _why_missing(q: Question) -> Reasons:
    count = q.count_of(q.codes)
    for subset in combinations(q.codes, len(q.codes) - 1):
        if subset and q.count_of(subset) == count:
            yield f"It is not a generator: its subset {q.text(subset)} has the same count."
            return


FAMILY = register(
    Family(
        generators,
        _find,
        columns=("closure",),
        thresholds=("min_support", "min_count", "top"),
        curve=_SEARCH.curve,
        why_missing=_why_missing,
        on_cluster=True,
    )
)
