"""Generated baskets, with the truth about them."""

from workbench.labels import Label
from workbench.transactions import Transactions


class Synthetic(Transactions):
    """Baskets with the `patterns` that made them, and the `corrupt_items` that are in none."""

    patterns: tuple[tuple[Label, ...], ...] = ()
    corrupt_items: tuple[str, ...] = ()
