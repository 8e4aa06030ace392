"""The report's thresholds and tables, and the calls that repeat them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt

import pandas as pd

import workbench as wb
from workbench.labels import Items, Label, as_labels
from workbench.loading import Source, as_baskets
from workbench.measures.strata import local_baskets
from workbench.mine.thresholds import Profile
from workbench.report.avoidance import avoidance_shows, avoiding_pairs
from workbench.report.baseline import STRATUM, with_strata
from workbench.report.corroboration import Corroboration
from workbench.report.exclusion import without_items
from workbench.report.groups import group_shows, linked_pairs, strongest_groups
from workbench.report.item_columns import ItemColumns
from workbench.report.rule_selection import best_rules, rule_shows
from workbench.report.segments import Comparison, compare_segments
from workbench.report.suspects import suspect_items
from workbench.results import Itemsets, Result, Rules
from workbench.search.query import whole_number
from workbench.transactions import Transactions

PAIRS_LISTED = 20_000
RULES_EXAMINED = 2_000
# Pairs that go together, pairs that keep apart, and rules of three items share the risk.
KINDS_OF_TEST = 3
_MOST_PAIRS_MINED = 500_000
_LEAST_COUNT = 3
_SHORT_LIST = 10
_PROFILE_LIMIT = 1_000_000
_ENTRIES_SUMMARISED = 600_000


@dataclass(frozen=True, repr=False)
class Analysis:
    """Everything that the report shows. Each table is worked out when it is first asked for.

    `db` is what `where` and `exclude` leave, with each basket's stratum in its details. The other
    fields are as given to `analyse`.
    """

    db: Transactions
    alpha: float
    min_count: int | None
    top: int
    where: str | None
    exclude: list[Label]
    by: str | None
    given_noun: str | None

    def __repr__(self) -> str:
        return (
            f"<Analysis of {len(self.db):,} {self.noun}: see .groups, .pairs, .avoiding, .rules, "
            ".by_value, .summary and .calls()>"
        )

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Up to `top` strongly collective itemsets, strongest first."""
        _, groups = self._pairs_and_groups
        table = self._behind.corroborated(groups, group_shows)
        return table[[*table.columns.drop("also_linked"), "also_linked"]]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The pairs that go together, strongest first, up to `PAIRS_LISTED`."""
        pairs = linked_pairs(self.mined_pairs.head(PAIRS_LISTED))
        return self._behind.corroborated(pairs, group_shows)

    @cached_property
    def all_avoiding(self) -> pd.DataFrame:
        pairs = avoiding_pairs(self.db, self._risk)
        return self._behind.with_halves(pairs, avoidance_shows)

    @property
    def avoiding(self) -> pd.DataFrame:
        """The best `top` of the pairs that keep apart."""
        return self.all_avoiding.head(self.top)

    @cached_property
    def all_rules(self) -> pd.DataFrame:
        rules = best_rules(self.mined_rules, self._risk)
        return self._behind.corroborated(rules, rule_shows)

    @property
    def rules(self) -> pd.DataFrame:
        """The best `top` rules."""
        return self.all_rules.head(self.top)

    @cached_property
    def by_value(self) -> pd.DataFrame | None:
        """The `top` of `pairs` that took the most money, but for suspects. None without prices."""
        if self.db.values is None:
            return None
        of_goods = self.pairs["itemset"].map(set(self.suspects["item"]).isdisjoint).astype(bool)
        return self.pairs[of_goods].nlargest(self.top, "value").reset_index(drop=True)

    @cached_property
    def comparison(self) -> Comparison | None:
        """The segments by the column `by` and their differences, or None if none was named."""
        return None if self.by is None else compare_segments(self.db, self.by, self.alpha)

    @cached_property
    def summary(self) -> Itemsets:
        """The few itemsets that describe the baskets, or a sample if many, in the fewest bits."""
        db = self.db
        if len(db.indices) > _ENTRIES_SUMMARISED:
            db, _ = db.split(_ENTRIES_SUMMARISED / len(db.indices))
        return wb.compressing(db, top=_SHORT_LIST)

    @cached_property
    def by_support(self) -> pd.DataFrame:
        commonest = wb.frequent(self.db, top=_SHORT_LIST, min_length=2)
        return commonest.to_frame(["lift", "strength"])

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """The items that look like placeholders or charges."""
        return suspect_items(self.db)

    @cached_property
    def profile(self) -> Profile:
        return wb.profile(self.db, limit=_PROFILE_LIMIT)

    @property
    def mined_pairs(self) -> Itemsets:
        """The result from which `pairs` and `groups` come."""
        pairs, _ = self._pairs_and_groups
        return pairs

    @cached_property
    def mined_rules(self) -> Rules:
        """The result from which `all_rules` are chosen."""
        count = self.mined_pairs.origin.min_count if len(self.mined_pairs) else self._counts[0]
        return wb.dependencies(self.db, top=RULES_EXAMINED, max_length=3, min_count=count)

    @property
    def is_empty(self) -> bool:
        """Whether no items go together, keep apart or predict another."""
        return self.pairs.empty and self.all_avoiding.empty and self.all_rules.empty

    @property
    def is_swamped(self) -> bool:
        """Whether the mined pairs ran out before the list of groups was full."""
        return len(self.mined_pairs) == _MOST_PAIRS_MINED and len(self.groups) < self.top

    @cached_property
    def columns(self) -> ItemColumns:
        return ItemColumns(self.db)

    @cached_property
    def noun(self) -> str:
        """What the page calls the baskets."""
        if self.given_noun:
            return self.given_noun
        if self._behind.customer and not self._behind.customers_return:
            return "customers"
        return "rows" if self.columns.is_table else "baskets"

    def calls(self) -> str:
        """Python that rebuilds the analysis from `db`, and shows the searches behind it."""
        names = ["alpha", "min_count", "top", "where", "exclude", "by"]
        given = {name: value for name in names if (value := getattr(self, name))}
        lines = [
            f"study = report.analyse(db{keywords(given)})",
            "",
            "# The searches from which its tables were chosen",
            f"mined_pairs = {_call(self.mined_pairs)}",
            f"mined_rules = {_call(self.mined_rules)}",
        ]
        return "\n".join(lines)

    @property
    def _risk(self) -> float:
        return self.alpha / KINDS_OF_TEST

    @cached_property
    def _behind(self) -> Corroboration:
        return Corroboration(self.db)

    @property
    def _counts(self) -> list[int]:
        """The least counts to try. The first grows with the data, but more slowly."""
        if self.min_count is not None:
            return [self.min_count]
        usual = ceil(sqrt(len(self.db)) / 10)
        return [usual, _LEAST_COUNT] if usual > _LEAST_COUNT else [_LEAST_COUNT]

    @cached_property
    def _pairs_and_groups(self) -> tuple[Itemsets, pd.DataFrame]:
        """The pairs that are beyond chance and their groups, at the first count that gives any."""
        for count in self._counts:
            # The pairs within one bundle of a few hundred items can fill the shorter list.
            for top in PAIRS_LISTED, _MOST_PAIRS_MINED:
                pairs = wb.collective(
                    self.db,
                    top=top,
                    max_length=2,
                    min_count=count,
                    alpha=self._risk,
                    within=STRATUM,
                )
                groups = strongest_groups(pairs, self.top)
                if len(pairs) < top or len(groups) == self.top:
                    break
            if len(pairs):
                break
        return pairs, groups


def analyse(
    db: Source,
    alpha: float = 0.05,
    min_count: int | None = None,
    top: int = 30,
    *,
    where: str | None = None,
    exclude: Items = (),
    by: str | None = None,
    noun: str | None = None,
) -> Analysis:
    """Find what goes together, what keeps apart and what predicts another item, beyond chance.

    Dates, customers and prices are used if `db` has them: load with `keep=True, price=True`.

    alpha: the accepted risk of reporting chance as a pattern.
    min_count: the fewest baskets that a group or rule must be in. None chooses.
    top: the most groups to grow, and the rows that each list shows.
    where: a query on the kept columns, such as "Country == 'France'", that picks the baskets.
    exclude: items, or columns of a table, to take out of the baskets first.
    by: a column whose values to compare, such as the country.
    noun: what to call the baskets, such as "people".
    """
    whole_number({"top": top}, "top")
    if min_count is not None:
        whole_number({"min_count": min_count}, "min_count")
    if not 0 < alpha <= 1:
        raise ValueError(f"alpha is a risk between 0 and 1, such as 0.05, not {alpha!r}.")
    baskets = local_baskets(as_baskets(db), "A report")
    if where:
        baskets = baskets.where(where)
        if not len(baskets):
            raise ValueError(f"No basket meets {where!r}.")
    excluded = list(as_labels(exclude))
    baskets = with_strata(without_items(baskets, excluded))
    return Analysis(baskets, alpha, min_count, top, where, excluded, by, noun)


def keywords(arguments: Mapping[str, object]) -> str:
    """The arguments as they would follow the first one in a call."""
    return "".join(f", {name}={value!r}" for name, value in arguments.items())


def _call(result: Result) -> str:
    return f"wb.{result.family}(study.db{keywords(result.parameters)})"
