"""Checks on what a plot is given. Each error says what to pass instead."""

from numbers import Integral

from workbench.loading import Source, as_baskets
from workbench.results import Result
from workbench.transactions import Transactions

MAX_DRAWN = 150
_RESULT_COLUMNS = {"itemset", "itemsets", "antecedent", "antecedents"}


def check_result(given: object, plot: str, example: str = "wb.closed(db, top=20)") -> None:
    if isinstance(given, Result):
        return
    advice = f"{plot} takes the result of a miner, such as {example}, not {described(given)}."
    if _is_frame_of_patterns(given):
        advice += (
            " Pass the result that the frame came from; result[mask] selects its rows. Your own "
            "itemsets become a result with wb.itemsets(patterns, db)."
        )
    raise ValueError(advice)


def checked_baskets(given: Source, plot: str) -> Transactions:
    if _is_frame_of_patterns(given):
        raise ValueError(
            f"{plot} takes baskets, such as wb.load gives, not a frame of patterns. To draw "
            "patterns, pass the result that the frame came from to plots.network or plots.upset."
        )
    return as_baskets(given)


def check_size(name: str, size: int) -> int:
    if not isinstance(size, Integral) or not 1 <= size <= MAX_DRAWN:
        raise ValueError(f"{name} must be from 1 to {MAX_DRAWN} for a legible plot, not {size!r}.")
    return size


def described(given: object) -> str:
    if isinstance(given, Result):
        return f"{given.noun}s"
    return "baskets" if isinstance(given, Transactions) else f"this {type(given).__name__}"


def _is_frame_of_patterns(given: object) -> bool:
    """Whether it is a frame such as `to_frame` and `to_mlxtend` give."""
    if isinstance(given, Result):
        return False
    columns = set(map(str, getattr(given, "columns", ())))
    return bool(columns & _RESULT_COLUMNS) and bool(columns & {"support", "level"})
