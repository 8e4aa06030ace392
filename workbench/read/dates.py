"""Makes the spellings of one date equal, in a column that helps to name a basket."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from workbench.errors import InputError
from workbench.read.baskets import number
from workbench.read.sheet import Column

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)")
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_YEAR_LAST.pattern}|\d\d?[-. ]+{_MONTH}[-., ]+\d{{2,4}}"
    rf"|{_MONTH}[. ]+\d\d?,? \d{{4}})([T, ]+\d\d?:.*)?",
    re.IGNORECASE,
)
_ZEROS = str.maketrans("123456789", "0" * 9)


def is_date(value: Any) -> bool:
    return isinstance(value, str) and _DATE.fullmatch(value) is not None


def merge_dates(column: Column, day_first: bool | None, notes: list[str]) -> Column:
    """The column with each date under the first of its spellings."""
    if not any(map(is_date, column.values[:20])):
        return column
    shapes = {str(value).translate(_ZEROS) for value in column.values}
    if len(shapes) == 1 and ":" not in "".join(shapes).partition("+")[2]:
        return column
    dates = [value for value in column.values if is_date(value)]
    if len({re.sub(r"\b00?\b", "0", shape) for shape in shapes}) == 1 and "+" not in dates[0]:
        groups = number(re.sub(r"\b0(?=\d)", "", date) for date in dates)[0]
    else:
        groups = _group(column.name, dates, day_first)
    first: dict[int, str] = {}
    chosen = {
        d: first.setdefault(group, d) for d, group in zip(dates, groups.tolist(), strict=True)
    }
    if merged := [date for date in dates if chosen[date] != date]:
        notes.append(
            f"Dates in {column.name!r} merged with another spelling: {len(merged):,} "
            f"(such as {merged[0]!r} with {chosen[merged[0]]!r})."
        )
    return column.map(lambda value: chosen.get(value, value))


def _group(name: Any, dates: Sequence[str], day_first: bool | None) -> Any:
    """Number the dates, so that equal ones share a number."""
    # A date such as 21/07/2015 settles the order for all that are punctuated like it.
    orders = defaultdict(set)
    for date in dates:
        if (match := _YEAR_LAST.match(date)) and max(int(match[1]), int(match[2])) > 12:
            orders[date[match.end(1)]].add(int(match[1]) > 12)
    settled = {mark: order.pop() for mark, order in orders.items() if len(order) == 1}

    def read(date: str, otherwise: bool) -> datetime | str:
        from dateutil.parser import parse

        match = _YEAR_LAST.match(date)
        order = settled.get(date[match.end(1)], otherwise) if match else False
        try:
            return parse(date, dayfirst=order)
        except (ValueError, OverflowError):
            return date

    groups = number(read(date, bool(day_first)) for date in dates)[0]
    if day_first is None:
        differing = groups != number(read(date, True) for date in dates)[0]
        if differing.any():
            raise InputError(
                f"Column {name!r} spells dates in several ways, and which of them equal "
                f"{dates[differing.argmax()]!r} is in doubt. Give day_first=True or False."
            )
    return groups
