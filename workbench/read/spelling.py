"""One label for the several ways in which a file spells an item."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any
from unicodedata import normalize

from workbench.read.baskets import Baskets

# What word processors and spreadsheets put in place of a typed space or quote.
_LOOK_ALIKES = str.maketrans("\u00a0\u202f‘’“”", "  ''\"\"")
# An export writes ="007" so that a spreadsheet will show 007.
_GUARDED = re.compile(r'="([^"]*)"')
_DECIMAL = re.compile(r"\d+\.\d+")
_FEWEST_TWINS = 3


def trim(value: Any) -> Any:
    """Text without its outer spaces, NFC-normalised, or None if it is blank. Other values pass."""
    if not isinstance(value, str):
        return value
    if not value.isascii():
        value = normalize("NFC", value).strip().strip("\ufeff\u200b")
    value = value.strip()
    if value.startswith('="') and (guarded := _GUARDED.fullmatch(value)):
        value = guarded[1].strip()
    return value or None


def trim_all(values: Sequence[Any]) -> list[Any]:
    """`trim` of each value, and quick on millions of plain ids."""
    joined = "".join(values) if set(map(type, values)) == {str} else None
    if joined is not None and joined.isascii() and '="' not in joined:
        return [text or None for text in map(str.strip, values)]
    return list(map(trim, values))


def fold(value: Any) -> str:
    """The text by which two spellings, or a number and its digits, are found to be the same."""
    whole = isinstance(value, float) and value.is_integer()
    return (trim(str(int(value) if whole else value)) or "").casefold()


def shape(text: str) -> str:
    """The text with each run of digits as one 0, so that T7 and T12 are alike."""
    return re.sub(r"\d+", "0", text)


def needless_decimals(values: Collection[Any]) -> dict[str, str]:
    """7 for each 7.0, if several numbers are written both ways and none has a fraction.

    A gap in a column makes a data frame write it so, and exports are then joined end to end.
    """
    decimals = [v for v in values if isinstance(v, str) and "." in v and _DECIMAL.fullmatch(v)]
    wholes = {decimal: decimal.removesuffix(".0") for decimal in decimals}
    if not wholes or any("." in whole for whole in wholes.values()):
        return {}
    return wholes if len(set(wholes.values()).intersection(values)) >= _FEWEST_TWINS else {}


def choose_labels(counts: Mapping[Any, int], exact: bool, notes: list[str]) -> dict[Any, Any]:
    """The label for each spelling, given how often each occurs. A blank one gets None.

    Spellings are trimmed. Unless `exact`, those that differ only in case then take the commonest
    one, with ties settled by code point.
    """
    trimmed = {spelling: trim(spelling) for spelling in counts}
    if changed := [old for old, new in trimmed.items() if new is not None and new != old]:
        notes.append(f"Labels trimmed or normalised: {len(changed):,} ({examples(changed)}).")
    if exact:
        return trimmed
    if wholes := needless_decimals(set(trimmed.values())):
        notes.append(f"Labels that lost a '.0', as they are also written without: {len(wholes):,}.")
        trimmed = {spelling: wholes.get(label, label) for spelling, label in trimmed.items()}
    totals: Counter[str] = Counter()
    for spelling, label in trimmed.items():
        if isinstance(label, str):
            totals[label] += counts[spelling]
    alike = defaultdict(list)
    for label in totals:
        plain = label if label.isascii() else label.translate(_LOOK_ALIKES)
        alike[plain.casefold()].append(label)
    chosen = {}
    for group in alike.values():
        if len(group) > 1:
            best, *others = sorted(group, key=lambda label: (-totals[label], label))
            chosen.update(dict.fromkeys(others, best))
    if chosen:
        first = min(chosen)
        notes.append(
            f"Spellings merged because they differ only in case or typography: {len(chosen):,} "
            "(such as "
            f"{first!r} into {chosen[first]!r}). exact_labels=True keeps them apart."
        )
    return {spelling: chosen.get(label, label) for spelling, label in trimmed.items()}


def clean_labels(baskets: Baskets, exact: bool, notes: list[str]) -> Baskets:
    """The baskets with each spelling replaced by its chosen label."""
    chosen = choose_labels(baskets.label_counts(), exact, notes)
    return baskets.renamed(list(chosen.values()))


def examples(values: Iterable[Any], most: int = 3) -> str:
    """The first few values, quoted, for a message."""
    listed = list(values)
    return ", ".join(f"{value!r:.60}" for value in listed[:most]) + ", ..." * (len(listed) > most)
