"""The miners: each checks its arguments, and hands a query to the search for its family."""

from functools import partial
from typing import Any, Unpack

import numpy as np

from workbench.errors import TooManyPatterns, did_you_mean
from workbench.loading import as_baskets
from workbench.mine.advice import answer
from workbench.mine.associations import find_rules
from workbench.mine.find_itemsets import DEPTH_FIRST, FAMILIES, find_itemsets
from workbench.mine.thresholds import Profile, profile_of
from workbench.results import Itemsets, Rules
from workbench.search.collectors import Overflow
from workbench.search.query import (
    Constraints,
    Query,
    Threshold,
    documents_shared_arguments,
    exact,
    switch,
    whole_number,
)


def _mine(family: str, db: Any, constraints: Constraints, **arguments: Any) -> Itemsets:
    query = Query.parse(family, as_baskets(db), arguments, constraints)
    if query.min_count is None and family == "maximal":
        raise ValueError("maximal needs min_support or min_count, since its sets depend on it.")
    if query.min_count is None and query.top is None:
        raise ValueError(f"{family} needs min_support, min_count or top.")
    return answer(query, find_itemsets)


@documents_shared_arguments
def frequent(
    db: Any,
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
    return _mine("frequent", db, constraints, min_support=min_support, min_count=min_count, top=top)


@documents_shared_arguments
def closed(
    db: Any,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The frequent itemsets to which no item can be added without losing a basket."""
    return _mine("closed", db, constraints, min_support=min_support, min_count=min_count, top=top)


@documents_shared_arguments
def maximal(
    db: Any,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The frequent itemsets that have no frequent superset. Even `top` needs a threshold."""
    return _mine("maximal", db, constraints, min_support=min_support, min_count=min_count, top=top)


@documents_shared_arguments
def generators(
    db: Any,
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
    support = {"min_support": min_support, "min_count": min_count}
    return _mine("generators", db, constraints, **support, top=top)


@documents_shared_arguments
def non_derivable(
    db: Any,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    depth: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The frequent itemsets whose count is not fixed by their subsets' counts, with its bounds.

    `depth` uses only the derivation rules that drop at most that many items. Each set then costs
    less, and more are listed; the result still expands to the frequent sets.
    """
    support = {"min_support": min_support, "min_count": min_count}
    depth = whole_number({"depth": depth}, "depth")
    return _mine("non_derivable", db, constraints, **support, top=top, depth=depth)


@documents_shared_arguments
def collective(
    db: Any,
    level: Threshold = None,
    *,
    top: int | None = None,
    verify: bool = True,
    negations: bool = False,
    alpha: Threshold = None,
    maximal: bool = False,
    min_support: Threshold = None,
    min_count: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The strongly collective itemsets: every subset of two or more items reaches `level`.

    Give `level`, which must exceed 1, or `top`; support is only a further constraint.

    verify: False skips the final pass, and judges a set by its pairs alone.
    negations: treat each absence as an item. Of a set and its mirror image, one is listed.
    alpha: each pair must also pass a one-sided Fisher test, Bonferroni-corrected for all pairs.
    maximal: list only the sets that are in no larger one.
    """
    arguments = {"level": level, "top": top, "min_support": min_support, "min_count": min_count}
    options = _collective_options(verify, negations, alpha)
    options["maximal"] = switch("maximal", maximal, False)
    query = Query.parse("collective", as_baskets(db), arguments | options, constraints)
    if level is None and (maximal or top is None):
        raise ValueError(
            "maximal=True needs a level." if maximal else "collective needs level or top."
        )
    if level is not None and exact("level", level) <= 1:
        raise ValueError(f"level must be above 1, the strength of independent items, not {level}.")
    return answer(_checked_collective(query), find_itemsets)


def _collective_options(verify: bool, negations: bool, alpha: Threshold) -> dict[str, Any]:
    if alpha is not None and not 0 < exact("alpha", alpha) <= 1:
        raise ValueError(f"alpha must be above 0 and at most 1, not {alpha}.")
    switches = {"verify": switch("verify", verify, True)}
    return switches | {"negations": switch("negations", negations, False), "alpha": alpha}


def _checked_collective(query: Query) -> Query:
    if query.min_count is not None and query.parameters.get("verify") is False:
        raise ValueError("A support constraint needs the final pass: leave verify=True.")
    # An excluded item is left out in both of its signs, or its mirror image would bring it back.
    return query.but(exclude=(*query.exclude, *(~code for code in query.exclude)))


@documents_shared_arguments
def rules(
    source: Any,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    min_confidence: Threshold = None,
    min_lift: Threshold = None,
    min_improvement: Threshold = None,
    top: int | None = None,
    by: str = "count",
    antecedent: Any = None,
    consequent: Any = None,
    max_consequent: int = 1,
    negations: bool = False,
    max_negations: int = 1,
    measures: Any = (),
    data: Any = None,
    **constraints: Unpack[Constraints],
) -> Rules:
    """Association rules, from baskets or from the itemsets of a result.

    min_improvement: how much more confident a rule must be than any with part of its antecedent.
        With 0, any gain will do.
    by: the measure that orders the rules, and that `top` picks by.
    antecedent, consequent: the items allowed on that side.
    max_consequent: the most items in a consequent.
    negations: let a rule hold up to `max_negations` absences.
    measures: more columns, by name.
    data: the baskets, for a result that was read from a file.

    Lengths, `include` and `exclude` apply to the two sides together.
    """
    from workbench.measures.by_name import known_name, rule_measure

    itemsets, find = None, find_rules
    if isinstance(source, Itemsets):
        itemsets, find = source, partial(find_rules, source=source)
        db = source.catalogue if data is None else _same_baskets(source, as_baskets(data))
        negations = negations or source.parameters.get("negations", False)
    elif data is None:
        db = as_baskets(source)
    else:
        raise ValueError("data= goes with a result, and these are baskets already.")
    names = [known_name(name) for name in ([measures] if isinstance(measures, str) else measures)]
    if by != "count":
        by = known_name(by)
        rule_measure(by, 1, [1], [1], [1])  # Refuses, before any mining, one that cannot rank.
    most = {"max_consequent": max_consequent, "max_negations": max_negations}
    arguments = {
        "min_support": min_support,
        "min_count": min_count,
        "min_confidence": min_confidence,
        "min_lift": min_lift,
        "min_improvement": min_improvement,
        "top": top,
        "by": None if by in ("count", "support") else by,
        "antecedent": antecedent,
        "consequent": consequent,
        "negations": switch("negations", negations, False),
    } | {name: n for name in most if (n := whole_number(most, name)) != 1}
    query = Query.parse("rules", db, arguments, constraints)
    if itemsets is None and query.min_count is None and (not top or arguments["by"] or negations):
        raise ValueError(
            "rules needs min_support or min_count. Only top by count, with no negations, does not."
        )
    found = answer(query, find)
    return found.with_measures(*names) if names else found


def _same_baskets(result: Itemsets, db: Any) -> Any:
    mined = result.catalogue
    same_items = mined.labels == db.labels and np.array_equal(mined.item_counts, db.item_counts)
    if len(mined) != len(db) or not same_items:
        raise ValueError("data= is not the data that this result was mined from.")
    return db


def profile(
    db: Any, family: str = "frequent", *, limit: int | None = None, **options: Any
) -> Profile:
    """How many patterns each threshold would give, found without listing them.

    The curve runs from the highest threshold down, until it would pass `limit`: a million for
    frequent and closed sets, and otherwise 100,000. `options` are the miner's other arguments.

    >>> profile([["jam", "tea"], ["tea"], ["jam", "tea"]]).threshold_for(2)
    {'min_count': 3}
    """
    if family not in (choices := (*FAMILIES, "rules")):
        hint = did_you_mean(family, choices)
        raise ValueError(f"family is one of {', '.join(choices)}; not {family!r}.{hint}")
    own = {
        "collective": ("verify", "negations", "alpha"),
        "non_derivable": ("depth",),
        "rules": ("min_confidence", "min_lift", "antecedent", "consequent"),
    }.get(family, ())
    arguments = {name: options.pop(name, None) for name in ("min_support", "min_count", *own)}
    if limit is None:
        limit = 1_000_000 if family in DEPTH_FIRST[:2] else 100_000
    constraints: Any = options | {"limit": limit}
    query = Query.parse(family, as_baskets(db), arguments, constraints)
    try:
        return profile_of(_checked_collective(query) if family == "collective" else query)
    except Overflow:
        message = "These constraints hide too many patterns to draw a curve. Loosen them."
        raise TooManyPatterns(message) from None
