"""Finds the most significant non-redundant rules, in passes over ever longer antecedents.

A pass knows all the shorter rules that matter, so it can tell at once whether a rule is redundant.
Each rule that it lists lowers the ceiling on log p for the rest of the search.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from inspect import unwrap
from math import log1p

import numpy as np

from workbench.arrays import Array, run_bounds, sorted_positions
from workbench.counting.vertical import bitset_width, vertical_layout
from workbench.kernels.dependency_pairs import Database, ItemCounts, Roles, promising_pairs
from workbench.kernels.dependency_search import (
    N_FOUND,
    WORK,
    Found,
    Known,
    Pairs,
    Plan,
    Stack,
    known_key,
    new_state,
    search_pass,
)
from workbench.kernels.fisher import log_factorials, rounding_error
from workbench.kernels.machine import aligned_words
from workbench.kernels.projection import new_buffer
from workbench.patterns import Rows, Sets
from workbench.search.collectors import Overflow
from workbench.search.dependency_ranking import Ranking, beat_every_part, rule_rows
from workbench.threads import drive
from workbench.transactions import Transactions

_SLICE_WORK = 20_000_000  # Words of bitsets between pauses: some milliseconds.
_WORK_PER_SET = 2_000  # What a query's effort, which counts sets, allows in words.
_PASSES_OVER_DATA = 5_000  # Large data is allowed this much more work for each entry.
_DENSE = 0.1  # With this share of the items in a basket, whole bitsets beat reading rows.
_LONGEST_ANTECEDENT = 64
_BATCH = 1024  # Rules that a worker may find before it lowers the ceiling.
_LARGEST_BATCH = 1 << 16


class TooLong(Overflow):
    """The search passed its effort, having finished the antecedents of up to `size` items."""

    def __init__(self, size: int) -> None:
        self.size = size


@dataclass(frozen=True)
class Goal:
    """Which rules to search. `may_follow` is indexed by code, and `may_precede` by item.

    `longest` bounds the antecedent. `is_listed` picks the rules that count towards `top`, and
    towards `limit`, past which the search gives up.

    With a `required` code only the rules that hold it are searched. Some of those found may then be
    redundant, because of a part of their antecedent that lacks it: see `are_sound`.
    """

    may_precede: Array
    may_follow: Array
    is_listed: Callable[[Rows], Array]
    top: int
    max_log_p: float
    longest: int
    limit: int
    effort: int
    threads: int
    min_count: int = 1
    min_antecedent_count: int = 1
    required: int | None = None


class DependencySearch:
    """One search. `kernels.dependency_search` says what its pairs, tasks and roots are."""

    def __init__(self, db: Transactions, goal: Goal) -> None:
        self.db, self.goal = db, goal
        self.is_dense = len(db.indices) > _DENSE * len(db) * db.n_items
        vertical = vertical_layout(db, np.arange(db.n_items if self.is_dense else 0))
        table = log_factorials(len(db))
        self.arrays = Database(
            db.indptr, db.indices, vertical.starts, vertical.baskets, vertical.bits, table
        )
        error = unwrap(rounding_error)(table)  # Python cannot call a compiled step.
        # A positive dependence has p at most 1 - 1/n, so the many rules above that do not matter.
        ceiling = min(goal.max_log_p, log1p(-1 / (len(db) + 2)))
        self.ranking = Ranking(len(db), error, ceiling, goal.top, goal.limit, goal.is_listed)
        # A required item counts as the rarest, so that it is the root of every antecedent with it.
        is_required = np.arange(db.n_items) == goal.required
        self.rank = np.argsort(np.lexsort((db.item_counts, ~is_required)))
        self.work_left = goal.effort * _WORK_PER_SET + len(db.indices) * _PASSES_OVER_DATA

    @property
    def ceiling(self) -> float:
        return self.ranking.ceiling + self.ranking.error

    def run(self) -> Rows:
        """The listed rules, best first."""
        pairs = self._first_pass()
        tasks = np.flatnonzero(self._has_required(pairs.item, pairs.consequent))
        looks_ahead = False
        for size in range(2, min(self.goal.longest, _LONGEST_ANTECEDENT) + 1):
            if not len(tasks):
                break
            deepest = min(self.goal.longest, _LONGEST_ANTECEDENT) if looks_ahead else size
            pairs.is_unfinished[:] = size == self.goal.longest
            self._later_pass(pairs, tasks, size, deepest)
            tasks = tasks[pairs.is_unfinished[tasks]]
            # Once few rules are new, the ceiling is near its last value, and most tasks can end.
            lengths = self.ranking.held().sides["antecedent"].lengths
            looks_ahead = 20 * int(np.count_nonzero(lengths == size)) < len(lengths)
        if len(tasks) and self.goal.longest > _LONGEST_ANTECEDENT:
            raise TooLong(_LONGEST_ANTECEDENT)
        return self.ranking.listed()

    def are_sound(self, rules: Rows) -> Array:
        """Which of the rules that `run` gave are not redundant after all."""
        if self.goal.required is None:
            return np.ones(rules.n_rows, np.bool_)
        return beat_every_part(self.db, rules, self.ranking.error)

    def _has_required(self, items: Array, consequents: Array) -> Array:
        required = self.goal.required
        return (items == required) | (consequents == required) | (required is None)

    def _first_pass(self) -> Pairs:
        """Rank the rules of two items, and list the pairs that longer rules can be made of."""
        db, goal, next_consequent = self.db, self.goal, np.zeros(1, np.int64)
        by_count = np.argsort(-db.item_counts, kind="stable")
        may_follow = (goal.may_follow | goal.may_follow[::-1])[: db.n_items]
        antecedents = by_count[goal.may_precede[by_count]]
        consequents = by_count[may_follow[by_count]]
        # A required item's own pairs come first, since only they lower the ceiling.
        consequents = consequents[np.argsort(consequents != goal.required, kind="stable")]
        roles = Roles(goal.may_precede, goal.may_follow, antecedents, consequents)
        promising = [(np.empty((0, 3), np.int64), np.empty(0))]

        def worker() -> Iterator[None]:
            scratch, batch = self._item_counts(), _BATCH
            while next_consequent[0] < len(consequents):
                pairs = np.empty((2 * db.n_items + batch, 3), np.int64)
                log_p = np.empty(len(pairs))
                limits = goal.min_count, self.ceiling, next_consequent, _SLICE_WORK
                size = promising_pairs(self.arrays, roles, *limits, scratch, pairs, log_p)
                kept = self._rank_pairs(pairs[:size], log_p[:size])
                if goal.longest > 1:
                    promising.append((pairs[kept], log_p[kept]))
                    if sum(len(log_p) for _, log_p in promising) > goal.effort:
                        raise TooLong(1)
                batch = min(2 * batch, _LARGEST_BATCH)
                yield

        workers = [worker() for _ in range(goal.threads)]
        drive(workers, "Testing pairs", lambda: next_consequent[0] / max(len(consequents), 1))
        pairs, log_p = map(np.concatenate, zip(*promising, strict=True))
        order = sorted_positions(pairs[:, 1] + db.n_items, self.rank[pairs[:, 0]])
        item, consequent, positives = np.ascontiguousarray(pairs[order].T)
        bounds = run_bounds(consequent)
        stop = np.repeat(bounds[1:], np.diff(bounds))
        return Pairs(item, consequent, positives, log_p[order], stop, np.zeros(len(item), np.bool_))

    def _rank_pairs(self, pairs: Array, log_p: Array) -> Array:
        """Returns the rows that can be part of a longer rule."""
        item, consequent, positives = pairs.T
        left = self.db.item_counts[item]
        is_common = left >= self.goal.min_antecedent_count
        is_wanted = is_common & self._has_required(item, consequent)
        rows = np.flatnonzero(is_wanted & (log_p <= self.ceiling))
        counts = [positives[rows], left[rows], self.db.counts_of(consequent[rows])]
        antecedents = Sets.from_matrix(item[rows, None])
        self.ranking.add(rule_rows(antecedents, consequent[rows], counts, log_p[rows]))
        return np.flatnonzero(is_common & (positives < left))

    def _later_pass(self, pairs: Pairs, tasks: Array, size: int, deepest: int) -> None:
        """Rank the rules with `size` items on the left, taking the commonest roots first."""
        goal, known = self.goal, self._known()
        tasks = tasks[sorted_positions(self.db.n_items - self.rank[pairs.item[tasks]])]
        starts = run_bounds(pairs.item[tasks])
        rank = np.full(self.db.n_items, -1)
        rank[pairs.item] = self.rank[pairs.item]
        minima = goal.min_count, goal.min_antecedent_count
        plan = Plan(tasks, starts, np.zeros(1, np.int64), rank, size, deepest, *minima)

        def worker() -> Iterator[None]:
            scratch, stack = self._item_counts(), self._stack(pairs, plan)
            room = stack.item.shape[1] + _BATCH
            antecedents, rules = np.empty((room, size), np.int64), np.empty((room, 3), np.int64)
            found, is_over = Found(antecedents, rules, np.empty(room), np.empty(room)), False
            while not is_over:
                given = self.arrays, pairs, plan, known, self.ceiling, _SLICE_WORK
                is_over = search_pass(*given, scratch, stack, found)
                if n_found := stack.state[N_FOUND]:
                    self._rank_found(Found(*(array[:n_found] for array in found)))
                self.work_left -= stack.state[WORK]
                if self.work_left < 0:
                    raise TooLong(size - 1)
                yield

        workers = [worker() for _ in range(min(goal.threads, len(starts) - 1))]
        drive(workers, f"Rules of {size + 1} items", lambda: plan.next_root[0] / len(starts))

    def _rank_found(self, found: Found) -> None:
        consequent, positives, negatives = found.rules.T
        counts = [positives, positives + negatives, self.db.counts_of(consequent)]
        antecedents = Sets.from_matrix(np.sort(found.antecedents, axis=1))
        self.ranking.add(rule_rows(antecedents, consequent, counts, found.log_p), found.bar)

    def _known(self) -> Known:
        held = self.ranking.held()
        antecedents = held.sides["antecedent"]
        rules = np.repeat(np.arange(len(antecedents)), antecedents.lengths)
        keys = known_key(held.sides["consequent"].items[rules], antecedents.items)
        # The pairs carry their own values.
        entries = np.flatnonzero(antecedents.lengths[rules] > 1)
        entries = entries[np.argsort(keys[entries])]
        items = antecedents.indptr, antecedents.items
        return Known(keys[entries], rules[entries], *items, held.columns["log_p"])

    def _item_counts(self) -> ItemCounts:
        counts, seen = np.zeros((2, self.db.n_items + 1), np.int64)
        return ItemCounts(counts, seen, new_buffer(self.db.n_items))

    def _stack(self, pairs: Pairs, plan: Plan) -> Stack:
        """Sized for the worst case. Only the part that is used takes memory."""
        n_items, depths = self.db.n_items, plan.deepest + 1
        shape = depths, (pairs.stop[plan.tasks] - plan.tasks).max()
        width = bitset_width(len(self.db))
        if self.is_dense:
            matrix, column = self.arrays.bitsets.ravel(), np.arange(n_items)
        else:
            roots = pairs.item[plan.tasks[plan.starts[:-1]]]
            n_columns = n_items - self.rank[roots] + np.diff(plan.starts)
            widths = np.array(
                [bitset_width(count) for count in self.db.item_counts[roots].tolist()]
            )
            matrix, column = aligned_words((n_columns * widths).max()), np.full(n_items, -1)
        return Stack(
            state=new_state(width),
            path=np.empty(depths, np.int64),
            n_extensions=np.empty(depths, np.int64),
            cursor=np.empty(depths, np.int64),
            order=np.empty(shape, np.int64),
            item=np.empty(shape, np.int64),
            negatives=np.empty(shape, np.int64),
            bar=np.empty(shape),
            floor=np.empty(shape, np.int64),
            bitsets=aligned_words(2 * depths * width),
            matrix=matrix,
            column=column,
            is_on_path=np.zeros(n_items, np.bool_),
            bar_of_item=np.zeros(n_items),
        )
