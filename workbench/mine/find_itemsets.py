"""Runs a query for itemsets, by the search that suits its family."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from workbench.arrays import Array
from workbench.counting import closures, count_sets
from workbench.measures.strength import estimated_strengths
from workbench.patterns import Origin, Rows, Sets
from workbench.patterns.rows import best_itemsets
from workbench.results import Itemsets
from workbench.search.cliques import Cliques
from workbench.search.collective_sets import Collective, MaximalCollective
from workbench.search.collectors import Best, Overflow, best_of
from workbench.search.depth_first import find_all, plan_search, run_search
from workbench.search.levelwise import Lattice, run_lattice
from workbench.search.query import UNBOUNDED, Query
from workbench.search.summarising import Generators, NonDerivable

DEPTH_FIRST = ("frequent", "closed", "maximal")
_LATTICES = {"non_derivable": NonDerivable, "generators": Generators, "collective": Collective}
FAMILIES = (*DEPTH_FIRST, *_LATTICES)


def find_itemsets(query: Query, origin: Origin) -> Itemsets:
    if query.family in DEPTH_FIRST:
        return _depth_first(query, origin)
    lattice = grow_lattice(query)

    def best(n: int) -> Rows:
        rows = best_itemsets(lattice.rows(), n)
        if query.family == "generators":
            rows.sides["closure"] = closures(query.db, rows.sides["itemset"])
        return rows

    return Itemsets(origin, min(lattice.n_listed, query.top or UNBOUNDED), best)


def _depth_first(query: Query, origin: Origin) -> Itemsets:
    plan = plan_search(query)
    if query.kept is None:
        chunks = find_all(query, plan)
        size = int(sum(chunk.n_sets for chunk in chunks))
        return Itemsets(origin, size, partial(best_of, plan.shape, chunks))
    best = Best(plan.shape, query.effort, query.kept)
    run_search(query.db, plan, best, query.threads)
    found = Itemsets.from_rows(origin, best.rows())
    if len(found) > query.limit:
        raise Overflow
    return found


def grow_lattice(query: Query) -> Lattice:
    items = np.arange(query.db.n_items)
    if query.parameters.get("maximal"):
        kind = MaximalCollective if query.parameters.get("verify", True) else Cliques
        return run_lattice(query.db, kind(query.but(top=None), items))
    items = items[~np.isin(items, query.exclude)]
    affinity = _affinity(query, items)
    for narrower, floor in _narrower_queries(query, affinity):
        lattice = run_lattice(query.db, _LATTICES[query.family](narrower, items[affinity >= floor]))
        if lattice.n_listed >= (query.top or 0):
            break
    return lattice


def _affinity(query: Query, items: Array) -> Array:
    """For each item, about the best score of a set that holds it and the included items."""
    affinity = np.full(len(items), np.inf)
    for code in query.include:
        db, included = query.db, max(code, ~code)
        pairs = np.column_stack([np.full(len(items), included), items]).astype(np.int32)
        scores = count_sets(db, Sets.from_matrix(pairs), query.threads)
        if query.family == "collective":
            scores = estimated_strengths(db, pairs, db.item_counts[pairs].sum(axis=1) - 2 * scores)
            if query.parameters.get("negations"):
                with np.errstate(divide="ignore"):
                    scores = np.maximum(scores, 1 / scores)
        affinity = np.minimum(affinity, np.nan_to_num(scores, nan=0, posinf=np.inf))
    return affinity


def _narrower_queries(query: Query, affinity: Array) -> Iterator[tuple[Query, float]]:
    """Queries with falling thresholds, each with the affinity that it needs. The last is `query`.

    A top search raises its bar only on sets that it lists. If constraints hide the first ones it
    would have no bar at all, so it is tried at high thresholds until it finds enough.
    """
    is_collective = query.family == "collective"
    name = "level" if is_collective else "min_count"
    lowest = float(query.parameters.get("level", 1)) if is_collective else query.least_count
    slack = 1 - 1e-9  # Affinities are approximate.
    if query.top and (query.include or query.shortest > 1 + is_collective):
        size, tried = query.top, np.inf
        while True:
            if query.include:
                scores = affinity
            else:
                wider = query.unconstrained().but(
                    top=size, limit=query.effort, exclude=query.exclude
                )
                scores = grow_lattice(wider).scores()
            floor = min(np.sort(scores)[-size], 1e15) if len(scores) >= size else 0
            if floor * slack <= lowest:
                break
            if floor < tried:
                value = floor * slack if is_collective else int(floor)
                yield query.given(**{name: value}), value * slack
            size, tried = 2 * size, floor
    yield query, lowest * slack
