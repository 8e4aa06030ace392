"""Plans a depth-first search, and runs it on threads."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, singledispatch
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.kernels import conditional_database as tables
from workbench.kernels.eclat import CACHED_INTS, GOAL, PROGRESS, RECORD_STEPS, search
from workbench.kernels.machine import aligned_words
from workbench.kernels.projection import new_buffer
from workbench.search.collectors import CHUNK_INTS, SLICE_WORK, Chunk, Collector, Shape, keep_all
from workbench.search.query import Query
from workbench.threads import drive
from workbench.transactions import Transactions

_FAMILIES = {"frequent": tables.FREQUENT, "closed": tables.CLOSED, "maximal": tables.MAXIMAL}
_ARENA = 1 << 17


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
    excluded = order[is_excluded] if query.family != "frequent" else order[:0]
    roots = order = order[~is_excluded]
    if leaders := query.include or any_of:
        leads = np.isin(order, leaders)
        roots, order = order[leads], np.concatenate([order[leads], order[~leads]])
        if query.include:
            roots = roots[: int(len(roots) == len(query.include))]
    order = np.concatenate([excluded, order])
    shape = Shape(max(query.shortest, len(query.include)), query.longest, len(order))
    return Plan(query.family, query.least_count, shape, order, len(excluded), roots, query.include)


def find_all(query: Query, plan: Plan) -> list[Chunk]:
    """Every set of the plan, in compact form."""
    search = partial(run_search, query.db, plan, threads=query.threads)
    return keep_all(plan.shape, query.limit, search)


@singledispatch
def run_search(db: Any, plan: Plan, collector: Collector, threads: int) -> None:
    """Give the plan's sets to the collector. Each kind of database registers its own way."""
    raise ValueError(f"Mining needs baskets, and {db!r} holds none.")


@run_search.register
def _search_here(db: Transactions, plan: Plan, collector: Collector, threads: int) -> None:
    rows, counts = np.arange(len(db), dtype=np.int32), db.item_counts
    if plan.required:
        rows = rows[db.matches(db.decode(plan.required))]
        counts = db.take(rows).item_counts
    useful = counts[plan.order] >= plan.min_count
    order, n_excluded = plan.order[useful], np.count_nonzero(useful[: plan.n_excluded])
    column_of = np.full(db.n_items, -1)
    column_of[order] = np.arange(len(order))
    # The commonest root goes first: its sets raise the floor soonest, and small roots end the run.
    roots = column_of[plan.roots[::-1]]
    roots = roots[roots >= 0]
    if not len(roots):
        return

    family = _FAMILIES[plan.family]
    top = np.zeros(1, tables.TABLE)
    top["n_columns"] = top["n_slots"] = top["items"] = len(order)
    top["n_excluded"], top["cursor"], top["merge_at"] = n_excluded, -1, tables.NEVER
    columns = np.concatenate([counts[order] << 32 | np.arange(len(order)), order])
    source = db.indptr, db.indices, rows, column_of, new_buffer(db.n_items), family
    n_ints, n_words = tables.build_top(top, np.empty(0, np.int32), columns, *source)
    ints, words = np.empty(n_ints, np.int32), _enlarged(columns, n_words)
    tables.build_top(top, ints, words, *source)

    goal = np.array([(family, plan.min_count, plan.min_count, *plan.shape[:2])], GOAL)
    may_omit = np.full(db.n_items, -(family == tables.FREQUENT))
    may_omit[list(plan.required)] = 0
    next_root = np.zeros(1, np.int64)
    shared = goal, roots, next_root, may_omit, ints, words
    workers = [_work(shared, top, collector) for _ in range(min(threads, len(roots)))]
    drive(workers, "Mining", lambda: (next_root[0] - len(workers)) / len(roots))


def _work(shared: tuple[Array, ...], top: Array, collector: Collector) -> Iterator[None]:
    """One thread's share of a search, a slice at a time."""
    goal, n_columns = shared[0], int(top["n_columns"][0])
    progress, stack = np.zeros(1, PROGRESS), np.zeros(n_columns + 2, tables.TABLE)
    stack[:1] = top
    ints, words = np.empty(_ARENA, np.int32), aligned_words(_ARENA)
    scratch = np.zeros((4, n_columns + 1), np.int64), new_buffer(n_columns)
    near = np.empty(2 * CACHED_INTS if top["ints_end"][0] > CACHED_INTS else 0, np.int32)
    chunk_ints = CHUNK_INTS + 2 * n_columns
    out = np.empty(chunk_ints, np.int32)
    # A selective collector should see the first sets early, while its floor is still low.
    budget = 10_000 if collector.is_selective else SLICE_WORK
    while not progress["finished"][0]:
        if len(out) < chunk_ints // 2:
            out = np.empty(16 * chunk_ints, np.int32)
        goal["floor"] = max(goal["floor"][0], collector.floor)
        progress["n_steps"] = 0
        n_sets = search(
            *shared, progress, stack, ints, words, *scratch, near, out[:chunk_ints], budget
        )
        state = progress[0]
        collector.add(Chunk(out[: state["n_written"]], n_sets, state["n_steps"] / RECORD_STEPS))
        out = out[state["n_written"] :]
        if state["ints_needed"] > len(ints):
            ints = _enlarged(ints, 2 * state["ints_needed"])
        if state["words_needed"] > len(words):
            words = _enlarged(words, 2 * state["words_needed"])
        budget = min(budget * 3 // 2, SLICE_WORK)
        yield


def _enlarged(arena: Array, size: int) -> Array:
    larger = aligned_words(size) if arena.dtype == np.int64 else np.empty(size, arena.dtype)
    larger[: len(arena)] = arena
    return larger
