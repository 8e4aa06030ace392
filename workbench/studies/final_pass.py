"""What the paper's final pass removes, and strengths as fractions."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

import pandas as pd

from workbench.errors import TooManyPatterns
from workbench.labels import Label
from workbench.measures.derivation import cell_counts
from workbench.measures.strength import exact_strength
from workbench.mine import collective
from workbench.transactions import Transactions


def exact(db: Transactions, itemset: Sequence[Label]) -> Fraction | float:
    """An itemset's collective strength as a fraction."""
    cells = cell_counts(db, list(itemset))
    violations = len(db) - cells.flat[0] - cells.flat[-1]
    return exact_strength(len(db), violations, [db.count([item]) for item in itemset])


def with_and_without(
    db: Transactions, levels: Sequence[float], limit: int | None = None
) -> pd.DataFrame:
    """How many itemsets each level gives with the final pass and without it.

    A level that passes the miner's `limit` has no row.
    """
    rows = []
    for level in levels:
        with suppress(TooManyPatterns):
            without = len(collective(db, level=level, verify=False, limit=limit))
            right = len(collective(db, level=level, limit=limit))
            rows.append((level, right, without, without - right))
    counts = dict.fromkeys(["with final pass", "without", "removed"], int)
    return pd.DataFrame(rows, columns=["level", *counts]).astype({"level": float} | counts)
