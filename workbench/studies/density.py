"""How well four measures recover planted positive and negative pairs, as the data grows dense."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.generate import Planted, planted
from workbench.measures import rule_measure

METHODS = {
    "collective strength": "strength",
    "support": "support",
    "χ²": "chi_squared",
    "interest": "lift",
}


def pair_scores(db: Planted, measure: str) -> Array:
    """Row 0 scores each pair of items as a positive pattern, and row 1 as a negative one.

    {a, b} and {¬a, ¬b} both say that a and b go together, so a positive pattern has the better of
    their scores, and a negative one that of {a, ¬b} and {¬a, b}.
    """
    n, baskets = len(db), db.to_sparse()
    first, second = np.triu_indices(db.n_items, 1)
    both = (baskets.T @ baskets).toarray()[first, second].astype(np.int64)
    a, b = db.item_counts[first], db.item_counts[second]
    images = [
        [(both, a, b), (n - a - b + both, n - a, n - b)],
        [(a - both, a, n - b), (b - both, n - a, b)],
    ]
    scores = np.array([np.fmax(*(rule_measure(measure, n, *t) for t in kind)) for kind in images])
    if measure == "chi_squared":
        # χ² has no sign, so it is lent the direction of the correlation.
        excess = n * both - a * b
        scores[np.array([excess <= 0, excess >= 0])] = np.nan
    return scores


def recovery(db: Planted, measure: str) -> dict[str, float]:
    """Precision and recall of each kind, when a measure names as many patterns as were planted.

    Precision is NaN for a kind of which it names none.
    """
    pairs: list[tuple[int, ...]] = list(combinations(range(db.n_items), 2))
    truth = np.zeros((2, len(pairs)), np.bool_)
    for kind, patterns in enumerate((db.positive, db.negative)):
        for pattern in patterns:
            truth[kind, pairs.index(tuple(max(code, ~code) for code in db.encode(pattern)))] = True
    scores = pair_scores(db, measure).ravel()
    # Planted items come first, so ties must not be broken by position.
    luck = np.random.default_rng(0).random(len(scores))
    named = np.zeros_like(truth)
    named.flat[np.lexsort((luck, -scores))[: truth.sum()]] = True
    right = (named & truth).sum(axis=1)
    with np.errstate(invalid="ignore"):
        shares = [right / named.sum(axis=1), right / truth.sum(axis=1)]
    names = product(("precision", "recall"), ("positive", "negative"))
    return {
        f"{score}, {kind} pairs": float(v)
        for (score, kind), v in zip(names, np.ravel(shares), strict=True)
    }


def sweep(
    densities: Sequence[float], spread: float, seeds: Sequence[int], **settings: Any
) -> pd.DataFrame:
    """Each method's scores, with item densities drawn between `density / spread` and `density`."""
    rows = []
    for density, seed in product(densities, seeds):
        db = planted(density=(density / spread, density), seed=seed, **settings)
        for method, measure in METHODS.items():
            rows += [(density, seed, method, *score) for score in recovery(db, measure).items()]
    return pd.DataFrame(rows, columns=["density", "seed", "method", "score", "share"])
