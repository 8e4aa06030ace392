"""Strata: groups of baskets, such as those of one size or month, inside which chance is judged."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from workbench.arrays import Array
from workbench.catalogue import Catalogue
from workbench.errors import did_you_mean
from workbench.transactions import Transactions

if TYPE_CHECKING:
    import pandas as pd

Within = str | Sequence[str] | None

SIZE, SIZE_CLASS = "size", "size:class"
# Sizes are pooled while their variance is at most this share of what independent items would give.
_POOLED_VARIANCE = 0.5
_UNITS_OF_TIME: dict[str, Callable[[pd.Series], pd.Series]] = {
    "year": lambda times: times.dt.year,
    "quarter": lambda times: times.dt.to_period("Q"),
    "month": lambda times: times.dt.to_period("M"),
    "week": lambda times: times.dt.to_period("W"),
    "day": lambda times: times.dt.to_period("D"),
    "weekday": lambda times: times.dt.day_of_week,
    "hour": lambda times: times.dt.hour,
}
_EACH_VALUE = "value"


class Strata:
    """A partition of the baskets. `of_basket` numbers each one's stratum, and `sizes` counts them.

    `by_size` says that the baskets of a stratum are of similar size, so items compete for room.
    """

    def __init__(self, labels: Array, by_size: bool = False) -> None:
        _, numbers, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.of_basket = numbers.astype(np.int32)
        self.by_size = by_size

    def __len__(self) -> int:
        return len(self.sizes)

    @classmethod
    def of(cls, db: Catalogue, within: Within) -> Strata:
        """A stratum for each combination of values that `within` names. None gives one stratum."""
        names = checked_within(db, within) or []
        strata = cls(np.zeros(len(db), np.int64))
        if not names:
            return strata
        baskets = local_baskets(db, "within")
        for name in sorted(set(names) - {SIZE, SIZE_CLASS}, key=str):
            strata = cls(strata.divided_by(_numbered_values(baskets, name)))
        if SIZE in names:
            return cls(strata.divided_by(np.diff(baskets.indptr)), by_size=True)
        if SIZE_CLASS in names:
            return cls(_size_classes(baskets, strata), by_size=True)
        return strata

    def divided_by(self, numbers: Array) -> Array:
        """A label for each basket, in order of its stratum and then of its number."""
        return self.of_basket * np.int64(numbers.max(initial=0) + 1) + numbers


def _size_classes(db: Transactions, groups: Strata) -> Array:
    """Each basket's class of adjacent sizes. Classes are grown in each group, smallest size first.

    To first order, two unrelated items have a covariance with the sign of Var(size) - Σ p(1 - p),
    so a class stays cautious about attraction while that is well below 0.
    """
    from scipy.sparse import csr_array

    sizes = np.diff(db.indptr)
    exact = Strata(groups.divided_by(sizes))
    example = np.empty(len(exact), np.int64)
    example[exact.of_basket] = np.arange(len(db))
    membership = np.ones(len(db), np.int64), (exact.of_basket, np.arange(len(db)))
    item_counts = csr_array(membership, shape=(len(exact), len(db))) @ db.to_sparse()

    starts_class = np.diff(groups.of_basket[example], prepend=-1) != 0
    pool = _SizeClass(db.n_items)
    for stratum, basket in enumerate(example):
        cells = slice(*item_counts.indptr[stratum : stratum + 2])
        items, counts = item_counts.indices[cells], item_counts.data[cells]
        pool.add(exact.sizes[stratum], sizes[basket], items, counts)
        if starts_class[stratum] or not pool.is_cautious():
            starts_class[stratum] = True
            pool = _SizeClass(db.n_items)
            pool.add(exact.sizes[stratum], sizes[basket], items, counts)
    return np.cumsum(starts_class)[exact.of_basket]


class _SizeClass:
    """Running sums over the baskets of a class."""

    def __init__(self, n_items: int) -> None:
        self.item_counts = np.zeros(n_items, np.int64)
        self.n = self.entries = self.squared_sizes = self.squared_counts = 0

    def add(self, n: int, size: int, items: Array, counts: Array) -> None:
        """Take in `n` baskets of one size, which hold `items` that many times."""
        self.n += int(n)
        self.entries += int(n * size)
        self.squared_sizes += int(n * size**2)
        self.squared_counts += int(counts @ (2 * self.item_counts[items] + counts))
        self.item_counts[items] += counts

    def is_cautious(self) -> bool:
        size_variance = self.n * self.squared_sizes - self.entries**2
        independent_variance = self.n * self.entries - self.squared_counts
        return size_variance <= _POOLED_VARIANCE * independent_variance


def checked_within(db: Catalogue, within: Within) -> list[str] | None:
    """`within` as a list of names, or None if it names nothing. Raises if `db` cannot give them."""
    if within is None:
        return None
    names = [within] if isinstance(within, str) else within
    if not isinstance(names, list | tuple) or not all(isinstance(n, Hashable) for n in names):
        raise ValueError(
            "within takes 'size', the name of a kept column, or a list of them, "
            f"not a {type(within).__name__}."
        )
    for name in names:
        baskets = local_baskets(db, "within")
        if name not in (SIZE, SIZE_CLASS):
            _column_and_unit(baskets, name)
    return list(names) or None


def local_baskets(db: Catalogue, purpose: str) -> Transactions:
    """The database, if its baskets are in this process."""
    if isinstance(db, Transactions):
        return db
    if hasattr(db, "collect"):
        raise ValueError(
            f"{purpose} needs the baskets on this machine, and these are on a cluster. "
            "Call db.collect(), and mine what it returns."
        )
    raise ValueError(
        f"{purpose} needs the baskets, which a reloaded result does not hold. "
        "Add the measure before saving, or call evaluate(db) first."
    )


def _column_and_unit(db: Transactions, name: str) -> tuple[pd.Series, str]:
    """The kept column that a name such as `Date` or `Date:week` means, and how to group it."""
    kept = list(db.details.columns)
    column, _, unit = (name, "", "") if name in kept else str(name).rpartition(":")
    if column not in kept:
        choices = [SIZE, SIZE_CLASS, *kept]
        raise ValueError(
            f"within names {name!r}, which is not a kept column.{did_you_mean(name, choices)} "
            f"It can be {', '.join(map(repr, choices))}. Load with keep= to keep more columns."
        )
    values = db.details[column]
    is_time = values.dtype.kind == "M"
    units = [*_UNITS_OF_TIME, _EACH_VALUE] if is_time else [_EACH_VALUE]
    if unit and unit not in units:
        if not is_time:
            raise ValueError(f"within names {name!r}, but the column {column!r} holds no dates.")
        raise ValueError(f"within names {name!r}, but dates are grouped by {', '.join(units)}.")
    return values, unit or ("month" if is_time else _EACH_VALUE)


def _numbered_values(db: Transactions, name: str) -> Array:
    """A number for each basket's value. Missing values share one."""
    values, unit = _column_and_unit(db, name)
    if unit != _EACH_VALUE:
        values = _UNITS_OF_TIME[unit](values.dt.tz_localize(None))
    return values.factorize(sort=True)[0] + 1
