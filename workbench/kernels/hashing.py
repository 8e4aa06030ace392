"""An exact hash index over rows of equal length."""

from workbench.arrays import Array
from workbench.kernels.jit import kernel
from workbench.kernels.machine import at, mix, prefetch

_AHEAD = 16


@kernel
def locate(rows: Array, table: Array, stored: Array, size: int, adding: bool, found: Array) -> int:
    """Find each row among the first `size` stored ones, or add it, or give -1. Returns the size.

    `table` starts at -1 and its length is a power of two, at least twice that of `stored`.
    """
    length, mask = rows.shape[1], len(table) - 1
    for row in range(len(rows)):
        codes, key = at(rows, row * length), 0
        for position in range(length):
            key = (key + codes[position]) * 0x5851F42D4C957F2D
        found[row] = mix(key) & mask
    for row in range(len(rows)):
        prefetch(at(table, found[min(row + _AHEAD, len(rows) - 1)]))
        prefetch(at(stored, table[found[min(row + _AHEAD // 2, len(rows) - 1)]] * length))
        codes, slot = at(rows, row * length), found[row]
        while table[slot] >= 0:
            other, differences = at(stored, table[slot] * length), 0
            for position in range(length):
                differences |= other[position] ^ codes[position]
            if not differences:
                break
            slot = (slot + 1) & mask
        if adding and table[slot] < 0:
            for position in range(length):
                stored[size, position] = codes[position]
            table[slot], size = size, size + 1
        found[row] = table[slot]
    return size
