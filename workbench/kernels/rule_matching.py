"""Applies ranked rules to a block of baskets at once, with a bitset of baskets for each item."""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import Pointer, at, lowest_bit

WIDTH = 32  # Words in a bitset.
BLOCK_BASKETS = 64 * WIDTH


class Ranked(NamedTuple):
    """Suggestions, best first.

    Suggestion s offers `item[s]` to the baskets that meet `codes[starts[s]:starts[s + 1]]`.
    """

    item: Array
    starts: Array
    codes: Array


@kernel
def suggest(
    indptr: Array, indices: Array, ranked: Ranked, bitsets: Array, n_given: Array, given: Array
) -> None:
    """Fill each basket's row of `given` with its best suggestions, and count them in `n_given`.

    `bitsets` and `n_given` start as zeros. `bitsets` has two rows for each item, and two more.
    """
    n_baskets, top = given.shape
    n_items = len(bitsets) // 2 - 1
    holding, settled = at(bitsets, 0), at(bitsets, n_items * WIDTH)
    wanting, matching = at(settled, n_items * WIDTH), at(settled, (n_items + 1) * WIDTH)
    for basket in range(n_baskets):
        _flip(wanting, basket)
        for entry in range(indptr[basket], indptr[basket + 1]):
            if indices[entry] < n_items:
                _flip(at(holding, indices[entry] * WIDTH), basket)
                _flip(at(settled, indices[entry] * WIDTH), basket)

    n_wanting = n_baskets
    for suggestion in range(len(ranked.item)):
        # A basket is settled for an item once it holds the item, or has been offered it.
        settled_for_item = at(settled, ranked.item[suggestion] * WIDTH)
        matches = _narrow(matching, wanting, settled_for_item, -1)
        entry = ranked.starts[suggestion]
        while matches and entry < ranked.starts[suggestion + 1]:
            sign = ranked.codes[entry] >> 31  # An absence is `~code`.
            column = at(holding, (ranked.codes[entry] ^ sign) * WIDTH)
            matches = _narrow(matching, matching, column, sign)
            entry += 1
        if not matches:
            continue
        for word in range(WIDTH):
            while matching[word]:
                basket = 64 * word + lowest_bit(matching[word])
                _flip(matching, basket)
                _flip(settled_for_item, basket)
                given[basket, n_given[basket]] = suggestion
                n_given[basket] += 1
                if n_given[basket] == top:
                    _flip(wanting, basket)
                    n_wanting -= 1
        if not n_wanting:
            return


@inline
def _flip(bitset: Pointer, basket: int) -> None:
    bitset[basket >> 6] ^= 1 << (basket & 63)


@inline
def _narrow(out: Pointer, baskets: Pointer, column: Pointer, flip: int) -> bool:
    """Store `baskets & (column ^ flip)`, and say whether any is left. Counting would cost more."""
    left = 0
    for word in range(WIDTH):
        out[word] = baskets[word] & (column[word] ^ flip)
        left |= out[word]
    return left != 0
