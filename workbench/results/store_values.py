"""Labels and parameters as JSON, with their types.

What JSON holds stays as it is. Anything else becomes `{"kind": content}`. Reading builds only the
kinds listed here, so opening a result never runs code.
"""

import datetime
import math
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

import numpy as np

from workbench.labels import Not, label_key

# For each kind: its type, how to write it as text, and how to read that. Subclasses come first.
_AS_TEXT: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "float": (float, str, float),
    "decimal": (Decimal, str, Decimal),
    "fraction": (Fraction, str, Fraction),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "uuid": (UUID, str, UUID),
    "datetime": (datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.isoformat, datetime.time.fromisoformat),
}
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def to_json(value: Any) -> Any:
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, Not):
        return {"not": to_json(value.item)}
    for kind, (kind_type, write, _) in _AS_TEXT.items():
        if isinstance(value, kind_type):
            return {kind: write(value)}
    for kind, kind_type in _COLLECTIONS.items():
        if isinstance(value, kind_type):
            members: Any = value
            ordered = members if kind == "tuple" else sorted(members, key=label_key)
            return {kind: list(map(to_json, ordered))}
    if isinstance(value, Mapping):
        return {"dict": [[to_json(key), to_json(each)] for key, each in value.items()]}
    if isinstance(value, Collection):
        return list(map(to_json, value))
    raise ValueError(
        f"{value!r} is a {type(value).__name__}, which cannot be saved without loss. "
        "Label the items with text, numbers, dates or tuples of them."
    )


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(from_json, value))
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    if kind in _AS_TEXT:
        return _AS_TEXT[kind][2](content)
    builders: dict[str, Any] = _COLLECTIONS | {"not": Not, "dict": dict}
    return builders[kind](from_json(content))
