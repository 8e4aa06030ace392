"""The paper's algorithm step by step (its Figure 1), and what its final pass removes (Table 5)."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import Any

import pandas as pd

from workbench.errors import TooManyPatterns
from workbench.generate import corrupt, quest
from workbench.labels import Label
from workbench.measures.derivation import cell_counts, itemset_name
from workbench.measures.strength import exact_strength
from workbench.mine import collective
from workbench.transactions import Transactions

MAX_TRACED_ITEMS = 12

Itemset = tuple[Label, ...]


def exact(db: Transactions, itemset: Sequence[Label]) -> Fraction | float:
    """An itemset's collective strength as a fraction."""
    cells = cell_counts(db, list(itemset))
    violations = len(db) - cells.flat[0] - cells.flat[-1]
    return exact_strength(len(db), violations, [db.count([item]) for item in itemset])


def trace(db: Transactions, level: float) -> pd.DataFrame:
    """Every itemset that the algorithm looks at, in order, with its fate.

    Column `one_pass` says whether join and prune keep it, and `final` whether the final pass does.
    """
    if db.n_items > MAX_TRACED_ITEMS:
        raise ValueError(f"A trace takes up to {MAX_TRACED_ITEMS} items, not {db.n_items:,}.")
    threshold = Fraction(str(level))
    rows = []
    kept: list[Itemset] = []
    final: set[Itemset] = set()
    candidates: list[Itemset] = list(combinations(db.labels, 2))
    while candidates:
        previous, kept = set(kept), []
        for itemset in candidates:
            subsets = list(combinations(itemset, len(itemset) - 1)) if len(itemset) > 2 else []
            missing = [subset for subset in subsets if subset not in previous]
            strength = exact(db, itemset)
            strong = strength >= threshold
            if missing:
                fate = f"pruned: {itemset_name(missing[0])} is missing"
            elif not subsets and not strong:
                fate = "below the level"
            else:
                kept.append(itemset)
                if strong and final.issuperset(subsets):
                    final.add(itemset)
                fate = "kept" if itemset in final else "kept, then removed by the final pass"
            step = "join" if subsets else "count"
            rows.append((itemset, step, fate, float(strength), itemset in kept, itemset in final))
        candidates = [a + b[-1:] for a, b in combinations(kept, 2) if a[:-1] == b[:-1]]
    return pd.DataFrame(rows, columns=["itemset", "step", "fate", "strength", "one_pass", "final"])


def with_and_without(db: Transactions, levels: Sequence[float]) -> pd.DataFrame:
    """How many itemsets each level gives with the final pass and without it.

    A level that passes the miner's limit has no row.
    """
    rows = []
    for level in levels:
        with suppress(TooManyPatterns):
            without = len(collective(db, level=level, verify=False))
            right = len(collective(db, level=level))
            rows.append((level, right, without, without - right))
    counts = dict.fromkeys(["with final pass", "without", "removed"], int)
    return pd.DataFrame(rows, columns=["level", *counts]).astype({"level": float} | counts)


def sweep(
    n_baskets: int,
    corruption: float,
    levels: Sequence[float],
    seeds: Sequence[int],
    **generator: Any,
) -> pd.DataFrame:
    """`with_and_without` on the paper's synthetic data, for each seed."""
    runs = []
    for seed in seeds:
        db = corrupt(quest(n_baskets, seed=seed, **generator), corruption, seed=seed)
        runs.append(with_and_without(db, levels).assign(seed=seed))
    return pd.concat(runs, ignore_index=True)
