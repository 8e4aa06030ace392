"""The first pass of the search for dependencies: single items against each consequent.

Of the baskets that meet an antecedent, the *positives* meet the consequent too, and the *negatives*
do not. Fisher's p falls with more positives and with fewer negatives. A longer antecedent can only
lose baskets, so at best it keeps every positive and loses every negative. That bounds the search.
"""

from math import inf, log
from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.fisher import fisher_log_p, log_point_probability
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import at, claim, intersect
from workbench.kernels.projection import Chosen, choose, count_columns

_LOG_HALF = log(0.5)


class Database(NamedTuple):
    """Baskets by row (`indptr`, `indices`) and by item (`starts`, `baskets`: the tid-lists).

    Dense data has a row of `bitsets` for every item too. Sparse data has none.
    """

    indptr: Array
    indices: Array
    starts: Array
    baskets: Array
    bitsets: Array
    log_factorials: Array


class Roles(NamedTuple):
    """What each item may do. `may_follow` is indexed by code, so absences count from its end."""

    may_precede: Array
    may_follow: Array
    antecedents: Array  # The items that may precede, commonest first.
    consequents: Array  # The items that may follow, present or absent.


class ItemCounts(NamedTuple):
    """Scratch for counting the items in some baskets. `counts` is all zeros between uses."""

    counts: Array
    seen: Array
    buffer: Array


@inline
def count_of(db: Database, code: int) -> int:
    """How many baskets hold an item or, for `~code`, lack it."""
    item = max(code, ~code)
    count = db.starts[item + 1] - db.starts[item]
    return count if code >= 0 else len(db.indptr) - 1 - count


@inline
def baskets_with(db: Database, item: int, scratch: ItemCounts) -> Chosen:
    tid_list = at(db.baskets, db.starts[item])
    return choose(db.indptr, db.indices, tid_list, count_of(db, item), scratch.buffer)


@inline
def least_log_p(log_factorials: Array, positives: int, negatives: int, right: int) -> float:
    """A quick lower bound on log p, for these counts and for any that are no better."""
    left = positives + negatives
    if positives * (len(log_factorials) - 1) <= left * right:
        return _LOG_HALF  # No more than the expected count, and so no more than the median.
    return log_point_probability(log_factorials, positives, left, right)


@step
def fewest_positives(log_factorials: Array, right: int, min_count: int, ceiling: float) -> int:
    """The positives that a rule needs to reach `ceiling`. Above `right` if none can."""
    low, high = min_count, right + 1
    while low < high:
        middle = (low + high) >> 1
        if least_log_p(log_factorials, middle, 0, right) <= ceiling:
            high = middle
        else:
            low = middle + 1
    return low


@kernel
def promising_pairs(
    db: Database,
    roles: Roles,
    min_count: int,
    ceiling: float,
    next_consequent: Array,
    most_work: int,
    scratch: ItemCounts,
    pairs: Array,
    log_p: Array,
) -> int:
    """List the rules of two items that reach `ceiling`, or that a longer antecedent might bring to.

    A row of `pairs` is the antecedent, the consequent and the positives. `log_p` is infinite where
    it is plainly too high. Returns the number of rows, when there is no room for another
    consequent's, after about `most_work` entries, or at the end.
    """
    n_items, table = len(roles.may_precede), db.log_factorials
    n_pairs = work = 0
    while n_pairs + 2 * n_items <= len(pairs) and work < most_work:
        place = claim(at(next_consequent, 0), 1)
        if place >= len(roles.consequents):
            break
        item, n_seen = roles.consequents[place], 0
        for sign in range(2):
            consequent = item ^ -sign
            right = count_of(db, consequent)
            fewest = fewest_positives(table, right, min_count, ceiling)
            if fewest > right or not roles.may_follow[consequent]:
                continue
            if not n_seen:
                n_seen = _count_with(db, item, scratch)
            # An absence is also met by items that never occur with the item.
            for other in roles.antecedents if sign else scratch.seen[:n_seen]:
                left = count_of(db, other)
                if sign and left < fewest:
                    break
                positives = left - scratch.counts[other] if sign else scratch.counts[other]
                if positives >= fewest and other != item and roles.may_precede[other]:
                    pairs[n_pairs, 0], pairs[n_pairs, 1] = other, consequent
                    pairs[n_pairs, 2], log_p[n_pairs] = positives, inf
                    if least_log_p(table, positives, left - positives, right) <= ceiling:
                        log_p[n_pairs] = fisher_log_p(len(table) - 1, positives, left, right)
                    n_pairs += 1
        for other in scratch.seen[:n_seen]:
            work += scratch.counts[other]
            scratch.counts[other] = 0
    return n_pairs


@inline
def _count_with(db: Database, item: int, scratch: ItemCounts) -> int:
    """Count each item in the baskets that hold `item`. Returns how many are listed as seen."""
    n_items, width = len(db.starts) - 1, db.bitsets.shape[1]
    if len(db.bitsets) == 0:
        chosen = baskets_with(db, item, scratch)
        return count_columns(chosen, n_items, at(scratch.counts, 0), at(scratch.seen, 0))
    own = at(db.bitsets, item * width)
    for other in range(n_items):
        scratch.counts[other] = intersect(None, own, at(db.bitsets, other * width), 0, None, width)
        scratch.seen[other] = other
    return n_items
