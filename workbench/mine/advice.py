"""Answers a query and, when the answer is empty or too large, says what would work."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar

from workbench.errors import TooManyPatterns
from workbench.labels import set_text
from workbench.mine.associations import find_rules
from workbench.mine.find_itemsets import find_itemsets
from workbench.mine.thresholds import profile_of, short_decimal
from workbench.patterns import Origin
from workbench.results import Result
from workbench.search.collectors import Overflow
from workbench.search.query import UNBOUNDED, Query

Found = TypeVar("Found", bound=Result)

_SUGGESTED_SIZE = 100_000
_ADVICE_EFFORT = 2_000_000  # Advice that would take long is not worth the wait.
_THRESHOLDS = "min_count", "min_support", "level"
_RULE_FILTERS = "min_confidence", "min_lift", "min_improvement"


def answer(query: Query, find: Callable[[Query, Origin], Found]) -> Found:
    try:
        return find(query, query.origin(partial(_why_empty, query, find)))
    except Overflow:
        pass  # Leaving the handler frees the search's memory before advice is worked out.
    raise _refusal(query)


def _refusal(query: Query) -> TooManyPatterns:
    noun = "rules" if query.family == "rules" else "itemsets"
    size = min(query.limit, _SUGGESTED_SIZE)
    checks_subsets = query.parameters.get("maximal") and query.parameters.get("verify", True)
    if checks_subsets:
        noun += ", counting the subsets that it must check"
    elif query.top and query.top > query.limit:
        message = f"top={query.top:,} is above the limit of {query.limit:,} {noun}. Raise limit."
        return TooManyPatterns(message, {"top": query.limit})
    message = f"This search passes the limit of {query.limit:,} {noun}."
    lists_largest = query.family == "maximal" or query.parameters.get("maximal")
    suggestion = _fitting_threshold(query.but(top=None, limit=size, effort=_ADVICE_EFFORT))
    if suggestion:
        ((name, value),) = suggestion.items()
        message += f" {name}={value} would give at most {size:,}."
    elif suggestion is not None and not query.top and not lists_largest:
        suggestion = {"top": size}
        message += f" Too many tie for a threshold to help; top={size} would give the best."
    else:
        message += " Try a higher threshold."
    ways = "use closed or maximal, " if query.family == "frequent" else ""
    return TooManyPatterns(f"{message} Or {ways}set max_length, or raise limit.", suggestion)


def _fitting_threshold(query: Query) -> dict[str, Any] | None:
    """Empty if no threshold fits, and None if finding one would take long."""
    if query.parameters.get("maximal"):
        query = query.unconstrained().without("maximal", "min_count", "min_support")
    try:
        # Pruning needs every subset of each set, and the rules without it bound those with it.
        profile = profile_of(query.without("min_improvement"))
    except Overflow:
        return None
    fitting = profile.threshold_for(query.limit)
    if "top" in fitting or not profile.beyond:
        return {}
    if "min_support" in query.parameters and "min_count" in fitting:
        shares = (Fraction(fitting["min_count"] - less, len(query.db)) for less in (1, 0))
        return {"min_support": short_decimal(*shares)}
    return fitting


def _why_empty(query: Query, find: Callable[[Query, Origin], Result]) -> str:
    if not query.db.item_counts.any():
        return "The data has no items." if len(query.db) else "The data has no baskets."
    try:
        if query.family == "rules":
            return _why_no_rules(query, find)
        if query.family == "collective":
            return _why_none_collective(query)
        return _too_rare(query) or (
            f"No {query.family} itemset meets the constraints on length and items, though some "
            "frequent ones do. Loosen them, or use frequent."
        )
    except Overflow:
        return "No pattern meets these thresholds and constraints."


def _best(query: Query, find: Callable[..., Any] = find_itemsets) -> Any:
    query = query.but(top=1, limit=_ADVICE_EFFORT, effort=_ADVICE_EFFORT)
    return find(query, query.origin())


def _too_rare(query: Query) -> str | None:
    """Says how common the commonest set with these constraints is, if that is too little."""
    present = {k: tuple(c for c in getattr(query, k) if c >= 0) for k in ("include", "exclude")}
    best = _best(query.without(*_THRESHOLDS).but(family="frequent", **present))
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


def _why_no_rules(query: Query, find: Callable[[Query, Origin], Result]) -> str:
    if reason := _too_rare(query.but(shortest=max(query.shortest, 2), longest=UNBOUNDED)):
        return reason
    looser = query.given(min_count=query.least_count)
    for name in _RULE_FILTERS:
        measure = name.removeprefix("min_")
        if name in query.parameters:
            looser = looser.without(name)
            by = "confidence" if measure == "improvement" else measure
            if len(best := _best(looser.given(by=by), find)):
                if measure == "improvement":
                    return "No rule improves enough on a simpler one. Lower min_improvement."
                return f"The highest {by} of any rule is {best.columns[by][0]:.4g}. Lower {name}."
    if find is not find_rules:
        return "None of these itemsets gives a rule that meets the constraints."
    return "No rule meets the constraints on its items at this support. Loosen them, or lower it."


def _why_none_collective(query: Query) -> str:
    if query.parameters.get("maximal") and len(_best(query.without("maximal"))):
        return "No maximal set meets the constraints, though some of their subsets do."
    query = query.without("maximal", "level")
    if len(best := _best(query)):
        items, level = next(iter(best)), best.columns["level"][0]
        return f"The strongest itemset, {set_text(items)}, has level {level:.7g}. Lower the level."
    for names, reason in [
        (["alpha"], "No such itemset stands out from chance. Raise alpha, or leave it out."),
        (["min_count", "min_support"], "No collective itemset is that common. Lower the support."),
    ]:
        if len(_best(query := query.without(*names))):
            return reason
    if query.is_constrained:
        return "No itemset that meets the constraints is collective at any level. Loosen them."
    return "No two items occur together more often than chance would have them."
