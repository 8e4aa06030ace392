"""An exact hash index over rows of equal length."""

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import Pointer, at, mix, prefetch

_AHEAD = 16


@kernel
def locate(rows: Array, table: Array, stored: Array, size: int, adding: bool, found: Array) -> int:
    """Find each row among the first `size` stored ones, or add it, or give -1. Returns the size.

    `table` starts at -1 and its length is a power of two, at least twice that of `stored`.
    """
    length, mask, last = rows.shape[1], len(table) - 1, len(rows) - 1
    # `found` first holds each row's home slot, so that slots can be fetched ahead of their use.
    for row in range(len(rows)):
        found[row] = _hash(at(rows, row * length), length) & mask
    for row in range(len(rows)):
        prefetch(at(table, found[min(row + _AHEAD, last)]))
        prefetch(at(stored, table[found[min(row + _AHEAD // 2, last)]] * length))
        codes, slot = at(rows, row * length), found[row]
        while table[slot] >= 0 and _differ(at(stored, table[slot] * length), codes, length):
            slot = (slot + 1) & mask
        if adding and table[slot] < 0:
            for position in range(length):
                stored[size, position] = codes[position]
            table[slot] = size
            size += 1
        found[row] = table[slot]
    return size


@inline
def _hash(codes: Pointer, length: int) -> int:
    key = 0
    for position in range(length):
        key = (key + codes[position]) * 0x5851F42D4C957F2D
    return mix(key)


@inline
def _differ(first: Pointer, second: Pointer, length: int) -> bool:
    differences = 0
    for position in range(length):
        differences |= first[position] ^ second[position]
    return differences != 0
