"""Delimited text: finds the separator, and hands the rows to the CSV parser."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from workbench.errors import InputError
from workbench.kernels.csv_cells import parse_csv
from workbench.load_options import Options
from workbench.read.grid import first_rows, grid_table
from workbench.read.header import FEWEST_ROWS, MOST_TITLE_ROWS, size
from workbench.read.names import has_role, holds_names, needed_columns
from workbench.read.notes import Doubt, Notes
from workbench.read.splitting import are_written_lists, separates_items
from workbench.read.table import Column, Lists, Table

_MARKS = ",\t;|"
_USUAL_MARK = {".tsv": "\t", ".tab": "\t", ".dat": " ", ".fimi": " ", ".spmf": " "}
# A basket as textbooks write it: `T1: milk, bread` or `1. milk, bread`.
_NUMBERED_LINE = re.compile(rb"^([A-Za-z ]*\d+(?=:)|\d+)[:.)] +", re.MULTILINE)


def delimited_table(
    data: bytes, lines: Sequence[str], suffix: str, options: Options, notes: Notes
) -> Table:
    """`lines` are the first filled lines of `data`, which is UTF-8."""
    separator = options.separator or _find_separator(lines, suffix, options)
    if separator != ",":
        notes.add("Separator", None, [separator])
    ids = {match[1] for line in lines if (match := _NUMBERED_LINE.match(line.encode()))}
    if len(ids) == len(lines) > 2 and options.header is None:
        data = _NUMBERED_LINE.sub(rb"\1" + separator.encode(), data)
    grid = parse(data, separator, _unused_columns(lines, separator, options))
    return replace(unsplit_table(grid, options, notes), separator=separator)


def _unused_columns(lines: Sequence[str], separator: str, options: Options) -> list[bool]:
    """For each column, whether the parser may skip it. The first shows which rows are footers."""
    if not options.item or str(options.item).isdecimal():
        return []
    for row in _sample(lines[:MOST_TITLE_ROWS], separator):
        if holds_names(row, options):
            needed = {0, *needed_columns(row, options)}
            return [at not in needed for at in range(len(row))]
    return []


def parse(data: bytes, separator: str, unused: Sequence[bool] = ()) -> Lists:
    if not separator.isascii():
        data, separator = data.replace(separator.encode(), b"\x1f"), "\x1f"
    indptr, codes, texts = parse_csv(data, separator, np.array(unused, np.bool_))
    return Lists(indptr, Column(None, codes, texts))


def unsplit_table(grid: Lists, options: Options, notes: Notes) -> Table:
    """The table of a grid, whose rows may each be one cell that holds a whole line."""
    is_stated = options.given("separator", "item_separator", "item") or options.is_literal
    if not is_stated and max(map(size, grid.texts(0, 50)), default=0) == 1:
        lines = ["".join(row) for row in first_rows(grid)[1]]
        mark = max(_MARKS, key=lambda mark: sum(mark in line for line in lines))
        is_split = all(mark in line and f"{mark} " not in line for line in (lines[0], lines[-1]))
        is_column = has_role(lines[0], "item") or are_written_lists(lines[1:])
        if (is_split or separates_items(mark, lines)) and not is_column:
            notes.add("Each row was one cell, so its text was split again")
            grid = parse("\n".join(map("".join, grid.texts(0, len(grid)))).encode(), mark)
    return grid_table(grid, options, notes)


def _sample(lines: Sequence[str], separator: str) -> list[list[str]]:
    try:
        return parse("\n".join(lines).encode(), separator).texts(0, len(lines))
    except InputError:  # The sample may end inside a quoted cell.
        return _sample(lines[: len(lines) // 2], separator) if len(lines) > 1 else [[""]]


def _find_separator(lines: Sequence[str], suffix: str, options: Options) -> str:
    usual, text = _USUAL_MARK.get(suffix, ","), "\n".join(lines)
    samples = {mark: _sample(lines, mark) for mark in usual + _MARKS if mark in usual + text}
    n_split = {mark: sum(size(row) > 1 for row in rows) for mark, rows in samples.items()}
    marks = [mark for mark in samples if n_split[mark] or mark == usual]
    is_spaced = 2 * sum(" " in line for line in lines) >= len(lines) > 5 * max(n_split.values())
    if suffix == ".csv":  # Its suffix says commas, so only a whole table of spaces is a rival.
        is_spaced = is_spaced and _is_table_of_words(lines)
    if is_spaced and suffix not in _USUAL_MARK and not options.given("layout", "item"):
        raise Doubt("Spaces may separate the cells.", [{"separator": m} for m in [" ", *marks]])

    def is_bare(mark: str) -> bool:
        """In a label, as in any prose, a space follows a mark."""
        return text.count(mark) > text.count(f"{mark} ") and n_split[mark] > 0

    def n_even(mark: str) -> int:
        width, n_rows = Counter(map(len, samples[mark])).most_common(1)[0]
        return n_rows if width > 1 and is_bare(mark) and n_rows > 0.8 * len(lines) else 0

    # The right separator gives cells that recur, and so the shortest list of distinct ones.
    lengths = {mark: len("".join({c.strip() for r in samples[mark] for c in r})) for mark in marks}
    shortest = min(lengths.values())
    # Each merit keeps the marks that score best, and the next one settles their ties.
    merits: list[Callable[[str], int]] = [
        lambda mark: any(holds_names(row, options) for row in samples[mark][:MOST_TITLE_ROWS]),
        lambda mark: mark == usual == "\t" and n_split[mark] > 0,
        n_even,
        lambda mark: lengths[mark] < 2 * shortest,
        lambda mark: -sum(cell.count('"') for row in samples[mark] for cell in row),
        lambda mark: is_bare(mark) and (mark == usual or 5 * n_split[mark] >= len(lines)),
        lambda mark: mark == usual and lengths[mark] == shortest,
    ]
    for merit in merits:
        if len(marks) > 1:
            best = max(map(merit, marks))
            marks = [mark for mark in marks if merit(mark) == best]
    if len(marks) > 1:
        raise Doubt("The separator is in doubt.", [{"separator": mark} for mark in marks])
    return marks[0]


def _is_table_of_words(lines: Sequence[str]) -> bool:
    widths = {len(line.split()) for line in lines}
    return len(lines) >= FEWEST_ROWS and len(widths) == 1 and min(widths) > 3
