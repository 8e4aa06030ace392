"""What differs between countries, shops or periods: each segment against all the others."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import workbench as wb
from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.errors import did_you_mean
from workbench.measures import Strata
from workbench.report.baseline import STRATUM
from workbench.report.corroboration import Corroboration, count_customers
from workbench.report.exclusion import without_items
from workbench.report.groups import encoded
from workbench.report.item_columns import ItemColumns
from workbench.report.variety import varied_first
from workbench.transactions import Transactions

SEGMENTS_COMPARED = 12
DIFFERENCES_SOUGHT = 20


class Comparison(NamedTuple):
    """`segments` has a row for each value of the column, and `differences` what marks it out."""

    segments: pd.DataFrame
    differences: pd.DataFrame


def compare_segments(db: Transactions, by: str, alpha: float) -> Comparison:
    """Compare each of the largest segments with the rest. `by` is a kept column or a table's."""
    columns = ItemColumns(db)
    if by in columns.names:
        segment_of = _table_values(db, columns, by)
        number = columns.names.index(by)
        repeating = {c for pair in columns.restatements if number in pair for c in pair}
        db = without_items(db, [by, *(columns.names[column] for column in repeating)])
    else:
        segment_of = _kept_values(db, by, columns.names)

    sizes = pd.Series(np.diff(db.indptr)).groupby(segment_of, sort=True)
    segments = sizes.agg(baskets="size", mean_size="mean").rename_axis("segment").reset_index()
    segments = segments.sort_values("baskets", ascending=False, kind="stable", ignore_index=True)
    if len(segments) < 2:
        raise ValueError(f"There is nothing to compare: {by!r} has fewer than two values.")

    # Of two segments, what marks out one is the mirror image of what marks out the other.
    compared = segments["segment"].head(1 if len(segments) == 2 else SEGMENTS_COMPARED)
    behind = Corroboration(db)
    customer = behind.customer if behind.customers_return else None
    tables = []
    for segment in compared:
        inside = (segment_of == segment).to_numpy()
        outside = segment_of.notna().to_numpy() & ~inside
        table = _differences(db.take(inside), db.take(outside), alpha / len(compared), customer)
        tables.append(table.assign(segment=segment, place=np.arange(len(table))))
    # Each segment's surest difference comes before any segment's second.
    differences = pd.concat(tables).sort_values("place", kind="stable", ignore_index=True)
    figures = differences.columns.drop(["itemset", "segment", "place"])
    return Comparison(segments, differences[["itemset", "segment", *figures]])


def _differences(
    inside: Transactions, outside: Transactions, alpha: float, customer: str | None
) -> pd.DataFrame:
    found = wb.compare(inside, outside, top=DIFFERENCES_SOUGHT, max_length=2).to_frame()
    itemsets = found.loc[found["p_corrected"] <= alpha, "itemset"]
    sets = encoded(inside, itemsets)
    count = count_sets(inside, sets)
    table = itemsets.to_frame().assign(
        count=count,
        support=count / len(inside),
        support_elsewhere=count_sets(outside, sets) / len(outside),
    )
    if customer:
        table["customers"] = count_customers(inside, sets, customer)
    return varied_first(table, table["itemset"], ItemColumns(inside))


def _table_values(db: Transactions, columns: ItemColumns, name: str) -> pd.Series:
    """Each row's label in a column of the table."""
    entries = np.flatnonzero(columns.of_item[db.indices] == columns.names.index(name))
    rows: Array = np.searchsorted(db.indptr, entries, side="right") - 1
    values = np.full(len(db), None)
    values[rows] = np.array([str(label) for label in db.labels], object)[db.indices[entries]]
    return pd.Series(values)


def _kept_values(db: Transactions, by: str, table_columns: list[str]) -> pd.Series:
    """Each basket's value in a kept column, as text. A period is named by its range of days."""
    kept = [name for name in db.details.columns if name != STRATUM]
    name = by if by in kept else by.rpartition(":")[0]
    if name not in kept:
        choices = [*kept, *table_columns]
        listed = ", ".join(map(repr, choices)) or "none"
        raise ValueError(
            f"Cannot compare by {by!r}.{did_you_mean(by, choices)} "
            f"The columns that have one value for each basket are: {listed}."
        )
    values = db.detail(name)
    numbers = Strata.of(db, by).of_basket
    if values.dtype.kind == "M":
        periods = values.groupby(numbers)
        first, last = periods.min().dt.strftime("%Y-%m-%d"), periods.max().dt.strftime("%Y-%m-%d")
        return pd.Series((first + " to " + last).to_numpy(object)[numbers])
    return values.astype(str).astype(object).where(values.notna())
