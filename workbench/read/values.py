"""What a cell means: a truth value, a quantity or a number, however it is spelled."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any
from unicodedata import normalize

from workbench.errors import InputError
from workbench.read.spelling import fold

_NUMBER_TYPES = (float, int, Decimal, Real)
_PLAIN = re.compile(r"-?\d+(\.\d+)?(e-?\+?\d+)?", re.ASCII)
_TRUE = {"true", "t", "yes", "y", "x", "wahr", "ja", "vrai", "oui", "verdadero", "sí"}
_TRUE |= {"checked", "✔\ufe0f", *"✓✔☑✅"}
_FALSE = {"false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso", "unchecked", *"✗✘☐❌"}
_UNKNOWN = {"", "?", "-", "–", "—", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", r"\n"}
_NUMBER = re.compile(
    r"(?P<before>[-+(]?\s*[$€£¥]?\s*-?)(?P<digits>\d[\d.,' ]*\d|\d\.?|[.,]\d+)"
    r"(?P<power>e[-+]?\d{1,3})?(?P<unit>\s*[$€£¥%]| [a-z]{1,6}\.?)?(?P<after>[-)]?)"
)
_WITH_MARK = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{other}' ]\d{{2,3}})*[{other}' ]\d{{3}})([{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}


def is_unknown(value: Any) -> bool:
    """Whether a value is a usual stand-in for a number that is not known."""
    return isinstance(value, str) and value.strip().lower() in _UNKNOWN


def are_numbered(ids: Iterable[Any]) -> bool:
    """Whether each id ends in a digit, or stands in for a missing one."""
    return all(str(value)[-1].isdigit() or is_unknown(value) for value in ids)


def is_number(value: Any) -> bool:
    if isinstance(value, str):
        return _parts(value) is not None
    return isinstance(value, _NUMBER_TYPES) and not isinstance(value, bool)


def is_flag(value: Any) -> bool:
    """Whether a value can only mean present or absent."""
    if isinstance(value, str):
        text = fold(value)
        return text in _TRUE or text in _FALSE or bool(re.fullmatch(r"[01]([.,]0+)?", text))
    return isinstance(value, _NUMBER_TYPES) and value in (0, 1)


def may_be_flag(value: Any) -> bool:
    return is_flag(value) or is_unknown(value)


def may_be_number(value: Any) -> bool:
    return is_number(value) or is_unknown(value)


def is_positive(value: Any) -> bool | None:
    """Whether a truth value is true, or a quantity above 0. None if it is neither of these.

    The sign of 1,234 is the same whichever mark is the decimal one.
    """
    if not isinstance(value, str):
        return float(value) > 0 if isinstance(value, _NUMBER_TYPES) else None
    if (text := fold(value)) in _TRUE or text in _FALSE:
        return text in _TRUE
    if parts := _parts(value):
        return not _is_negative(parts) and bool(re.search("[1-9]", parts["digits"]))
    return None


def parse_numbers(
    name: Any, values: Sequence[Any], decimal: str | None, separator: str
) -> list[float | None]:
    """The number in each of a column's values, or None where there is none.

    The decimal mark is the one that reads more of the column. If both read all of it, yet differ,
    a point is taken at its word unless cells are parted by semicolons, as where commas are decimal.
    """
    if set(map(type, values)) <= {int, float}:
        return list(map(float, values))
    if decimal != "," and separator != ";" and all(map(_PLAIN.fullmatch, map(str, values))):
        return list(map(float, values))
    parts = [_parts(value) if isinstance(value, str) else None for value in values]
    if len({match["unit"].strip() for match in parts if match and match["unit"]}) > 1:
        return [None] * len(values)
    readings = [
        [_number(value, match, mark) for value, match in zip(values, parts, strict=True)]
        for mark in decimal or ".,"
    ]
    best, other = sorted(readings, key=lambda read: read.count(None))[0], readings[-1]
    if best is not other and best.count(None) == other.count(None):
        differing = [v for v, one, two in zip(values, best, other, strict=True) if one != two]
        if differing and (separator == ";" or any("," in value for value in differing)):
            raise InputError(
                f"In column {name!r}, the decimal mark of {differing[0]!r} is in doubt. "
                "Give decimal='.' or decimal=','."
            )
    return best


def _parts(text: str) -> re.Match[str] | None:
    if not text.isascii():
        text = normalize("NFKC", text).replace("−", "-").replace("–", "-").replace("’", "'")
    match = _NUMBER.fullmatch(text.strip().lower())
    if match and any(pattern.fullmatch(match["digits"]) for pattern in _WITH_MARK.values()):
        return match
    return None


def _is_negative(parts: re.Match[str]) -> bool:
    return bool(parts["after"]) or "-" in parts["before"]


def _number(value: Any, parts: re.Match[str] | None, mark: str) -> float | None:
    if parts is None:
        return float(value) if not isinstance(value, str) and is_number(value) else None
    if not _WITH_MARK[mark].fullmatch(parts["digits"]):
        return None
    digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".")
    return float(digits + (parts["power"] or "")) * (-1 if _is_negative(parts) else 1)
