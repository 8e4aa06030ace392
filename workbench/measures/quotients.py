"""Ratios of integer products, rounded once, so that equal values tie exactly."""

from collections.abc import Sequence
from math import inf, nan, prod

import numpy as np

from workbench.arrays import Array
from workbench.kernels.double_double import (
    WHOLE,
    Ratio,
    quotients_of_products,
    ratios_to_chance,
)
from workbench.patterns.sets import Sets
from workbench.threads import parallel_map

_EXACT_BELOW = 2.0**53
_TASK_ROWS = 1 << 15
# For fewer rows than this, Python's integers are as quick, and need no compiling.
_FEW_ROWS = 16


def quotient(above: Sequence[Array | int], below: Sequence[Array | int]) -> Array:
    """The product of the integer arrays `above` over that of those `below`, correctly rounded.

    x/0 is infinite and 0/0 is NaN.
    """
    factors = np.broadcast_arrays(*map(np.atleast_1d, (*above, *below)))
    n_above = len(above)
    top = prod(factor.astype(np.float64) for factor in factors[:n_above])
    bottom = prod(factor.astype(np.float64) for factor in factors[n_above:])
    with np.errstate(divide="ignore", invalid="ignore"):
        values: Array = np.divide(top, bottom)

    # Where a float cannot hold a product, the division above has rounded twice.
    rows = np.flatnonzero(np.maximum(np.abs(top), np.abs(bottom)) >= _EXACT_BELOW)
    rows = rows[np.isfinite(values[rows]) & (values[rows] != 0)]
    large = np.column_stack([factor[rows].astype(np.int64) for factor in factors])
    rounded, unsure = np.empty(len(rows)), np.ones(len(rows), np.bool_)
    if len(rows) >= _FEW_ROWS:
        quotients_of_products(large, n_above, rounded, unsure)
    rounded[unsure] = [prod(row[:n_above]) / prod(row[n_above:]) for row in large[unsure].tolist()]
    values[rows] = rounded
    return values


def ratio_to_chance(
    n: int,
    count_of: Array,
    sets: Sets,
    above: tuple[Array | int, int],
    below: tuple[Array | int, int],
    offset: Array | int = 0,
) -> Array:
    """(offset + above) / below for each set, correctly rounded.

    `above` and `below` are each a number of baskets times one of the shares that independent items
    would give: `WHOLE`, `TOGETHER`, `AGREEING` or `MIXED`. `count_of[code]` counts an item.
    """
    values, unsure = np.empty(len(sets)), np.ones(len(sets), np.bool_)
    indptr, items = sets.indptr, sets.items

    def ratio_of(rows: slice) -> Ratio:
        offsets, aboves, belows = np.empty((3, len(values[rows])), np.int64)
        for column, number in (offsets, offset), (aboves, above[0]), (belows, below[0]):
            column[:] = number[rows] if isinstance(number, np.ndarray) else number
        return Ratio(offsets, aboves, above[1], belows, below[1])

    def compute(start: int) -> None:
        rows = slice(start, start + _TASK_ROWS)
        ratio = ratio_of(rows)
        ratios_to_chance(indptr[start:], items, count_of, n, ratio, values[rows], unsure[rows])

    if len(sets) >= _FEW_ROWS:
        parallel_map(compute, range(0, len(sets), _TASK_ROWS), None, "Measuring")
    for row in np.flatnonzero(unsure).tolist():
        ratio = ratio_of(slice(row, row + 1))
        shares = independent_shares(n, count_of[sets[row]].tolist())
        top = ratio.offset.item() * shares[WHOLE] + ratio.above.item() * shares[above[1]]
        values[row] = _divide(top, ratio.below.item() * shares[below[1]])
    return values


def independent_shares(n: int, counts: Sequence[int]) -> tuple[int, int, int, int]:
    """`WHOLE`, `TOGETHER`, `AGREEING` and `MIXED` for k items with these counts, times nᵏ."""
    whole, together = n ** len(counts), prod(counts)
    agreeing = together + prod(n - count for count in counts)
    return whole, together, agreeing, whole - agreeing


def _divide(top: int, bottom: int) -> float:
    try:
        return top / bottom
    except (ZeroDivisionError, OverflowError):
        return inf if top > 0 else -inf if top < 0 else nan
