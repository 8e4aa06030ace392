"""Dates and times, however they are spelled."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache

from workbench.read.notes import Doubt, Notes
from workbench.read.table import Cell, Column

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.](?:\d{4}|\d\d)(?!\d)")
_DATE = re.compile(
    rf"(?P<day>\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_YEAR_LAST.pattern}|\d\d?[-. ]+{_MONTH}[-., ]+\d{{2,4}}"
    rf"|{_MONTH}[. ]+\d\d?,? \d{{4}})(?:[T, ]+(?P<clock>\d\d?:.*))?",
    re.IGNORECASE,
)
_ZEROS = str.maketrans("123456789", "0" * 9)
_ORDERS = [{"day_first": True}, {"day_first": False}]


def is_date(value: Cell) -> bool:
    return _DATE.fullmatch(value) is not None if isinstance(value, str) else isinstance(value, date)


def read_dates(column: Column, day_first: bool | None) -> list[datetime | str]:
    """The time that each of a column's texts names. Any other text is left as it is."""
    times = _parse(column.values, bool(day_first))
    if day_first is None and times != _parse(column.values, True):
        raise Doubt(
            f"In {column.name!r}, {column.values[0]!r} could be either of two dates.", _ORDERS
        )
    return times


def merge_dates(column: Column, day_first: bool | None, notes: Notes) -> Column:
    """The column with each date under the first of its spellings."""
    if not any(isinstance(value, str) and is_date(value) for value in column.values[:20]):
        return column
    shapes = {str(value).translate(_ZEROS) for value in column.values}
    if len(shapes) == 1 and not re.search(r":00[-+]00", min(shapes)):
        return column

    def merged(order: bool) -> list[Cell]:
        first: dict[datetime | str, Cell] = {}
        return list(map(first.setdefault, _parse(column.values, order), column.values))

    chosen = merged(bool(day_first))
    if day_first is None and chosen != merged(True):
        raise Doubt(f"Which spellings in {column.name!r} are the same date is in doubt.", _ORDERS)
    notes.add(
        f"Dates in {column.name!r} merged with another spelling", len(chosen) - len({*chosen})
    )
    return column.renamed(chosen)


def _parse(texts: Sequence[str], day_first: bool) -> list[datetime | str]:
    from dateutil.parser import parse

    # A date such as 21/07/2015 settles the order for all that are punctuated like it.
    parts = [match.groups() for text in texts if (match := _YEAR_LAST.match(str(text)))]
    day_is_first = {mark for first, mark, _ in parts if int(first) > 12}
    day_is_second = {mark for _, mark, second in parts if int(second) > 12}

    @cache
    def parse_part(text: str) -> datetime:
        if not (match := _YEAR_LAST.match(text)):
            return parse(text)
        is_first, is_second = match[2] in day_is_first, match[2] in day_is_second
        return parse(text, dayfirst=day_first if is_first == is_second else is_first)

    def read(text: str) -> datetime | str:
        with suppress(ValueError, OverflowError):
            if match := _DATE.fullmatch(str(text)):
                clock = parse_part(match["clock"] or "0:00").timetz()
                time = datetime.combine(parse_part(match["day"]), clock)
                return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
        return text

    return list(map(read, texts))
