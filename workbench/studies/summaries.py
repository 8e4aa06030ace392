"""How much smaller than the frequent itemsets each summary is, and whether it loses anything."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.errors import TooManyPatterns
from workbench.mine import closed, frequent, maximal, non_derivable
from workbench.results import Itemsets
from workbench.transactions import Transactions

MINERS = {
    "frequent": frequent,
    "closed": closed,
    "non-derivable": non_derivable,
    "maximal": maximal,
}


def shape(db: Transactions) -> dict[str, float]:
    """The size of a database, and the share of its items that the average basket holds."""
    density = len(db.indices) / max(len(db) * db.n_items, 1)
    return {"baskets": len(db), "items": db.n_items, "density": density}


def same_itemsets(one: Itemsets, other: Itemsets) -> bool:
    """Whether two results of one database hold the same itemsets with the same counts."""
    parts = [(r.sets.indptr, r.sets.items, r.columns["count"]) for r in (one, other)]
    return all(map(np.array_equal, *parts))


def sizes(db: Transactions, supports: Sequence[float], limit: int) -> pd.DataFrame:
    """Each family's size as support falls, until there are more than `limit` frequent itemsets.

    `round trip` says whether expanding both lossless summaries gave the frequent itemsets back.
    """
    rows = []
    for support in sorted(supports, reverse=True):
        try:
            found = {
                name: mine(db, min_support=support, limit=limit) for name, mine in MINERS.items()
            }
        except TooManyPatterns:
            break
        rebuilt = (found[name].expand() for name in ("closed", "non-derivable"))
        round_trip = all(same_itemsets(each, found["frequent"]) for each in rebuilt)
        rows.append((support, *map(len, found.values()), round_trip))
    return pd.DataFrame(rows, columns=["minimum support", *MINERS, "round trip"])
