"""The array type, and NumPy operations that several layers share."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def read_only(values: Array) -> Array:
    """A view that refuses writes. Kernels trust these arrays, so an edit could crash Python."""
    view = values.view()
    view.flags.writeable = False
    return view


def offsets(lengths: Array) -> Array:
    """Where each row starts, and where the last one ends."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=indptr[1:])
    return indptr


def spans(work: Array, most: float) -> list[slice]:
    """Cut the positions into runs whose work is about `most`, or one position's if that is more."""
    done = np.cumsum(work)
    steps = np.arange(most, done[-1] if len(work) else 0, most)
    cuts = sorted({0, *(np.searchsorted(done, steps) + 1).tolist(), len(work)})
    return [slice(start, stop) for start, stop in pairwise(cuts)]


def run_bounds(values: Array) -> Array:
    """Where each run of equal values starts, and where the last one ends."""
    changes = np.ones(len(values) + 1, np.bool_)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return np.flatnonzero(changes)


def sorted_positions(*keys: Array) -> Array:
    """A stable argsort by keys of non-negative whole numbers, the first being the main one.

    Keys and positions are packed into words for NumPy's plain sort, which is several times faster
    than its argsort. What does not fit one word takes another pass, last keys first.
    """
    size = len(keys[0])
    position_bits, order = size.bit_length(), None
    waiting = [(key, int(key.max(initial=0)).bit_length()) for key in keys]
    while waiting:
        packed, shift = np.arange(size), position_bits
        while waiting and shift < 63:
            key, bits = waiting.pop()
            if shift + bits > 63:
                waiting.append((key >> 63 - shift, shift + bits - 63))
                key = key & (1 << 63 - shift) - 1
            packed |= np.left_shift(key if order is None else key[order], shift, dtype=np.int64)
            shift += bits
        packed.sort()
        packed &= (1 << position_bits) - 1
        order = packed if order is None else order[packed]
    assert order is not None
    return order


def descending_ranks(scores: Array) -> Array:
    """Small whole numbers that rise as the scores fall, with NaN last."""
    if scores.dtype.kind == "f":
        return np.unique(-scores, return_inverse=True)[1]
    return np.subtract(scores.max(initial=0), scores, dtype=np.int64)


def contenders(scores: Array, n: int) -> Array:
    """The positions of the n highest scores, and of all that tie with the last of them."""
    if n == 0 or n >= len(scores):
        return np.arange(min(n, len(scores)))
    cut = -np.partition(-scores, n - 1)[n - 1]
    return np.arange(len(scores)) if np.isnan(cut) else np.flatnonzero(scores >= cut)
