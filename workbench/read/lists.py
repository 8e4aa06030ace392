"""Python collections of baskets."""

import sys
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from workbench.arrays import offsets
from workbench.errors import InputError
from workbench.kernels.objects import INTERPRETER, number_items
from workbench.labels import Not
from workbench.read.baskets import Baskets, number

_CACHE_ROWS = 1 << 16


def read_lists(source: Iterable[Any]) -> Baskets:
    """Each member of `source` is a basket, and each of its members an item, taken as it is."""
    baskets = source if type(source) is list else list(source)
    if found := _read_plain(baskets):
        return found
    baskets = [_as_list(basket, row) for row, basket in enumerate(baskets)]
    return _read_plain(baskets) or _read_any(baskets)


def is_collection(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset | np.ndarray | dict)


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN, or one of their kin in pandas."""
    return value is None or type(value).__name__ == "NAType" or value != value


def plain_values(values: list[Any]) -> list[Any]:
    """With NumPy's numbers, flags and texts as the Python values that they equal."""
    kinds = np.number, np.bool_, np.str_
    return [value.item() if isinstance(value, kinds) else value for value in values]


def _read_plain(baskets: list[Any]) -> Baskets | None:
    """Lists and tuples of ints and strs, or None for anything else."""
    if not getattr(sys, "_is_gil_enabled", lambda: True)():
        return None
    try:
        indices = np.empty(sum(map(len, baskets)), np.int32)
    except TypeError:
        return None
    indptr = np.zeros(len(baskets) + 1, np.int64)
    cache = np.zeros((min(_CACHE_ROWS, 1 << len(indices).bit_length()), 2), np.int64)
    code_of: dict[Any, int] = {}
    if number_items(id(baskets), id(code_of), INTERPRETER, cache, indptr, indices):
        return Baskets(indptr, indices, list(code_of))
    return None


def _as_list(basket: Any, row: int) -> list[Any]:
    if type(basket) is list:
        return basket
    if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
        raise InputError(
            f"Basket {row} is {basket!r:.60}, not a collection of items. "
            "Give a list of baskets, such as [['tea', 'jam'], ['tea']]."
        )
    return basket.tolist() if hasattr(basket, "tolist") else list(basket)


def _read_any(baskets: list[list[Any]]) -> Baskets:
    try:
        indices, labels = number(chain.from_iterable(baskets))
    except TypeError as error:
        raise _bad_item(baskets) from error
    if (indices < 0).any() or not all(map(_is_item, labels)):
        raise _bad_item(baskets)
    return Baskets(offsets(np.fromiter(map(len, baskets), np.int64)), indices, plain_values(labels))


def _is_item(item: Any) -> bool:
    try:
        hash(item)
    except TypeError:
        return False
    return not (is_missing(item) or isinstance(item, Not))


def _bad_item(baskets: list[list[Any]]) -> InputError:
    held = ((row, item) for row, basket in enumerate(baskets) for item in basket)
    row, item = next((row, item) for row, item in held if not _is_item(item))
    return InputError(
        f"Basket {row} holds {item!r:.60}, which cannot be an item. "
        "An item is a hashable value, such as text or a number, and is not missing or negated."
    )
