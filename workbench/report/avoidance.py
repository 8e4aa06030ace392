"""Items that keep apart."""

from math import log

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.measures import chance_test, rule_measure
from workbench.patterns import Sets
from workbench.report.baseline import period_of, products_of, strata_of
from workbench.report.groups import encoded
from workbench.report.item_columns import ItemColumns, commonest_pairs
from workbench.report.variety import varied_first
from workbench.transactions import Transactions

MAX_LIFT = 0.75
_BASKETS_PER_SHORT_PERIOD = 5


def avoiding_pairs(db: Transactions, alpha: float) -> pd.DataFrame:
    """The pairs that meet far less than chance would have them, strongest first.

    `db` comes from `with_strata`. `strength` is that of one item with the other's absence. Pairs
    that never meet because they are, or may be, values of one table column are left out.
    """
    n, columns = len(db), ItemColumns(db)
    # Rare items seldom meet in any case, so only common ones can be shown to keep apart.
    tried = commonest_pairs(db, np.arange(db.n_items))
    pairs = tried[_are_rare_together(db, tried, columns)]
    count, expected, log_p = _test(db, pairs)
    passes = (log_p <= log(alpha / max(len(tried), 1))) & (count <= MAX_LIFT * expected)
    passes[passes] = _keep_apart_while_both_on_sale(db, pairs[passes], alpha)

    pairs, count, expected = pairs[passes], count[passes], expected[passes]
    left, right = db.item_counts[pairs].T
    table = pd.DataFrame(
        {
            "itemset": pd.Series([db.decode(pair) for pair in pairs], dtype=object),
            "count": count,
            "expected_count": expected,
            "adjusted_lift": count / expected,
            "lift": rule_measure("lift", n, count, left, right),
            "strength": rule_measure("strength", n, left - count, left, n - right),
        }
    )
    table = table.sort_values("strength", ascending=False, kind="stable")
    return varied_first(table, table["itemset"], columns)


def avoidance_shows(db: Transactions, table: pd.DataFrame, alpha: float) -> Array:
    """Whether the row's two items keep apart, in these baskets."""
    _, _, log_p = _test(db, encoded(db, table["itemset"]).items.reshape(-1, 2))
    return log_p <= log(alpha)


def _are_rare_together(db: Transactions, pairs: Array, columns: ItemColumns) -> Array:
    """Whether each pair has a low lift overall, for a reason other than the columns of a table."""
    count = count_sets(db, Sets.from_matrix(pairs))
    is_rare = count * len(db) <= MAX_LIFT * db.item_counts[pairs].prod(axis=1)
    first, second = columns.of_item[pairs].T
    of_one_column = (first == second) & ~columns.is_product[pairs[:, 0]]
    cannot_meet = (count == 0) & (of_one_column | columns.is_unnamed_table)
    return is_rare & ~cannot_meet & ~columns.restates(pairs)


def _keep_apart_while_both_on_sale(db: Transactions, pairs: Array, alpha: float) -> Array:
    """A second test, in shorter periods: one item's season may end mid-week as another's starts."""
    period = period_of(db, _BASKETS_PER_SHORT_PERIOD)
    if period is None:
        return np.ones(len(pairs), np.bool_)
    left, right = _sides(pairs)
    return chance_test(db, left, right, period.strata(db), avoidance=True).log_p <= log(alpha)


def _sides(pairs: Array) -> tuple[Sets, Sets]:
    return Sets.from_matrix(pairs[:, :1]), Sets.from_matrix(pairs[:, 1:])


def _test(db: Transactions, pairs: Array) -> tuple[Array, Array, Array]:
    """Each pair's count, expected count, and log p-value for being that rare.

    In baskets of one size, two products compete for room, and their test allows for that.
    """
    are_products = ItemColumns(db).is_product[pairs].all(axis=1)
    count = np.zeros(len(pairs), np.int64)
    expected, log_p = np.zeros((2, len(pairs)))
    for compete, baskets in (True, products_of(db)), (False, db):
        rows = np.flatnonzero(are_products == compete)
        left, right = _sides(pairs[rows])
        outcome = chance_test(baskets, left, right, strata_of(db, compete), avoidance=True)
        count[rows], expected[rows], log_p[rows] = outcome
    return count, expected, log_p
