"""The paper's small databases, and the counter-examples to its conjecture."""

import re
from collections.abc import Iterable
from itertools import product

from workbench.errors import InputError
from workbench.labels import Label
from workbench.loading import load
from workbench.studies.paper import SURVEY
from workbench.transactions import Transactions

TABLE_1 = "XY XYZ XZ XZ Z Z Z Z"
FAILS_FOR_FOUR = "d d c c b b bcd bcd abcd"
THEOREMS_FAIL_FOR_FOUR = "a b c d bcd acd abd abc abcd"
FAILS_FOR_FIVE = "a b c d e bcde acde abde abce abcd"

_HOW_TO_TYPE = "Put commas between items and semicolons between baskets: 'milk, bread; beer'."


def from_letters(baskets: str) -> Transactions:
    """Baskets as the texts write them: a word for each basket, a letter for each item.

    >>> from_letters("AB, C").to_lists()
    [['A', 'B'], ['C']]
    """
    return load([list(word) for word in baskets.replace(",", " ").split()])


def typed_baskets(baskets: str | Iterable[Iterable[Label]]) -> Transactions:
    """Baskets as they are typed into a parameter: as lists, as letters, or as names.

    Baskets are separated by semicolons or new lines, or else by spaces. Commas separate names.

    >>> typed_baskets("milk,bread milk,beer").to_lists()
    [['bread', 'milk'], ['beer', 'milk']]
    >>> typed_baskets("whole milk, bread; beer").to_lists()
    [['bread', 'whole milk'], ['beer']]
    """
    if not isinstance(baskets, str):
        return load(baskets)
    text = baskets.strip()
    if re.search(r"[;\n]", text):
        parts = [part.strip() for part in re.split(r"[;\n]", text) if part.strip()]
        if "," in text:
            return load([typed_names(part) for part in parts])
        if any(" " in part for part in parts):
            return load([part.split() for part in parts])
    else:
        parts = re.split(r",?\s+", text)
        if ", " in text and len(parts) > text.count(", ") + 1:
            raise InputError(f"It is not clear where the baskets of {text!r} end. {_HOW_TO_TYPE}")
        if any("," in part for part in parts):
            return load([typed_names(part) for part in parts])
    for word in parts:
        if not _is_letters(word):
            raise InputError(f"{word!r} may be a name or a basket of letters. {_HOW_TO_TYPE}")
    return from_letters(" ".join(parts))


def typed_names(text: str) -> list[str]:
    """The names between commas."""
    return [name.strip() for name in text.split(",") if name.strip()]


def typed_itemset(itemset: str | Iterable[Label], db: Transactions) -> list[Label]:
    """An itemset that is typed as a list, as names between commas, or as a word of letters."""
    if not isinstance(itemset, str):
        return list(itemset)
    has_names = any(len(str(label)) > 1 for label in db.labels)
    return list(typed_names(itemset) if has_names or "," in itemset else itemset)


def _is_letters(word: str) -> bool:
    """Whether a word looks like a set of letters: no repeats, and in capitals or in order."""
    return len(set(word)) == len(word) and (word == word.upper() or list(word) == sorted(word))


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
    return two_items(("basketball", "cereal"), *SURVEY)


def always_together(percent: int = 90) -> Transactions:
    """The paper's two perfectly correlated items, in `percent` of 100 baskets."""
    return two_items(("P", "Q"), 100, percent, percent, percent)


def unrelated_pairs() -> Transactions:
    """{milk, bread} and {diaper, beer}: each always bought whole, and exactly independent."""
    breakfast, evening = [["milk", "bread"]] + [[]] * 4, [["diaper", "beer"]] + [[]] * 4
    return load([first + second for first, second in product(breakfast, evening)])
