"""Webb's self-sufficient itemsets."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import exp
from typing import Unpack

import numpy as np

from workbench.arrays import Array
from workbench.errors import TooManyPatterns
from workbench.kernels.splits import LONGEST
from workbench.labels import label_text
from workbench.loading import Source
from workbench.measures.productivity import SplitTests, least_scores
from workbench.mine.advice import too_many
from workbench.mine.family import Family, register
from workbench.mine.plain_itemsets import plain_itemsets
from workbench.mine.question import Question, Reasons
from workbench.patterns import Origin, Patterns, Rows, Sets
from workbench.results import Itemsets
from workbench.results.evaluation import RECOMPUTED
from workbench.search.collectors import Overflow
from workbench.search.explaining_supersets import stand_alone
from workbench.search.productive_sets import best_productive_sets
from workbench.search.query import Constraints, Query, Threshold, check_alpha
from workbench.transactions import Transactions

_RANKINGS = "leverage", "lift"


def self_sufficient(
    db: Source,
    top: int = 100,
    *,
    by: str = "leverage",
    alpha: Threshold = 0.05,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The best itemsets in which every part depends on the rest, and that no larger one explains.

    A set is productive if Fisher's test finds dependence across every split of it into two parts,
    and redundant if some of its items always bring another along. Of the `top` best that are
    productive and not redundant, those that their supersets explain are dropped, so fewer may be
    listed. `min_leverage` and `min_lift` are the least over a set's splits.

    `include` and `min_length` apply before `top`. `max_length` and `exclude` apply last, because a
    set that they leave out can still explain another.

    top: how many of the best productive sets to take.
    by: what ranks them: "leverage" favours common sets, and "lift" rare ones.
    alpha: the most that the chance of listing any set by accident may be.
    """
    return FAMILY.mine(db, constraints, top=top, by=by, alpha=alpha)


def _prepare(query: Query) -> Query:
    by, alpha = query.parameters.get("by"), query.parameters.get("alpha")
    if query.top is None:
        raise ValueError("self_sufficient needs top, the number of sets to take.")
    if by not in _RANKINGS:
        raise ValueError(f"by is 'leverage' or 'lift', not {by!r}.")
    check_alpha(alpha)
    return query


def _tests(db: Transactions, alpha: Threshold = 0.05) -> SplitTests:
    """A float is taken as the decimal that was typed, so a p-value of just 1/20 meets 0.05."""
    return SplitTests(db, Fraction(str(alpha)))


def _find(query: Query, origin: Origin) -> Itemsets:
    by, tests = query.parameters["by"], _tests(query.db, query.parameters["alpha"])
    sets, verdicts = best_productive_sets(query, tests, by)
    if len(sets) > query.limit:
        raise Overflow
    columns = {"count": verdicts["count"].copy()}
    columns |= {f"min_{name}": least_scores(verdicts, name) for name in _RANKINGS}
    summary: dict[str, float] = {"productive_sets_taken": len(sets)}
    if len(sets):
        summary[f"lowest_{by}_taken"] = float(columns[f"min_{by}"][-1])
    listed = stand_alone(sets, tests, query.threads) & query.admits(sets)
    rows = Rows({"itemset": sets}, columns).take(np.flatnonzero(listed))
    return Itemsets.from_rows(replace(origin, ranked_by=f"min_{by}", summary=summary), rows)


def _refusal(query: Query) -> TooManyPatterns:
    if query.top and query.top > query.limit:
        return too_many(query, None)
    return TooManyPatterns(
        "This search has too many itemsets to rule out. It prunes by the weakest of the top sets "
        "found so far, which fails in dense data with few dependencies. Lower top, leave out "
        f"include and min_length, or raise limit above {query.effort:,} to let it work longer."
    )


def _why_empty(query: Query) -> str:
    if query.is_constrained and len(FAMILY.answer(query.unconstrained().but(top=1))):
        return "No self-sufficient itemset meets the constraints. Loosen them, or raise top."
    return (
        f"No itemset stands out from chance at alpha={query.parameters['alpha']}, given the number "
        "of sets that could be tested. More baskets, or fewer items, would make the test keener."
    )


def _why_missing(q: Question) -> Reasons:
    if not 2 <= len(q.codes) <= LONGEST:
        yield f"A self-sufficient itemset has from 2 to {LONGEST} items."
    elif min(q.codes) >= 0 and q.count_of(q.codes):
        yield from _unmet_conditions(q, sorted(q.codes), _tests(q.db, q.setting("alpha")))


def _unmet_conditions(q: Question, codes: list[int], tests: SplitTests) -> Reasons:
    def part(mask: int) -> str:
        return q.text([code for position, code in enumerate(codes) if mask >> position & 1])

    sets = Sets.from_lists([codes])
    (verdict,) = verdicts = tests.judge(sets)
    is_productive, is_redundant = (
        tests.are_productive(verdicts, sets.lengths),
        verdict["implied"] >= 0,
    )
    allowed = f"{float(tests.critical_values[len(codes)]):.2g}"
    if not is_productive:
        yield (
            f"It is not productive: {part(verdict['part'])} and {part(~verdict['part'])} could "
            f"meet by chance. Their p is {exp(verdict['log_p']):.2g}, and a set of this length "
            f"needs {allowed}."
        )
    if is_redundant:
        implied = label_text(q.db.labels[codes[verdict["implied"]]])
        yield f"It is redundant: every basket with {part(verdict['premise'])} also holds {implied}."
    if is_redundant or not is_productive:
        return
    by = q.setting("by")
    score, lowest = least_scores(verdicts, by)[0], q.result.summary.get(f"lowest_{by}_taken", 0)
    listed = q.result.sides["itemset"]
    supersets = [listed[row].tolist() for row in np.flatnonzero(listed.holding(codes))]
    barred = Sets.from_lists([sorted(set(superset) - set(codes)) for superset in supersets])
    alone = tests.judge(sets, 1, barred, np.array([0, len(barred)]))
    if score < lowest:
        top = q.setting("top")
        yield f"Its least {by} is {score:.4g}, and the top {top:,} have {lowest:.4g} or more."
    elif not tests.are_productive(alone, sets.lengths):
        others = f" and {len(supersets) - 1:,} more" if len(supersets) > 1 else ""
        yield (
            f"It is explained by the longer {q.text(supersets[0])}{others}: in the other baskets "
            f"its p is {exp(alone['log_p'][0]):.2g}, and it needs {allowed}."
        )


def _other_causes(q: Question) -> Reasons:
    if q.setting("max_length") or q.setting("exclude"):
        yield "a longer set that the constraints leave out explains it"


def _recomputed(by: str, patterns: Patterns) -> Array | None:
    sets = plain_itemsets(patterns)
    if sets is None or sets.lengths.max(initial=0) > LONGEST:
        return None
    return least_scores(_tests(patterns.data).judge(sets), by)


RECOMPUTED.update({f"min_{by}": partial(_recomputed, by) for by in _RANKINGS})
FAMILY = register(
    Family(
        self_sufficient,
        _find,
        columns=("min_leverage", "min_lift"),
        ranked_by="min_leverage",
        prepare=_prepare,
        refusal=_refusal,
        why_empty=_why_empty,
        why_missing=_why_missing,
        other_causes=_other_causes,
    )
)
