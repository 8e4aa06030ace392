"""Cells that hold a whole basket: a list written out, or items with a mark between them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from workbench.load_options import Options
from workbench.read.notes import Doubt, quoted
from workbench.read.table import SAMPLE, Column, Entries, Lists
from workbench.read.values import is_number

_MARKS = "\n|;,，、"
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_INSIDE = rf"""(?:{QUOTED}|[^][{{}}()]|\([^()]*\))*+"""
_LIST = re.compile(rf"\[({_INSIDE})\]|\{{({_INSIDE})\}}|\((['\"]{_INSIDE})\)|set\(()\)")
_SET = re.compile(r"^(?:frozen)?set\((\{.*\})\)$")


def is_written_list(text: object) -> bool:
    """Whether text is a list as Python, JSON or R writes one."""
    return isinstance(text, str) and _LIST.fullmatch(_SET.sub(r"\1", text)) is not None


def are_written_lists(texts: Iterable[object]) -> bool:
    """Whether all are lists, and not just labels in brackets such as [INFO] or [1,5]."""
    texts = list(texts)
    if not texts or not all(map(is_written_list, texts)):
        return False
    is_quoted = any(re.match(r"""\w*[\[{(]+\s*['"]""", str(text)) for text in texts)
    return is_quoted or len({len(_items(str(text), ",")) for text in texts}) > 1


def separates_items(mark: str, texts: Iterable[object]) -> bool | None:
    """Whether a mark stands between items, or belongs to labels such as `salt, sea`. None: unsure.

    An item turns up first, later or alone, where a part of a label keeps its place.
    """
    distinct = {text for text in texts if isinstance(text, str)}
    marked = [text for text in distinct if mark in text]
    if not marked or 3 * len(marked) < len(distinct):
        return False
    if mark == "," and all(map(is_number, distinct)):  # The comma may be a decimal one.
        return None
    places = defaultdict(list)
    for text in distinct:
        for place, part in enumerate(text.split(mark)):
            places[part.strip()].append(place if mark in text else -1)
    recurring = [set(own) for own in places.values() if len(own) > 1]
    if 2 * sum(len(own) > 1 for own in recurring) >= len(recurring) > 0:
        return True
    is_prose = all(f"{mark} " in text or mark == " " for text in marked)
    return False if is_prose and not recurring and len(marked) < len(distinct) else None


def holds_baskets(column: Column) -> bool:
    """Whether the cells are lists, or leave no doubt that they are lists written out."""
    texts = column.values[:SAMPLE]
    if column.lists or column.is_nested or are_written_lists(texts):
        return True
    return any(separates_items(mark, texts) for mark in _MARKS)


def find_item_separator(
    columns: Sequence[Column], options: Options, is_by_row: bool = True
) -> str | None:
    """What separates the items in a cell, if there is one column of items and all of it agrees."""
    if options.item_separator is not None or len(columns) != 1 or options.is_literal:
        return options.item_separator or None
    texts = [] if columns[0].is_nested else columns[0].values[:SAMPLE]
    if are_written_lists(texts):
        return ","
    candidates = _MARKS + " " if is_by_row else _MARKS
    verdicts = {mark: separates_items(mark, texts) for mark in candidates}
    marks = [mark for mark, verdict in verdicts.items() if verdict]
    if is_by_row and marks and marks[0] != " ":
        return marks[0]
    marks += [mark for mark in _MARKS if is_by_row and verdicts[mark] is None]
    if any(is_written_list(text) and re.search("['\"],", text) for text in texts):
        marks.append(",")
    if marks:
        choices = [{"item_separator": mark} for mark in [*marks[:2], False]]
        raise Doubt(f"A cell such as {quoted(texts, 2)} may hold one item or several.", choices)
    return None


def split_cells(column: Column, separator: str) -> Column:
    """The column with a list of items in each cell."""
    if column.lists is not None:
        rows, items, _ = split_cells(column.lists.items, separator).entries()
        part = Entries(column.lists.entries().rows[rows], items)
        return replace(column, lists=Lists.gather(len(column.lists), [part]))
    lists = [_items(cell, separator) if isinstance(cell, str) else [cell] for cell in column.values]
    return replace(column, values=range(len(lists)), lists=Lists.of(lists))


def _items(text: str, separator: str) -> list[str]:
    if match := _LIST.fullmatch(_SET.sub(r"\1", text)):
        text = match[match.lastindex or 1]
        # NumPy prints no commas, so quotes or spaces alone say where an item ends.
        if not re.sub(rf"{QUOTED}|[,\s]", "", text):
            return list(map(unquoted, re.findall(QUOTED, text)))
        separator = " " if re.fullmatch(r"[\d\s]+", text) else separator
    return [item for part in text.split(separator) if (item := part.strip())]


def unquoted(text: str) -> str:
    """Text without its quotes, if it has any, and with its backslash escapes undone."""
    if not re.fullmatch(QUOTED, text):
        return text
    with suppress(ValueError, SyntaxError):
        if "\\" in text:
            escaped = ast.literal_eval(re.sub(r"\\([^\\'\"tnrux])|(\\.)", r"\1\2", text))
            return str(escaped.encode("utf-16", "surrogatepass").decode("utf-16"))
    return text[1:-1]
