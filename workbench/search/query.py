"""The arguments that miners share: checked once, and turned into exact numbers and item codes."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self, TypedDict

import numpy as np

from workbench.arrays import Array
from workbench.catalogue import Catalogue
from workbench.errors import did_you_mean
from workbench.labels import Items, Label, as_labels
from workbench.measures import checked_within
from workbench.patterns import Origin, Sets
from workbench.threads import thread_count

DEFAULT_LIMIT = 20_000_000
UNBOUNDED = 1 << 40

Threshold = float | Fraction | Decimal | None


class Constraints(TypedDict, total=False):
    min_length: int | None
    max_length: int | None
    include: Items | None
    exclude: Items | None
    limit: int | None
    threads: int | None


@dataclass(frozen=True)
class Query:
    """One call of a miner.

    `db` is `Transactions`, or `cluster.Partitioned`. `parameters` are the arguments as given.
    `min_count` is None if there is no support threshold. `include` and `exclude` are item codes.
    """

    family: str
    db: Any
    parameters: dict[str, Any]
    min_count: int | None
    top: int | None
    shortest: int
    longest: int
    include: tuple[int, ...]
    exclude: tuple[int, ...]
    limit: int
    effort: int  # How many sets a search may examine on its way, whether or not it lists them.
    threads: int
    mirrors: bool = False  # Whether a set also stands for its image with every sign flipped.

    @classmethod
    def parse(
        cls, family: str, db: Catalogue, arguments: Mapping[str, object], constraints: Constraints
    ) -> Self:
        """`arguments` are the miner's own, with None for those not given."""
        if unknown := sorted(constraints.keys() - Constraints.__optional_keys__):
            hint = did_you_mean(unknown[0], [*arguments, *Constraints.__optional_keys__])
            raise ValueError(f"{family} takes no argument called {unknown[0]}.{hint}")
        given: dict[str, Any] = {
            name: _plain(value)
            for name, value in {**arguments, **constraints}.items()
            if value is not None
        }
        threads = thread_count(given.pop("threads", None))
        if within := checked_within(db, given.pop("within", None)):
            given["within"] = within
        items = {}
        for name in ("include", "exclude", "antecedent", "consequent"):
            if name in given:
                named = given[name] if name == "include" else with_whole_columns(db, given[name])
                items[name] = tuple(db.encode(named))
                given[name] = list(db.decode(items[name]))
                if min(items[name], default=0) < 0 and not given.get("negations"):
                    raise ValueError(f"{name} names an absence, which needs negations=True.")
        limit = whole_number(given, "limit") or DEFAULT_LIMIT
        query = cls(
            family=family,
            db=db,
            parameters=given,
            min_count=_count_threshold(given, len(db)),
            top=whole_number(given, "top"),
            shortest=whole_number(given, "min_length") or 1,
            longest=whole_number(given, "max_length") or UNBOUNDED,
            include=items.get("include", ()),
            exclude=items.get("exclude", ()),
            limit=limit,
            effort=max(limit, DEFAULT_LIMIT),
            threads=threads,
        )
        if query.shortest > query.longest:
            raise ValueError(
                f"min_length ({query.shortest}) is above max_length ({query.longest})."
            )
        if both := set(query.include) & set(query.exclude):
            raise ValueError(f"{db.decode(both)[0]!r} is in both include and exclude.")
        return query

    @property
    def least_count(self) -> int:
        return self.min_count or 1

    @property
    def kept(self) -> int | None:
        """How many of the best a top search holds: enough to tell if the limit is passed."""
        return None if self.top is None else min(self.top, self.limit + 1)

    @property
    def is_constrained(self) -> bool:
        return bool(self.shortest > 1 or self.longest < UNBOUNDED or self.include or self.exclude)

    def but(self, **changes: Any) -> Self:
        """The query with other fields."""
        return replace(self, **changes)

    def given(self, **parameters: Any) -> Self:
        """The query with other thresholds or options."""
        min_count = parameters.get("min_count", self.min_count)
        return self.but(parameters=self.parameters | parameters, min_count=min_count)

    def without(self, *names: str) -> Self:
        """The query as if these arguments had not been given."""
        parameters = {name: value for name, value in self.parameters.items() if name not in names}
        min_count = None if "min_count" in names else self.min_count
        return self.but(parameters=parameters, min_count=min_count)

    def unconstrained(self) -> Self:
        return self.but(shortest=1, longest=UNBOUNDED, include=(), exclude=())

    def origin(self) -> Origin:
        complete = self.top is None and not self.is_constrained
        return Origin(self.family, self.parameters, self.db, self.min_count, complete)

    def admits(self, sets: Sets) -> Array:
        """Which sets meet the length and item constraints."""
        admitted = (sets.lengths >= self.shortest) & (sets.lengths <= self.longest)
        if self.include:
            included = sets.holding(self.include)
            if self.mirrors:
                included |= sets.holding([~code for code in self.include])
            admitted &= included
        if self.exclude:
            admitted &= sets.sum(np.isin(sets.items, self.exclude)) == 0
        return admitted


