"""Finds the best itemsets that are productive and not redundant, on threads."""

from collections.abc import Iterator
from threading import Lock

import numpy as np

from workbench.arrays import Array, contenders, offsets
from workbench.kernels.machine import LANES, aligned_words
from workbench.kernels.productive_search import (
    EXTENSION,
    FRAME,
    GOAL,
    PROGRESS,
    Problem,
    Workspace,
    search_productive,
)
from workbench.kernels.projection import new_buffer
from workbench.kernels.splits import LONGEST, VERDICT
from workbench.measures.productivity import SplitTests, least_scores
from workbench.patterns import Sets
from workbench.search.collectors import Overflow
from workbench.search.query import Query
from workbench.threads import drive

# Short sets are searched first, so that the floor is high before the search goes deep.
_LONGEST_BY_PASS = 2, 4, LONGEST
_SLICE_WORK = 50_000_000  # Words read between pauses: some milliseconds.
_WORK_PER_SET = 2_000  # A query's effort is a number of sets. Each entry of the data adds one.
_SLACK = 1e-12  # The kernel's floor is this much too low, so that rounding loses no tie.


def best_productive_sets(query: Query, tests: SplitTests, by: str) -> tuple[Sets, Array]:
    """The `top` best that have `min_length` and `include`, in order, with their verdicts."""
    db, best = query.db, _Best(query, tests, by)
    order = np.argsort(-db.item_counts, kind="stable")
    # Common items can have the most leverage, and rare ones the most lift.
    roots = order[::-1].copy() if by == "lift" else order
    if query.include:
        roots = order[np.isin(order, query.include)][-1:]
        order = np.concatenate([order[order != roots[0]], roots])
    rank = np.argsort(order)
    shortest = max(query.shortest, len(query.include))

    for longest in _LONGEST_BY_PASS:
        if longest < shortest and longest < LONGEST:
            continue
        problem = Problem(
            indptr=db.indptr,
            indices=db.indices,
            item_counts=db.item_counts,
            order=order,
            rank=rank,
            ceilings=tests.lenient_ceilings,
            roots=roots,
            next_root=np.zeros(1, np.int64),
            is_cut_short=np.zeros(db.n_items, np.bool_),
        )
        _run_pass(problem, (by == "lift", 0, shortest, longest), best, query.threads)
        roots, shortest = roots[problem.is_cut_short[roots]], longest + 1
        if not len(roots):
            return best.in_order()
    raise Overflow


class _Best:
    """Keeps the best sets that the threads find. `floor` is the score that another must reach."""

    def __init__(self, query: Query, tests: SplitTests, by: str) -> None:
        self.query, self.tests, self.by, self.size = query, tests, by, query.kept or 0
        self.floor, self._work, self._lock = -1.0, 0, Lock()
        self._found, self._verdicts = np.empty((0, LONGEST + 1), np.int32), np.empty(0, VERDICT)

    def add(self, found: Array, verdicts: Array, work: int) -> None:
        """A row of `found` is a length, then items."""
        wanted = self.tests.are_productive(verdicts, found[:, 0])
        for item in self.query.include:
            wanted &= ((found[:, 1:] == item) & _in_use(found)).any(axis=1)
        with self._lock:
            self._work += work
            if self._work > (self.query.effort + len(self.query.db.indices)) * _WORK_PER_SET:
                raise Overflow
            if not wanted.any():
                return
            verdicts = np.concatenate([self._verdicts, verdicts[wanted]])
            scores = least_scores(verdicts, self.by)
            kept = contenders(scores, self.size)
            self._found = np.concatenate([self._found, found[wanted]])[kept]
            self._verdicts = verdicts[kept]
            if len(kept) >= self.size:
                self.floor = float(scores[kept].min())

    def in_order(self) -> tuple[Sets, Array]:
        in_use = _in_use(self._found)
        items = np.sort(np.where(in_use, self._found[:, 1:], self.query.db.n_items), axis=1)
        sets = Sets(offsets(self._found[:, 0]), items[in_use])
        order = sets.best_first(least_scores(self._verdicts, self.by))[: self.size]
        return sets.take(order), self._verdicts[order]


def _in_use(found: Array) -> Array:
    return np.arange(LONGEST) < found[:, :1]


def _run_pass(
    problem: Problem, goal: tuple[bool, int, int, int], best: _Best, threads: int
) -> None:
    n_workers = max(1, min(threads, len(problem.roots)))
    workers = [_work(problem, np.array([goal], GOAL), best) for _ in range(n_workers)]
    drive(workers, "Mining", lambda: (problem.next_root[0] - n_workers) / (len(problem.roots) or 1))


def _work(problem: Problem, goal: Array, best: _Best) -> Iterator[None]:
    """One thread's share of a pass, a slice at a time."""
    space, tester = _new_workspace(problem), best.tests.new_tester()
    progress = np.zeros(1, PROGRESS)
    progress["depth"] = -1
    room = min(max(best.size // 2, 128), 1 << 16)
    found, verdicts = np.empty((room, LONGEST + 1), np.int32), np.empty(room, VERDICT)
    while not progress["finished"][0]:
        goal["floor"] = best.floor - abs(best.floor) * _SLACK
        progress["n_found"] = progress["work"] = 0
        search_productive(problem, goal, space, tester, progress, found, verdicts, _SLICE_WORK)
        n_found = progress["n_found"][0]
        best.add(found[:n_found], verdicts[:n_found], int(progress["work"][0]))
        yield


def _new_workspace(problem: Problem) -> Workspace:
    n_items = len(problem.order)
    widths = problem.item_counts[problem.roots] // 64 + LANES  # At least a whole number of vectors.
    return Workspace(
        path=np.empty(LONGEST + 1, np.int32),
        frames=np.empty(LONGEST, FRAME),
        extensions=np.empty((LONGEST, n_items), EXTENSION),
        item_of=np.empty(n_items, np.int32),
        column_of=np.full(n_items, -1),
        matrix=aligned_words(np.max(widths * problem.rank[problem.roots], initial=0)),
        bitsets=aligned_words((LONGEST + 1) * LONGEST * np.max(widths, initial=0)),
        pair_counts=np.zeros(n_items + 1, np.int64),
        ranks_met=np.zeros(n_items // 64 + 1, np.int64),
        seen=np.empty(n_items + 1, np.int64),
        buffer=new_buffer(n_items),
    )
