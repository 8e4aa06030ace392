"""The report's thresholds, its tables, and the calls that repeat them."""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import Any

import pandas as pd

import workbench as wb
from workbench.loading import as_baskets
from workbench.report.avoidance import avoiding_pairs
from workbench.report.groups import PAIRS_LISTED, linked_pairs, strongest_groups
from workbench.report.rule_selection import best_rules
from workbench.results import Result
from workbench.search.query import whole_number
from workbench.transactions import Transactions

_PAIRS_MINED = (PAIRS_LISTED, 500_000)
_LEAST_COUNT = 3
_MAX_RULE_ITEMSETS = 100_000
_COMMONEST = 10
_PROFILE_LIMIT = 1_000_000


@dataclass(frozen=True, repr=False)
class Analysis:
    """Everything that the report shows. `mined_pairs` and `mined_rules` are before selection."""

    db: Transactions
    alpha: float
    top: int
    mined_pairs: Result
    mined_rules: Result
    pairs: pd.DataFrame
    groups: pd.DataFrame
    avoiding: pd.DataFrame
    rules: pd.DataFrame
    by_support: pd.DataFrame
    profile: Any

    @property
    def is_swamped(self) -> bool:
        """Whether the mined pairs ran out before the list of groups was full."""
        return len(self.mined_pairs) == _PAIRS_MINED[-1] and len(self.groups) < self.top

    def calls(self) -> str:
        """Python that rebuilds each table from `db`, under the name of its saved file."""
        chosen = f"alpha={self.alpha!r}, top={self.top}"
        lines = [
            f"mined_pairs = {_call(self.mined_pairs)}",
            "pairs = report.linked_pairs(mined_pairs)",
            f"groups = report.strongest_groups(mined_pairs, top={self.top})",
            f"avoiding = report.avoiding_pairs(db, {chosen})",
            f"mined_rules = {_call(self.mined_rules)}",
            f"rules = report.best_rules(mined_rules, {chosen})",
            f"commonest = wb.frequent(db, top={_COMMONEST}, min_length=2)",
            "by_support = commonest.to_frame(['lift', 'strength'])",
            f"profile = wb.profile(db, limit={_PROFILE_LIMIT})",
        ]
        return "\n".join(lines)


def analyse(db: Any, alpha: float = 0.05, min_count: int | None = None, top: int = 30) -> Analysis:
    """Choose thresholds for `db`, and find up to `top` groups, avoiding pairs and rules."""
    db = as_baskets(db)
    whole_number({"top": top}, "top")
    # A count that grows with the data, but more slowly: a large file can support rarer patterns.
    floors = [max(_LEAST_COUNT, ceil(sqrt(len(db)) / 10)), _LEAST_COUNT]
    for floor in floors if min_count is None else [min_count]:
        # The pairs within one bundle of a few hundred items can fill the shorter list.
        for size in _PAIRS_MINED:
            pairs = wb.collective(db, top=size, max_length=2, min_count=floor, alpha=alpha)
            groups = strongest_groups(pairs, top)
            if len(pairs) < size or len(groups) == top:
                break
        if len(groups) or len(pairs) == size:
            break
    candidates = wb.rules(
        db,
        min_count=_rule_count(db, floor),
        min_confidence=0.2,
        min_lift=1.1,
        min_improvement=0.05,
        max_length=3,
    )
    return Analysis(
        db=db,
        alpha=alpha,
        top=top,
        mined_pairs=pairs,
        mined_rules=candidates,
        pairs=linked_pairs(pairs),
        groups=groups,
        avoiding=avoiding_pairs(db, alpha, top),
        rules=best_rules(candidates, alpha, top),
        by_support=wb.frequent(db, top=_COMMONEST, min_length=2).to_frame(["lift", "strength"]),
        profile=wb.profile(db, limit=_PROFILE_LIMIT),
    )


def _rule_count(db: Transactions, floor: int) -> int:
    """The least count, from `floor` up, that leaves a workable number of pairs and triples."""
    sets = wb.frequent(db, top=_MAX_RULE_ITEMSETS, min_count=floor, min_length=2, max_length=3)
    return floor if len(sets) < _MAX_RULE_ITEMSETS else int(sets.columns["count"][-1]) + 1


def _call(result: Result) -> str:
    arguments = "".join(f", {name}={value!r}" for name, value in result.parameters.items())
    return f"wb.{result.family}(db{arguments})"
