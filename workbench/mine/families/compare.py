"""The itemsets that tell two databases apart, also called contrast sets."""

from dataclasses import replace
from functools import partial
from math import comb, log
from typing import Unpack

import numpy as np

from workbench.arrays import Array, offsets
from workbench.loading import Source
from workbench.mine.family import Family, register
from workbench.mine.pooling import SOURCE, is_from_first, pooled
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
from workbench.results import Itemsets
from workbench.search.query import Constraints, Query, Threshold
from workbench.transactions import Transactions


def compare(
    first: Source,
    second: Source,
    top: int | None = 20,
    *,
    max_log_p: Threshold = None,
    min_support: Threshold = None,
    min_count: int | None = None,
    **constraints: Unpack[Constraints],
) -> Itemsets:
    """The itemsets whose support differs most surely between two databases.

    Items are matched by label. Sets are ranked by `log_p`, the natural log of Fisher's one-sided p,
    and each has a lower p than any part of it has in the same direction. `p_corrected` allows for
    every set that could have been listed.

    second: the baskets to compare with.
    max_log_p: the highest log p to list, such as -20.
    min_support: the least share of the baskets of both databases together.
    min_count: the least number of baskets in both databases together.

    >>> list(compare([["tea", "jam"], ["tea"], ["tea"]], [["jam"], ["tea"], ["jam"]], top=1))
    [('tea',)]
    """
    # A query loads each source, and refuses one that is on a cluster.
    both = pooled(FAMILY.query(first, {}).db, FAMILY.query(second, {}).db)
    return FAMILY.mine(
        both,
        constraints,
        top=top,
        max_log_p=max_log_p,
        min_support=min_support,
        min_count=min_count,
    )


def _with_marker(db: Transactions, is_marked: Array) -> Transactions:
    """The baskets with their codes as labels, and one more item, the last, in the marked ones."""
    indices = np.insert(db.indices, db.indptr[1:][is_marked], db.n_items)
    return Transactions(db.indptr + offsets(is_marked), indices, range(db.n_items + 1))


def _find(query: Query, origin: Origin) -> Itemsets:
    db, marker, is_first = query.db, query.db.n_items, is_from_first(query.db)
    may_precede, may_follow = np.ones(marker + 1, np.bool_), np.zeros(2 * marker + 2, np.bool_)
    may_precede[[marker, *query.exclude]] = False
    may_follow[[marker, ~marker]] = True
    goal = goal_of(query, may_precede, may_follow, partial(is_positive, len(db)))
    goal = replace(goal, min_antecedent_count=query.least_count)

    def admits(rules: Rows) -> Array:
        return query.admits(rules.sides["antecedent"])

    rules = best_rules(query, _with_marker(db, is_first), goal, admits)
    sets, count = rules.sides["antecedent"], rules.columns["antecedent_count"]
    log_p = rules.columns["log_p"]
    favours_first = rules.sides["consequent"].items == marker
    in_first = np.where(favours_first, rules.columns["count"], count - rules.columns["count"])
    n_first = int(is_first.sum())
    n_second = len(db) - n_first
    columns = {
        "count": count,
        "count_first": in_first,
        "support_first": in_first / n_first,
        "count_second": count - in_first,
        "support_second": (count - in_first) / n_second,
        "log_p": log_p,
        "p_corrected": _corrected(log_p, sets, int(np.count_nonzero(db.item_counts))),
    }
    summary: dict[str, float] = {"baskets_in_first": n_first, "baskets_in_second": n_second}
    return Itemsets.from_rows(replace(origin, summary=summary), Rows({"itemset": sets}, columns))


def _corrected(log_p: Array, sets: Sets, n_items: int) -> Array:
    """Bonferroni by layers: sets of k items share 1/2ᵏ of the risk, and each has two directions."""
    lengths = range(sets.lengths.max(initial=0) + 1)
    log_tests = np.array([log(2 * 2**length * comb(n_items, length)) for length in lengths])
    return np.exp(np.minimum(log_p + log_tests[sets.lengths], 0))


def _why_empty(query: Query) -> str:
    otherwise = "No item has a higher support in one database than in the other."
    return why_none(query, FAMILY.answer, otherwise)


def _why_missing(q: Question) -> Reasons:
    if min(q.codes) < 0 or SOURCE not in q.db.details:
        return
    is_first, holds = is_from_first(q.db), q.db.matches(q.db.decode(q.codes))
    excess = int((holds & is_first).sum()) * len(q.db) - int(holds.sum()) * int(is_first.sum())
    if excess:
        yield from why_not_significant(q, is_first if excess > 0 else ~is_first)
    elif holds.any():
        yield "It has the same support in both databases."


FAMILY = register(
    Family(
        compare,
        _find,
        columns=(
            "count_first",
            "support_first",
            "count_second",
            "support_second",
            "log_p",
            "p_corrected",
        ),
        ranked_by="log_p",
        refusal=too_many,
        why_empty=_why_empty,
        why_missing=_why_missing,
    )
)
