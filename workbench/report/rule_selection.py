"""The few rules worth reading, out of the many that meet a threshold."""

from collections import defaultdict
from itertools import islice
from statistics import NormalDist

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.measures import measure, search_space
from workbench.patterns import Sets
from workbench.report.background import Background, Variety
from workbench.results import Result
from workbench.transactions import Transactions


def best_rules(candidates: Result, alpha: float = 0.05, top: int = 30) -> pd.DataFrame:
    """Up to `top` of the result of `rules(max_length=3)`: beyond chance, and unlike each other.

    They are ranked by how far confidence rises above that of the best simpler rule, taking the low
    end of its 95% interval, times the log of the count: 5 of 5 must not outrank 480 of 500.
    """
    rules = candidates.take(measure(candidates, "p_bonferroni") <= alpha)
    db, columns = rules.data, rules.columns
    both, left = (columns[name].astype(np.int64) for name in ("count", "antecedent_count"))
    usual = columns["consequent_count"] / max(len(db), 1)
    to_beat, passes, background = usual.copy(), np.zeros(len(rules), np.bool_), Background(db)
    for rows, antecedents in rules.sides["antecedent"].by_length():
        codes = np.column_stack([antecedents, rules.sides["consequent"].take(rows).items])
        p = alpha / search_space(rules, codes.shape[1])
        passes[rows] = background.is_beyond_size(codes, both[rows], left[rows], p)
        passes[rows] &= ~background.restates(codes)
        if antecedents.shape[1] > 1:
            # Out of many extra items, some will raise a real rule's confidence by luck.
            to_beat[rows] = np.maximum(usual[rows], _simpler_confidence(db, codes))
            passes[rows] &= _least_share(both[rows], left[rows], alpha / len(rows)) > to_beat[rows]

    score = (_least_share(both, left, 0.025) - to_beat) * np.log(both)
    order = np.flatnonzero(passes)[np.argsort(-score[passes], kind="stable")].tolist()
    # A longer rule has shown that it adds to the shorter ones, so they do not crowd it out.
    by_length: dict[int, Variety] = defaultdict(lambda: Variety(background))

    def is_new(row: int) -> bool:
        codes = [code for side in rules.sides.values() for code in side[row].tolist()]
        return by_length[len(codes)].admit(codes)

    best = np.array(list(islice(filter(is_new, order), top)), np.int64)
    frame = rules.take(best).to_frame().assign(usual_share=usual[best])
    return frame[["antecedent", "consequent", "count", "confidence", "usual_share", "lift"]]


def _simpler_confidence(db: Transactions, codes: Array) -> Array:
    """The best confidence with one item fewer on the left. The last column is the consequent."""

    def count(sets: Array) -> Array:
        return count_sets(db, Sets.from_matrix(np.sort(sets, axis=1)))

    simpler = (np.delete(codes, dropped, axis=1) for dropped in range(codes.shape[1] - 1))
    return np.max([count(rule) / count(rule[:, :-1]) for rule in simpler], axis=0)


def _least_share(hits: Array, trials: Array, risk: float) -> Array:
    """The low end of Wilson's interval for a proportion, which is too high with chance `risk`."""
    z = -NormalDist().inv_cdf(min(risk, 0.5))
    spread = z * np.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (trials + z**2)
