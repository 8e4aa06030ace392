"""Strongly collective itemsets (Aggarwal and Yu)."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import Unpack

import numpy as np

from workbench.arrays import Array
from workbench.counting import count_violations
from workbench.errors import TooManyPatterns
from workbench.labels import set_text
from workbench.loading import Source
from workbench.measures import Strata, Within, chance_test
from workbench.measures.strength import exact_strength, strengths
from workbench.mine.advice import best_pattern, too_many
from workbench.mine.family import Family, register
from workbench.mine.question import Question, Reasons
from workbench.mine.searches import LevelWise
from workbench.mine.thresholds import Profile
from workbench.patterns import Sets
from workbench.results import Itemsets
from workbench.search.cliques import Cliques
from workbench.search.collective_sets import Collective, MaximalCollective
from workbench.search.levelwise import Lattice, run_lattice
from workbench.search.query import (
    Constraints,
    Query,
    Threshold,
    check_alpha,
    exact,
    switch,
)
from workbench.transactions import Transactions

_MAX_ITEMS_FOR_ALL_SUBSETS = 16


def collective(
    db: Source,
    level: Threshold = None,
    *,
    top: int | None = None,
    verify: bool = True,
    negations: bool = False,
    alpha: Threshold = None,
    within: Within = None,
    maximal: bool = False,
    min_support: Threshold = None,
    min_count: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The strongly collective itemsets: every subset of two or more items reaches `level`.

    Give `level`, which must exceed 1, or `top`; support is only a further constraint.

    level: the least strength of every subset.
    verify: False skips the final pass, and judges a set by its pairs alone.
    negations: treat each absence as an item. Of a set and its mirror image, one is listed.
    alpha: each pair must also pass a one-sided Fisher test, Bonferroni-corrected for all pairs.
    within: judge chance inside strata: "size" for basket size, or kept columns.
    maximal: list only the sets that are in no larger one.
    """
    if maximal and level is None:
        raise ValueError("maximal=True needs a level.")
    return FAMILY.mine(
        db,
        constraints,
        level=level,
        top=top,
        min_support=min_support,
        min_count=min_count,
        verify=switch("verify", verify, True),
        negations=switch("negations", negations, False),
        alpha=alpha,
        within=within,
        maximal=switch("maximal", maximal, False),
    )


def _prepare(query: Query) -> Query:
    level, alpha = query.parameters.get("level"), query.parameters.get("alpha")
    if level is not None and exact("level", level) <= 1:
        raise ValueError(f"level must be above 1, the strength of independent items, not {level}.")
    if alpha is not None:
        check_alpha(alpha)
    if alpha is None and "within" in query.parameters:
        raise ValueError("within sets the strata of a test, so give alpha too, such as 0.05.")
    if query.min_count is not None and query.parameters.get("verify") is False:
        raise ValueError("A support constraint needs the final pass: leave verify=True.")
    # An excluded item is left out in both of its signs, or its mirror image would bring it back.
    return query.but(exclude=(*query.exclude, *(~code for code in query.exclude)))


class _ByLevel(LevelWise):
    threshold = "level"

    def grow(self, query: Query) -> Lattice:
        if not query.parameters.get("maximal"):
            return super().grow(query)
        lattice = MaximalCollective if query.parameters.get("verify", True) else Cliques
        return run_lattice(query.db, lattice(query.but(top=None), np.arange(query.db.n_items)))

    def curve(self, query: Query) -> Profile:
        if query.parameters.get("maximal"):
            raise ValueError("Maximal collective sets have no profile. Leave out maximal=True.")
        return super().curve(query)

    def lowest_score(self, query: Query) -> float:
        return float(query.parameters.get("level", 1))

    def threshold_at(self, score: float) -> float:
        return float(score) * (1 - 1e-9)  # The score is a rounded one.

    def pair_scores(self, query: Query, pairs: Array, counts: Array) -> Array:
        violations = query.db.item_counts[pairs].sum(axis=1) - 2 * counts
        scores = strengths(query.db, Sets.from_matrix(pairs), violations)
        if not query.parameters.get("negations"):
            return scores
        with np.errstate(divide="ignore"):
            return np.maximum(scores, 1 / scores)


