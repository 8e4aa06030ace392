"""Item labels: negation, and the order in which labels are listed."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

Label = Hashable
Items = Label | Iterable[Label]  # One label, or several.
_NUMBERS = int, Real, Decimal  # The plain type first, since an abstract one is slow to test.


@dataclass(frozen=True, slots=True)
class Not:
    """The absence of an item.

    >>> str(Not("jam"))
    '¬jam'
    """

    item: Label

    def __str__(self) -> str:
        return f"¬{self.item}"

    def __repr__(self) -> str:
        return f"Not({self.item!r})"


def as_labels(items: Items) -> list[Label]:
    """A list of labels, from a collection of them or from just one."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        return [items]
    return list(items)


def label_key(label: Label) -> tuple[int, Any]:
    """Sort key: numbers by value, then text by code point, then the rest. `Not(x)` sorts as x."""
    if isinstance(label, str):
        return 1, label
    if isinstance(label, _NUMBERS):
        return 0, label
    if isinstance(label, Not):
        return label_key(label.item)
    if isinstance(label, tuple):
        return 2, [label_key(part) for part in label]
    return 3, (type(label).__name__, str(label))


def label_order(labels: Sequence[Any]) -> list[int]:
    """The positions of `labels`, in label order."""
    plain = set(map(type, labels)) in ({str}, {int})
    keys = labels if plain else [label_key(label) for label in labels]
    return sorted(range(len(labels)), key=keys.__getitem__)


def label_text(label: Label) -> str:
    """A label as it reads within a set: quoted if it could be taken for two, or for an absence."""
    if isinstance(label, Not):
        return f"¬{label_text(label.item)}"
    text = str(label)
    plain = text == text.strip() and text[:1] not in '¬"' and not set(text) & set(",{}\n")
    return text if plain else '"' + text.replace('"', '""') + '"'


def set_text(labels: Iterable[Label], text_of: Callable[[Label], str] = label_text) -> str:
    """An itemset as people write it.

    >>> print(set_text(["salt, sea", "tea", Not("jam")]))
    {"salt, sea", tea, ¬jam}
    """
    return "{" + ", ".join(map(text_of, labels)) + "}"
