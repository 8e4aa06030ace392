"""Plans a depth-first search, and runs it on threads."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial, singledispatch

import numpy as np

from workbench.arrays import Array
from workbench.kernels.conditional_database import (
    CLOSED,
    FREQUENT,
    MAXIMAL,
    NEVER,
    Table,
    build_top,
)
from workbench.kernels.eclat import RECORD_STEPS, eclat
from workbench.kernels.machine import aligned_words
from workbench.kernels.projection import new_buffer
from workbench.kernels.records import new_records
from workbench.kernels.row_extension import CACHED_INTS
from workbench.kernels.search_state import Goal, Job, Progress, RowSpace, Stack
from workbench.search.collectors import (
    CHUNK_INTS,
    SLICE_WORK,
    Chunk,
    Collector,
    Cutoff,
    Shape,
    keep_all,
)
from workbench.search.query import Query
from workbench.threads import drive
from workbench.transactions import Transactions

_FAMILIES = {"frequent": FREQUENT, "closed": CLOSED, "maximal": MAXIMAL}
_FIRST_ARENA_SIZE = 1 << 17
_FIRST_SELECTIVE_WORK = 10_000
_PART_SIZES = 32, 64, 128  # Items in the parts of the data on which the limit is checked.


@dataclass(frozen=True)
class Plan:
    """What to search. A set's root is the first of its items in `order`.

    `order` lists `n_excluded` items that may not be added, and then the candidates. Only sets
    whose root is among `roots` are found, and only baskets that hold all of `required` are read.
    """

    family: str
    min_count: int
    shape: Shape
    order: Array
    n_excluded: int
    roots: Array
    required: tuple[int, ...]


def plan_search(query: Query, any_of: tuple[int, ...] = ()) -> Plan:
    """Rare items go first, which keeps tables small. `any_of` asks for sets with one of these."""
    counts = query.db.item_counts
    # Roots are searched from the end, so ties are met in label order, as a top search wants.
    order = np.argsort(-counts, kind="stable")[::-1]
    order = order[counts[order] >= query.least_count]
    is_excluded = np.isin(order, query.exclude)
    # Closed and maximal sets are still judged against the excluded items.
    excluded = order[is_excluded] if query.family != "frequent" else order[:0]
    roots = order = order[~is_excluded]
    if needed := query.include or any_of:
        is_needed = np.isin(order, needed)
        roots = order[is_needed]
        order = np.concatenate([roots, order[~is_needed]])
    if query.include:  # The first is the root of every set, unless one of them is too rare.
        roots = roots[:1] if len(roots) == len(query.include) else roots[:0]
    order = np.concatenate([excluded, order])
    shape = Shape(max(query.shortest, len(query.include)), query.longest, len(order))
    return Plan(query.family, query.least_count, shape, order, len(excluded), roots, query.include)


def find_all(query: Query, plan: Plan) -> list[Chunk]:
    """Every set of the plan, in compact form."""
    search = partial(run_search, query.db, plan, threads=query.threads)
    return keep_all(plan.shape, query.limit, search, partial(_check_limit_on_parts, query, plan))


def _check_limit_on_parts(query: Query, plan: Plan) -> None:
    """Raise `Overflow` if a few items alone give more closed or maximal sets than the limit.

    Cutting the data down to some items, or to the baskets that hold some others, never adds to
    the number of such sets. And with few items, each set costs far less to find.
    """
    db, commonest = query.db, plan.order[::-1].tolist()
    sizes = [size for size in _PART_SIZES if 4 * size <= len(commonest)]
    applies = plan.family != "frequent" and not query.is_constrained
    if not (applies and sizes and isinstance(db, Transactions)):
        return

    def is_too_rare(n_items: int) -> bool:
        return db.count(db.decode(commonest[:n_items])) < plan.min_count

    # Fix the commonest items, until about half of the next ones still fit in a frequent set with
    # them. That is where sets are most numerous.
    n_fitting = bisect_left(range(len(commonest)), True, key=is_too_rare)
    for n_free in sizes:
        n_fixed = max(n_fitting - n_free // 2, 0)
        free = np.array(commonest[n_fixed : n_fixed + n_free][::-1])
        part = replace(plan, order=free, roots=free, required=tuple(commonest[:n_fixed]))
        run_search(db, part, Collector(plan.shape, query.limit), query.threads)


@singledispatch
def run_search(db: object, plan: Plan, collector: Collector, threads: int) -> None:
    """Give the plan's sets to the collector. Each kind of database registers its own way."""
    raise ValueError(f"Mining needs baskets, and {db!r} holds none.")


