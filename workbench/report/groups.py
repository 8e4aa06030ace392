"""Items that go together: pairs that are beyond chance, grown into a short list of groups."""

from collections import defaultdict
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.explanation.why_missing import weakest_subset
from workbench.measures import measure
from workbench.patterns import Origin, Rows, Sets
from workbench.report.background import Background
from workbench.results import Itemsets, Result
from workbench.transactions import Transactions

PAIRS_LISTED = 20_000
_MAX_GROUP = 12
# A group keeps at least these shares of its first pair's closeness (1 - 1 / strength) and count.
_CLOSENESS_KEPT = 2 / 3
_COUNT_KEPT = 1 / 5
_SEEDS_PER_GROUP = 10

Links = dict[int, dict[int, float]]


def linked_pairs(pairs: Result) -> pd.DataFrame:
    """The result of `collective(max_length=2, alpha=...)`, with lift and the test of size."""
    pairs = pairs.head(PAIRS_LISTED)
    frame = pairs.to_frame(["lift"])[["itemset", "count", "support", "lift", "strength"]]
    return frame.assign(beyond_basket_size=_beyond_size(pairs))


def strongest_groups(pairs: Result, top: int = 30) -> pd.DataFrame:
    """Up to `top` groups, grown from the result of `collective(max_length=2, alpha=...)`.

    The strongest pair not yet listed takes in further items while every subset stays nearly as
    strong as that pair. Items that are tied to most of an earlier group would only repeat it, and
    become its `also_linked`.
    """
    db = pairs.data
    restates = Background(db).restates(pairs.sides["itemset"].items.reshape(-1, 2))
    seeds = pairs.take(_beyond_size(pairs) & ~restates)
    links: Links = defaultdict(dict)
    codes = seeds.sides["itemset"].items.reshape(-1, 2).tolist()
    for (a, b), strength in zip(codes, seeds.columns["strength"].tolist(), strict=True):
        links[a][b] = links[b][a] = strength

    groups: list[list[int]] = []
    fringes: list[list[int]] = []
    listed: set[int] = set()
    levels, tried = [], 0
    for seed in codes:
        if len(groups) == top or tried == _SEEDS_PER_GROUP * top:
            break
        if listed.issuperset(seed):
            continue
        tried += 1
        group, level = _grow(db, links, seed, listed, pairs.origin.min_count or 1)
        new, floor = set(group) - listed, _floor(links[seed[0]][seed[1]])
        ties = [
            np.mean([links[a].get(b, 0) >= floor for a in new for b in earlier])
            for earlier in groups
        ]
        if max(ties, default=0) > 1 / 2:
            fringes[int(np.argmax(ties))].extend(code for code in group if code in new)
        else:
            groups.append(group)
            levels.append(level)
            fringes.append([])
        listed.update(group)

    found = as_itemsets(db, groups)
    frame = found.to_frame().assign(
        pair_lift=[_least_lift(db, group) for group in groups],
        strength=measure(found, "strength"),
        level=levels,
        also_linked=[db.decode(fringe) or None for fringe in fringes],
    )
    return frame.sort_values("strength", ascending=False, kind="stable", ignore_index=True)


def as_itemsets(db: Transactions, groups: list[list[int]]) -> Itemsets:
    sets = Sets.from_lists(groups)
    rows = Rows({"itemset": sets}, {"count": count_sets(db, sets)})
    return Itemsets.from_rows(Origin("collective", {}, db), rows)


def _beyond_size(pairs: Result) -> Array:
    db, codes = pairs.data, pairs.sides["itemset"].items.reshape(-1, 2)
    p = pairs.parameters["alpha"] / max(comb(db.n_items, 2), 1)
    both = pairs.columns["count"].astype(np.int64)
    return Background(db).is_beyond_size(codes, both, db.item_counts[codes[:, 0]], p)


def _grow(
    db: Transactions, links: Links, seed: list[int], listed: set[int], min_count: int
) -> tuple[list[int], float]:
    """The seed and, one by one, the unlisted item whose weakest link to the group is strongest."""
    group, seed_level = list(seed), links[seed[0]][seed[1]]
    floor = _floor(seed_level)
    least_count = max(min_count, _COUNT_KEPT * db.count(db.decode(seed)))
    weakest = {code: link for code, link in links[seed[0]].items() if code not in listed}
    while len(group) < _MAX_GROUP:
        newest = links[group[-1]]
        weakest = {c: min(link, newest[c]) for c, link in weakest.items() if c in newest}
        if max(weakest.values(), default=0) < floor:
            break
        group.append(max(weakest, key=weakest.__getitem__))
    # Strong pairs do not ensure that the larger subsets are strong, or even seen.
    while len(group) > 2:
        if db.count(db.decode(group)) >= least_count:
            level = float(weakest_subset(db, group)[1])
            if level >= floor:
                return group, level
        group.pop()
    return group, seed_level


def _floor(seed_level: float) -> float:
    return 1 / (1 - _CLOSENESS_KEPT * (1 - 1 / seed_level))


def _least_lift(db: Transactions, group: list[int]) -> float:
    return float(measure(as_itemsets(db, list(map(list, combinations(group, 2)))), "lift").min())
