"""Association rules."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Unpack

import numpy as np

from workbench.arrays import Array
from workbench.catalogue import Catalogue
from workbench.counting import count_sets
from workbench.errors import TooManyPatterns
from workbench.labels import Items
from workbench.loading import Source, as_baskets
from workbench.measures import CORRECTIONS, Within
from workbench.measures.by_name import FROM_BASKETS, known_name
from workbench.mine.advice import best_pattern, too_many, too_rare
from workbench.mine.family import Family, register
from workbench.mine.question import Question, Reasons
from workbench.mine.thresholds import Profile, one_past_limit
from workbench.patterns import Origin, Rows, Sets
from workbench.patterns.set_index import SetIndex
from workbench.results import Itemsets, Rules
from workbench.results.expansion import LOSSLESS
from workbench.results.own_measures import MeasureFunction, column_name, depends_on_strata, of_rules
from workbench.search.collectors import Overflow
from workbench.search.pool import Pool
from workbench.search.query import UNBOUNDED, Constraints, Query, Threshold, switch, whole_number
from workbench.search.rule_search import RuleSearch

_FILTERS = "min_confidence", "min_lift", "min_improvement"


def rules(
    source: Source | Itemsets,
    min_support: Threshold = None,
    *,
    min_count: int | None = None,
    min_confidence: Threshold = None,
    min_lift: Threshold = None,
    min_improvement: Threshold = None,
    top: int | None = None,
    by: str | MeasureFunction = "count",
    antecedent: Items | None = None,
    consequent: Items | None = None,
    max_consequent: int = 1,
    negations: bool = False,
    max_negations: int = 1,
    measures: str | Sequence[str] = (),
    within: Within = None,
    data: Source | None = None,
    **constraints: Unpack[Constraints],
) -> Rules:
    """Association rules, from baskets or from the itemsets of a result.

    min_confidence: the least confidence.
    min_lift: the least lift.
    min_improvement: how much more confident a rule must be than any with part of its antecedent.
        With 0, any gain will do.
    by: the measure that orders the rules, and that `top` picks by: count unless given.
        Your own is a function `f(n, both, left, right)` of arrays of counts.
    antecedent, consequent: the items, or columns of a table, allowed on that side.
    max_consequent: the most items in a consequent.
    negations: treat each absence as an item, written ¬item.
    max_negations: the most absences in a rule.
    measures: more columns, by name.
    within: the strata for p-values and `adjusted_lift`: "size", or kept columns.
    data: the baskets, for a result that was read from a file.

    Lengths, `include` and `exclude` apply to the two sides together.
    """
    itemsets = source if isinstance(source, Itemsets) else None
    db = _baskets_of(source, data)
    names = [known_name(name) for name in ([measures] if isinstance(measures, str) else measures)]
    ranked_by = _ranking_column(by)
    if itemsets is not None:
        negations = negations or itemsets.parameters.get("negations", False)
    elif min_support is None and min_count is None and (not top or ranked_by or negations):
        raise ValueError(
            "rules needs min_support or min_count. Only top by count, with no negations, does not."
        )
    find = partial(_find, source=itemsets, measure=partial(of_rules, by) if callable(by) else None)
    family = replace(FAMILY, find=find, why_empty=partial(_why_empty, source=itemsets))
    found = family.mine(
        db,
        constraints,
        min_support=min_support,
        min_count=min_count,
        min_confidence=min_confidence,
        min_lift=min_lift,
        min_improvement=min_improvement,
        top=top,
        by=ranked_by,
        within=within,
        antecedent=antecedent,
        consequent=consequent,
        negations=switch("negations", negations, False),
        max_consequent=_unless_one("max_consequent", max_consequent),
        max_negations=_unless_one("max_negations", max_negations),
    )
    return found.with_measures(*names) if names else found


def _baskets_of(source: Source | Itemsets, data: Source | None) -> Catalogue:
    if not isinstance(source, Itemsets):
        if data is not None:
            raise ValueError(
                "data= goes with a result. To make one from your own itemsets, or from a frame "
                "of them, use wb.itemsets(patterns, baskets)."
            )
        return as_baskets(source)
    db = source.catalogue if data is None else as_baskets(data)
    if not db.describes_same_baskets(source.catalogue):
        raise ValueError("data= is not the data that this result was mined from.")
    return db


def _ranking_column(by: str | MeasureFunction) -> str | None:
    """None for the usual order, by count."""
    if callable(by):
        return column_name(by)
    if by == "count" or known_name(by) == "support":
        return None
    if known_name(by) in CORRECTIONS:
        raise ValueError(f"{by} depends on the whole result: add it with with_measures().")
    return known_name(by)


def _unless_one(name: str, value: int) -> int | None:
    number = whole_number({name: value}, name)
    return None if number == 1 else number


def _find(
    query: Query,
    origin: Origin,
    source: Itemsets | None = None,
    measure: Callable[..., Array] | None = None,
) -> Rules:
    search = RuleSearch(query, measure)
    if measure is None and _needs_baskets(search.by, query):
        return _best_of_all(query, origin, source)
    if source is not None:
        pool = _pool_of_result(search, source)
    elif query.top and search.by == "count" and not search.max_negations:
        pool = search.pool_of_best()
    else:
        pool = search.pool_of_data()
    batches = search.split(pool)
    size = min(sum(map(len, batches)), query.top or UNBOUNDED)
    if size > query.limit:
        raise Overflow
    return Rules(replace(origin, ranked_by=search.by), size, partial(search.rows, pool, batches))


def _needs_baskets(by: str, query: Query) -> bool:
    """Whether a rule's three counts are not enough to rank it."""
    return by in FROM_BASKETS or ("within" in query.parameters and depends_on_strata(by))


