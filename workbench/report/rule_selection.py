"""The rules worth reading, out of the most significant dependencies."""

from math import comb, log
from statistics import NormalDist

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.measures import measure
from workbench.measures.chance import Outcome, chance_test
from workbench.patterns import Sets
from workbench.report.baseline import MIN_LIFT, strata_of
from workbench.report.groups import encoded
from workbench.report.item_columns import ItemColumns
from workbench.report.variety import varied_first
from workbench.results import Rules
from workbench.transactions import Transactions

MIN_CONFIDENCE = 0.2
_MIN_IMPROVEMENT = 0.05


def best_rules(candidates: Rules, alpha: float) -> pd.DataFrame:
    """Those of the result of `dependencies` that are confident, and beyond chance within strata.

    Its baskets come from `with_strata`. The surest rules are first.
    """
    db = candidates.data
    columns = ItemColumns(db)
    is_confident = measure(candidates, "confidence") >= MIN_CONFIDENCE
    rules = candidates.take(is_confident & _improves_on_simpler_rules(candidates, alpha))
    table = rules.to_frame(["confidence", "lift"])
    table["antecedent_count"] = rules.columns["antecedent_count"]
    count, expected, log_p = _test(db, table)
    table["expected_confidence"] = expected / table["antecedent_count"]
    table["adjusted_lift"] = count / expected

    passes = count >= MIN_LIFT * expected
    for rows, codes in encoded(db, items_of(table)).by_length():
        passes[rows] &= log_p[rows] <= log(alpha / _possible_rules(db.n_items, codes.shape[1]))
        passes[rows] &= ~columns.restates(codes)

    surest_first = np.argsort(log_p, kind="stable")
    table = table.iloc[surest_first[passes[surest_first]]]
    sides = ["antecedent", "consequent"]
    figures = ["antecedent_count", "count", "confidence", "expected_confidence"]
    table = table[[*sides, *figures, "adjusted_lift", "lift"]]
    return varied_first(table, items_of(table), columns)


def rule_shows(db: Transactions, table: pd.DataFrame, alpha: float) -> Array:
    """Whether the row's antecedent goes with its consequent, in these baskets."""
    return _test(db, table, alpha).log_p <= log(alpha)


def items_of(table: pd.DataFrame) -> pd.Series:
    """All the items of each row of a table of itemsets or of rules."""
    return table["itemset"] if "itemset" in table else table["antecedent"] + table["consequent"]


def _test(db: Transactions, table: pd.DataFrame, cutoff: float | None = None) -> Outcome:
    left, right = encoded(db, table["antecedent"]), encoded(db, table["consequent"])
    return chance_test(db, left, right, strata_of(db), cutoff=cutoff)


def _improves_on_simpler_rules(rules: Rules, alpha: float) -> Array:
    """Whether each rule with two items on the left is clearly more confident than with either.

    In a large file an item that is nearly everywhere can lower a rule's p-value, and add nothing.
    """
    db = rules.data
    rows = np.flatnonzero(rules.sides["antecedent"].lengths == 2)
    antecedents = rules.sides["antecedent"].take(rows).items.reshape(-1, 2)
    consequents = rules.sides["consequent"].take(rows).items
    to_beat = np.zeros(len(rows))
    for item in antecedents.T:
        pairs = Sets.from_matrix(np.sort(np.column_stack([item, consequents])))
        to_beat = np.maximum(to_beat, count_sets(db, pairs) / db.item_counts[item])

    hits, trials = (rules.columns[name][rows] * 1.0 for name in ("count", "antecedent_count"))
    is_sure = _wilson_lower_bound(hits, trials, alpha / max(len(rows), 1)) > to_beat
    improves = np.ones(len(rules), np.bool_)
    improves[rows] = is_sure & (hits / trials >= to_beat + _MIN_IMPROVEMENT)
    return improves


def _wilson_lower_bound(hits: Array, trials: Array, risk: float) -> Array:
    """A bound on a proportion, which is too high with the chance `risk`."""
    z = -NormalDist().inv_cdf(risk)
    spread = z * np.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (trials + z**2)


def _possible_rules(n_items: int, length: int) -> int:
    """The two directions of a pair are one test."""
    return comb(n_items, length) * (1 if length == 2 else length)
