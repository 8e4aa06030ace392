"""The options of `load`, checked once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from workbench.errors import did_you_mean

LAYOUTS = {
    "baskets": "a basket a row",
    "long": "an item a row",
    "onehot": "a column for each item",
    "table": "items are column=value",
}
_CHOICES: dict[str, Sequence[Any]] = {
    "layout": list(LAYOUTS),
    "binning": ["quantile", "width"],
    "decimal": [".", ","],
    "header": [True, False],
    "day_first": [True, False],
    "exact_labels": [True, False],
}
_LISTS = ("basket", "columns", "ignore", "attributes")
_NEEDS = {"lookup_key": "lookup", "lookup_label": "lookup", "on": "join", "join_key": "on"}
FILE_OPTIONS = ("separator", "header", "skip_rows", "sheet", "encoding")
COLUMN_OPTIONS = ("basket", "item", "quantity", "columns", "ignore", "item_separator")


@dataclass(frozen=True)
class Options:
    """What the caller said about the data. `load` describes each option."""

    layout: str | None = None
    basket: Sequence[Any] = ()
    item: Any = None
    quantity: Any = None
    columns: Sequence[Any] = ()
    ignore: Sequence[Any] = ()
    labels: Any = None
    bins: Any = None
    binning: str | None = None
    lookup: Any = None
    lookup_key: Any = None
    lookup_label: Any = None
    attributes: Sequence[Any] = ()
    join: Any = None
    on: Any = None
    join_key: Any = None
    exact_labels: bool = False
    separator: str | None = None
    item_separator: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    day_first: bool | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Options:
        """Check the keywords of a call. None means that an option was left out."""
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in given if name not in known]:
            raise ValueError(f"load has no option {unknown[0]!r}.{did_you_mean(unknown[0], known)}")
        options = {name: value for name, value in given.items() if value is not None}
        for name, value in options.items():
            _check(name, value)
            if name in _NEEDS and _NEEDS[name] not in options:
                raise ValueError(f"{name}= needs {_NEEDS[name]}=.")
            if name in _LISTS:
                several = hasattr(value, "__iter__") and not isinstance(value, str)
                options[name] = tuple(value) if several else (value,)
        if "item" in options and options.get("layout") in ("onehot", "table"):
            raise ValueError(f"item= does not apply to layout={options['layout']!r}; use columns=.")
        return cls(**options)

    def given(self, *names: str) -> list[str]:
        """Those of the named options that the caller set."""
        values = {name: getattr(self, name) for name in names}
        return [n for n, v in values.items() if (len(v) if n in _LISTS else v is not None)]

    def refuse(self, names: Sequence[str], kind: str) -> None:
        """Stop if any of these options was set, since it would have no effect."""
        if given := self.given(*names):
            raise ValueError(f"{given[0]}= does not apply to {kind}.")

    def require_layout(self, layouts: Sequence[str], kind: str) -> None:
        if self.layout is not None and self.layout not in layouts:
            raise ValueError(f"layout={self.layout!r} does not apply to {kind}.")

    @property
    def named_columns(self) -> list[Any]:
        """The columns that the source must have."""
        single = [name for name in (self.item, self.quantity) if name is not None]
        own_attributes = self.attributes if self.join is None else ()
        named = [*self.basket, *single, *self.columns, *self.ignore, *own_attributes]
        return [name for name in named if name is not False]


def _check(name: str, value: Any) -> None:
    if name in _CHOICES and value not in _CHOICES[name]:
        choices = ", ".join(map(repr, _CHOICES[name]))
        raise ValueError(f"{name} must be one of {choices}, not {value!r}.")
    if name == "separator" and not (isinstance(value, str) and len(value) == 1):
        raise ValueError(f"separator must be one character, not {value!r}.")
    if name in ("item_separator", "encoding") and not (isinstance(value, str) and value):
        raise ValueError(f"{name} must be text, not {value!r}.")
    if name == "skip_rows" and not (isinstance(value, int) and value >= 0):
        raise ValueError(f"skip_rows must be a whole number of 0 or more, not {value!r}.")
    if name in ("item", "quantity", "on") and isinstance(value, list | set):
        raise ValueError(f"{name} must name one column, not {value!r}.")