def _best_of_all(query: Query, origin: Origin, source: Itemsets | None) -> Rules:
    everything = query.without("by").but(top=None, limit=query.effort if query.top else query.limit)
    ranked = _find(everything, origin, source).sort(query.parameters["by"])
    best = ranked.head(query.top or UNBOUNDED)
    if len(best) > query.limit:
        raise Overflow
    return Rules.from_rows(ranked.origin, Rows(best.sides, best.columns))


def _pool_of_result(search: RuleSearch, source: Itemsets) -> Pool:
    """The result's itemsets, with the counts of their subsets from wherever those can be had."""
    sets, db = source.sets, search.db
    if source.family == "frequent" and source.origin.complete:
        return Pool(sets, source.columns["count"], len(sets), db.n_items)
    if type(db) is not Catalogue:
        count = partial(count_sets, db)
    elif source.family in LOSSLESS and source.origin.complete:
        count = partial(_count_in, source.expand(search.query.effort))
    else:
        raise ValueError(
            "Rules need the counts of subsets, which this result does not hold. Pass the "
            "baskets too, as data=."
        )
    counts = source.columns["count"] if "count" in source.columns else count(sets)
    return search.pool_with_subsets(sets, counts, count)


def _count_in(frequent: Itemsets, sets: Sets) -> Array:
    counts = np.empty(len(sets), np.int32)
    known = {matrix.shape[1]: (rows, matrix) for rows, matrix in frequent.sets.by_length()}
    for rows, matrix in sets.by_length():
        index, (known_rows, known_sets) = SetIndex(matrix.shape[1]), known[matrix.shape[1]]
        index.add(known_sets, frequent.columns["count"][known_rows])
        counts[rows] = index.values_of(matrix)
    return counts


def _curve(query: Query) -> Profile:
    best = one_past_limit(query).without("by")
    return Profile.of_scores(query, _find(best, best.origin()).columns["count"])


def _refusal(query: Query) -> TooManyPatterns:
    # Pruning needs every subset of each set, and the rules without it bound those with it.
    return too_many(query.without("min_improvement"), _curve, "rules")


def _why_empty(query: Query, source: Itemsets | None = None) -> str:
    if reason := too_rare(query.but(shortest=max(query.shortest, 2), longest=UNBOUNDED)):
        return reason
    looser = query.given(min_count=query.least_count)
    for name in _FILTERS:
        measure = name.removeprefix("min_")
        if name in query.parameters:
            looser = looser.without(name)
            by = "confidence" if measure == "improvement" else measure
            if len(best := best_pattern(looser.given(by=by), partial(_find, source=source))):
                if measure == "improvement":
                    return "No rule improves enough on a simpler one. Lower min_improvement."
                return f"The highest {by} of any rule is {best.columns[by][0]:.4g}. Lower {name}."
    if source is not None:
        return "None of these itemsets gives a rule that meets the constraints."
    return "No rule meets the constraints on its items at this support. Loosen them, or lower it."


def _why_missing(q: Question) -> Reasons:
    for name, side in zip(("antecedent", "consequent"), q.sides, strict=True):
        allowed = q.items_of(name)
        barred = [code for code in side if allowed.isdisjoint({code, max(code, ~code)})]
        if q.setting(name) is not None and barred:
            yield f"{name}= does not allow {q.text(barred)} on that side."
    antecedent, consequent = q.sides
    if len(consequent) > (most := q.setting("max_consequent", 1) or len(consequent)):
        yield f"Its consequent is longer than max_consequent={most}."
    absences, most = sum(code < 0 for code in q.codes), q.setting("max_negations", 1)
    if absences == len(q.codes):
        yield "A rule needs at least one item that is present."
    elif q.setting("negations") and most is not None and absences > most:
        yield f"It has more absences than max_negations={most}."
    if not q.count_of(q.codes):
        return
    confidence = _confidence(q, antecedent)
    lift = confidence / _confidence(q, [])
    for name, value in {"confidence": confidence, "lift": lift}.items():
        if q.falls_short(value, f"min_{name}"):
            yield f"Its {name} is {float(value):.6g}, below min_{name}={q.setting(f'min_{name}')}."
    if q.setting("min_improvement") is not None:
        yield from _improvement(q, confidence)


def _confidence(q: Question, antecedent: Sequence[int]) -> Fraction:
    return Fraction(q.count_of([*antecedent, *q.sides[1]]), q.count_of(antecedent))


def _improvement(q: Question, confidence: Fraction) -> Reasons:
    antecedent = q.sides[0]
    for size in reversed(range(len(antecedent))):
        for simpler in combinations(antecedent, size):
            gain = confidence - (rival := _confidence(q, simpler))
            if gain <= 0 or q.falls_short(gain, "min_improvement"):
                yield (
                    f"It improves too little on a simpler rule: its confidence is "
                    f"{float(confidence):.4g}, and {q.text(simpler)} ⇒ {q.text(q.sides[1])} has "
                    f"{float(rival):.4g}."
                )
                return


def _other_causes(q: Question) -> Reasons:
    if q.setting("top") is None:
        yield "its items are not among the itemsets that the rules were made from"


FAMILY = register(
    Family(
        rules,
        _find,
        columns=("confidence", "lift"),
        curve=_curve,
        refusal=_refusal,
        why_empty=_why_empty,
        why_missing=_why_missing,
        other_causes=_other_causes,
        on_cluster=True,
    )
)
