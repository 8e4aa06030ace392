"""CSV and its kin."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from workbench.errors import InputError
from workbench.read.asides import MOST_TITLE_ROWS
from workbench.read.baskets import Baskets
from workbench.read.frames import arrow_columns
from workbench.read.grid import read_rows
from workbench.read.header import (
    SAMPLE_ROWS,
    Row,
    Start,
    find_start,
    names_columns,
)
from workbench.read.joins import needed_columns
from workbench.read.options import Options
from workbench.read.sheet import Sheet

SEPARATORS = "\t;|,"
# Below this size, importing Arrow takes longer than the csv module does.
ARROW_BYTES = 4_000_000
_SEPARATOR_ROWS = 200
_BLOCK_BYTES = 1 << 24


def open_text(data: bytes, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")


def read_delimited(
    data: bytes, encoding: str, options: Options, notes: list[str]
) -> Sheet | Baskets:
    """Parse a delimited file, finding its separator and its header."""
    skipped = options.skip_rows or 0
    head = list(islice(open_text(data, encoding), skipped, skipped + SAMPLE_ROWS))
    separator = options.separator
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\1*\s*', head[0], re.IGNORECASE)):
        separator, skipped, head = separator or declared[1], skipped + 1, head[1:]
    separator = separator or find_separator(head, options)

    def rows() -> Iterator[Row]:
        return _parse(lambda: islice(open_text(data, encoding), skipped, None), separator, skipped)

    sample = list(islice(rows(), SAMPLE_ROWS))
    if not options.separator and is_one_column_of_lines(sample, options):
        return read_lines_in_cells(rows(), options, notes)
    start = find_start(sample, options, notes)
    if separator != ",":
        notes.append(f"Cells are parted by {separator!r}.")
    found: Sheet | Baskets | None = None
    if (
        start.names
        and len(data) > ARROW_BYTES
        and not any(f'{separator} "' in line for line in head)
    ):
        found = _read_with_arrow(data, encoding, separator, start, sample, skipped, options)
    if found is None:
        found = read_rows(islice(rows(), start.skipped, None), start, options, notes)
    return replace(found, separator=separator) if isinstance(found, Sheet) else found


def find_separator(lines: Sequence[str], options: Options) -> str:
    """The mark that gives a known header, else even rows, else the most rows with two cells."""

    lines = lines[:_SEPARATOR_ROWS]

    def merit(separator: str) -> tuple[bool, bool, bool, int, int, int]:
        rows = [row for row in _reader(lines, separator) if any(map(str.strip, row))]
        split = [len(row) > 1 and sum(map(bool, map(str.strip, row))) > 1 for row in rows]
        if not any(split):
            return False, False, False, 0, 0, 0
        body = rows[split.index(True) :]
        even = len(set(map(len, body))) == 1 and 2 * len(body) > len(rows)
        named = any(len(row) > 1 and names_columns(row, options) for row in rows[:MOST_TITLE_ROWS])
        quotes = sum(cell.count('"') for row in rows for cell in row)
        as_in_prose = any(f"{separator} " in line for line in lines)
        return (
            named,
            not _is_within_labels(separator, lines),
            even,
            sum(split),
            -quotes,
            -as_in_prose,
        )

    present = [mark for mark in SEPARATORS if any(mark in line for line in lines)]
    if len(present) > 1:
        return max(present, key=merit)
    if present and _is_within_labels(present[0], lines):
        raise InputError(
            f"{present[0]!r} may part the items or belong to a label. Give separator="
            f"{present[0]!r} if it parts them, or separator=',' if it does not."
        )
    return present[0] if present else ","


def _is_within_labels(mark: str, lines: Sequence[str]) -> bool:
    """Whether a mark is written as in `salt; sea`, between words that never occur apart."""
    if mark != ";" or any(re.search(r';(?! \w)|"', line) for line in lines):
        return False
    cells = {
        cell.strip() for line in lines for cell in re.split(r"[\t|]|(?<!\d),|,(?!\d)", line)
    } - {""}
    parts = [part.strip() for cell in cells for part in cell.split(mark)]
    return len(set(parts)) == len(parts) and not all(mark in cell for cell in cells)


def is_one_column_of_lines(sample: Sequence[Row], options: Options) -> bool:
    """Whether each row is a whole line of a CSV file, as when a spreadsheet failed to split it."""
    cells = [row[0] for row in sample if row and row[0].strip()]
    if options.item_separator or any(cell.strip() for row in sample for cell in row[1:]):
        return False
    if options.item is not None and not options.basket:
        return False
    if not cells or cells[-1][0] in "[{(":
        return False
    mark = max(SEPARATORS, key=lambda mark: sum(mark in cell for cell in cells))
    parts = [part for cell in set(cells) for part in {p.strip() for p in cell.split(mark)}]
    # The parts of true lines recur in other lines, unlike those of a label such as "salt, sea".
    return 3 * sum(mark in cell for cell in cells) >= len(cells) and (
        len(set(parts)) < len(parts) or all(mark in cell for cell in cells)
    )


def read_lines_in_cells(rows: Iterable[Row], options: Options, notes: list[str]) -> Sheet | Baskets:
    lines = [" ".join(row).strip() + "\n" for row in rows]
    notes.append("Each row was one cell, so its text was split again.")
    again = replace(options, skip_rows=None, separator=find_separator(lines, options))
    return read_delimited("".join(lines).encode(), "utf-8", again, notes)


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _parse(lines: Callable[[], Iterable[str]], separator: str, skipped: int) -> Iterator[Row]:
    """The rows. A stray quote is forgiven within a line, but not where it would swallow others."""
    reader, again, read = _reader(lines(), separator), iter(lines()), 0
    done = 0
    try:
        for row in reader:
            if reader.line_num > done + 1 or (row and row[-1].endswith("\n")):
                spanned = list(islice(again, done - read, reader.line_num - read))
                read = reader.line_num
                list(_reader([*spanned[:-1], spanned[-1].rstrip()], separator, strict=True))
            done = reader.line_num
            yield row
    except csv.Error:
        raise InputError(
            f"Line {skipped + done + 1:,} opens a quote that is not closed, or has a cell of "
            f'over {csv.field_size_limit():,} characters. Write a quote inside quotes as "".'
        ) from None


def _read_with_arrow(
    data: bytes,
    encoding: str,
    separator: str,
    start: Start,
    sample: Sequence[Row],
    skipped: int,
    options: Options,
) -> Sheet | None:
    """Parse on threads, or return None unless every line is one row of the same width."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    names = start.names or []
    width = max(len(names), *map(len, sample[start.skipped - 1 :]))
    positions = [str(n) for n in range(width)]
    needed = [*needed_columns(names, options), *range(len(names), width)]
    blank_rows = []

    def skip_if_blank(row: Any) -> str:
        blank_rows.append(row)
        return "error" if row.text.replace(separator, "").strip() else "skip"

    if not encoding.startswith("utf-8"):
        data = data.decode(encoding).encode()
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(
                column_names=positions, skip_rows=skipped + start.skipped, block_size=_BLOCK_BYTES
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, invalid_row_handler=skip_if_blank
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(positions, pa.dictionary(pa.int32(), pa.string())),
                include_columns=[positions[at] for at in needed],
            ),
        )
    except pa.ArrowInvalid:
        return None
    n_lines = data.count(b"\n") + (not data.endswith(b"\n"))
    ends_in_quote = data[data.rfind(b"\n", 0, -1) :].count(b'"') % 2
    if ends_in_quote or table.num_rows + len(blank_rows) != n_lines - skipped - start.skipped:
        return None
    table = table.rename_columns([names[at] if at < len(names) else "" for at in needed])
    columns = arrow_columns(table)
    n_named = len(needed) - (width - len(names))
    return Sheet(columns[:n_named], from_file=True, surplus=columns[n_named:])
