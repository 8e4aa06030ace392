"""Counts the patterns of a result in other baskets, and sets the two results side by side."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from workbench.arrays import Array
from workbench.catalogue import Catalogue
from workbench.counting import count_sets, count_violations
from workbench.labels import set_text
from workbench.measures import contingency, measure
from workbench.measures.chance import united
from workbench.measures.strength import strengths
from workbench.patterns import RULE_COUNTS, Origin, Patterns, Rows, Sets
from workbench.patterns.set_index import SetIndex
from workbench.transactions import Transactions

if TYPE_CHECKING:
    import pandas as pd


_ITEMS_NAMED = 5


def evaluate[Evaluated: Patterns](
    patterns: Patterns, db: Catalogue, build: Callable[[Origin, Rows], Evaluated]
) -> Evaluated:
    """The same patterns in the same order, with every figure taken from `db`.

    A column that cannot be worked out from `db` is left out, and so is the closure of a generator.
    `build` makes a result from rows.
    """
    sides = {name: sets for name, sets in patterns.sides.items() if name != "closure"}
    db = _with_items_of(sides, patterns.catalogue, db)
    if db.labels != patterns.catalogue.labels:
        new_code = patterns.catalogue.codes_in(db)
        sides = {name: Sets(sets.indptr, new_code[sets.items]) for name, sets in sides.items()}
    origin = replace(
        patterns.origin,
        catalogue=db,
        min_count=None,
        complete=False,
        diagnose=None,
        ranked_by="count",
        summary={},
        evaluated=True,
    )
    columns = _counts(db, sides)
    counted = build(origin, Rows(sides, dict(columns)))
    for name in patterns.columns:
        if name not in columns and (values := _recomputed(counted, name)) is not None:
            columns[name] = values
    return build(origin, Rows(sides, columns))


def side_by_side(mined: Patterns, evaluated: Patterns) -> pd.DataFrame:
    """A row for each pattern. Each figure is followed by its `_new` one, from the other baskets."""
    import pandas as pd

    labels = evaluated.catalogue.labels
    columns = {name: sets.to_tuples(labels) for name, sets in evaluated.sides.items()}
    old, new = mined.numbers(), evaluated.numbers()
    for name in new | old:
        if name in old:
            columns[name] = old[name]
        if name in new:
            columns[f"{name}_new"] = new[name]
    return pd.DataFrame(columns)


def _with_items_of(sides: dict[str, Sets], mined: Catalogue, db: Catalogue) -> Catalogue:
    """`db`, with a label and a count of 0 for each item of the patterns that it lacks."""
    if db.labels == mined.labels:
        return db
    is_used = np.zeros(2 * mined.n_items, np.bool_)
    for sets in sides.values():
        is_used[sets.items] = True
    used = np.flatnonzero((is_used | is_used[::-1])[: mined.n_items])
    missing = [label for label in mined.decode(used.tolist()) if label not in db.code_of]
    if not missing:
        return db
    note = (
        f"No basket holds {len(missing):,} of the patterns' {len(used):,} items, "
        f"such as {set_text(missing[:_ITEMS_NAMED])}."
    )
    if not isinstance(db, Transactions):
        raise ValueError(f"{note} To evaluate them all the same, call collect() on the baskets.")
    return Transactions(
        db.indptr,
        db.indices,
        [*db.labels, *missing],
        ids=db.ids,
        notes=[*db.notes, note],
        details=db.details,
        values=db.values,
        table_columns=db.table_columns,
    )


def _counts(db: Catalogue, sides: dict[str, Sets]) -> dict[str, Array]:
    if "itemset" in sides:
        return {"count": count_sets(db, sides["itemset"])}
    antecedents, consequents = sides["antecedent"], sides["consequent"]
    return {
        "count": count_sets(db, united(antecedents, consequents)),
        "antecedent_count": count_sets(db, antecedents),
        "consequent_count": count_sets(db, consequents),
    }


def _recomputed(patterns: Patterns, name: str) -> Array | None:
    if name in RECOMPUTED:
        return RECOMPUTED[name](patterns)
    try:
        return measure(patterns, name, patterns.origin.strata.get(name))
    except ValueError:  # It is no measure, or it needs prices or details that these baskets lack.
        return None


def _levels(patterns: Patterns) -> Array:
    """The least strength among each set's subsets of two or more items, or among its pairs."""
    db, levels = patterns.data, np.empty(len(patterns))
    pairs_only = patterns.parameters.get("verify") is False

    def levels_of(sets: Array) -> Array:
        distinct, positions = _distinct(sets)
        length = sets.shape[1]
        least = np.full(len(distinct), np.inf)
        if length == 2 or not pairs_only:
            as_sets = Sets.from_matrix(distinct)
            least = strengths(db, as_sets, count_violations(db, as_sets))
        if length > 2:
            kept = list(combinations(range(length), 2 if pairs_only else length - 1))
            below = levels_of(distinct[:, kept].reshape(-1, len(kept[0])))
            least = np.minimum(least, below.reshape(len(distinct), -1).min(axis=1))
        return least[positions]

    for rows, sets in patterns.sides["itemset"].by_length():
        levels[rows] = levels_of(sets)
    return levels


def _distinct(sets: Array) -> tuple[Array, Array]:
    """The distinct rows of a matrix of codes, and where each row is among them."""
    index = SetIndex(sets.shape[1])
    index.add(sets)
    index.add(index.sets, np.arange(len(index)))
    return index.sets, index.values_of(sets)


def _log_p(rules: Patterns) -> Array | None:
    if "itemset" in rules.sides:
        return None  # It compared two databases, and these baskets are one.
    counts = (rules.columns[name] for name in RULE_COUNTS)
    return contingency.log_p_value(contingency.tables(len(rules.catalogue), *counts))


# Columns that are not measures, but can be worked out from a result that has fresh counts.
RECOMPUTED: dict[str, Callable[[Patterns], Array | None]] = {"level": _levels, "log_p": _log_p}
