"""Workbooks. Cells become text, so a workbook reads as the CSV file saved from it would."""

import io
from datetime import datetime, time
from typing import Any

from workbench.errors import InputError
from workbench.read.asides import MOST_TITLE_ROWS
from workbench.read.baskets import Baskets
from workbench.read.delimited import is_one_column_of_lines, read_lines_in_cells
from workbench.read.grid import read_rows
from workbench.read.header import SAMPLE_ROWS, find_start, names_columns
from workbench.read.names import matching
from workbench.read.options import Options
from workbench.read.sheet import Sheet
from workbench.read.spelling import examples


def read_workbook(data: bytes, options: Options, notes: list[str]) -> Sheet | Baskets:
    """The sheet that was named, or the only visible one that holds data or the columns wanted."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = shown if options.sheet is None else _named(book.sheet_names, options.sheet)
        sheets = {name: book.get_sheet_by_name(name) for name in names}
    except CalamineError as error:
        raise InputError(
            f"The file is not a workbook that can be opened ({error}). "
            "If it is a zip archive, unpack it."
        ) from None
    filled = [name for name, sheet in sheets.items() if sheet.height]
    fitting = [
        name
        for name in filled
        if any(
            names_columns(list(map(_text, row)), options)
            for row in sheets[name].to_python(nrows=MOST_TITLE_ROWS)
        )
    ]
    # A sheet of one column, beside wider ones, is a cover page.
    fitting = fitting or [name for name in filled if sheets[name].width > 1]
    if len(fitting or filled) > 1:
        raise InputError(
            f"The workbook has the sheets {examples(filled, 20)}. "
            f"Give sheet={(fitting or filled)[0]!r} or another."
        )
    name = (fitting or filled or names)[0]
    if len(book.sheet_names) > 1:
        notes.append(f"Read only the sheet {name!r}.")
    cells = sheets[name].to_python(skip_empty_area=not options.skip_rows)[options.skip_rows :]
    rows = [list(map(_text, row)) for row in cells]
    if is_one_column_of_lines(rows[:SAMPLE_ROWS], options):
        return read_lines_in_cells(rows, options, notes)
    start = find_start(rows[:SAMPLE_ROWS], options, notes)
    return read_rows(rows[start.skipped :], start, options, notes)


def _named(names: list[str], wanted: str | int) -> list[str]:
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        return [names[wanted]]
    if found := matching(names, wanted):
        return [names[found[0]]]
    raise InputError(f"No sheet is called {wanted!r}. The sheets are {examples(names, 20)}.")


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
