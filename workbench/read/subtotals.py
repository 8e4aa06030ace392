"""Lines that sum up a basket, marked in the column of items or in a column of ids."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.read.sheet import Column
from workbench.read.spelling import fold
from workbench.read.values import are_numbered

_WORDS = ("total", "count", "sum", "average", "ergebnis", "anzahl")
_SUMMARY = rf"(?:sub-?|gesamt)?(?:{'|'.join(_WORDS)})s?"
_SUBTOTAL = re.compile(rf"(?:(.+) )?{_SUMMARY}:?|(?:sub-?)?total(?: for| of|:)? (.+)", re.I)


def subtotal_lines(item: Column, key: Column, notes: list[str]) -> Array:
    """The lines called Total or the like, if there is one for every basket, as on a receipt."""
    rows = item.where(lambda value: str(value).lower() in ("total", "subtotal", "sub-total"))
    if np.count_nonzero(rows) < max(2, len(key.values)):
        return np.zeros_like(rows)
    note_subtotals(rows.sum(), notes)
    return rows


def note_subtotals(n_lines: int, notes: list[str]) -> None:
    if n_lines:
        notes.append(f"Lines dropped because they give a basket's total: {n_lines:,}.")


def subtotal_ids(ids: Sequence[Any], joined: str) -> set[Any]:
    """Such as `Leeds Total` beside the id `Leeds`, or `Subtotal` among numbered ids.

    `joined` is all the ids in lower case, which is much quicker to search than each in turn.
    """
    if not any(word in joined for word in _WORDS):
        return set()
    worded = {value: match for value in ids if (match := _SUBTOTAL.fullmatch(str(value)))}
    if not worded:
        return set()
    others = set(ids).difference(worded)
    numbered = len(others) > 1 and are_numbered(others)

    def is_subtotal(before: str | None, after: str | None) -> bool:
        if (before or after) in others or fold(before) == "grand":
            return True
        return numbered and not after and (before is None or before[-1].isdigit())

    return {value for value, match in worded.items() if is_subtotal(*match.groups())}
