"""Collective strength in floating point."""

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import at

# Far above the rounding error, which is a few units in the last place for each item.
MARGIN = 1e-12


@inline
def _with_item(
    every: float, none: float, mixed: float, count: int, n: int
) -> tuple[float, float, float]:
    """The shares of baskets with all, none and some of a set, after one more independent item.

    All terms are positive, whereas 1 - Π p - Π (1 - p) cancels badly for rare items.
    """
    present, absent = count * (1 / n), (n - count) * (1 / n)
    return every * present, none * absent, mixed + every * absent + none * present


@inline
def _strength(every: float, none: float, mixed: float, violations: int, n: int) -> float:
    return (n - violations) * mixed / (violations * (every + none))


@kernel
def estimate(sets: Array, item_counts: Array, n: int, violations: Array, out: Array) -> None:
    """The strength of each row of codes."""
    counts = at(item_counts, 0)
    for row in range(len(sets)):
        codes, every, none, mixed = at(sets, row * sets.shape[1]), 0.0, 0.0, 0.0
        for position in range(sets.shape[1]):
            count = (
                counts[codes[position]] if codes[position] >= 0 else n - counts[~codes[position]]
            )
            if position:
                every, none, mixed = _with_item(every, none, mixed, count, n)
            else:
                every, none = count / n, (n - count) / n
        out[row] = _strength(every, none, mixed, violations[row], n)


@kernel
def screen_pairs(
    pairs: Array, counts: Array, n: int, floor: float, signed: bool, out: Array
) -> int:
    """Copy the pairs (two ranks and a count) whose strength may reach `floor`. Returns how many.

    In `out` the second is a literal. If `signed`, a pair that is rarer than chance stands for the
    first item with the second's absence.
    """
    size = 0
    for row in range(len(pairs)):
        first, second, both = pairs[row, 0], pairs[row, 1], pairs[row, 2] + 0
        left, right = at(counts, 0)[first], at(counts, 0)[second]
        # Strength is above 1 exactly where the pair is commoner than chance.
        excess = both * n - left * right
        is_absent = signed & (excess < 0)
        if is_absent:
            right, both = n - right, left - both
        every, none, mixed = _with_item(left * (1 / n), (n - left) * (1 / n), 0.0, right, n)
        out[size, 0], out[size, 1], out[size, 2] = first, 2 * second + is_absent, both
        strength = _strength(every, none, mixed, left + right - 2 * both, n)
        size += (is_absent | (excess > 0)) & (strength >= floor)
    return size
