"""When an answer is empty or too large, says what would work."""

from collections.abc import Callable
from fractions import Fraction

from workbench.errors import TooManyPatterns
from workbench.mine.searches import find_depth_first
from workbench.mine.thresholds import Profile, short_decimal
from workbench.patterns import Origin
from workbench.results import Result
from workbench.search.collectors import Overflow
from workbench.search.query import Query

Curve = Callable[[Query], Profile]

_SUGGESTED_SIZE = 100_000
_ADVICE_EFFORT = 2_000_000  # Advice that would take long is not worth the wait.


def too_many(
    query: Query,
    curve: Curve | None,
    noun: str = "itemsets",
    *,
    top_helps: bool = True,
    other_ways: str = "set max_length, or raise limit",
) -> TooManyPatterns:
    """The refusal of a query that passed its limit, with a threshold that `curve` says will fit."""
    if query.top and query.top > query.limit:
        message = f"top={query.top:,} is above the limit of {query.limit:,} {noun}. Raise limit."
        return TooManyPatterns(message, {"top": query.limit})
    size = min(query.limit, _SUGGESTED_SIZE)
    smaller = query.but(top=None, limit=size, effort=_ADVICE_EFFORT)
    suggestion = _fitting_threshold(smaller, curve) if curve else None
    if suggestion:
        ((name, value),) = suggestion.items()
        advice = f"{name}={value} would give at most {size:,}."
    elif suggestion is not None and top_helps and not query.top:
        suggestion = {"top": size}
        advice = f"Too many tie for a threshold to help; top={size} would give the best."
    else:
        advice = "Try a higher threshold."
    message = f"This search passes the limit of {query.limit:,} {noun}. {advice} Or {other_ways}."
    return TooManyPatterns(message, suggestion)


def _fitting_threshold(query: Query, curve: Curve) -> dict[str, object] | None:
    """Empty if no threshold fits, and None if finding one would take long."""
    try:
        profile = curve(query)
    except Overflow:
        return None
    fitting = profile.threshold_for(query.limit)
    if "top" in fitting or not profile.beyond:
        return {}
    if "min_support" in query.parameters and "min_count" in fitting:
        count, n = fitting["min_count"], len(query.db)
        return {"min_support": short_decimal(Fraction(count - 1, n), Fraction(count, n))}
    return fitting


def best_pattern[Found: Result](query: Query, find: Callable[[Query, Origin], Found]) -> Found:
    """The first row of the query's answer, if that is quick to find."""
    query = query.but(top=1, limit=_ADVICE_EFFORT, effort=_ADVICE_EFFORT)
    return find(query, query.origin())


def why_no_itemsets(query: Query) -> str:
    if reason := too_rare(query):
        return reason
    return (
        f"No {query.family} itemset meets the constraints on length and items, though some "
        "frequent ones do. Loosen them, or use frequent."
    )


def too_rare(query: Query) -> str | None:
    """Says how common the commonest set with these constraints is, if that is too little."""
    commonest = query.without("min_count", "min_support").but(
        family="frequent",
        include=tuple(code for code in query.include if code >= 0),
        exclude=tuple(code for code in query.exclude if code >= 0),
    )
    best = best_pattern(commonest, find_depth_first)
    kind = {1: "item", 2: "pair"}.get(max(query.shortest, len(query.include)), "itemset")
    if query.include or query.exclude or kind == "itemset":
        kind += " that meets the constraints"
    if not len(best):
        return f"No basket holds any {kind}."
    count = int(best.columns["count"][0])
    if count >= query.least_count:
        return None
    return (
        f"The commonest {kind} is in {count:,} of {len(query.db):,} baskets, below the threshold "
        f"of {query.least_count:,}. min_count={count} would reach it."
    )
