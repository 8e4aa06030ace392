"""Small tables for the notebooks to show."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from workbench.counting import count_sets
from workbench.labels import Label
from workbench.measures import rule_measure
from workbench.measures.derivation import itemset_name
from workbench.patterns import Origin, Rows, Sets
from workbench.results import Itemsets
from workbench.transactions import Transactions


def measured(db: Transactions, itemsets: Iterable[Any], *measures: str) -> pd.DataFrame:
    """The count, the support and the named measures of each of the given itemsets."""
    sets = Sets.from_lists([db.encode(list(itemset)) for itemset in itemsets])
    rows = Rows({"itemset": sets}, {"count": count_sets(db, sets)})
    return Itemsets.from_rows(Origin("chosen", {}, db), rows).to_frame(measures)


def measured_rules(
    db: Transactions, rules: Sequence[tuple[Label, Label]], *measures: str
) -> pd.DataFrame:
    """The named measures of each rule from one item to another."""
    counts = [[db.count(side) for side in ([a, b], [a], [b])] for a, b in rules]
    values = {name: rule_measure(name, len(db), *zip(*counts, strict=True)) for name in measures}
    return pd.DataFrame({"rule": [f"{a} ⇒ {b}" for a, b in rules], **values})


def baskets(db: Transactions) -> pd.DataFrame:
    """Each basket and its items, numbered from 1."""
    items = [itemset_name(basket) for basket in db.to_lists()]
    return pd.DataFrame({"basket": range(1, len(db) + 1), "items": items})


def lettered(frame: pd.DataFrame, column: str = "itemset") -> pd.DataFrame:
    """The frame with a column of itemsets written as the texts write them."""
    return frame.assign(**{column: frame[column].map(itemset_name)})


def mean_and_range(values: pd.Series, style: str = ",.0f") -> str:
    """Repeated measurements in one cell.

    >>> mean_and_range(pd.Series([1000, 3000]))
    '2,000 (1,000 to 3,000)'
    """
    if values.isna().any():
        return "past the limit"
    mean, low, high = (format(value, style) for value in values.agg(["mean", "min", "max"]))
    return mean if low == high else f"{mean} ({low} to {high})"


def over_seeds(runs: pd.DataFrame, by: str, styles: dict[str, str]) -> pd.DataFrame:
    """For each value of `by`, the mean and range of each column in `styles`, in that format."""
    groups = runs.groupby(by, sort=False)
    columns = {name: groups[name].apply(mean_and_range, style) for name, style in styles.items()}
    return pd.DataFrame(columns).reset_index()
