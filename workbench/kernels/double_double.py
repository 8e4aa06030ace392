"""Correctly rounded ratios of large products, in double-double arithmetic (Dekker's).

A number is the sum of two floats, which gives it about 106 bits. A ratio is computed along with a
bound on its error. If everything within the bound rounds to one float, that float is right (Ziv's
test). Otherwise, which is rare, the row is marked for exact arithmetic.
"""

from math import inf, nan
from typing import NamedTuple

from llvmlite.ir import IRBuilder, Value

from workbench.arrays import Array
from workbench.kernels.jit import kernel, step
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


@step
def _add(x: Wide, y: Wide) -> Wide:
    high = x[0] + y[0]
    added = high - x[0]
    low = (x[0] - (high - added)) + (y[0] - added) + (x[1] + y[1])
    total = high + low
    return total, low - (total - high)


@step
def _times(x: Wide, factor: float) -> Wide:
    high = x[0] * factor
    return high, _fma(x[1], factor, _fma(x[0], factor, -high))


@step
def _divide(top: Wide, bottom: Wide, relative_error: float) -> tuple[float, bool]:
    """The float nearest to the ratio, and whether the error could make it another."""
    first = top[0] / bottom[0]
    rest = (_fma(-first, bottom[0], top[0]) + top[1] - first * bottom[1]) / bottom[0]
    error = abs(first) * relative_error
    is_certain = first + (rest - error) == first + (rest + error) and relative_error < 1e-17
    return first + rest, not is_certain


@kernel
def ratios_to_chance(
    indptr: Array, items: Array, count_of: Array, n: int, ratio: Ratio, out: Array, unsure: Array
) -> None:
    """The ratio for each set of codes, in `n` baskets of which `count_of[code]` hold each code."""
    # Products of counts stand for shares. Scaling by a power of two keeps them exact and in range.
    unit = 1.0
    while n * unit >= 1:
        unit /= 2
    codes = at(items, 0)
    for row in range(len(out)):
        whole = together = none = (1.0, 0.0)
        for entry in range(indptr[row], indptr[row + 1]):
            count = count_of[codes[entry]]
            whole = _times(whole, n * unit)
            together = _times(together, count * unit)
            none = _times(none, (n - count) * unit)
        agreeing = _add(together, none)
        mixed = _add(whole, _times(agreeing, -1.0))
        shares = whole, together, agreeing, mixed
        # The error of a difference is in proportion to the larger term, not to the result.
        scales = whole[0], together[0], agreeing[0], whole[0]
        rounding = _ROUNDING * (indptr[row + 1] - indptr[row] + 2) ** 2

        offset, above = float(ratio.offset[row]), float(ratio.above[row])
        top = _add(_times(whole, offset), _times(shares[ratio.share_above], above))
        top_scale = abs(offset) * whole[0] + abs(above) * scales[ratio.share_above]
        top_error = rounding * top_scale + _UNDERFLOW
        share_below = shares[ratio.share_below]
        below_error = (rounding * scales[ratio.share_below] + _UNDERFLOW) / abs(share_below[0])

        if ratio.below[row] == 0:
            out[row] = inf
            unsure[row] = not top[0] > top_error
        elif offset == 0 and above == 0:
            out[row] = 0.0 if below_error < 1 else nan
            unsure[row] = not below_error < 1
        else:
            bottom = _times(share_below, float(ratio.below[row]))
            out[row], unsure[row] = _divide(top, bottom, top_error / abs(top[0]) + below_error)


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
        out[row], unsure[row] = _divide(top, bottom, _ROUNDING * factors.shape[1])
