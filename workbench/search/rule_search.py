"""Association rules: find the itemsets, pool them with their subsets, and split each one."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from threading import Lock

import numpy as np

from workbench.arrays import Array, contenders, spans
from workbench.counting import count_sets
from workbench.kernels.rule_splitting import (
    MAY_FOLLOW,
    MAY_PRECEDE,
    HashedSets,
    RuleShape,
    best_simpler,
    split,
)
from workbench.measures import rule_measure
from workbench.patterns import RULE_COUNTS, Rows, Sets
from workbench.patterns.ranking import as_scores, rule_order
from workbench.search.collectors import Best, Overflow, expand
from workbench.search.depth_first import find_all, plan_search, run_search
from workbench.search.pool import Pool, with_absences, with_subsets
from workbench.search.query import UNBOUNDED, Query, exact, share
from workbench.threads import parallel_map

_TASK_ITEMS = 1 << 18
_LARGE_POOL = 1 << 23


class RuleSearch:
    """Rules are held as rows of three numbers: their sides' places in a pool, and their count."""

    def __init__(self, query: Query, measure: Callable[..., Array] | None = None) -> None:
        """`measure(n, both, left, right)` gives the column `by`, if that is not a built-in one."""
        self.query, self.db, given = query, query.db, query.parameters
        self.by = given.get("by", "count")
        self.measure = measure or partial(rule_measure, self.by)
        min_confidence = share("min_confidence", given.get("min_confidence", 0))
        self.min_confidence = _next_fraction(min_confidence, max(len(self.db), 1))
        self.min_lift = exact("min_lift", given.get("min_lift", 0))
        self.min_improvement = given.get("min_improvement")
        if self.min_improvement is not None:
            self.min_improvement = share("min_improvement", self.min_improvement)
        self.max_consequent = int(min(given.get("max_consequent", 1), UNBOUNDED))
        self.max_negations = int(given.get("max_negations", 1)) if given.get("negations") else 0
        # What each code may do. Absences count back from the end.
        self.roles = np.zeros(2 * self.db.n_items, np.int64)
        self.sides = {}
        for name, role in ("antecedent", MAY_PRECEDE), ("consequent", MAY_FOLLOW):
            if name in given:
                self.sides[name] = self.db.encode(given[name])
            self.roles[self.sides.get(name, slice(None))] |= role
        excluded = np.array(query.exclude, np.int64)
        self.roles[excluded] = self.roles[~excluded[excluded >= 0]] = 0

    def _itemset_query(self) -> tuple[Query, tuple[int, ...]]:
        """The frequent sets that rules can come from, and the items that they need one of."""
        query, n_items = self.query, self.db.n_items
        longest = query.longest
        if "antecedent" in self.sides:
            longest = min(longest, len(self.sides["antecedent"]) + self.max_consequent)
        present_sides = [side for side in self.sides.values() if min(side, default=0) >= 0]
        any_of: list[int] = min(present_sides, key=len, default=[])
        itemsets = query.but(
            family="frequent",
            shortest=1,
            longest=longest,
            include=tuple(code for code in query.include if code >= 0),
            exclude=tuple(np.flatnonzero(self.roles[:n_items] == 0).tolist()),
            limit=query.effort,
        )
        return itemsets, tuple(any_of)

    def pool_of_data(self, longest: int = UNBOUNDED) -> Pool:
        query, any_of = self._itemset_query()
        query = query.but(longest=min(query.longest, longest))
        if len(any_of) == 1 and not query.include:
            query = query.but(include=any_of)
        # Long rules need few of the short sets, which may be far more numerous.
        skips_short = self.query.shortest > 3 + self.max_negations
        if skips_short:
            query = query.but(shortest=self.query.shortest - self.max_negations)
        plan = plan_search(query, any_of)
        chunks = find_all(query, plan)
        n_sets = sum(chunk.n_sets for chunk in chunks)
        if n_sets > _LARGE_POOL and longest == UNBOUNDED and self.query.top is None:
            # If the shorter sets alone give too many rules, refuse before the rest fill memory.
            n_items = sum(chunk.n_items for chunk in chunks)
            self.split(self.pool_of_data(max(int(n_items / n_sets) - 2, 1)))
        sides, columns = expand(plan.shape, chunks)
        sets, counts = sides["itemset"], columns["count"]
        has_all_subsets = not (any_of or query.include or skips_short)
        if self.max_negations:
            if has_all_subsets:  # The empty set leads to those with no present item.
                sets = Sets.concatenate([sets, Sets.from_lists([[]])])
                counts = np.append(counts, np.int32(len(self.db)))
            sets, counts = with_absences(query, sets, counts, self._absent(), self.max_negations)
        if has_all_subsets:
            nonempty = np.flatnonzero(sets.lengths) if self.max_negations else None
            if nonempty is not None:
                sets, counts = sets.take(nonempty), counts[nonempty]
            return Pool(sets, counts, len(sets), self.db.n_items)
        return self.pool_with_subsets(sets, counts)

    def _absent(self) -> Array:
        """The items whose absence a rule may hold."""
        absent = np.flatnonzero(self.roles[: self.db.n_items - 1 : -1])
        needs = [side for side in self.sides.values() if max(side, default=0) < 0]
        needs += [[code] for code in self.query.include if code < 0]
        if needs and self.max_negations == 1:
            absent = absent[np.isin(~absent, needs[0])]
        return absent

    def pool_of_best(self) -> Pool:
        """The commonest itemsets, as many as it takes for their rules to be the commonest."""
        query, any_of = self._itemset_query()
        plan = plan_search(query.but(shortest=max(self.query.shortest, 2)), any_of)
        size = wanted = self.query.kept or 1
        while True:
            best = Best(plan.shape, query.effort, size)
            run_search(self.db, plan, best, query.threads)
            sides, columns = best.rows()
            sets, counts = sides["itemset"], columns["count"]
            pool = self.pool_with_subsets(sets, counts)
            if len(sets) < size:
                return pool
            if len(rules := self._best(pool, self.split(pool), wanted)) == wanted:
                # No itemset that was left out has an antecedent before the last one's start.
                last = sets[-1].tolist()
                start = last[: max(len(last) - self.max_consequent, 1)]
                left, right = (pool.sets[row].tolist() for row in rules[-1, :2])
                if (-rules[-1, 2], len(left + right), left) < (-counts[-1], len(last), start):
                    return pool
            if size > query.effort:
                raise Overflow
            size = min(4 * size, query.effort + 1)

    def pool_with_subsets(
        self, sets: Sets, counts: Array, count: Callable[[Sets], Array] | None = None
    ) -> Pool:
        usable = np.flatnonzero(self._usable(sets, counts))
        most_dropped = self.max_consequent if self.min_improvement is None else UNBOUNDED
        count = count or partial(count_sets, self.db, threads=self.query.threads)
        return with_subsets(self.query, sets.take(usable), counts[usable], most_dropped, count)

    def _usable(self, sets: Sets, counts: Array) -> Array:
        """Which itemsets may be split into rules."""
        query = self.query
        usable = query.but(shortest=max(query.shortest, 2)).admits(sets)
        usable &= counts >= query.least_count
        if sets.items.min(initial=0) < 0:
            n_absent = sets.sum(sets.items < 0)
            usable &= (n_absent <= self.max_negations) & (n_absent < sets.lengths)
        return usable

    def split(self, pool: Pool) -> list[Array]:
        """The pool's rules, in batches. A top search drops those that cannot be among the best."""
        lengths, kept = pool.sets.lengths, self.query.kept
        rows = np.flatnonzero(self._usable(pool.sets, pool.counts)[: pool.n_whole])
        hashed, found, lock = pool.hashed, list[Array](), Lock()

        def work(task: slice) -> None:
            for candidates in self._confident_rules(hashed, rows[task], lengths[rows[task]]):
                rules = self._screened(pool, candidates)
                with lock:
                    found.append(rules)
                    n_found = sum(map(len, found))
                    if kept is None and n_found > self.query.limit:
                        raise Overflow
                    if kept and n_found > 2 * kept + _TASK_ITEMS:
                        found[:] = [self._best(pool, found, kept)]

        parallel_map(work, spans(lengths[rows], _TASK_ITEMS), self.query.threads, "Making rules")
        return found

    def _confident_rules(self, pool: HashedSets, rows: Array, lengths: Array) -> Iterator[Array]:
        shape = RuleShape(self.roles, self.max_consequent)
        scratch = np.empty(2 * lengths.max() + 2, np.int64)
        most_antecedents = self._most_antecedents(pool.counts[rows])
        room = lengths.sum() + 1
        while len(rows):
            out = np.empty((room, 3), np.int32)
            n_done, size = split(pool, shape, rows, most_antecedents, scratch, out)
            if not n_done:  # One set has more rules than there is room for.
                if room > self.query.effort:
                    raise Overflow
                room *= 4
            rows, most_antecedents = rows[n_done:], most_antecedents[n_done:]
            yield out[:size] if 2 * size > len(out) else out[:size].copy()

    def _most_antecedents(self, counts: Array) -> Array:
        """For each rule count, the greatest antecedent count that leaves the rule confident."""
        p, q = self.min_confidence.as_integer_ratio()
        if not p:
            return np.full(len(counts), len(self.db))
        most = counts.astype(np.int64) * q // p
        return np.minimum(most, len(self.db))

    def _screened(self, pool: Pool, rules: Array) -> Array:
        if self.min_lift:
            both, left, right = _counts(pool, rules)
            rules = rules[_at_least(both * len(self.db), left * right, self.min_lift)]
        if self.min_improvement is not None:
            both, left, _ = _counts(pool, rules)
            simpler = np.empty((2, len(rules)), np.int64)
            best_simpler(pool.hashed, rules, len(self.db), simpler)
            gain = both * simpler[1] - simpler[0] * left
            rules = rules[(gain > 0) & _at_least(gain, left * simpler[1], self.min_improvement)]
        return rules

    def _best(self, pool: Pool, batches: list[Array], n: int) -> Array:
        """The first n rules, in the order of a result."""
        rules = np.concatenate([np.empty((0, 3), np.int32), *batches])
        scores = rules[:, 2]
        if self.by != "count":
            scores = as_scores(self.by, self.measure(len(self.db), *_counts(pool, rules)))
        if n < len(rules):
            kept = contenders(scores, n)
            rules, scores = rules[kept], scores[kept]
        ranks = [pool.sets.take(rules[:, side]).label_ranks(distinct=True) for side in (0, 1)]
        lengths = pool.sets.lengths.astype(np.int32)
        sizes = lengths[rules[:, 0]] + lengths[rules[:, 1]]
        return rules.take(rule_order(scores, rules[:, 2], sizes, ranks)[:n], axis=0)

    def rows(self, pool: Pool, batches: list[Array], n: int) -> Rows:
        rules = self._best(pool, batches, n)
        counts = _counts(pool, rules)
        columns = dict(zip(RULE_COUNTS, counts, strict=True))
        if self.by != "count":
            columns[self.by] = self.measure(len(self.db), *counts)
        sides = {
            "antecedent": pool.sets.take(rules[:, 0]),
            "consequent": pool.sets.take(rules[:, 1]),
        }
        return Rows(sides, columns)


