"""How many of the best itemsets hold a corrupt item: the paper's Figures 2 and 3."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.generate import corrupt, quest
from workbench.mine import collective, frequent
from workbench.results import Itemsets
from workbench.transactions import Transactions


def is_impure(found: Itemsets) -> Array:
    """For each itemset mined from corrupted data, whether it holds a corrupt item."""
    corrupt_codes = found.data.encode(found.data.corrupt_items)
    return found.sets.sum(np.isin(found.sets.items, corrupt_codes)) > 0


def impure_share(found: Itemsets) -> float:
    return np.count_nonzero(is_impure(found)) / max(len(found), 1)


def best_itemsets(db: Transactions, top: int) -> dict[str, Itemsets]:
    """The best itemsets of two or more items, by each of the paper's two rankings."""
    return {
        "support": frequent(db, top=top, min_length=2),
        "collective strength": collective(db, top=top),
    }


def sweep(
    n_baskets: int,
    corruptions: Sequence[float],
    sizes: Sequence[int],
    seeds: Sequence[int],
    **generator: Any,
) -> pd.DataFrame:
    """The impure share of the best `sizes` itemsets, for each seed, corruption and ranking.

    Column `found` is below `size` where the data holds fewer itemsets than were asked for.
    """
    rows = []
    for seed in seeds:
        clean = quest(n_baskets, seed=seed, **generator)
        for corruption in corruptions:
            db = corrupt(clean, corruption, seed=seed)
            for ranking, found in best_itemsets(db, max(sizes)).items():
                for size in sizes:
                    best = found.take(slice(size))
                    rows.append((seed, corruption, ranking, size, len(best), impure_share(best)))
    return pd.DataFrame(rows, columns=["seed", "corruption", "ranking", "size", "found", "impure"])


def purity_claim(runs: pd.DataFrame) -> dict[str, Any]:
    """The paper's main claim, judged on a sweep, as arguments for `article.claim`."""
    shares = runs.loc[runs["ranking"] == "collective strength", "impure"]
    return {
        "source": "Ranked by collective strength, not a single itemset is impure.",
        "finding": f"Of {len(shares)} lists of up to {runs['size'].max():,} itemsets, "
        f"{(shares > 0).sum()} hold an impure one. The greatest impure share is "
        f"{shares.max():.2%}.",
        "holds": not shares.any(),
    }


def side_by_side(runs: pd.DataFrame, by: str) -> pd.DataFrame:
    """The runs with a column of impure shares for each ranking."""
    wide = runs.pivot_table("impure", [by, "seed"], "ranking", sort=False)
    return wide.add_prefix("impure by ").rename_axis(columns=None).reset_index()
