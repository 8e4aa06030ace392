"""What itemset and rule results have in common."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Array, read_only
from workbench.catalogue import Catalogue
from workbench.labels import Items
from workbench.loading import Source, as_baskets
from workbench.measures import Within, checked_within, measure
from workbench.patterns import RULE_COUNTS, Origin, Rows, Sets
from workbench.patterns.matching import distinct_rows, positions_in
from workbench.patterns.ranking import as_scores, best_rows
from workbench.results import display, evaluation, export, handoff
from workbench.results.own_measures import (
    MeasureFunction,
    check_name,
    column_name,
    depends_on_strata,
    own_measure,
)
from workbench.transactions import selected_rows

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 10


class Result:
    """Patterns, best first. They are sorted, and turned into tuples, only when asked for."""

    noun: ClassVar[str]

    def __init__(self, origin: Origin, size: int, best: Callable[[int], Rows]) -> None:
        """`best(n)` gives the first n of the `size` patterns."""
        self.origin = origin
        self._size = size
        self._best = best

    @classmethod
    def from_rows(cls, origin: Origin, rows: Rows) -> Self:
        """A result from rows that are already in order."""
        size = rows.n_rows
        return cls(origin, size, lambda n: rows if n == size else rows.take(np.arange(n)))

    @classmethod
    def from_unsorted(cls, origin: Origin, rows: Rows) -> Self:
        """A result from rows in any order, which have the column that `origin` ranks by."""
        scores = as_scores(origin.ranked_by, rows.columns[origin.ranked_by])
        return cls(origin, rows.n_rows, lambda n: best_rows(rows, scores, n))

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Origin, Rows]]:
        return self.from_rows, (replace(self.origin, diagnose=None), self._rows)

    # What it holds

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        """Each pattern as a tuple of labels or, for a rule, a pair of them."""
        sides = [sets.to_tuples(self.catalogue.labels) for sets in self._rows.pattern_sides]
        return iter(sides[0]) if len(sides) == 1 else zip(*sides, strict=True)

    @property
    def family(self) -> str:
        return self.origin.family

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments that the miner was given."""
        return self.origin.parameters

    @property
    def summary(self) -> dict[str, float]:
        """Figures about the whole answer, such as a compression ratio. Most families have none."""
        return self.origin.summary

    @property
    def catalogue(self) -> Catalogue:
        return self.origin.catalogue

    @property
    def data(self) -> Any:
        """The baskets that were mined, or None for a result that was read from a file."""
        return None if type(self.catalogue) is Catalogue else self.catalogue

    @cached_property
    def _rows(self) -> Rows:
        rows = self._best(self._size)
        self._best = lambda n: rows.take(np.arange(n))
        return rows

    @property
    def sides(self) -> dict[str, Sets]:
        return dict(self._rows.sides)

    @property
    def columns(self) -> dict[str, Array]:
        """The stored numbers, read-only. `numbers` adds those that follow from them."""
        return {name: read_only(values) for name, values in self._rows.columns.items()}

    def numbers(self) -> dict[str, Array]:
        """The numeric columns of `to_frame`."""
        raise NotImplementedError

    @cached_property
    def why_empty(self) -> str | None:
        """For an empty result, the reason, and what would give patterns."""
        if len(self):
            return None
        return self.origin.diagnose() if self.origin.diagnose else "No pattern was selected."

    # Selecting and ordering

    def head(self, n: int = _SHOWN) -> Self:
        """The best n patterns, found without sorting the rest."""
        if n < 0:
            raise ValueError(f"head takes a number of rows, not {n}.")
        return self if n >= len(self) else self._selection(self._best(n))

    def take(self, rows: ArrayLike | slice) -> Self:
        """The patterns at the given positions, slice or boolean mask."""
        if isinstance(rows, str):
            raise ValueError(
                f"[...] selects rows of a result. For a column, use .to_frame()[{rows!r}]; "
                f"for the patterns that hold an item, mine with include={rows!r}."
            )
        return self._selection(self._rows.take(selected_rows(len(self), rows, "patterns")))

    __getitem__ = take

    def _selection(self, rows: Rows) -> Self:
        return self.from_rows(replace(self.origin, complete=False, diagnose=None, summary={}), rows)

    def sort(self, by: str | MeasureFunction) -> Self:
        """The same patterns, best first by a column, a measure's name or a function of counts.

        The best is the highest, except of p-values and violations. A missing column is added.
        """
        if callable(by):
            name, values = column_name(by), own_measure(self, by)
        elif by in self.sides:
            raise ValueError(f"sort takes a column of numbers, such as 'count', and not {by!r}.")
        else:
            name, values = by, self.with_measures(by).columns[by]
        rows = Rows(self.sides, self.columns | {name: values})
        return self.from_unsorted(replace(self.origin, ranked_by=name), rows)

    # Measuring

    def with_measures(
        self, /, *names: str, within: Within = None, **functions: MeasureFunction
    ) -> Self:
        """The same patterns with more columns: built-in measures by name, or your own by keyword.

        Your own takes arrays of counts. For rules it is `f(n, both, left, right)`. For itemsets it
        is `f(n, count, item_counts)`, where `item_counts` has a column for each item of the sets.

        within: the strata for p-values, `expected_count` and `adjusted_lift`, if not those that
            the patterns were mined with.
        """
        if not all(isinstance(name, str) for name in names):
            raise ValueError(
                "Give each measure by its name, or a function by keyword: "
                "with_measures('lift', 'strength', mine=f)."
            )
        columns, strata = self.columns, dict(self.origin.strata)
        for name in names:
            if within is not None and depends_on_strata(name):
                strata[name] = checked_within(self.catalogue, within) or []
                columns[name] = measure(self, name, within)
            elif name not in columns:
                columns[name] = measure(self, name)
        for name, function in functions.items():
            check_name(name)
            columns[name] = own_measure(self, function)
        return self.from_rows(replace(self.origin, strata=strata), Rows(self.sides, columns))

    @overload
    def evaluate(self, baskets: Source, *, side_by_side: Literal[False] = False) -> Self: ...

    @overload
    def evaluate(self, baskets: Source, *, side_by_side: Literal[True]) -> pd.DataFrame: ...

    def evaluate(self, baskets: Source, *, side_by_side: bool = False) -> Self | pd.DataFrame:
        """The same patterns in the same order, counted in other baskets. Items match by label.

        side_by_side: give a frame instead, with each figure followed by its `_new` one.
        """
        evaluated = evaluation.evaluate(self, as_baskets(baskets), self.from_rows)
        return evaluation.side_by_side(self, evaluated) if side_by_side else evaluated

    # As a set of patterns

    def __contains__(self, pattern: object) -> bool:
        """Whether an itemset, or a rule as (antecedent, consequent), is listed in any order."""
        sides: Any = [pattern] if self.noun == "itemset" else pattern
        if not isinstance(sides, tuple | list) or len(sides) != len(self._rows.pattern_sides):
            return False
        try:
            return self.position(*sides) is not None
        except ValueError:  # It names an unknown item.
            return False

    def position(self, *sides: Items) -> int | None:
        """The row of an itemset, or of the rule with these two sides. None if it is not listed."""
        rows = np.arange(len(self))
        for items, sets in zip(sides, self._rows.pattern_sides, strict=True):
            codes = self.catalogue.encode(items)
            rows = rows[sets.take(rows).lengths == len(codes)]
            rows = rows[sets.take(rows).holding(codes)]
        return int(rows[0]) if len(rows) else None

    def __eq__(self, other: object) -> bool:
        """Whether both list the same patterns with the same counts, in whatever order."""
        if not isinstance(other, type(self)):
            return NotImplemented
        if len(self) != len(other):
            return False
        there = self._positions_in(other)
        if not np.array_equal(np.sort(there), np.arange(len(self))):
            return False
        ours, theirs = self.columns, other.columns
        shared = [name for name in RULE_COUNTS if name in ours and name in theirs]
        return all(np.array_equal(ours[name], theirs[name][there]) for name in shared)

    def __sub__(self, other: Self) -> Self:
        """The rows whose patterns `other` lacks. It may come from other baskets."""
        return self.take(self._positions_in(other) < 0)

    def __and__(self, other: Self) -> Self:
        """The rows whose patterns `other` lists too. It may come from other baskets."""
        return self.take(self._positions_in(other) >= 0)

    def __or__(self, other: Self) -> Self:
        """The patterns of both, with the columns that both have."""
        return self.united_with([other])

    def united_with(self, others: Sequence[Self]) -> Self:
        """`|` with any number of results at once."""
        for other in others:
            self._check_same_kind(other)
            if not self.catalogue.describes_same_baskets(other.catalogue):
                raise ValueError(
                    "These results count different baskets, so their rows cannot be listed "
                    "together. Count both on the same ones: a | b.evaluate(a.data)."
                )
        rows = Rows.concatenate([self._rows, *(other._rows for other in others)])
        rows = distinct_rows(rows, self.catalogue)
        if not rows.columns:
            raise ValueError("These results have no column in common. Leave out verify=False.")
        ranked_by = self.origin.ranked_by
        origin = Origin(
            "union",
            _widest_search(self.parameters, *(other.parameters for other in others)),
            self.catalogue,
            ranked_by=ranked_by if ranked_by in rows.columns else "count",
        )
        return self.from_unsorted(origin, rows)

    def _positions_in(self, other: Result) -> Array:
        self._check_same_kind(other)
        return positions_in(self._rows, self.catalogue, other._rows, other.catalogue)

    def _check_same_kind(self, other: object) -> None:
        if not isinstance(other, type(self)):
            hint = " Turn your own into one with wb.itemsets." if self.noun == "itemset" else ""
            raise ValueError(f"This takes another result of {self.noun}s.{hint}")

    # In other forms

    def to_frame(
        self, measures: str | Sequence[str] = (), *, within: Within = None
    ) -> pd.DataFrame:
        """One row for each pattern, with itemsets as tuples in label order."""
        names = [measures] if isinstance(measures, str) else measures
        return export.to_frame(self.with_measures(*names, within=within) if names else self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.parquet` or `.csv` file that `read_result` reads back whole."""
        from workbench.results.store import save

        save(self, path)

    def to_excel(self, path: str | os.PathLike[str]) -> None:
        """Write an `.xlsx` workbook for people to read. To read a result back, use `save`."""
        handoff.to_excel(self, path)

    def to_tables(self) -> dict[str, pd.DataFrame]:
        """Two flat frames for `to_sql`: `patterns`, and their `items`, joined on `pattern_id`."""
        return handoff.to_tables(self)

    def to_mlxtend(self) -> pd.DataFrame:
        """A frame in the shape that mlxtend's functions take and give."""
        return export.to_mlxtend(self)

    def to_spmf(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """The patterns as SPMF writes them: returned as text, or written to `path`."""
        return export.to_spmf(self, path)

    def __repr__(self) -> str:
        return display.preview(self, self.head(), self.why_empty).as_text()

    def _repr_html_(self) -> str:
        return display.preview(self, self.head(), self.why_empty).as_html()


def _widest_search(*calls: dict[str, Any]) -> dict[str, Any]:
    """The arguments that size a search, for which p-values are corrected, each at its widest."""
    widest: dict[str, Any] = {}
    for name in "negations", "max_negations", "max_consequent":
        if given := [call[name] for call in calls if name in call]:
            widest[name] = max(given)
    return widest
