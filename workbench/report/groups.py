"""Items that go together: pairs that are beyond chance, grown into a short list of groups."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from math import log

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.measures import chance_test, measure
from workbench.mine.families.collective import weakest_subset
from workbench.patterns import Origin, Rows, Sets
from workbench.report.baseline import MIN_LIFT, strata_of
from workbench.report.item_columns import ItemColumns
from workbench.results import Itemsets
from workbench.transactions import Transactions

_MAX_GROUP = 12
# A group keeps at least these shares of its first pair's closeness (1 - 1 / strength) and count.
_CLOSENESS_KEPT = 2 / 3
_COUNT_KEPT = 1 / 5
_SEEDS_PER_GROUP = 10

# For each item, the strength of its pair with each item that it is linked to.
Links = dict[int, dict[int, float]]


@dataclass
class _Group:
    codes: list[int]
    level: float
    also_linked: list[int] = field(default_factory=list)


def linked_pairs(pairs: Itemsets) -> pd.DataFrame:
    """The result of `collective(max_length=2, alpha=...)`, beside what chance would give."""
    table = _informative(pairs).to_frame(["expected_count", "adjusted_lift", "lift"])
    return table[["itemset", "count", "expected_count", "adjusted_lift", "lift", "strength"]]


def strongest_groups(pairs: Itemsets, top: int = 30) -> pd.DataFrame:
    """Up to `top` groups, grown from the result of `collective(max_length=2, alpha=...)`.

    The strongest pair not yet listed takes in further items while every subset stays nearly as
    strong as that pair. Items that are tied to most of an earlier group would only repeat it, and
    become its `also_linked`.
    """
    db = pairs.data
    groups = _grow_groups(_informative(pairs), top)
    found = as_itemsets(db, Sets.from_lists([group.codes for group in groups]))
    table = found.to_frame()[["itemset", "count"]].assign(
        adjusted_lift=_least_adjusted_lifts(pairs, groups),
        strength=measure(found, "strength"),
        level=[group.level for group in groups],
        also_linked=[db.decode(group.also_linked) or None for group in groups],
    )
    return table.sort_values("strength", ascending=False, kind="stable", ignore_index=True)


def group_shows(db: Transactions, table: pd.DataFrame, alpha: float) -> Array:
    """Whether each item of the row's itemset goes with the rest, in these baskets."""
    owners, items, rests = [], [], []
    for row, itemset in enumerate(table["itemset"]):
        codes = db.encode(itemset)
        # A pair's two tests would be the same.
        for code in codes[:1] if len(codes) == 2 else codes:
            owners.append(row)
            items.append([code])
            rests.append([other for other in codes if other != code])
    left, right = Sets.from_lists(rests), Sets.from_lists(items)
    fails = chance_test(db, left, right, strata_of(db), cutoff=alpha).log_p > log(alpha)
    return ~np.isin(np.arange(len(table)), np.array(owners)[fails])


def encoded(db: Transactions, itemsets: pd.Series) -> Sets:
    return Sets.from_lists([db.encode(itemset) for itemset in itemsets])


def as_itemsets(db: Transactions, sets: Sets) -> Itemsets:
    """Unlike `wb.itemsets`, this keeps the order of the sets."""
    rows = Rows({"itemset": sets}, {"count": count_sets(db, sets)})
    return Itemsets.from_rows(Origin("itemsets", {}, db), rows)


def _informative(pairs: Itemsets) -> Itemsets:
    """The pairs that do more than restate that one column fixes another."""
    return pairs.take(~ItemColumns(pairs.data).restates(pairs.sets.items.reshape(-1, 2)))


def _grow_groups(pairs: Itemsets, top: int) -> list[_Group]:
    # A pair that owes nearly all its lift to the strata comes last, and joins no larger group.
    is_slight = (measure(pairs, "lift") >= MIN_LIFT) & (measure(pairs, "adjusted_lift") < MIN_LIFT)
    links: Links = defaultdict(dict)
    for a, b, _, strength in _rows(pairs.take(~is_slight)):
        links[a][b] = links[b][a] = strength

    groups: list[_Group] = []
    listed: set[int] = set()
    seeds_left = _SEEDS_PER_GROUP * top
    for a, b, count, strength in _rows(pairs.take(np.argsort(is_slight, kind="stable"))):
        if len(groups) == top or seeds_left == 0:
            break
        if a in listed and b in listed:
            continue
        seeds_left -= 1
        least_level = _least_level(strength)
        least_count = max(pairs.origin.min_count or 1, _COUNT_KEPT * count)
        clique = _clique_around([a, b], links, least_level, listed) if b in links[a] else [a, b]
        group = _cut_to_collective(pairs.data, clique, least_level, least_count)
        group = group or _Group([a, b], strength)

        new = [code for code in group.codes if code not in listed]
        ties = [_share_linked(new, earlier.codes, links, least_level) for earlier in groups]
        if max(ties, default=0) > 1 / 2:
            groups[np.argmax(ties)].also_linked += new
        else:
            groups.append(group)
        listed.update(new)
    return groups


def _rows(pairs: Itemsets) -> Iterator[tuple[int, int, int, float]]:
    """Each pair's two codes, its count and its strength."""
    first, second = pairs.sets.items.reshape(-1, 2).T.tolist()
    counts, strengths = pairs.columns["count"].tolist(), pairs.columns["strength"].tolist()
    return zip(first, second, counts, strengths, strict=True)


def _least_level(seed_strength: float) -> float:
    closeness = 1 - 1 / seed_strength
    return 1 / (1 - _CLOSENESS_KEPT * closeness)


def _clique_around(seed: list[int], links: Links, least: float, listed: set[int]) -> list[int]:
    """The seed and, one by one, the unlisted item whose weakest link to the rest is strongest."""
    clique = list(seed)
    weakest_link = {code: link for code, link in links[seed[0]].items() if code not in listed}
    while len(clique) < _MAX_GROUP:
        newest = links[clique[-1]]
        weakest_link = {
            code: min(link, newest[code]) for code, link in weakest_link.items() if code in newest
        }
        if max(weakest_link.values(), default=0) < least:
            break
        clique.append(max(weakest_link, key=weakest_link.__getitem__))
    return clique


def _cut_to_collective(
    db: Transactions, clique: list[int], least_level: float, least_count: float
) -> _Group | None:
    """The longest start of the clique, of three or more items, that is strong and common enough.

    Strong pairs do not ensure that the larger subsets are strong, or even seen.
    """
    for length in range(len(clique), 2, -1):
        codes = clique[:length]
        if db.count(db.decode(codes)) >= least_count:
            _, level = weakest_subset(db, codes)
            if level >= least_level:
                return _Group(codes, float(level))
    return None


def _share_linked(first: list[int], second: list[int], links: Links, least: float) -> float:
    return float(np.mean([links[a].get(b, 0) >= least for a in first for b in second]))


def _least_adjusted_lifts(pairs: Itemsets, groups: list[_Group]) -> list[float]:
    """For each group, the least adjusted lift of any two of its items."""
    inner = [list(combinations(group.codes, 2)) for group in groups]
    sets = Sets.from_lists([pair for of_group in inner for pair in of_group])
    lifts = measure(as_itemsets(pairs.data, sets), "adjusted_lift", pairs.parameters.get("within"))
    stops = np.cumsum([len(of_group) for of_group in inner], dtype=np.int64)
    return [float(of_group.min()) for of_group in np.split(lifts, stops)[:-1]]
