"""Files of numbers: FIMI, SPMF, and numbers with another separator. Only these have comments."""

import re
from dataclasses import replace

from workbench.errors import InputError
from workbench.kernels.parsing import parse_numbers
from workbench.load_options import Options
from workbench.read.grid import grid_table
from workbench.read.names import counts_up
from workbench.read.notes import Doubt, Notes
from workbench.read.plain_text import first_lines
from workbench.read.separators import delimited_table, parse
from workbench.read.table import Column, Lists, Table

_COMMENT = re.compile(rb"^[#%@].*", re.MULTILINE)
_SPMF_UTILITIES = re.compile(r"\d[\d ]*:[-\d.]+:[-\d. ]+(:\d+)?")


def rows_of_numbers(data: bytes, lines: list[str]) -> list[str]:
    """The first `lines` of the data without their comments, or none if they hold other text."""
    rows = [line for line in lines if line[0] not in "#%@"]
    if not rows and any(line.upper().startswith(("@CONVERTED_FROM", "@ITEM=")) for line in lines):
        rows = first_lines(_COMMENT.sub(b"", data))
    return rows if re.fullmatch(r"[-0-9\s.,:;|]+", "".join(rows)) else []


def number_table(
    data: bytes, lines: list[str], rows: list[str], suffix: str, options: Options, notes: Notes
) -> Table:
    text = "".join(rows)
    is_spaced = " " in text and not re.search(r"[,;|]", text) and suffix != ".tsv"
    if options.separator == " " or (options.separator is None and is_spaced):
        return _fimi_table(data, rows, options, notes)
    # A line with a cell above each number is a header, as of the tags #sun and @amy.
    top_width, width = (len(re.split("[,;|\t]", line)) for line in (lines[0], rows[0]))
    if lines[0] not in rows and top_width == width > 1:
        return delimited_table(data, lines, suffix, options, notes)
    return delimited_table(_without_comments(data, notes), rows, suffix, options, notes)


def _without_comments(data: bytes, notes: Notes) -> bytes:
    if not any(mark in data for mark in b"#%@"):
        return data
    data, n_comments = _COMMENT.subn(b"", data)
    notes.add("Comment lines skipped", n_comments)
    return data


def _fimi_table(data: bytes, rows: list[str], options: Options, notes: Notes) -> Table:
    """Lines of numbers with spaces between them, and SPMF's names and utilities."""
    names = dict(re.findall(r"(?m)^@ITEM=(.+?)=(.*\S)", data.decode())) if b"@" in data else {}
    data = _without_comments(data, notes).replace(b"\t", b" ")
    if all(row.endswith("-1 -2") for row in rows):
        raise InputError("This is an SPMF file of sequences, which are not baskets.")
    if all(map(_SPMF_UTILITIES.fullmatch, rows)):
        data = re.sub(rb":[^\r\n]*", b"", data)
        notes.add("Ignored the SPMF utilities that follow each basket's items")
    elif any(":" in row for row in rows) and options.separator is None:
        raise Doubt(
            "The colons are not SPMF utilities, so they may be in labels.", [{"separator": " "}]
        )
    parsed = parse_numbers(data)
    grid = parse(data, " ") if parsed is None else Lists(parsed[0], Column(None, *parsed[1:]))
    if parsed and _are_plain_baskets(grid, options):
        table = Table([], grid.as_column(""), from_file=True, has_header=False, layout="baskets")
    else:
        table = grid_table(grid, options, notes, is_fimi=not options.header)
    if names and table.rest and (baskets := table.rest.lists):
        labels = [names.get(code, code) for code in baskets.items.values]
        baskets.items = baskets.items.renamed(labels)
    return replace(table, separator=" ")


def _are_plain_baskets(grid: Lists, options: Options) -> bool:
    """Whether the rows need no closer look for a header, ids or columns."""
    is_told = options.named_columns or options.given("header", "skip_footer", "missing")
    if is_told or options.layout not in (None, "baskets"):
        return False
    top = grid.texts(0, 20)
    is_ragged = len(set(map(len, top))) > 1
    is_wide_set = 3 < len(top[0]) == len(set(top[0]))
    return (is_ragged or is_wide_set) and not counts_up([row[0] for row in top])
