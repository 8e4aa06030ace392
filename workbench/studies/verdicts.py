"""The pass marks that the notebooks share, and how several outcomes make one verdict."""

from collections.abc import Iterable
from typing import Literal

import pandas as pd

Verdict = bool | Literal["in part"] | None

OURS = "This project"

# The share of one pass's itemsets that may be wrong, if one pass is to count as enough.
ONE_PASS_TOLERANCE = 0.001


def agrees(ours: float, reported: float) -> bool:
    """Whether a value from synthetic data is within a quarter of the paper's."""
    return bool(abs(ours - reported) <= reported / 4)


def verdict(outcomes: Iterable[object]) -> Verdict:
    """A claim holds if every outcome is true, and in part if some are. With none it is undecided.

    >>> verdict([True, True]), verdict([True, False]), verdict([False]), verdict([])
    (True, 'in part', False, None)
    """
    seen = set(map(bool, outcomes))
    if len(seen) == 2:
        return "in part"
    return seen.pop() if seen else None


def rises(curve: pd.Series) -> Verdict:
    """Whether a curve ends over a quarter above its start. If any step falls, that is in part."""
    curve = curve.dropna().sort_index()
    if len(curve) < 2:
        return None
    if curve.iloc[-1] <= 1.25 * curve.iloc[0]:
        return False
    return True if curve.is_monotonic_increasing else "in part"
