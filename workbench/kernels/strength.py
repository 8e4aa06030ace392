"""Collective strength in floating point."""

from workbench.kernels.jit import Array, kernel

# Far above the rounding error, which is a few units in the last place for each item.
MARGIN = 1e-12


@kernel
def expect(sets: Array, item_counts: Array, n: int, violating: Array, agreeing: Array) -> None:
    """The shares of baskets that independent items would give: mixed, and all-or-nothing.

    Both are built from sums of positive terms, since 1 - Π p - Π (1 - p) cancels for rare items.
    """
    for row in range(len(sets)):
        every, none, mixed = 1.0, 1.0, 0.0
        for position in range(sets.shape[1]):
            code = sets[row, position]
            count = item_counts[code] if code >= 0 else n - item_counts[~code]
            present, absent = count / n, (n - count) / n
            if position:
                mixed += every * absent + none * present
            every, none = every * present, none * absent
        violating[row], agreeing[row] = mixed, every + none
