"""The evidence for one itemset or rule: its baskets, its contingency table and its strength."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from html import escape
from itertools import product
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from workbench.arrays import Array
from workbench.explanation.why_missing import verdict
from workbench.labels import Items, Label, label_key, label_text, set_text
from workbench.loading import Source, as_baskets
from workbench.measures import fisher_p, rule_measure
from workbench.measures.derivation import cell_counts
from workbench.measures.strength import exact_strength
from workbench.results import Result
from workbench.transactions import Transactions

if TYPE_CHECKING:
    import pandas as pd

_IDS_SHOWN = 8
_MAX_ITEMS_IN_CELLS = 5
_FORMATS = {"baskets": "{:,}".format, "expected": "{:,.1f}".format}


def explain(
    source: Source | Result,
    items: Items,
    consequent: Items | None = None,
    *,
    result: Result | None = None,
) -> Explanation:
    """Explain an itemset or, given a `consequent`, the rule `items` ⇒ `consequent`.

    `source` is the baskets, or a result that was mined from them. With a result, the explanation
    also says where it lists the pattern, or why it does not.

    >>> baskets = [["tea", "jam"], ["tea", "jam"], ["tea"], []]
    >>> found = explain(baskets, ["tea", "jam"])
    >>> found.baskets, found.counter_examples, found.strength
    ([0, 1], [2], 3.0)
    """
    if isinstance(source, Result):
        result = source
    db = source.data if isinstance(source, Result) else as_baskets(source)
    if not isinstance(db, Transactions):
        cause, call = "a reloaded result does not hold them", "db"
        if hasattr(db, "collect"):
            cause, call = "these are on a cluster", "db.collect()"
        with_result = "" if result is None else ", result=found"
        raise ValueError(
            f"explain needs the baskets on this machine, and {cause}. "
            f"Call explain({call}, items{with_result})."
        )
    if result is not None and not db.describes_same_baskets(result.catalogue):
        raise ValueError("That result was mined from other baskets than these.")
    given = [items] if consequent is None else [items, consequent]
    sides = [tuple(sorted(db.decode(db.encode(side)), key=label_key)) for side in given]
    if not all(sides):
        raise ValueError("An itemset, or a side of a rule, needs at least one item.")
    codes = [max(code, ~code) for side in sides for code in db.encode(side)]
    if len(set(codes)) < len(codes):
        raise ValueError("An item can appear only once in a pattern, present or absent.")
    return Explanation(db, sides, result)


class Explanation:
    """An itemset is judged by its items, and a rule by its two sides: those are its parts."""

    def __init__(
        self, db: Transactions, sides: Sequence[tuple[Label, ...]], result: Result | None
    ) -> None:
        self._db, self._sides, self._is_rule = db, sides, len(sides) == 2
        parts = sides if self._is_rule else [(item,) for item in sides[0]]
        self._n_held, self._counts = np.zeros(len(db), np.int32), []
        for part in parts:
            holds = db.matches(part)
            self._n_held += holds
            self._counts.append(int(holds.sum()))
        self._agrees = self._n_held == len(parts)
        self._violates = (self._n_held > 0) & ~self._agrees
        self._counters = self._violates & db.matches(sides[0]) if self._is_rule else self._violates
        self.count = int(self._agrees.sum())
        self.strength = float(exact_strength(len(db), int(self._violates.sum()), self._counts))
        # With a result: the pattern's row in it, or the reasons why it has none.
        self.position, self.why_absent = (None, None)
        if result is not None:
            self.position, self.why_absent = verdict(db, result, sides)

    @cached_property
    def baskets(self) -> list[Label]:
        """The ids of the baskets that hold the whole pattern."""
        return self._ids(np.flatnonzero(self._agrees))

    @cached_property
    def counter_examples(self) -> list[Label]:
        """The ids of the baskets that hold only some of an itemset, or only a rule's antecedent."""
        return self._ids(np.flatnonzero(self._counters))

    def to_frame(self) -> pd.DataFrame:
        """The contingency table, beside what independent parts would give.

        Past five items, the cells are pooled by how many of the items a basket holds.
        """
        import pandas as pd

        n, size = len(self._db), len(self._counts)
        chances = [np.array([n - count, count]) / max(n, 1) for count in self._counts]
        if size > _MAX_ITEMS_IN_CELLS:
            names = [f"{held} of the {size} items" for held in range(size + 1)]
            seen, shares = np.bincount(self._n_held, minlength=size + 1), np.ones(1)
            for chance in chances:
                shares = np.convolve(shares, chance)
        else:
            names, seen = self._cells()
            shares = np.array(list(map(prod, product(*chances))))
        columns = {"holds": names, "baskets": seen, "expected": n * shares}
        return pd.DataFrame(columns)[::-1].reset_index(drop=True)

    def _cells(self) -> tuple[list[str], Array]:
        if self._is_rule:
            left, right = self._counts
            neither = len(self._db) - left - right + self.count
            seen = np.array([neither, right - self.count, left - self.count, self.count])
            return ["neither side", "consequent only", "antecedent only", "both sides"], seen
        codes = [(~code, code) for code in self._db.encode(self._sides[0])]
        names = [", ".join(map(label_text, self._db.decode(cell))) for cell in product(*codes)]
        return names, cell_counts(self._db, self._sides[0]).ravel()

    def _ids(self, positions: Array) -> list[Label]:
        ids = self._db.take(positions).ids
        return list(ids.tolist() if hasattr(ids, "tolist") else ids)

    def _id_line(self, title: str, mask: Array) -> str:
        positions = np.flatnonzero(mask)
        shown = ", ".join(map(str, self._ids(positions[:_IDS_SHOWN]))) or "none"
        hidden = len(positions) - _IDS_SHOWN
        return f"{title}: {shown}" + (f" and {hidden:,} more" if hidden > 0 else "")

    def _summary(self) -> list[str]:
        n = len(self._db)
        lines = [f"It is in {self.count:,} of {n:,} baskets ({self.count / max(n, 1):.2%})."]
        if len(self._counts) == 2:
            table = n, self.count, *self._counts
            names = ["confidence", "lift"] if self._is_rule else ["lift"]
            measures = [f"{name} is {rule_measure(name, *table)[0]:.4g}" for name in names]
            p = fisher_p(*table)[0]
            chance = f"{p:.2g}" if p > 1e-300 else "below 1e-300"
            lines[0] += f" Its {', its '.join(measures)}, and Fisher's one-sided p is {chance}."
        if self.position is not None:
            lines.append(f"The result lists it, in row {self.position:,} (counting from 0).")
        if self.why_absent:
            lines.append(f"It is absent from the result. {self.why_absent}")
        return lines

    def _working(self) -> list[str]:
        n, violations = len(self._db), int(self._violates.sum())
        if len(self._counts) < 2 or not n:
            return []
        shares = [count / n for count in self._counts]
        v, e = violations / n, 1 - prod(shares) - prod(1 - share for share in shares)
        products = "Π p − Π (1 − p)"
        if len(shares) <= _MAX_ITEMS_IN_CELLS:
            sides = [shares, [1 - share for share in shares]]
            products = " − ".join(" × ".join(f"{p:.4g}" for p in side) for side in sides)
        parts = "one side and not the other" if self._is_rule else "some of the items, but not all"
        return [
            f"v = {violations:,} / {n:,} = {v:.4g}: the share of baskets that hold {parts}",
            f"E = 1 − {products} = {e:.4g}: the share that independence would give",
            f"strength = (1 − v) / (1 − E) × E / v = {1 - v:.4g} / {1 - e:.4g} × {e:.4g} / {v:.4g}"
            f" = {self.strength:.4g}",
        ]

    def _evidence(self) -> list[str]:
        against = "the antecedent without the consequent" if self._is_rule else "only some of it"
        return [
            self._id_line("Baskets that hold it", self._agrees),
            self._id_line(f"Counter-examples, which hold {against}", self._counters),
        ]

    def _title(self) -> str:
        return " ⇒ ".join(map(set_text, self._sides))

    def __repr__(self) -> str:
        table = self.to_frame().to_string(index=False, formatters=_FORMATS)
        blocks = [[self._title(), *self._summary()], [table], self._working(), self._evidence()]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)

    def _repr_html_(self) -> str:
        def paragraph(lines: list[str]) -> str:
            return f"<p>{'<br>'.join(map(escape, lines))}</p>"

        page = [
            f"<p><b>{escape(self._title())}</b></p>",
            paragraph(self._summary()),
            self.to_frame().to_html(index=False, border=0, formatters=_FORMATS),
            paragraph(self._working()),
            paragraph(self._evidence()),
        ]
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(page)}</div>'
