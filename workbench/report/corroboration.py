"""What stands behind a finding: each half of the data, distinct customers, and money."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from workbench.arrays import Array, spans
from workbench.measures import measure
from workbench.patterns import Sets
from workbench.read.names import with_role
from workbench.report.baseline import fingerprints, period_of
from workbench.report.groups import as_itemsets, encoded
from workbench.report.rule_selection import items_of
from workbench.transactions import Transactions

HALF_ALPHA = 0.05
_ENTRIES_AT_ONCE = 1 << 22

# Says which rows of a table of findings pass their test in some baskets, at a given alpha.
Shows = Callable[[Transactions, pd.DataFrame, float], Array]


class Halves(NamedTuple):
    """Two halves of the baskets, and what to call a finding that shows in just one of them."""

    first: Transactions
    second: Transactions
    only_first: str = "one"
    only_second: str = "one"


class Corroboration:
    """Adds to a table of findings what the kept columns and prices of `db` can say of each."""

    def __init__(self, db: Transactions) -> None:
        self.db = db
        self.customer = _customer_column(db.details)

    @cached_property
    def customers_return(self) -> bool:
        """Whether some customers have more than one basket."""
        if self.customer is None:
            return False
        return not self.db.detail(self.customer).dropna().is_unique

    @cached_property
    def halves(self) -> dict[str, Halves]:
        """The ways to halve the data, each under the name of the column that it gives."""
        db, halves = self.db, {}
        if period := period_of(db):
            halves["time_halves"] = halves_by_time(db, period.column)
        if self.customers_return:
            halves["customer_halves"] = Halves(*db.split(0.5, by=self.customer))
        if not halves and len(db) > 1:
            # Sorting first makes the halves independent of the order of the file.
            in_order = db.take(np.argsort(fingerprints(db)))
            halves["random_halves"] = Halves(*in_order.split(0.5))
        return halves

    def with_halves(self, table: pd.DataFrame, shows: Shows) -> pd.DataFrame:
        """The table with columns that say in which halves each finding shows."""
        table = table.copy()
        for name, halves in self.halves.items():
            in_first = shows(halves.first, table, HALF_ALPHA)
            in_second = shows(halves.second, table, HALF_ALPHA)
            verdicts = ["both", halves.only_first, halves.only_second]
            table[name] = np.select(
                [in_first & in_second, in_first, in_second], verdicts, "neither"
            )
        return table

    def corroborated(self, table: pd.DataFrame, shows: Shows) -> pd.DataFrame:
        """The table with its halves and, where the data has them, `customers` and `value`."""
        table = table.copy()
        sets = encoded(self.db, items_of(table))
        if self.customer and self.customers_return:
            table["customers"] = count_customers(self.db, sets, self.customer)
        if self.db.values is not None:
            table["value"] = measure(as_itemsets(self.db, sets), "value")
        return self.with_halves(table, shows)


def count_customers(db: Transactions, sets: Sets, column: str) -> Array:
    """How many distinct values of a kept column the baskets that hold each set have."""
    customer_of, customers = db.detail(column).factorize()
    known = np.flatnonzero(customer_of >= 0)
    entries = np.ones(len(known), np.int32), (known, customer_of[known])
    basket_by_customer = csr_array(entries, shape=(len(db), len(customers)))
    item_by_basket = db.to_sparse().T.tocsr()

    counts = np.zeros(len(sets), np.int64)
    for rows, codes in sets.by_length():
        for span in spans(db.item_counts[codes].sum(axis=1), _ENTRIES_AT_ONCE):
            first, *others = codes[span].T
            set_by_basket = item_by_basket[first]
            for items in others:
                set_by_basket = set_by_basket.multiply(item_by_basket[items])
            counts[rows[span]] = np.diff((set_by_basket @ basket_by_customer).indptr)
    return counts


def _customer_column(details: pd.DataFrame) -> str | None:
    """The first kept column that is named like one of customers, and is more than a yes or no."""
    for name in with_role(list(details.columns), "customer"):
        # A bare "id" may as well name the basket.
        if str(name).lower() != "id" and details[name].nunique() > 2:
            return str(name)
    return None


def halves_by_time(db: Transactions, column: str) -> Halves:
    """The baskets before and after the time that divides them most evenly."""
    times = db.detail(column)
    share_until = times.value_counts(normalize=True).sort_index().cumsum()
    middle = (share_until.iloc[:-1] - 0.5).abs().idxmin()
    earlier, later = (times <= middle).to_numpy(), (times > middle).to_numpy()
    return Halves(db.take(earlier), db.take(later), "earlier", "later")
