"""The one table of families, which the command, the explorer, `profile` and `explain` read."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any

from workbench.catalogue import Catalogue
from workbench.errors import TooManyPatterns, did_you_mean
from workbench.labels import as_labels
from workbench.loading import Source, as_baskets
from workbench.mine.advice import Curve, too_many, why_no_itemsets
from workbench.mine.question import Question, Reasons, no_reasons
from workbench.mine.signature import SHARED_HELP, Argument, arguments_of
from workbench.patterns import Origin, Rows
from workbench.results import Result
from workbench.search.collectors import Overflow
from workbench.search.query import Constraints, Query


@dataclass(frozen=True)
class Family[Found: Result]:
    """A kind of pattern: how it is asked for, found and explained.

    miner: the public function. Its name, signature and docstring are the family's too.
    find: answers a query. It raises `Overflow` past the query's limit.
    columns: what a result shows besides the pattern, its count and its support.
    ranked_by: the column that orders a result.
    thresholds: the arguments of which a call needs at least one.
    unsupported: the shared constraints that make no sense for the family.
    prepare: checks a query, and adjusts it, before any search.
    curve: how many patterns each threshold gives, for `profile` and for advice.
    profile_limit: the number of patterns at which `profile` stops, unless told otherwise.
    refusal: the error for a query that passed its limit, if the usual advice does not fit.
    why_empty: why a query found nothing.
    why_missing: the reasons, from the family's definition, why a pattern is not listed.
    other_causes: what else may have left out a pattern that meets the definition.
    least_count: the lowest count that a listed pattern can have.
    mirrors: with negations, a set and its mirror image are listed as one.
    on_cluster: whether `find` works on partitioned baskets.
    """

    miner: Callable[..., Found]
    find: Callable[[Query, Origin], Found]
    columns: tuple[str, ...] = ()
    ranked_by: str = "count"
    thresholds: tuple[str, ...] = ()
    unsupported: tuple[str, ...] = ()
    prepare: Callable[[Query], Query] | None = None
    curve: Curve | None = None
    profile_limit: int = 100_000
    refusal: Callable[[Query], TooManyPatterns] | None = None
    why_empty: Callable[[Query], str] = why_no_itemsets
    why_missing: Callable[[Question], Reasons] = no_reasons
    other_causes: Callable[[Question], Reasons] = no_reasons
    least_count: int = 1
    mirrors: bool = False
    on_cluster: bool = False

    @property
    def name(self) -> str:
        return self.miner.__name__

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.miner) or "").partition("\n")[0]

    @cached_property
    def arguments(self) -> dict[str, Argument]:
        """What the miner takes after the baskets."""
        declared = arguments_of(self.miner)
        return {name: each for name, each in declared.items() if name not in self.unsupported}

    def query(self, db: Source, constraints: Constraints, **arguments: object) -> Query:
        """A checked query. `arguments` are the miner's own, with None for those not given."""
        baskets = as_baskets(db)
        if hasattr(type(baskets), "collect") and not self.on_cluster:
            raise ValueError(
                f"{self.name} needs all the baskets in one place, and they are on a cluster. "
                "If they fit in this machine's memory, use db.collect()."
            )
        for name, value in constraints.items():
            if name in self.unsupported and value is not None:
                raise ValueError(f"{name} does not apply to {self.name}.")
        query = Query.parse(self.name, baskets, arguments, constraints).but(mirrors=self.mirrors)
        return self.prepare(query) if self.prepare else query

    def mine(self, db: Source, constraints: Constraints, **arguments: object) -> Found:
        """What a miner returns: the answer to its arguments, or a refusal with advice."""
        baskets = as_baskets(db)
        if self.thresholds and all(arguments.get(name) is None for name in self.thresholds):
            *others, last = self.thresholds
            raise ValueError(
                f"{self.name} needs {', '.join(others)}{' or ' if others else ''}{last}."
            )
        include = constraints.get("include")
        if include is not None:
            constraints = constraints | {"include": as_labels(include)}
            if any(map(baskets.column_items, as_labels(constraints["include"]))):
                return self._for_whole_columns(baskets, constraints, arguments)
        return self.answer(self.query(baskets, constraints, **arguments))

    def answer(self, query: Query) -> Found:
        diagnose = partial(self._diagnose, query)
        try:
            return self.find(
                query, replace(query.origin(), diagnose=diagnose, ranked_by=self.ranked_by)
            )
        except Overflow:
            pass  # Leaving the handler frees the search's memory before advice is worked out.
        raise self._refuse(query)

    def _refuse(self, query: Query) -> TooManyPatterns:
        return self.refusal(query) if self.refusal else too_many(query, self.curve)

    def _diagnose(self, query: Query) -> str:
        if not query.db.item_counts.any():
            return "The data has no items." if len(query.db) else "The data has no baskets."
        try:
            return self.why_empty(query)
        except Overflow:
            return "No pattern meets these thresholds and constraints."

    def _for_whole_columns(
        self, db: Catalogue, constraints: Constraints, arguments: Mapping[str, object]
    ) -> Found:
        """The patterns that hold some item of each included column: one search for each choice."""
        include = as_labels(constraints["include"])
        parts, size = [], 0
        for items in product(*(db.column_items(item) or [item] for item in include)):
            query = self.query(db, constraints | {"include": items}, **arguments)
            parts.append(self.answer(query))
            size += len(parts[-1])
            if min(size, query.top or size) > query.limit:
                raise too_many(query, None)
        whole = parts[0].united_with(parts[1:]).head(query.top or size)
        is_shared = all(part.summary == parts[0].summary for part in parts)
        origin = replace(
            parts[0].origin,
            parameters=query.parameters | {"include": include},
            diagnose=None,
            summary=parts[0].summary if is_shared else {},
        )
        return whole.from_rows(origin, Rows(whole.sides, whole.columns))


FAMILIES: dict[str, Family[Any]] = {}


def register[Found: Result](family: Family[Found]) -> Family[Found]:
    """Add a family to the table, and the shared arguments that it takes to its docstring."""
    shared = [f"{name}: {text}" for name, text in SHARED_HELP.items() if name in family.arguments]
    own = inspect.getdoc(family.miner) or ""
    undescribed = [line for line in shared if f"\n{line.partition(':')[0]}:" not in own]
    family.miner.__doc__ = "\n".join([own, "", *undescribed])
    FAMILIES[family.name] = family
    return family


def family_named(name: str) -> Family[Any]:
    if name not in FAMILIES:
        hint = did_you_mean(name, FAMILIES)
        raise ValueError(f"family is one of {', '.join(FAMILIES)}; not {name!r}.{hint}")
    return FAMILIES[name]
