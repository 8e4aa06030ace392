"""What `dependencies` and `compare` share: running the search, and why it leaves a rule out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.errors import TooManyPatterns
from workbench.measures import contingency
from workbench.measures.derivation import cell_counts, subset_counts
from workbench.mine.question import Question, Reasons
from workbench.patterns import RULE_COUNTS, Rows
from workbench.results import Result
from workbench.search.collectors import Overflow
from workbench.search.dependency_passes import DependencySearch, Goal, TooLong
from workbench.search.query import UNBOUNDED, Query, exact
from workbench.transactions import Transactions

_GROWTH = 8
_MOST_UNFILTERED = 100_000
_MOST_ITEMS_EXPLAINED = 18


def goal_of(
    query: Query, may_precede: Array, may_follow: Array, is_listed: Callable[[Rows], Array]
) -> Goal:
    """The search for a query. Its caller says what the thresholds on length and count apply to."""
    ceiling = query.parameters.get("max_log_p", 0)
    if exact("max_log_p", ceiling) > 0:
        raise ValueError(
            f"max_log_p is the natural log of a p-value, so it is 0 or less, not {ceiling}."
        )
    hides_rules = query.include or query.shortest > 1
    included_counts = query.db.counts_of(np.array(query.include, np.int64))
    return Goal(
        may_precede,
        may_follow,
        is_listed,
        top=query.kept or query.limit + 1,
        max_log_p=float(ceiling),
        longest=query.longest,
        effort=query.effort,
        threads=query.threads,
        required=query.include[included_counts.argmin()] if query.include else None,
        limit=UNBOUNDED if hides_rules else query.limit,
    )


def best_rules(query: Query, db: Transactions, goal: Goal, admits: Callable[[Rows], Array]) -> Rows:
    """The best rules that `admits` accepts.

    Rules that the constraints hide still make others redundant, so the search has to find them too.
    It is asked for ever more rules, until enough of them remain.
    """
    wanted, most = goal.top, max(_MOST_UNFILTERED, _GROWTH * goal.top)
    while True:
        search = DependencySearch(db, goal)
        try:
            rules = search.run()
        except TooLong as stopped:
            raise _too_long(stopped.size + query.longest - goal.longest) from None
        admitted = np.flatnonzero(admits(rules))
        admitted = admitted[search.are_sound(rules.take(admitted))][:wanted]
        if len(admitted) > query.limit:
            raise Overflow
        if rules.n_rows < goal.top or len(admitted) == wanted:
            return rules.take(admitted)
        if goal.top >= most:
            raise _too_hidden(goal.top, len(admitted))
        goal = replace(goal, top=min(_GROWTH * goal.top, most))


def is_positive(n_baskets: int, rules: Rows) -> Array:
    """Whether each rule's sides meet more often than independent ones would."""
    both, left, right = (rules.columns[name] for name in RULE_COUNTS)
    return both * n_baskets > left * right


def too_many(query: Query) -> TooManyPatterns:
    return TooManyPatterns(
        f"This search passes the limit of {query.limit:,} patterns. Lower top or max_log_p, "
        "or raise limit.",
        {"top": min(query.limit, 1000)},
    )


def _too_long(length: int) -> TooManyPatterns:
    return TooManyPatterns(
        f"This search would take very long. It had finished the patterns of up to {length} items, "
        f"so max_length={length} would end. Or lower top, set min_count, or raise limit.",
        {"max_length": length},
    )


def _too_hidden(n_searched: int, n_admitted: int) -> TooManyPatterns:
    return TooManyPatterns(
        f"Only {n_admitted:,} of the best {n_searched:,} patterns meet include and min_length. "
        "Loosen them, or lower top.",
        {"top": n_admitted} if n_admitted else None,
    )


def why_none(query: Query, answer: Callable[[Query], Result], otherwise: str) -> str:
    """Why a query found nothing. `otherwise` is the reason if no constraint is to blame."""
    loosest = query.unconstrained().without("max_log_p", "min_count", "min_support")
    best = answer(loosest.but(top=1, longest=min(query.longest, 3)))
    if not len(best):
        return otherwise
    return (
        f"No {best.noun} meets these thresholds and constraints. Without them there is one with "
        f"log p {best.columns['log_p'][0]:.4g} and count {best.columns['count'][0]:,}."
    )


def why_not_significant(q: Question, meets: Array) -> Reasons:
    """For the question's first side, and a consequent that the baskets in `meets` have."""
    antecedent, n, right = q.sides[0], len(q.db), int(meets.sum())
    if len(antecedent) > _MOST_ITEMS_EXPLAINED:
        return
    # Each subset of the antecedent is at the position that has its items as bits.
    items = q.db.decode(antecedent[::-1])
    both, left = (subset_counts(cell_counts(db, items)).ravel() for db in (q.db.take(meets), q.db))
    log_p = contingency.log_p_value(contingency.tables(n, both, left, right))
    if log_p[-1] > q.setting("max_log_p", 0):
        yield f"Its log p is {log_p[-1]:.6g}, above max_log_p={q.setting('max_log_p')}."
    if len(antecedent) > 1:
        parts = np.arange(1, len(log_p) - 1)
        best = parts[np.lexsort((np.bitwise_count(parts), log_p[parts]))[0]]
        if log_p[best] <= log_p[-1] or np.isclose(log_p[best], log_p[-1], rtol=1e-12, atol=1e-12):
            part = [code for place, code in enumerate(antecedent) if best >> place & 1]
            yield (
                f"It is redundant: its log p is {log_p[-1]:.6g}, and with {q.text(part)} alone "
                f"it is {log_p[best]:.6g}."
            )
