"""Ratios of integer products, rounded once, so that equal values tie exactly."""

from collections.abc import Sequence
from math import inf, prod
from typing import Any

import numpy as np

from workbench.arrays import Array

_EXACT_BELOW = 2.0**53
ROWS_AT_ONCE = 1 << 16


def quotient(above: Sequence[Any], below: Sequence[Any]) -> Array:
    """The product of the integer arrays `above` over that of those `below`, correctly rounded.

    x/0 is infinite and 0/0 is NaN. Products that a float cannot hold are formed in Python integers.
    """
    factors = np.broadcast_arrays(*map(np.atleast_1d, (*above, *below)))
    top = prod(factor.astype(np.float64) for factor in factors[: len(above)])
    bottom = prod(factor.astype(np.float64) for factor in factors[len(above) :])
    with np.errstate(divide="ignore", invalid="ignore"):
        values: Array = np.divide(top, bottom)
    rounded = np.flatnonzero(np.maximum(np.abs(top), np.abs(bottom)) >= _EXACT_BELOW)
    for start in range(0, len(rounded), ROWS_AT_ONCE):
        rows = rounded[start : start + ROWS_AT_ONCE]
        whole = [factor[rows].astype(object) for factor in factors]
        values[rows] = divide(prod(whole[: len(above)]), prod(whole[len(above) :]))
    return values


def divide(top: Any, bottom: Any) -> Array:
    """One array of Python integers over another that is never negative, correctly rounded."""
    return np.fromiter(map(_divide_one, top, bottom), np.float64, len(top))


def _divide_one(top: int, bottom: int) -> float:
    try:
        return top / bottom
    except (ZeroDivisionError, OverflowError):
        return inf if top > 0 else -inf if top < 0 else np.nan
