"""Patterns with their numbers, and the call that found them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from workbench.arrays import Array
from workbench.catalogue import Catalogue
from workbench.patterns.sets import Sets

# The columns from which every measure of a rule follows.
RULE_COUNTS = "count", "antecedent_count", "consequent_count"


@dataclass(frozen=True)
class Origin:
    """The call that made a result.

    `min_count` is the threshold as a count, if there was one. `complete` says that no constraint,
    `top` or later selection has left any of the family's patterns out. `diagnose` explains an
    empty answer. `ranked_by` is the column that orders the rows. `summary` holds figures about the
    answer as a whole. `evaluated` says that the counts are from other baskets than the mined ones.
    `strata` gives the `within` of each column that was measured with one of its own.
    """

    family: str
    parameters: dict[str, Any]
    catalogue: Catalogue
    min_count: int | None = None
    complete: bool = False
    diagnose: Callable[[], str] | None = field(default=None, compare=False)
    ranked_by: str = "count"
    summary: dict[str, float] = field(default_factory=dict)
    evaluated: bool = False
    strata: dict[str, list[str]] = field(default_factory=dict)


class Rows(NamedTuple):
    """Patterns: their columns of itemsets, and their columns of numbers."""

    sides: dict[str, Sets]
    columns: dict[str, Array]

    @property
    def n_rows(self) -> int:
        return len(next(iter(self.sides.values())))

    @property
    def pattern_sides(self) -> list[Sets]:
        """The sides that say which pattern a row is: its itemset, or both sides of its rule."""
        names = ["itemset"] if "itemset" in self.sides else ["antecedent", "consequent"]
        return [self.sides[name] for name in names]

    @staticmethod
    def concatenate(parts: Sequence[Rows]) -> Rows:
        """The rows end to end, with the sides and columns that every part has."""
        sides = [name for name in parts[0].sides if all(name in part.sides for part in parts)]
        columns = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
        return Rows(
            {name: Sets.concatenate([part.sides[name] for part in parts]) for name in sides},
            {name: np.concatenate([part.columns[name] for part in parts]) for name in columns},
        )

    def take(self, rows: Array) -> Rows:
        sides = {name: sets.take(rows) for name, sets in self.sides.items()}
        return Rows(sides, {name: values[rows] for name, values in self.columns.items()})


class Patterns(Protocol):
    """What measures and file writers need to know of a result."""

    origin: Origin
    noun: ClassVar[str]

    def __len__(self) -> int: ...

    @property
    def family(self) -> str: ...

    @property
    def parameters(self) -> dict[str, Any]: ...

    @property
    def catalogue(self) -> Catalogue: ...

    @property
    def data(self) -> Any: ...

    @property
    def sides(self) -> dict[str, Sets]: ...

    @property
    def columns(self) -> dict[str, Array]: ...

    def numbers(self) -> dict[str, Array]: ...
