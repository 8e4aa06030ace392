"""The order of a result: best first, then shorter, then by labels."""

import numpy as np

from workbench.arrays import Array, contenders, descending_ranks, sorted_positions
from workbench.patterns.rows import Rows

LOWER_IS_BETTER = (
    "log_p",
    "p_value",
    "p_bonferroni",
    "p_holm",
    "p_benjamini_hochberg",
    "violation_rate",
    "violation_ratio",
)


def as_scores(name: str, values: Array) -> Array:
    """A column as numbers of which the highest is the best."""
    return -values if name in LOWER_IS_BETTER else values


def best_rows(rows: Rows, scores: Array, n: int) -> Rows:
    """The n rows with the highest scores, in order. NaN comes last."""
    if n < rows.n_rows:
        kept = contenders(scores, n)
        rows, scores = rows.take(kept), scores[kept]
    if "itemset" in rows.sides:
        return rows.take(rows.sides["itemset"].best_first(scores)[:n])
    left, right = rows.pattern_sides
    ranks = [left.label_ranks(), right.label_ranks()]
    order = rule_order(scores, rows.columns["count"], left.lengths + right.lengths, ranks)
    return rows.take(order[:n])


def best_itemsets(rows: Rows, n: int) -> Rows:
    """The first n rows of a search's output: by level if it has one, and otherwise by count."""
    return best_rows(rows, rows.columns["level" if "level" in rows.columns else "count"], n)


def rule_order(scores: Array, counts: Array, lengths: Array, label_ranks: list[Array]) -> Array:
    """Positions that sort rules by score, then count, then length, then each side's labels."""
    keys = [descending_ranks(scores)]
    if not np.array_equal(scores, counts):
        keys.append(descending_ranks(counts))
    return sorted_positions(*keys, lengths, *label_ranks)
