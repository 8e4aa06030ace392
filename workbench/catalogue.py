"""What is known of a database without its baskets: its items, and how common each is."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from workbench.arrays import Array, read_only
from workbench.errors import did_you_mean
from workbench.labels import Items, Label, Not, as_labels


class Catalogue:
    """The labels of the items, their counts, and the number of baskets.

    An item's code is its position in `labels`, which are in label order. The code of its absence
    is `~code`. `table_columns` gives the items that came from each column of a table.
    """

    def __init__(
        self,
        labels: Sequence[Label],
        item_counts: Array,
        n_baskets: int,
        notes: Iterable[str] = (),
        table_columns: Mapping[str, Sequence[Label]] | None = None,
    ) -> None:
        self.labels = tuple(labels)
        self.item_counts = read_only(np.array(item_counts, np.int64))
        self.n_baskets = n_baskets
        self.notes = list(notes)
        self.table_columns = {name: tuple(items) for name, items in (table_columns or {}).items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickling and copying make arrays writable again.
        for name, value in state.items():
            self.__dict__[name] = read_only(value) if isinstance(value, np.ndarray) else value

    def __len__(self) -> int:
        return self.n_baskets

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} baskets, {self.n_items:,} items>"

    @property
    def n_items(self) -> int:
        return len(self.labels)

    def describes_same_baskets(self, other: Catalogue) -> bool:
        """Whether the two agree on the number of baskets, the items and their counts."""
        if len(self) != len(other) or self.labels != other.labels:
            return False
        return np.array_equal(self.item_counts, other.item_counts)

    @cached_property
    def code_of(self) -> Mapping[Label, int]:
        return {label: code for code, label in enumerate(self.labels)}

    def codes_in(self, other: Catalogue) -> Array:
        """For each code, absences too, the code that has the same label in `other`.

        An item that `other` lacks gets `other.n_items`, which is no item's code.
        """
        codes = [other.code_of.get(label, other.n_items) for label in self.labels]
        present = np.array(codes, np.int32)
        return np.concatenate([present, ~present[::-1]])

    def encode(self, items: Items) -> list[int]:
        """The distinct codes of a collection of labels, or of one label. `Not(x)` gives `~code`."""
        return list(dict.fromkeys(map(self._encode_one, as_labels(items))))

    def _encode_one(self, item: Label) -> int:
        if isinstance(item, Not):
            return ~self._encode_one(item.item)
        if isinstance(item, Hashable) and item in self.code_of:
            return self.code_of[item]
        if column := self.column_items(item):
            raise ValueError(f"{item!r} is a column. Name one of its items, such as {column[0]!r}.")
        hint = did_you_mean(item, [*self.labels, *self.table_columns])
        raise ValueError(f"No item is called {item!r}.{hint}")

    def column_items(self, name: Label) -> tuple[Label, ...]:
        """The items of the table column with this name. None, if an item has the name itself."""
        if not isinstance(name, str) or name in self.code_of:
            return ()
        return tuple(item for item in self.table_columns.get(name, ()) if item in self.code_of)

    def decode(self, codes: Iterable[int]) -> tuple[Label, ...]:
        """The labels of the given codes."""
        return tuple(self.labels[code] if code >= 0 else Not(self.labels[~code]) for code in codes)

    @cached_property
    def _code_counts(self) -> Array:
        return np.concatenate([self.item_counts, len(self) - self.item_counts[::-1]])

    def counts_of(self, codes: Array) -> Array:
        """How many baskets hold each item or, for `~code`, lack it."""
        return self._code_counts[codes]
