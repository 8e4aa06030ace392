"""A question to a result: why does it not list this pattern?"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from workbench.labels import label_text, set_text
from workbench.results import Result
from workbench.search.query import exact
from workbench.transactions import Transactions

Reasons = Iterator[str]


class Question(NamedTuple):
    """A pattern, as the codes of each side, and the result in which it is looked for.

    `mirrors` says that the result lists only one of a set and its mirror image.
    """

    db: Transactions
    result: Result
    sides: list[list[int]]
    mirrors: bool = False

    @property
    def codes(self) -> list[int]:
        return [code for side in self.sides for code in side]

    @property
    def images(self) -> list[list[int]]:
        """The itemset and, where the result takes the two for one, its mirror image."""
        return [self.codes, [~code for code in self.codes]] if self.mirrors else [self.codes]

    def setting(self, name: str, default: object = None) -> Any:
        """An argument that the miner was given."""
        return self.result.parameters.get(name, default)

    def items_of(self, name: str) -> set[int]:
        """The codes of the items that an argument names."""
        return set(self.db.encode(self.setting(name, ())))

    def falls_short(self, value: Fraction | float, name: str) -> bool:
        """Whether `value` misses the threshold of this name, if there is one."""
        return self.setting(name) is not None and not value >= exact(name, self.setting(name))

    def count_of(self, codes: Sequence[int]) -> int:
        return self.db.count(self.db.decode(codes))

    def text(self, codes: Sequence[int]) -> str:
        return set_text(self.db.decode(sorted(codes, key=lambda code: max(code, ~code))))

    def best_extension(self) -> tuple[str, int]:
        """The item that is most often with the pattern, and how often."""
        counts = self.db.take(self.db.matches(self.db.decode(self.codes))).item_counts
        counts = np.where(np.isin(np.arange(len(counts)), self.codes), 0, counts)
        return label_text(self.db.labels[counts.argmax()]), int(counts.max())


def no_reasons(_: Question) -> Reasons:
    return iter(())
