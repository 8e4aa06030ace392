"""Small tables for the notebooks to show."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

import workbench as wb
from workbench.labels import Label
from workbench.measures import rule_measure
from workbench.measures.derivation import itemset_name
from workbench.transactions import Transactions


def measured(db: Transactions, itemsets: Iterable[Iterable[Label]], *measures: str) -> pd.DataFrame:
    """The count, the support and the named measures of each itemset, in the order given."""
    wanted = list(map(frozenset, itemsets))
    found = wb.itemsets(wanted, db)
    position = {frozenset(itemset): row for row, itemset in enumerate(found)}
    return found.take([position[itemset] for itemset in wanted]).to_frame(measures)


def measured_rules(
    db: Transactions, rules: Sequence[tuple[Label, Label]], *measures: str
) -> pd.DataFrame:
    """The named measures of each rule from one item to another."""
    both = [db.count(rule) for rule in rules]
    left = [db.count([antecedent]) for antecedent, _ in rules]
    right = [db.count([consequent]) for _, consequent in rules]
    values = {name: rule_measure(name, len(db), both, left, right) for name in measures}
    return pd.DataFrame({"rule": [f"{a} ⇒ {b}" for a, b in rules], **values})


def baskets(db: Transactions) -> pd.DataFrame:
    """Each basket and its items, numbered from 1."""
    items = [itemset_name(basket) for basket in db.to_lists()]
    return pd.DataFrame({"basket": range(1, len(db) + 1), "items": items})


def lettered(frame: pd.DataFrame, column: str = "itemset") -> pd.DataFrame:
    """The frame with a column of itemsets written as the texts write them."""
    return frame.assign(**{column: frame[column].map(itemset_name)})


def mean_and_range(values: pd.Series, style: str = ",.0f") -> str:
    """Repeated measurements as one text. Missing ones are left out.

    >>> mean_and_range(pd.Series([1000, 3000]))
    '2,000 (1,000 to 3,000)'
    """
    if values.isna().all():
        return "no value"
    mean, low, high = (format(value, style) for value in values.agg(["mean", "min", "max"]))
    return mean if low == high else f"{mean} ({low} to {high})"


def over_seeds(runs: pd.DataFrame, by: str | list[str], styles: Mapping[str, str]) -> pd.DataFrame:
    """For each value of `by`, the mean and range of each column in `styles`, in that format."""
    groups = runs.groupby(by, sort=False)
    columns = {name: groups[name].apply(mean_and_range, style) for name, style in styles.items()}
    return pd.DataFrame(columns).reset_index()