@run_search.register
def _search_here(db: Transactions, plan: Plan, collector: Collector, threads: int) -> None:
    rows, counts = np.arange(len(db), dtype=np.int32), db.item_counts
    if plan.required:
        rows = rows[db.matches(db.decode(plan.required))]
        counts = db.take(rows).item_counts
    is_frequent = counts[plan.order] >= plan.min_count
    items = plan.order[is_frequent]
    column_of = np.full(db.n_items, -1)
    column_of[items] = np.arange(len(items))
    # The commonest root goes first: its sets raise the floor soonest, and small roots end the run.
    roots = column_of[plan.roots[::-1]]
    roots = roots[roots >= 0]
    if not len(roots):
        return

    tops, top = new_records(Table)
    top.n_columns = top.n_slots = top.items = len(items)
    top.n_excluded = int(np.count_nonzero(is_frequent[: plan.n_excluded]))
    top.cursor, top.merge_at = -1, NEVER
    keys_and_items = np.concatenate([counts[items] << 32 | np.arange(len(items)), items])
    buffer, family = new_buffer(db.n_items), _FAMILIES[plan.family]

    def build(ints: Array, words: Array) -> tuple[int, int]:
        return build_top(tops, ints, words, db.indptr, db.indices, rows, column_of, buffer, family)

    n_ints, n_words = build(np.empty(0, np.int32), keys_and_items)
    top_ints, top_words = np.empty(n_ints, np.int32), _enlarged(keys_and_items, n_words)
    build(top_ints, top_words)

    may_omit = np.full(db.n_items, -1 if family == FREQUENT else 0)
    may_omit[list(plan.required)] = 0
    job = Job(roots, np.zeros(1, np.int64), may_omit, top_words)
    n_workers = min(threads, len(roots))
    workers = [_Worker(plan, job, tops, top_ints).run(collector) for _ in range(n_workers)]
    drive(workers, "Mining", lambda: (job.next_root[0] - n_workers) / len(roots))


class _Worker:
    """One thread's share of a search, and the memory that it works in."""

    def __init__(self, plan: Plan, job: Job, tops: Array, top_ints: Array) -> None:
        n_columns = int(tops["n_columns"][0])
        goals, self.goal = new_records(Goal)
        self.goal.family, self.goal.min_count = _FAMILIES[plan.family], plan.min_count
        self.goal.shortest, self.goal.longest = plan.shape.shortest, plan.shape.longest
        progresses, self.progress = new_records(Progress)
        tables, _ = new_records(Table, n_columns + 2)
        tables[:1] = tops

        self.job, self.chunk_ints = job, CHUNK_INTS + 2 * n_columns
        words, path = aligned_words(_FIRST_ARENA_SIZE), np.zeros(n_columns + 1, np.int64)
        self.stack = Stack(goals, progresses, tables, words, path)
        self.row_space = RowSpace(
            top_ints=top_ints,
            ints=np.empty(_FIRST_ARENA_SIZE, np.int32),
            by_column=np.zeros((3, n_columns + 1), np.int64),
            buffer=new_buffer(n_columns),
            cache=np.empty(2 * CACHED_INTS if len(top_ints) > CACHED_INTS else 0, np.int32),
        )

    def run(self, collector: Collector) -> Iterator[None]:
        """Search a slice at a time, and yield after each."""
        # A selective collector should see the first sets early, while its cutoff is still low.
        budget = _FIRST_SELECTIVE_WORK if collector.is_selective else SLICE_WORK
        out = np.empty(self.chunk_ints, np.int32)
        while not self.progress.finished:
            if len(out) < self.chunk_ints // 2:
                out = np.empty(16 * self.chunk_ints, np.int32)
            chunk = self._search(collector.cutoff, out[: self.chunk_ints], budget)
            collector.add(chunk)
            out = out[len(chunk.stream) :]
            budget = min(budget * 3 // 2, SLICE_WORK)
            yield

    def _search(self, cutoff: Cutoff, out: Array, budget: int) -> Chunk:
        goal, progress = self.goal, self.progress
        if cutoff.floor < goal.min_count:
            cutoff = Cutoff(goal.min_count)
        goal.floor, goal.tie_length, goal.tie_item = cutoff
        progress.n_steps = progress.n_written = progress.n_unchanged = 0
        progress.n_sets = progress.n_items = 0
        self._make_room()
        eclat(self.job, self.stack, self.row_space, out, budget)
        effort = progress.n_steps / RECORD_STEPS
        return Chunk(out[: progress.n_written], progress.n_sets, progress.n_items, effort)

    def _make_room(self) -> None:
        """Enlarge an arena that the last slice found too small, and tell the search their sizes."""
        ints, words, progress = self.row_space.ints, self.stack.words, self.progress
        if progress.ints_needed > len(ints):
            ints = _enlarged(ints, 2 * progress.ints_needed)
            self.row_space = self.row_space._replace(ints=ints)
        if progress.words_needed > len(words):
            words = _enlarged(words, 2 * progress.words_needed)
            self.stack = self.stack._replace(words=words)
        progress.ints_needed, progress.words_needed = len(ints), len(words)


def _enlarged(arena: Array, size: int) -> Array:
    larger = aligned_words(size) if arena.dtype == np.int64 else np.empty(size, arena.dtype)
    larger[: len(arena)] = arena
    return larger
