"""Holds the best dependencies found so far, and settles near ties in exact arithmetic."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import comb, log
from threading import Lock

import numpy as np

from workbench.arrays import Array, descending_ranks, sorted_positions
from workbench.counting import count_sets
from workbench.measures import contingency
from workbench.patterns import RULE_COUNTS, Rows, Sets
from workbench.search.collectors import Overflow
from workbench.transactions import Transactions

_EXACT_MARGIN = 500  # Tables whose margins are all larger would take long to sum exactly.


def rule_rows(antecedents: Sets, consequents: Array, counts: list[Array], log_p: Array) -> Rows:
    """`counts` are those of both sides, of the antecedent and of the consequent."""
    sides = {"antecedent": antecedents, "consequent": Sets.from_matrix(consequents[:, None])}
    return Rows(sides, dict(zip(RULE_COUNTS, counts, strict=True)) | {"log_p": log_p})


class Ranking:
    """Rules that no part of their antecedent matches, down to the last of the `top` listed ones.

    Some are held but not listed, such as a pair in its less confident direction. They still make
    longer rules redundant. `ceiling` is the highest log p that is still of interest.
    """

    def __init__(
        self,
        n_baskets: int,
        error: float,
        ceiling: float,
        top: int,
        limit: int,
        is_listed: Callable[[Rows], Array],
    ) -> None:
        """Two values of log p that are within `error` of each other may be equal."""
        self.n_baskets, self.error, self.ceiling = n_baskets, error, ceiling
        self.top, self.limit, self.is_listed = top, limit, is_listed
        self._max_log_p = ceiling
        none = np.empty(0, np.int64)
        self._held = rule_rows(Sets.from_lists([]), none, [none] * 3, np.empty(0))
        self._waiting: list[Rows] = []
        self._lock = Lock()

    def add(self, rules: Rows, bars: Array | None = None) -> None:
        """`bars` gives the least log p among the rules with part of each one's antecedent."""
        with self._lock:
            log_p = rules.columns["log_p"]
            is_kept = log_p <= self.ceiling + self.error
            if bars is not None:
                for row in np.flatnonzero(is_kept & (log_p >= bars - self.error)).tolist():
                    is_kept[row] = not self._is_redundant(rules, row)
            self._waiting.append(rules.take(np.flatnonzero(is_kept)))
            # Merging copies all that is held, so it waits until there is enough to add.
            if 4 * sum(part.n_rows for part in self._waiting) > self._held.n_rows:
                self._merge()

    def held(self) -> Rows:
        """Every rule that may make a longer one redundant, in no fixed order."""
        self._merge()
        return self._held

    def listed(self) -> Rows:
        """The answer, best first."""
        held = self.held()
        rules = held.take(np.flatnonzero(self.is_listed(held)))
        order, log_p = self._order(rules)
        settled = Rows(rules.sides, rules.columns | {"log_p": log_p})
        return settled.take(order[log_p[order] <= self._max_log_p])

    def _merge(self) -> None:
        if not self._waiting:
            return
        rules, self._waiting = Rows.concatenate([self._held, *self._waiting]), []
        log_p, is_listed = rules.columns["log_p"], self.is_listed(rules)
        n_listed = int(np.count_nonzero(is_listed))
        if min(n_listed, self.top) > self.limit:
            raise Overflow
        if n_listed >= self.top:
            cut = np.partition(log_p[is_listed], self.top - 1)[self.top - 1]
            self.ceiling = min(self.ceiling, cut)
            is_kept = log_p <= cut + self.error
            if excess := np.count_nonzero(is_listed & is_kept) - self.top:
                tied = np.flatnonzero(is_kept & (log_p >= cut - self.error))
                tied = tied[self._order(rules.take(tied))[0]]
                is_kept[tied[np.flatnonzero(is_listed[tied])[-excess] :]] = False
            rules = rules.take(np.flatnonzero(is_kept))
        self._held = rules

    def _order(self, rules: Rows) -> tuple[Array, Array]:
        """Positions by p, then length, then labels; and log p, made exact where it nearly ties."""
        log_p = rules.columns["log_p"].copy()
        distinct = np.unique(log_p)
        close = np.flatnonzero(np.diff(distinct) <= self.error)
        for row in np.flatnonzero(np.isin(log_p, [distinct[close], distinct[close + 1]])).tolist():
            log_p[row] = _settled(self.n_baskets, rules, row)
        antecedents, consequents = rules.sides["antecedent"], rules.sides["consequent"].items
        order = sorted_positions(
            descending_ranks(-log_p),
            antecedents.lengths,
            antecedents.label_ranks(),
            2 * np.maximum(consequents, ~consequents) + (consequents < 0),
        )
        return order, log_p

    def _is_redundant(self, rules: Rows, row: int) -> bool:
        """Whether a rule with nearly the same p has part of its antecedent, and is as good."""
        held, antecedent = self._held, set(rules.sides["antecedent"][row].tolist())
        is_rival = held.sides["consequent"].items == rules.sides["consequent"][row][0]
        is_rival &= np.abs(held.columns["log_p"] - rules.columns["log_p"][row]) <= 2 * self.error
        return any(
            set(held.sides["antecedent"][rival].tolist()) < antecedent
            and _settled(self.n_baskets, held, rival) <= _settled(self.n_baskets, rules, row)
            for rival in np.flatnonzero(is_rival).tolist()
        )


