"""Items that avoid each other."""

from itertools import islice

import numpy as np
import pandas as pd

from workbench.measures import fisher_p, rule_measure
from workbench.report.background import Background, Variety
from workbench.transactions import Transactions

MAX_LIFT = 0.75


def avoiding_pairs(db: Transactions, alpha: float = 0.05, top: int = 30) -> pd.DataFrame:
    """Up to `top` pairs that meet far less than chance would have them, strongest first.

    `strength` is that of one item with the other's absence. Pairs that never meet because they
    are, or may be, values of one table column are left out.
    """
    n, background = len(db), Background(db)
    # Rare items seldom meet in any case, so only common ones can be shown to keep apart.
    pairs, both = background.commonest_pairs(np.arange(db.n_items))
    left, right = db.item_counts[pairs].T
    first, second = background.columns[pairs].T
    unnamed = (first < 0) & (second < 0)
    one_column = (both == 0) & np.where(unnamed, background.is_unnamed_table, first == second)

    # In small baskets of similar size, all items compete for room. A lower expected count is the
    # same as testing in more baskets.
    roomier = min(round(n / np.clip(background.typical_lift, 1e-9, 1)), np.iinfo(np.int32).max)
    passes = np.zeros(len(pairs), np.bool_)
    for rows, total in ((unnamed, roomier), (~unnamed, n)):
        p = fisher_p(total, (left - both)[rows], left[rows], total - right[rows])
        is_large = both[rows] * total <= MAX_LIFT * left[rows] * right[rows]
        passes[rows] = is_large & (p * len(pairs) <= alpha)

    strength = rule_measure("strength", n, left - both, left, n - right)
    ranked = np.flatnonzero(passes & ~one_column & ~background.restates(pairs))
    ranked = ranked[np.argsort(-strength[ranked], kind="stable")]
    variety = Variety(background)
    best = list(islice((row for row in ranked if variety.admit(pairs[row].tolist())), top))
    return pd.DataFrame(
        {
            "itemset": pd.Series([db.decode(pairs[row]) for row in best], dtype=object),
            "count": both[best],
            "expected": left[best] * right[best] / max(n, 1),
            "lift": rule_measure("lift", n, both[best], left[best], right[best]),
            "strength": strength[best],
        }
    )
