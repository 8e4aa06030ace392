"""What a cell means: text, a truth value or a number, however it is spelled."""

import re
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from unicodedata import normalize

from workbench.read.notes import Doubt

_NUMBER_TYPES = (float, int, Decimal, Real)
_PLAIN = re.compile(r"-?\d+(\.\d+)?(e-?\+?\d+)?", re.ASCII)
_TRUE = {"true", "t", "yes", "y", "x", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "sim"}
_TRUE |= {"evet", "ya", "да", "是", "checked", "✔\ufe0f", *"✓✔☑✅"}
_FALSE = {"false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso", "não", "nao"}
_FALSE |= {"hayır", "tidak", "нет", "否", "unchecked", *"✗✘☐❌"}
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


def trim(text: str) -> str:
    """Text without its outer spaces, NFC-normalised."""
    if text.isascii() and "=" not in text:
        return text.strip()
    text = normalize("NFC", text).strip().strip("\ufeff\u200b").strip()
    # An export writes ="007" so that a spreadsheet will show 007.
    is_guarded = text.startswith('="') and text.endswith('"') and text.count('"') == 2
    return text[2:-1].strip() if is_guarded else text


def fold(value: object) -> str:
    """The text by which two spellings, or a number and its digits, are found to be the same."""
    whole = isinstance(value, float) and value.is_integer()
    return trim(f"{value:.0f}" if whole else str(value)).casefold()


def shape(value: object) -> str:
    """The text with each run of digits as one 0, so that T7 and T12 are alike."""
    return re.sub(r"\d+", "0", str(value))


def is_unknown(value: object) -> bool:
    """Whether a value is a usual stand-in for a number or flag that is not known."""
    return isinstance(value, str) and value.lower() in _UNKNOWN


def is_number(value: object) -> bool:
    if isinstance(value, str):
        return value.isdecimal() or _parts(value) is not None
    return isinstance(value, _NUMBER_TYPES) and not isinstance(value, bool)


def is_flag(value: object) -> bool:
    """Whether a value means present, absent or unknown, and is no other number."""
    if isinstance(value, str):
        text = value.casefold()
        is_word = text in _TRUE or text in _FALSE or text in _UNKNOWN
        return is_word or bool(re.fullmatch(r"[01]([.,]0+)?", text))
    return isinstance(value, _NUMBER_TYPES) and value in (0, 1)


def is_positive(value: object) -> bool | None:
    """Whether a truth value is true, or a quantity above 0. None if it is neither of these."""
    if not isinstance(value, str):
        return float(value) > 0 if isinstance(value, _NUMBER_TYPES) else None
    if value.isascii() and value.isdecimal():
        return bool(value.strip("0"))
    if (text := value.casefold()) in _TRUE or text in _FALSE:
        return text in _TRUE
    if parts := _parts(value):
        return not _is_negative(parts) and bool(re.search("[1-9]", parts["digits"]))
    return None


def read_numbers(
    values: Sequence[object], decimal: str | None = None, separator: str | None = None
) -> list[float | None]:
    """The number in each of a column's values, or None where there is none.

    The decimal mark is the one that reads more of the column. If both read all of it, yet differ,
    a point is the decimal mark unless semicolons separate the cells, as where commas are decimal.
    """
    if set(map(type, values)) <= {int, float} or (
        decimal != "," and separator != ";" and all(map(_PLAIN.fullmatch, map(str, values)))
    ):
        return [float(str(value)) for value in values]
    parts = [_parts(value) if isinstance(value, str) else None for value in values]
    if len({match["unit"].strip() for match in parts if match and match["unit"]}) > 1:
        return [None] * len(values)
    readings = [
        [_number(value, match, mark) for value, match in zip(values, parts, strict=True)]
        for mark in decimal or ".,"
    ]
    best, other = min(readings, key=lambda read: read.count(None)), readings[-1]
    if best is not other and best.count(None) == other.count(None):
        differing = [str(v) for v, one, two in zip(values, best, other, strict=True) if one != two]
        if differing and (separator == ";" or any("," in value for value in differing)):
            reason = f"The decimal mark of {differing[0]!r} is in doubt."
            raise Doubt(reason, [{"decimal": "."}, {"decimal": ","}])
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


def _number(value: object, parts: re.Match[str] | None, mark: str) -> float | None:
    if parts is None:
        return float(str(value)) if not isinstance(value, str) and is_number(value) else None
    if not _WITH_MARK[mark].fullmatch(parts["digits"]):
        return None
    digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".")
    return float(digits + (parts["power"] or "")) * (-1 if _is_negative(parts) else 1)