def beat_every_part(db: Transactions, rules: Rows, error: float) -> Array:
    """Which rules have a lower p than each part of their antecedent, by counting those parts."""
    antecedents, consequents = rules.pattern_sides
    beats = np.ones(rules.n_rows, np.bool_)
    for rows, matrix in antecedents.by_length():
        length = matrix.shape[1]
        # The largest parts are the likeliest to be as good, and few rules get past them.
        for size in range(length - 1, 0, -1):
            is_open, places = beats[rows], list(combinations(range(length), size))
            if not is_open.any():
                break
            parts = matrix[is_open][:, places].reshape(-1, size)
            owners = np.repeat(rows[is_open], len(places))
            following = consequents.items[owners]
            both = count_sets(db, Sets.from_matrix(np.column_stack([parts, following])))
            counts = [both, count_sets(db, Sets.from_matrix(parts)), db.counts_of(following)]
            log_p = contingency.log_p_value(contingency.tables(len(db), *counts))
            simpler = rule_rows(Sets.from_matrix(parts), following, counts, log_p)
            margin = log_p - rules.columns["log_p"][owners]
            for part in np.flatnonzero(np.abs(margin) <= error).tolist():
                own_log_p = _settled(len(db), rules, owners[part])
                margin[part] = _settled(len(db), simpler, part) - own_log_p
            beats[owners[margin <= 0]] = False
    return beats


def _settled(n_baskets: int, rules: Rows, row: int) -> float:
    """One rule's log p, exact if that is quick."""
    exact = _exact_log_p(n_baskets, *(int(rules.columns[name][row]) for name in RULE_COUNTS))
    return rules.columns["log_p"][row] if exact is None else exact


@lru_cache(maxsize=1 << 16)
def _exact_log_p(n: int, both: int, left: int, right: int) -> float | None:
    """Fisher's log p from a fraction, so that equal values tie. None if that would take long."""
    if min(left, right) > min(n - left, n - right):
        # The baskets with neither side give the same test, with smaller numbers.
        both, left, right = n - left - right + both, n - left, n - right
    left, right = sorted([left, right])
    if left > _EXACT_MARGIN:
        return None
    ways = term = comb(right, both) * comb(n - right, left - both)
    for k in range(both, left):
        term = term * (right - k) * (left - k) // ((k + 1) * (n - right - left + k + 1))
        ways += term
    p = Fraction(ways, comb(n, left))
    return log(p.numerator) - log(p.denominator)
