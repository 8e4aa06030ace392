"""Patterns with their numbers, and the call that found them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from workbench.arrays import Array, contenders
from workbench.patterns.sets import Sets
from workbench.transactions import Catalogue


@dataclass(frozen=True)
class Origin:
    """The call that made a result.

    `min_count` is the threshold as a count, if there was one. `complete` says that no constraint,
    `top` or later selection has left any of the family's patterns out.
    """

    family: str
    parameters: dict[str, Any]
    catalogue: Catalogue
    min_count: int | None = None
    complete: bool = False
    diagnose: Callable[[], str] | None = field(default=None, compare=False)


class Rows(NamedTuple):
    """Patterns: their columns of itemsets, and their columns of numbers."""

    sides: dict[str, Sets]
    columns: dict[str, Array]

    @staticmethod
    def concatenate(parts: Sequence[Rows]) -> Rows:
        sides, columns = parts[0]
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


def best_itemsets(rows: Rows, n: int) -> Rows:
    """The first n rows in result order: by level or count, then shorter, then by labels."""
    score = "level" if "level" in rows.columns else "count"
    if n < len(rows.columns[score]):
        rows = rows.take(contenders(rows.columns[score], n))
    return rows.take(rows.sides["itemset"].best_first(rows.columns[score])[:n])
