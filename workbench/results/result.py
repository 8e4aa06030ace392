"""What itemset and rule results have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from workbench.arrays import Array
from workbench.labels import set_text
from workbench.measures import measure
from workbench.patterns import Origin, Rows, Sets
from workbench.transactions import Catalogue, selected_rows

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 10


class Result:
    """Patterns, best first. They are sorted and spelt out only when asked for."""

    def __init__(self, origin: Origin, size: int, best: Callable[[int], Rows]) -> None:
        """`best(n)` gives the first n of the `size` patterns."""
        self.origin, self._size, self._best = origin, size, best

    @classmethod
    def from_rows(cls, origin: Origin, rows: Rows) -> Self:
        """A result from rows that are already in order."""
        size = len(next(iter(rows.sides.values())))
        return cls(origin, size, lambda n: rows if n == size else rows.take(np.arange(n)))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_rows, (replace(self.origin, diagnose=None), self._rows)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        """Each pattern as a tuple of labels or, for a rule, a pair of them."""
        sides = [self.sides[name].to_tuples(self.catalogue.labels) for name in self._naming_sides]
        return iter(sides[0]) if len(sides) == 1 else zip(*sides, strict=True)

    _naming_sides: tuple[str, ...] = ()

    @property
    def family(self) -> str:
        return self.origin.family

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments that the miner was given."""
        return self.origin.parameters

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
        return self._rows.sides

    @property
    def columns(self) -> dict[str, Array]:
        """The stored numbers. `numbers` adds those that follow from them."""
        return self._rows.columns

    def numbers(self) -> dict[str, Array]:
        """The numeric columns of `to_frame`."""
        raise NotImplementedError

    @cached_property
    def why_empty(self) -> str | None:
        """For an empty result, the reason, and what would give patterns."""
        if len(self):
            return None
        return self.origin.diagnose() if self.origin.diagnose else "No pattern was selected."

    def head(self, n: int = _SHOWN) -> Self:
        """The best n patterns, found without sorting the rest."""
        if n < 0:
            raise ValueError(f"head takes a number of rows, not {n}.")
        return self if n >= len(self) else self._selection(self._best(n))

    def take(self, rows: Any) -> Self:
        """The patterns at the given positions, slice or boolean mask."""
        return self._selection(self._rows.take(selected_rows(len(self), rows, "patterns")))

    __getitem__ = take

    def _selection(self, rows: Rows) -> Self:
        return self.from_rows(replace(self.origin, complete=False, diagnose=None), rows)

    def with_measures(self, *names: str) -> Self:
        """The same patterns with more columns, each a measure's name."""
        added = {name: measure(self, name) for name in names if name not in self.columns}
        return self.from_rows(self.origin, Rows(self.sides, self.columns | added))

    def to_frame(self, measures: str | Sequence[str] = ()) -> pd.DataFrame:
        """One row for each pattern, with itemsets as tuples in label order."""
        import pandas as pd

        if measures:
            names = [measures] if isinstance(measures, str) else measures
            return self.with_measures(*names).to_frame()
        labels, stored = self.catalogue.labels, set(map(id, self.columns.values()))
        columns: dict[str, Any] = {
            name: pd.Series(sets.to_tuples(labels), dtype=object, copy=False)
            for name, sets in self.sides.items()
        }
        for name, values in self.numbers().items():
            # Editing the frame must leave the result as it was.
            wide = np.int64 if values.dtype.kind == "i" else values.dtype
            columns[name] = values.astype(wide, copy=id(values) in stored)
        return pd.DataFrame(columns, copy=False)

    def save(self, path: Any) -> None:
        """Write a `.parquet` or `.csv` file that `read_result` reads back whole."""
        from workbench.results.store import save

        save(self, path)

    def to_mlxtend(self) -> pd.DataFrame:
        """A frame in the shape that mlxtend's functions take and give."""
        from workbench.results.export import to_mlxtend

        return to_mlxtend(self)

    def to_spmf(self, path: Any = None) -> Any:
        """The patterns as SPMF writes them: returned as text, or written to `path`."""
        from workbench.results.export import to_spmf

        return to_spmf(self, path)

    def _title(self) -> str:
        call = ", ".join(f"{name}={value!r}" for name, value in self.parameters.items())
        noun = "rule" if self.family == "rules" else "itemset"
        found = f"{len(self):,} {noun}{'' if len(self) == 1 else 's'}"
        return f"{found} from {self.family}({call}) on {len(self.catalogue):,} baskets"

    def _shown(self) -> tuple[list[list[str]], int, str]:
        """The first rows as columns of text, how many of those hold itemsets, and a last line."""
        if not len(self):
            return [], 0, self.why_empty or ""
        first, labels = self.head(), self.catalogue.labels
        columns = [[name, *map(set_text, s.to_tuples(labels))] for name, s in first.sides.items()]
        for name, values in first.numbers().items():
            style = "{:,}" if values.dtype.kind == "i" else "{:.4g}"
            columns.append([name, *map(style.format, values.tolist())])
        hidden = len(self) - len(first)
        return columns, len(first.sides), f"… and {hidden:,} more" if hidden else ""

    def __repr__(self) -> str:
        columns, n_sides, last = self._shown()
        padded = [
            [
                (str.ljust if i < n_sides else str.rjust)(cell, max(map(len, cells)))
                for cell in cells
            ]
            for i, cells in enumerate(columns)
        ]
        rows = ["  ".join(row) for row in zip(*padded, strict=True)]
        return "\n".join([self._title(), *rows, last]).rstrip()

    def _repr_html_(self) -> str:
        columns, n_sides, last = self._shown()
        rows = []
        for number, row in enumerate(zip(*columns, strict=True)):
            tag = "td" if number else "th"
            sides = ["left" if i < n_sides else "right" for i in range(len(row))]
            cells = (
                f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
                for side, cell in zip(sides, row, strict=True)
            )
            rows.append(f"<tr>{''.join(cells)}</tr>")
        table = f"<table>{''.join(rows)}</table>" if rows else ""
        body = f"<p><b>{escape(self._title())}</b></p>{table}<p>{escape(last)}</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