def exact(name: str, value: object) -> Fraction:
    """The least exact value that meets a threshold.

    A float is met by every value that rounds to it, so 7 of 100 meets 0.07, and 5 of 6 meets 5/6.

    >>> Fraction(5, 6) >= exact("min_confidence", 5 / 6)
    True
    """
    if isinstance(value, bool) or not isinstance(value, int | float | Fraction | Decimal):
        raise ValueError(f"{name} must be a finite number, not {value!r}.")
    if value != value or not -sys.float_info.max <= value <= sys.float_info.max:
        raise ValueError(f"{name} must be a finite number, not {value!r}.")
    if not isinstance(value, float) or value <= 0:
        return Fraction(value)
    halfway = (Fraction(math.nextafter(value, 0)) + Fraction(value)) / 2
    # A value just halfway between two floats rounds to the even one, which may be the lower.
    return halfway if float(halfway) == value else halfway * (1 + Fraction(1, 2**256))


def share(name: str, value: object, hint: str = "") -> Fraction:
    if not 0 <= (fraction := exact(name, value)) <= 1:
        raise ValueError(f"{name} is a share from 0 to 1, not {value!r}.{hint}")
    return fraction


def check_alpha(alpha: object) -> None:
    if not 0 < exact("alpha", alpha) <= 1:
        raise ValueError(f"alpha must be above 0 and at most 1, not {alpha}.")


def whole_number(given: Mapping[str, object], name: str, least: int = 1) -> int | None:
    value = given.get(name)
    if value is None:
        return None
    if isinstance(value, np.integer) or (isinstance(value, float) and value.is_integer()):
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise ValueError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return min(value, UNBOUNDED)


def switch(name: str, value: object, default: bool) -> bool | None:
    """A true-or-false argument, or None if it is at its default."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return None if value == default else bool(value)


def with_whole_columns(db: Catalogue, items: Items) -> list[Label]:
    """The items, with the name of a table's column replaced by all of its items."""
    return [label for item in as_labels(items) for label in db.column_items(item) or [item]]


def _plain(value: object) -> object:
    """NumPy's numbers as Python's. A float32 keeps the decimal that it prints as."""
    if isinstance(value, np.floating):
        return float(str(value))
    return value.item() if isinstance(value, np.generic) else value


def _count_threshold(given: Mapping[str, object], n_baskets: int) -> int | None:
    if "min_support" not in given:
        return whole_number(given, "min_count")
    if "min_count" in given:
        raise ValueError("Give min_support or min_count, not both.")
    support = share("min_support", given["min_support"], " For a number of baskets use min_count.")
    if not support:
        raise ValueError("min_support must be above 0. For sets seen even once use min_count=1.")
    return max(1, math.ceil(support * n_baskets))