def _counts(pool: Pool, rules: Array) -> tuple[Array, Array, Array]:
    counts = rules[:, 2], pool.counts[rules[:, 0]], pool.counts[rules[:, 1]]
    both, left, right = (column.astype(np.int64) for column in counts)
    return both, left, right


def _next_fraction(value: Fraction, most: int) -> Fraction:
    """The least fraction from `value` up whose denominator is at most `most`.

    No confidence lies between the two, and with this one the products fit 64 bits.
    """
    nearest = value.limit_denominator(most)
    if nearest >= value:
        return nearest
    # Its neighbour c/d in the Farey sequence has bc - ad = 1, and the greatest such d.
    a, b = nearest.as_integer_ratio()
    d = most - (most + pow(a, -1, b)) % b
    return Fraction((1 + a * d) // b, d)


def _at_least(above: Array, below: Array, threshold: Fraction) -> Array:
    """Whether each ratio reaches the threshold. Near-ties are settled in Python's integers."""
    ratio = above / below
    reaches = ratio >= float(threshold)
    near = np.flatnonzero(np.abs(ratio - float(threshold)) <= 1e-12 * float(threshold))
    p, q = threshold.as_integer_ratio()
    reaches[near] = above[near].astype(object) * q >= below[near].astype(object) * p
    return reaches