_SEARCH = _ByLevel(Collective)


def _refusal(query: Query) -> TooManyPatterns:
    if not query.parameters.get("maximal"):
        return too_many(query, _SEARCH.curve)
    noun = "itemsets"
    if query.parameters.get("verify", True):
        noun += ", counting the subsets that it must check"
        query = query.but(top=None)
    subsets = query.unconstrained().without("maximal", "min_count", "min_support")
    return too_many(subsets, _SEARCH.curve, noun, top_helps=False)


def _best(query: Query) -> Itemsets:
    return best_pattern(query, _SEARCH.find)


def _why_empty(query: Query) -> str:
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


def weakest_subset(
    db: Transactions, codes: Sequence[int], *, pairs_only: bool = False
) -> tuple[list[int], Fraction | float]:
    """The weakest subset of two or more items, and its exact strength: the set's level.

    Past 16 items, only the pairs and the whole set are tried.
    """
    sizes: Sequence[int] = [2] if pairs_only else range(2, len(codes) + 1)
    if len(sizes) >= _MAX_ITEMS_FOR_ALL_SUBSETS:
        sizes = [2, len(codes)]
    subsets = Sets.from_lists([subset for size in sizes for subset in combinations(codes, size)])
    violations = count_violations(db, subsets)
    row = int(strengths(db, subsets, violations).argmin())
    item_counts = db.counts_of(subsets[row]).tolist()
    return subsets[row].tolist(), exact_strength(len(db), violations[row], item_counts)


def _why_missing(q: Question) -> Reasons:
    if len(q.codes) < 2:
        yield "A strongly collective set has at least two items."
        return
    subset, level = weakest_subset(q.db, q.codes, pairs_only=not q.setting("verify", True))
    if not level > 1 or q.falls_short(level, "level"):
        whose = (
            "its strength"
            if len(subset) == len(q.codes)
            else f"the strength of its subset {q.text(subset)}"
        )
        needed = f"reach {q.setting('level')}" if q.setting("level") else "exceed 1"
        yield f"It is too weak: {whose} is {float(level):.6g}, which does not {needed}."
    if (alpha := q.setting("alpha")) is not None:
        pairs = Sets.from_lists(list(combinations(q.codes, 2)))
        left, right = (Sets.from_matrix(pairs.items[side::2, None]) for side in (0, 1))
        p = np.exp(chance_test(q.db, left, right, Strata.of(q.db, q.setting("within"))).log_p)
        tests = comb(q.db.n_items, 2) * len(q.images)
        if p.max() * tests > alpha:
            yield (
                f"It could be chance: the pair {q.text(pairs[p.argmax()].tolist())} has "
                f"p = {p.max():.2g}, and alpha={alpha} over {tests:,} pairs allows "
                f"{alpha / tests:.2g}."
            )
    if q.setting("maximal"):
        sets = q.result.sides["itemset"]
        is_superset = np.any([sets.holding(image) for image in q.images], axis=0)
        if is_superset.any():
            larger = sets[int(is_superset.argmax())].tolist()
            yield f"It is not maximal: the result lists {q.text(larger)}."


def _other_causes(q: Question) -> Reasons:
    if q.setting("maximal"):
        yield "it lies within a larger set that is not listed"


FAMILY = register(
    Family(
        collective,
        _SEARCH.find,
        columns=("strength", "level"),
        ranked_by="level",
        thresholds=("level", "top"),
        prepare=_prepare,
        curve=_SEARCH.curve,
        refusal=_refusal,
        why_empty=_why_empty,
        why_missing=_why_missing,
        other_causes=_other_causes,
        least_count=0,
        mirrors=True,
        on_cluster=True,
    )
)
