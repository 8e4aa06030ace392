"""The most significant non-redundant rules (Hämäläinen, 2012)."""

from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from workbench.arrays import Array
from workbench.catalogue import Catalogue
from workbench.labels import Items
from workbench.loading import Source
from workbench.mine.family import Family, register
from workbench.mine.question import Question, Reasons
from workbench.mine.significance import (
    best_rules,
    goal_of,
    is_positive,
    too_many,
    why_none,
    why_not_significant,
)
from workbench.patterns import Origin, Rows, Sets
from workbench.results import Rules
from workbench.search.dependency_ranking import rule_rows
from workbench.search.query import Constraints, Query, Threshold, switch


def dependencies(
    db: Source,
    top: int | None = 100,
    *,
    consequent: Items | None = None,
    antecedent: Items | None = None,
    negations: bool = False,
    max_log_p: Threshold = None,
    min_support: Threshold = None,
    min_count: int | None = None,
    **constraints: Unpack[Constraints],
) -> Rules:
    """The rules least likely to be chance, none of which a simpler rule matches.

    Rules are ranked by `log_p`, the natural log of Fisher's one-sided p. Each has a lower p than
    every rule with the same consequent and part of its antecedent. A rule of two items is listed
    once, in its more confident direction if both are allowed. No threshold is needed.

    antecedent, consequent: the items, or columns of a table, allowed on that side.
    negations: let a consequent be an absence, written ¬item.
    max_log_p: the highest log p to list, such as -20.

    Lengths, `include` and `exclude` apply to the two sides together.

    >>> list(dependencies([["jam", "tea"], ["jam", "tea"], ["tea"], [], []]))
    [(('jam',), ('tea',))]
    """
    return FAMILY.mine(
        db,
        constraints,
        top=top,
        consequent=consequent,
        antecedent=antecedent,
        negations=switch("negations", negations, False),
        max_log_p=max_log_p,
        min_support=min_support,
        min_count=min_count,
    )


def _prepare(query: Query) -> Query:
    if min(query.db.encode(query.parameters.get("antecedent", ())), default=0) < 0:
        raise ValueError("In dependencies only the consequent can be an absence. Use rules.")
    if query.longest < 2:
        raise ValueError("A rule has two items or more, so max_length must be at least 2.")
    return query


def _sides_allowed(db: Catalogue, given: dict[str, object]) -> tuple[Array, Array]:
    """Which items may precede, and which codes may follow, by `antecedent` and `consequent`."""
    may_precede, may_follow = np.zeros(db.n_items, np.bool_), np.zeros(2 * db.n_items, np.bool_)
    every_item = list(range(db.n_items))
    may_precede[db.encode(given["antecedent"]) if "antecedent" in given else every_item] = True
    may_follow[db.encode(given["consequent"]) if "consequent" in given else every_item] = True
    if given.get("negations"):
        may_follow[db.n_items :] |= may_follow[: db.n_items][::-1]
    return may_precede, may_follow


def _find(query: Query, origin: Origin) -> Rules:
    db = query.db
    # A pair's direction is chosen before `include` and `exclude`, which only filter the answer.
    allowed = _sides_allowed(db, query.parameters)

    def is_listed(rules: Rows) -> Array:
        return is_positive(len(db), rules) & ~_is_listed_reversed(db, *allowed, rules)

    goal = goal_of(query, *_sides_searched(query), is_listed)
    goal = replace(goal, longest=query.longest - 1, min_count=query.least_count)
    return Rules.from_rows(origin, best_rules(query, db, goal, partial(_admits, query)))


def _sides_searched(query: Query) -> tuple[Array, Array]:
    """The allowed sides, less what `include` and `exclude` rule out."""
    may_precede, may_follow = _sides_allowed(query.db, query.parameters)
    for code in query.exclude:
        may_follow[code] = False
        if code >= 0:
            may_precede[code] = may_follow[~code] = False
    for code in query.include:
        if code < 0:  # An absence can only be the consequent.
            may_follow &= np.arange(len(may_follow)) == len(may_follow) + code
    return may_precede, may_follow


def _admits(query: Query, rules: Rows) -> Array:
    left, right = rules.pattern_sides
    is_admitted = left.lengths + 1 >= query.shortest
    for code in query.include:
        is_admitted &= left.holding([code]) | right.holding([code])
    return is_admitted


def _is_listed_reversed(db: Catalogue, may_precede: Array, may_follow: Array, rules: Rows) -> Array:
    """Which rules are pairs whose reverse is allowed and preferred.

    The reverse of a ⇒ b is b ⇒ a, and that of a ⇒ ¬b is b ⇒ ¬a. The more confident one is
    preferred, and then the one whose antecedent comes first by label.
    """
    antecedents, consequents = rules.pattern_sides
    first, is_absence = antecedents.items[antecedents.indptr[:-1]], consequents.items < 0
    second = np.where(is_absence, ~consequents.items, consequents.items)
    both, left, other = rules.columns["count"], db.item_counts[first], db.item_counts[second]
    both_reversed = np.where(is_absence, other - (left - both), both)
    gain = both_reversed * left - both * other
    is_preferred = (gain > 0) | ((gain == 0) & (second < first))
    is_allowed = may_precede[second] & may_follow[np.where(is_absence, ~first, first)]
    return (antecedents.lengths == 1) & is_allowed & is_preferred


def _why_empty(query: Query) -> str:
    otherwise = "No item makes an allowed consequent more likely than it is in all the baskets."
    return why_none(query, FAMILY.answer, otherwise)


def _why_missing(q: Question) -> Reasons:
    antecedent, consequent = q.sides
    if len(consequent) > 1:
        yield "A dependency has a single item as its consequent."
        return
    if min(antecedent) < 0:
        yield "Only the consequent of a dependency can be an absence."
        return
    may_precede, may_follow = _sides_allowed(q.db, q.result.parameters)
    if barred := [code for code in antecedent if not may_precede[code]]:
        yield f"antecedent= does not allow {q.text(barred)} on that side."
    if q.setting("consequent") is not None and not may_follow[consequent[0]]:
        yield f"consequent= does not allow {q.text(consequent)} on that side."
    both, left, right = map(q.count_of, (q.codes, antecedent, consequent))
    if both * len(q.db) <= left * right:
        yield (
            f"Its sides do not attract each other: they meet in {both:,} baskets, and chance "
            f"would give {left * right / len(q.db):,.1f}."
        )
        return
    counts = [np.array([count]) for count in (both, left, right)]
    rule = rule_rows(Sets.from_lists([antecedent]), np.array(consequent), counts, np.zeros(1))
    if _is_listed_reversed(q.db, may_precede, may_follow, rule)[0]:
        sign = -1 if consequent[0] < 0 else 0
        reverse = f"{q.text([consequent[0] ^ sign])} ⇒ {q.text([antecedent[0] ^ sign])}"
        yield f"A pair is listed in one direction only, and for this one that is {reverse}."
    yield from why_not_significant(q, q.db.matches(q.db.decode(consequent)))


FAMILY = register(
    Family(
        dependencies,
        _find,
        columns=("confidence", "lift", "log_p"),
        ranked_by="log_p",
        prepare=_prepare,
        refusal=too_many,
        why_empty=_why_empty,
        why_missing=_why_missing,
    )
)
