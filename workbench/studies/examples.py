"""The paper's small databases, and the counter-examples to its conjecture."""

from itertools import product

from workbench.loading import load
from workbench.transactions import Transactions

TABLE_1 = "XY XYZ XZ XZ Z Z Z Z"
FAILS_FOR_FOUR = "d d c c b b bcd bcd abcd"
THEOREMS_FAIL_FOR_FOUR = "a b c d bcd acd abd abc abcd"
FAILS_FOR_FIVE = "a b c d e bcde acde abde abce abcd"


def from_letters(baskets: str) -> Transactions:
    """Baskets as the texts write them: a word for each basket, a letter for each item.

    >>> from_letters("AB, C").to_lists()
    [['A', 'B'], ['C']]
    """
    return load([list(word) for word in baskets.replace(",", " ").split()])


def two_items(names: tuple[str, str], n: int, first: int, second: int, both: int) -> Transactions:
    """The `n` baskets in which two items have the given counts."""
    cells = [both, first - both, second - both, n - first - second + both]
    if min(cells) < 0:
        raise ValueError(
            f"No {n:,} baskets give counts {first:,} and {second:,} with {both:,} both."
        )
    kinds = [list(names), [names[0]], [names[1]], []]
    return load([kind for kind, size in zip(kinds, cells, strict=True) for _ in range(size)])


def basketball() -> Transactions:
    """The paper's survey of 5,000 students."""
    return two_items(("basketball", "cereal"), 5000, 3000, 3750, 2000)


def always_together(percent: int = 90) -> Transactions:
    """The paper's two perfectly correlated items, in `percent` of 100 baskets."""
    return two_items(("P", "Q"), 100, percent, percent, percent)


def unrelated_pairs() -> Transactions:
    """{milk, bread} and {diaper, beer}: each always bought whole, and exactly independent."""
    breakfast, evening = [["milk", "bread"]] + [[]] * 4, [["diaper", "beer"]] + [[]] * 4
    return load([first + second for first, second in product(breakfast, evening)])
