"""Depth-first search on a cluster, by parallel FP-growth's scheme (PFP).

The roots are cut into groups. Every set with its root in a group lies in the baskets that hold one
of the group's roots, so a worker that is sent those baskets finds it with its true count. All
thresholds are global, and the sizes of the partitions play no part in the search.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from dask import delayed
from distributed import Future, Worker, as_completed

from workbench.arrays import Array, spans
from workbench.cluster.blocks import Block
from workbench.cluster.collector_proxies import Cancellable, CollectorTask, proxy_for
from workbench.cluster.database import Partitioned, joined
from workbench.cluster.tasks import dropped_on_error, each, start
from workbench.kernels.basket_scans import mark_matches, rename_items
from workbench.labels import Label
from workbench.search.collectors import Collector, Overflow
from workbench.search.depth_first import Plan, run_search
from workbench.transactions import Transactions, take_rows

_GROUPS_PER_THREAD = 2
# A search takes about a third of this for an entry. The rest is left to the worker itself.
_BYTES_PER_ENTRY = 64
_ASSUMED_BYTES = 1 << 31


@run_search.register
def _search_on_cluster(db: Partitioned, plan: Plan, collector: Collector, threads: int) -> None:
    """Groups start a few at a time, commonest first, so each knows the floor and the room left."""
    proxy = proxy_for(collector)
    n_slots, slot_bytes = _capacity(db)
    waiting = _groups(db, plan, n_slots * _GROUPS_PER_THREAD, slot_bytes // _BYTES_PER_ENTRY)
    at_once = 1 if collector.is_selective else n_slots
    finished = as_completed(loop=db.client.loop)
    with dropped_on_error([]) as running:
        while True:
            while waiting and len(running) < at_once:
                part = _narrowed(db, plan, waiting.pop(), collector.floor)
                if len(part.roots):
                    running.append(_start_group(db, part, proxy.task(collector)))
                    finished.add(running[-1])
            if not running:
                return
            future = next(finished)
            found = future.result()
            if found is None:
                raise Overflow
            proxy.merge(found, collector)
            running.remove(future)
            at_once = n_slots if collector.floor else min(2 * at_once, n_slots)


def _capacity(db: Partitioned) -> tuple[int, int]:
    """The workers' threads, and the least memory that one of them has."""
    workers = db.client.run(_own_capacity, on_error="ignore").values()
    n_slots = sum(threads for threads, _ in workers)
    return max(n_slots, 1), min((size for _, size in workers), default=_ASSUMED_BYTES)


def _own_capacity(dask_worker: Worker) -> tuple[int, int]:
    threads, limit = dask_worker.state.nthreads, dask_worker.memory_manager.memory_limit
    return threads, limit // threads if limit else _ASSUMED_BYTES


def _groups(db: Partitioned, plan: Plan, n_wanted: int, most_entries: int) -> list[Array]:
    """Runs of roots with about equal work, and more of them if their baskets would not fit."""
    if not len(plan.roots):
        return []
    counts = db.item_counts[plan.order]
    # A frequent set needs only the items after its root. The other families test against all.
    entries_sent = np.cumsum(counts[::-1])[::-1] if plan.family == "frequent" else counts.sum()
    basket_size = np.zeros(db.n_items)
    basket_size[plan.order] = 1 + entries_sent / len(db)
    entries = db.item_counts[plan.roots] * basket_size[plan.roots]
    share = float(entries.sum()) * 1.001 / n_wanted
    if counts.sum() > most_entries:
        share = min(share, most_entries)
    return [plan.roots[span] for span in spans(entries, share)]


def _narrowed(db: Partitioned, plan: Plan, roots: Array, floor: int) -> Plan:
    """The plan for a group, without the items that cannot matter to it."""
    roots, order = roots[db.item_counts[roots] >= floor], plan.order
    if plan.family == "frequent" and len(roots):
        order = order[np.argmax(order == roots[0]) :]
        order = order[(db.item_counts[order] >= floor) | np.isin(order, plan.required)]
    return replace(plan, order=order, roots=roots)


def _start_group(db: Partitioned, plan: Plan, task: CollectorTask) -> Future:
    shards = db.scan_blocks(_shard, plan=plan, n_items=db.n_items)
    search = each(_search, [delayed(list)(shards)], plan=plan, n_items=db.n_items, task=task)
    return start(db.client, search)[0]


def _shard(block: Block, code_of: Mapping[Label, int] | None, plan: Plan, n_items: int) -> Block:
    """The baskets that hold one of the plan's roots, cut down to the plan's items."""
    indptr, indices = block.recoded(code_of)
    is_root, lacks_roots = np.zeros(n_items, np.int64), np.empty(len(block.lengths), np.bool_)
    is_root[plan.roots] = 1
    mark_matches(indptr, indices, is_root, 0, lacks_roots)
    indptr, indices = take_rows(indptr, indices, np.flatnonzero(~lacks_roots))
    kept = np.full(n_items, -1, np.int32)
    kept[plan.order] = plan.order
    size = rename_items(indptr, indices, kept, np.full(n_items, -1), np.zeros(n_items, np.int64))
    return Block.of(indptr, indices[:size], ())


def _search(shards: Sequence[Block], plan: Plan, n_items: int, task: CollectorTask) -> object:
    """What the group's search found, or None if that passed the limit."""
    db, collector = Transactions(*joined(shards), range(n_items)), task.new_collector()
    try:
        run_search(db, plan, Cancellable(collector), 1)
    except Overflow:
        return None
    return proxy_for(collector).findings(collector)
