"""What the report means by chance: independence among baskets of like size and period.

Large baskets hold more of everything, and items of one season meet in that season. So each basket
gets a stratum, which is kept in its details, and every test is made within the strata.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.arrays import Array, offsets
from workbench.measures import Strata
from workbench.report.item_columns import ItemColumns
from workbench.transactions import Transactions

STRATUM = "size and period"
# In a large file, an adjusted lift below this can be significant and still be of no use.
MIN_LIFT = 1.1
_BASKETS_PER_PERIOD = 100
_LEAST_BUNDLE_COUNT = 10
# Weeks are cut at the ends of months, so that no period mixes two months.
_PERIODS = {"day": ["day"], "week": ["month", "week"], "month": ["month"]}


class Period(NamedTuple):
    """A kept column of dates, and the unit by which its baskets are grouped."""

    column: str
    unit: str

    def strata(self, db: Transactions) -> Strata:
        return Strata.of(db, [f"{self.column}:{unit}" for unit in _PERIODS[self.unit]])


def period_of(db: Transactions, baskets_per_period: int = _BASKETS_PER_PERIOD) -> Period | None:
    """The shortest period that holds enough baskets, by the first kept column of dates."""
    dated = [name for name, values in db.details.items() if _has_several_days(values)]
    if not dated:
        return None
    *shorter, month = (Period(dated[0], unit) for unit in _PERIODS)
    for period in shorter:
        if len(db) >= baskets_per_period * len(period.strata(db)):
            return period
    return month


def with_strata(db: Transactions) -> Transactions:
    """The same baskets, with their strata in the kept column `STRATUM`."""
    strata = _size_classes(products_of(db))
    if period := period_of(db):
        periods = period.strata(db)
        strata = strata * len(periods) + periods.of_basket
    return Transactions(
        db.indptr,
        db.indices,
        db.labels,
        ids=db.ids,
        notes=db.notes,
        details=db.details.assign(**{STRATUM: strata}),
        values=db.values,
        table_columns=db.table_columns,
    )


def strata_of(db: Transactions, by_size: bool = False) -> Strata:
    return Strata(db.detail(STRATUM).to_numpy(), by_size)


def products_of(db: Transactions) -> Transactions:
    """The baskets without their values of columns, which take up no room. Codes stay the same."""
    is_kept = ItemColumns(db).is_product[db.indices]
    if is_kept.all():
        return db
    return Transactions(offsets(is_kept)[db.indptr], db.indices[is_kept], db.labels)


def fingerprints(db: Transactions) -> Array:
    """A number for each basket, which only baskets with the same items share."""
    of_item = np.random.default_rng(0).integers(2**62, size=db.n_items)
    return np.diff(offsets(of_item[db.indices])[db.indptr])


def _has_several_days(values: pd.Series) -> bool:
    return values.dtype.kind == "M" and values.dt.normalize().nunique() > 1


def _size_classes(db: Transactions) -> Array:
    """Classes of like size. A size that is mostly one bundle joins the largest other class.

    There the bundle explains the size, and the size must not be taken to explain the bundle.
    """
    classes = Strata.of(db, "size:class").of_basket.astype(np.int64)
    baskets = pd.DataFrame({"size": np.diff(db.indptr), "items": fingerprints(db)})
    repeats = baskets.value_counts().groupby("size").agg(["max", "sum"])
    is_bundle = (repeats["max"] >= _LEAST_BUNDLE_COUNT) & (2 * repeats["max"] > repeats["sum"])
    # Baskets that hold every item have no choice but to be alike.
    is_bundle &= (repeats.index > 1) & (repeats.index < db.n_items)
    in_bundle = baskets["size"].isin(repeats.index[is_bundle]).to_numpy()
    classes[in_bundle] = np.bincount(classes[~in_bundle], minlength=1).argmax()
    return classes
