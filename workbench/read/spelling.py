"""One label for the several ways in which a file spells an item or an id."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from workbench.arrays import Array
from workbench.read.notes import Doubt, Notes, quoted
from workbench.read.table import Cell, Column, Lists
from workbench.read.values import trim

# What word processors and spreadsheets put in place of a typed space or quote.
_LOOK_ALIKES = str.maketrans("\u00a0\u202f‘’“”", "  ''\"\"")
_FEWEST_TWINS = 3


def trimmed(column: Column, notes: Notes) -> Column:
    """A file's column with its text trimmed and normalised. Empty text is a blank cell."""
    if column.lists is not None:
        items = trimmed(column.lists.items, notes)
        return replace(column, lists=replace(column.lists, items=items).without_blanks())
    if set(map(type, column.values)) != {str}:
        return column
    joined = "".join(column.values)
    is_plain = joined.isascii() and '="' not in joined
    texts = list(map(str.strip if is_plain else trim, column.values))
    if texts == column.values and all(texts):
        return column
    changed = [at for at, text in enumerate(texts) if text and text != column.values[at]]
    notes.add("Cells trimmed or normalised", column.counts()[changed].sum())
    return column.renamed([text or None for text in texts])


def needless_decimals(values: Sequence[Cell]) -> dict[str, str]:
    """7 for each 7.0, if several numbers are written both ways and none has a fraction.

    A gap in a column makes a data frame write it so, and exports are then joined end to end.
    """
    dotted = [value for value in values if isinstance(value, str) and "." in value]
    wholes = {text: text.removesuffix(".0") for text in dotted if re.fullmatch(r"\d+\.\d+", text)}
    if not wholes or any("." in whole for whole in wholes.values()):
        return {}
    return wholes if len(set(wholes.values()).intersection(values)) >= _FEWEST_TWINS else {}


def choose_spellings(
    labels: Sequence[Cell],
    count: Callable[[], Array],
    exact: bool | None,
    are_apart: Callable[[list[list[str]]], bool],
    notes: Notes,
) -> dict[Cell, Cell]:
    """The label for each spelling that gives way to a commoner one, or to one that sorts first.

    `are_apart` says whether the data itself tells apart the spellings of any of the groups.
    """
    if exact or _are_all_unlike(labels):
        return {}
    chosen = needless_decimals(labels)
    notes.add("Labels that lost a '.0', as they are also written without", len(chosen))
    alike = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            plain = label if label.isascii() else label.translate(_LOOK_ALIKES)
            alike[plain.casefold()].append(label)
    groups = sorted(sorted(group) for group in alike.values() if len(group) > 1)
    odd = [group for group in groups if not _looks_like_typing(group)]
    if exact is None and groups and (odd or are_apart(groups)):
        reason = f"Labels such as {quoted((odd or groups)[0])} may be one item or several."
        raise Doubt(reason, [{"exact_labels": True}, {"exact_labels": False}])
    counts = dict(zip(labels, count(), strict=True)) if groups else {}
    for group in groups:
        best, *others = sorted(group, key=lambda label: -counts[label])
        chosen |= dict.fromkeys(others, best)
        notes.add("Spellings merged into a commoner one that differs in case", len(others), others)
    return chosen


def respelled(baskets: Lists, exact: bool | None, notes: Notes, are_columns: bool = False) -> Lists:
    """The baskets with one spelling for each item. `are_columns` if each label names a column."""
    labels = baskets.items.values
    chosen = choose_spellings(
        labels,
        baskets.items.counts,
        exact,
        lambda groups: are_columns or meet_in_a_basket(baskets, groups),
        notes,
    )
    if not chosen:
        return baskets
    return replace(baskets, items=baskets.items.renamed([chosen.get(x, x) for x in labels]))


def meet_in_a_basket(baskets: Lists, groups: Sequence[Sequence[str]]) -> bool:
    """Whether some basket holds two spellings of one group."""
    group_of = {label: number for number, group in enumerate(groups) for label in group}
    rows, items, _ = baskets.entries()
    held = items.where(group_of.__contains__)
    found = set(zip(rows[held].tolist(), items.cells(held), strict=True))
    return len({(row, group_of[label]) for row, label in found}) < len(found)


def _are_all_unlike(labels: Sequence[Cell]) -> bool:
    """A quick test that most files pass: plain labels, of which no two differ only in case."""
    if set(map(type, labels)) != {str}:
        return False
    text = "\0".join(labels)
    if not text.isascii() or ".0" in text:
        return False
    return text == text.lower() or len(set(text.lower().split("\0"))) == len(labels)


def _looks_like_typing(spellings: Sequence[str]) -> bool:
    """Whether the spellings differ as tea, Tea and TEA do, and not as codes or symbols do."""
    words = [re.findall(r"[^\W_]+", text.translate(_LOOK_ALIKES)) for text in spellings]
    differing = [word for same in zip(*words, strict=False) if len(set(same)) > 1 for word in same]
    is_regular = all(word in (word.lower(), word.upper(), word.title()) for word in differing)
    return not differing or (is_regular and any(w.isalpha() and len(w) > 2 for w in differing))
