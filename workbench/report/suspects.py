"""Items that look like placeholders or charges, and not like goods. None is ever dropped."""

import re

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.transactions import Transactions

_LEAST_SALES_TO_JUDGE = 100
# A shape marks an item out only if no more than this share of the items have it.
_UNUSUAL_SHARE = 0.05
_PLACEHOLDER = re.compile(r"[-?.*#_/ ]*|n/?a|nan|null|unknown|missing", re.IGNORECASE)
_STOCK_CODE = re.compile(r".*\d{4}.*")
# A fixed charge has the same shape as a product, so only its name can tell.
_CHARGE_WORDS = "postage|shipping|delivery|carriage|freight|fees?|(sur)?charges?|discount|tax|vat"
_CHARGE = re.compile(rf"(\w+ ){{0,2}}({_CHARGE_WORDS})", re.IGNORECASE)


def suspect_items(db: Transactions) -> pd.DataFrame:
    """Each such item with its count and the reason, commonest first."""
    names = [str(label) for label in db.labels]
    signs = {
        "its name is a placeholder": _matches(_PLACEHOLDER, names),
        "its name is that of a charge": _matches(_CHARGE, names),
        "it has no stock code, unlike the rest": _if_unusual(~_matches(_STOCK_CODE, names)),
    }
    if db.values is not None:
        is_priced = np.bincount(db.indices, np.nan_to_num(db.values) != 0, db.n_items) > 0
        signs["it never has a price"] = _if_unusual(~is_priced)
        signs["its amount is seldom the same twice"] = _has_ever_new_amounts(db)

    reasons = np.select(list(signs.values()), list(signs), default="")
    codes = np.flatnonzero((reasons != "") & (db.item_counts > 0))
    table = pd.DataFrame(
        {
            "item": pd.Series(db.decode(codes), dtype=object),
            "count": db.item_counts[codes],
            "reason": reasons[codes],
        }
    )
    return table.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def _matches(pattern: re.Pattern[str], names: list[str]) -> Array:
    return np.array([bool(pattern.fullmatch(name)) for name in names], np.bool_)


def _if_unusual(has_shape: Array) -> Array:
    return has_shape & (has_shape.sum() <= _UNUSUAL_SHARE * len(has_shape))


def _has_ever_new_amounts(db: Transactions) -> Array:
    """A product sells at a few prices and quantities. A charge is worked out for each basket."""
    amounts = pd.DataFrame({"item": db.indices, "amount": db.values}).round(2).drop_duplicates()
    n_amounts = np.bincount(amounts["item"], minlength=db.n_items)
    is_common = db.item_counts >= _LEAST_SALES_TO_JUDGE
    varies = np.zeros(db.n_items, np.bool_)
    varies[is_common] = _if_unusual(2 * n_amounts[is_common] > db.item_counts[is_common])
    return varies
