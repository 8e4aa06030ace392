"""Correctly rounded ratios of large products, in double-double arithmetic (Dekker's).

A number is the sum of two floats, which gives it about 106 bits. A ratio is computed along with a
bound on its error. If everything within the bound rounds to one float, that float is right (Ziv's
test). Otherwise, which is rare, the row is marked for exact arithmetic.
"""

from math import inf
from typing import NamedTuple

from llvmlite.ir import IRBuilder, Value

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import at, call, operation

Wide = tuple[float, float]

# Shares of the baskets, if a set's items were independent: all baskets, those with all the items,
# those with all or none, and those with some but not all.
WHOLE, TOGETHER, AGREEING, MIXED = range(4)
_ROUNDING = 2.0**-100  # Well above the relative error of one operation.
_UNDERFLOW = 1e-280  # Well above what is lost to numbers too small for a float.


class Ratio(NamedTuple):
    """(offset + above × a share) / (below × a share). The numbers have one integer for each set."""

    offset: Array
    above: Array
    share_above: int
    below: Array
    share_below: int


@operation(float)
def _fma(builder: IRBuilder, a: Value, b: Value, c: Value) -> Value:
    """a × b + c, rounded once."""
    return call(builder, "llvm.fma.f64", a.type, a, b, c)


@inline
def _add(x: Wide, y: Wide) -> Wide:
    high = x[0] + y[0]
    added = high - x[0]
    low = (x[0] - (high - added)) + (y[0] - added) + (x[1] + y[1])
    total = high + low
    return total, low - (total - high)


@inline
def _times(x: Wide, factor: float) -> Wide:
    high = x[0] * factor
    return high, _fma(x[1], factor, _fma(x[0], factor, -high))


@inline
def _divide(top: Wide, bottom: Wide, top_error: float, bottom_error: float) -> tuple[float, bool]:
    """The float nearest to the ratio, and whether the errors of its parts could make it another."""
    inverse = 1 / bottom[0]
    first = top[0] * inverse
    rest = (_fma(-first, bottom[0], top[0]) + top[1] - first * bottom[1]) * inverse
    error = (top_error + abs(first) * bottom_error) * abs(inverse)
    is_certain = first + (rest - error) == first + (rest + error)
    return first + rest, not (is_certain and bottom_error < 1e-17 * abs(bottom[0]))


@inline
def _share(kind: int, whole: Wide, together: Wide, none: Wide) -> tuple[Wide, float]:
    """One of the shares, and the size of the largest term that went into it."""
    if kind == WHOLE:
        return whole, whole[0]
    if kind == TOGETHER:
        return together, together[0]
    agreeing = _add(together, none)
    if kind == AGREEING:
        return agreeing, agreeing[0]
    return _add(whole, (-agreeing[0], -agreeing[1])), whole[0]


@kernel
def ratios_to_chance(
    indptr: Array, items: Array, count_of: Array, n: int, ratio: Ratio, out: Array, unsure: Array
) -> None:
    """The ratio for each set of codes, in `n` baskets of which `count_of[code]` hold each code."""
    # Products of counts stand for shares. Scaling by a power of two keeps them exact and in range.
    unit = 1.0
    while n * unit >= 1:
        unit /= 2
    all_baskets = n * unit
    for row in range(len(out)):
        codes, length = at(items, indptr[row]), indptr[row + 1] - indptr[row]
        whole = together = none = (1.0, 0.0)
        for position in range(length):
            holding = count_of[codes[position]] * unit
            whole = _times(whole, all_baskets)
            together = _times(together, holding)
            none = _times(none, all_baskets - holding)
        share_above, size_above = _share(ratio.share_above, whole, together, none)
        share_below, size_below = _share(ratio.share_below, whole, together, none)

        offset, above = float(ratio.offset[row]), float(ratio.above[row])
        below = float(ratio.below[row])
        top, bottom = _times(share_above, above), _times(share_below, below)
        if offset:
            top = _add(top, _times(whole, offset))
        rounding = _ROUNDING * (length + 2) * (length + 2)
        top_error = rounding * (abs(offset) * whole[0] + abs(above) * size_above)
        if offset or above:
            top_error += _UNDERFLOW
        if below == 0:
            out[row], unsure[row] = inf, not top[0] > top_error
        else:
            bottom_error = rounding * below * size_below + _UNDERFLOW
            out[row], unsure[row] = _divide(top, bottom, top_error, bottom_error)


@step
def _product(factors: Array) -> Wide:
    product = 1.0, 0.0
    for factor in factors:
        # A float holds either half of a 64-bit integer exactly.
        low_half = factor & 0xFFFFFFFF if abs(factor) >> 53 else 0
        product = _add(_times(product, float(factor - low_half)), _times(product, float(low_half)))
    return product


@kernel
def quotients_of_products(factors: Array, n_above: int, out: Array, unsure: Array) -> None:
    """For each row of a few integers, the product of the first `n_above` over that of the rest."""
    for row in range(len(out)):
        top, bottom = _product(factors[row, :n_above]), _product(factors[row, n_above:])
        rounding = _ROUNDING * factors.shape[1]
        top_error, bottom_error = rounding * abs(top[0]), rounding * abs(bottom[0])
        out[row], unsure[row] = _divide(top, bottom, top_error, bottom_error)
