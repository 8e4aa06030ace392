"""Workbooks. Cells become the text that they show, so a sheet reads as its CSV file would."""

import io
import re
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from workbench.errors import InputError
from workbench.load_options import Options
from workbench.read.header import MOST_TITLE_ROWS
from workbench.read.names import holds_names, matching
from workbench.read.notes import Doubt, Notes, quoted
from workbench.read.separators import unsplit_table
from workbench.read.table import Cell, Lists, Table

# The formats that Excel knows by number, and that hide a part of a time.
_BUILT_IN = {"14": "d/m/y", "15": "d-mmm-y", "16": "d-mmm", "17": "mmm-y", "22": "d/m/y h:mm"}
_DECLARED_CORNER = re.compile(r'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(r'c r="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')
_BYTES_PER_CELL = 8


def workbook_table(data: bytes, options: Options, notes: Notes) -> Table:
    """The sheet that was named, or the only visible one that holds data or the columns wanted."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    archive = None
    try:
        if data.startswith(b"PK"):
            archive = ZipFile(io.BytesIO(data))
            unpacked = sum(part.file_size for part in archive.infolist())
            options.check_size(unpacked, len(data), "Unpacked")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        xlsx = archive if archive and "xl/workbook.xml" in archive.namelist() else None
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = shown if options.sheet is None else [_named(book.sheet_names, options.sheet)]
        sheets = {}
        for name in names:
            if xlsx:
                _check_padding(xlsx, book.sheet_names.index(name), len(data), options)
            sheets[name] = book.get_sheet_by_name(name)
        name = _choose({n: s.to_python(nrows=MOST_TITLE_ROWS) for n, s in sheets.items()}, options)
        rows: list[list[Cell]] = sheets[name].to_python(skip_empty_area=False)
        for row, column, style in _formats(xlsx, book.sheet_names.index(name)):
            if row < len(rows) and column < len(rows[row]):
                rows[row][column] = _shown(rows[row][column], style)
    except (CalamineError, BadZipFile, ParseError, KeyError, zlib.error) as error:
        raise InputError(
            f"The file is not a workbook that can be opened ({error}). Unpack a zip archive first."
        ) from None
    if len(book.sheet_names) > 1:
        notes.add("Read only one sheet", None, [name])
    skipped = options.skip_rows or 0
    _, margin = sheets[name].start or (0, 0)
    texts = [list(map(_text, row[margin:])) for row in rows[skipped:]]
    return unsplit_table(Lists.of([[]] * skipped + texts), options, notes)


def _check_padding(archive: ZipFile, sheet: int, stored: int, options: Options) -> None:
    """The parser pads a sheet out to its farthest value, and ends the process if that fails."""
    with archive.open(_sheet_path(archive, sheet)) as part:
        top = part.read(2000).decode("latin-1")
        # The range that a sheet declares also covers empty cells that have a format.
        if _padded_size(_DECLARED_CORNER.findall(top)) > options.size_limit(stored):
            cells = _FILLED_CELL.findall(top + part.read().decode("latin-1"))
            options.check_size(_padded_size(cells), stored, "Padded out to its farthest cell")


def _padded_size(cells: list[tuple[str, str]]) -> int:
    width = max(map(_column_number, {letters for letters, _ in cells}), default=0)
    height = max((int(row) for _, row in cells), default=0)
    return width * height * _BYTES_PER_CELL


def _named(names: list[str], wanted: str | int) -> str:
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        return names[wanted]
    if found := matching(names, wanted):
        return names[found[0]]
    raise InputError(f"No sheet is called {wanted!r}. The sheets are {quoted(names, 20)}.")


def _choose(tops: dict[str, list[list[Cell]]], options: Options) -> str:
    filled = [name for name, rows in tops.items() if rows]
    headed = [name for name in filled if any(holds_names(r, options) for r in tops[name])]
    # A sheet of one column, beside wider ones, is a cover page.
    names = headed or [name for name in filled if len(tops[name][0]) > 1] or filled or [*tops][:1]
    if len(names) > 1:
        reason = f"The workbook has the sheets {quoted(filled, 20)}."
        raise Doubt(reason, [{"sheet": name} for name in names])
    return names[0]


def _formats(archive: ZipFile | None, sheet: int) -> Iterator[tuple[int, int, str]]:
    """The row, column and number format of each date or zero-padded cell of an .xlsx sheet."""
    if archive is None or "xl/styles.xml" not in archive.namelist():
        return
    styles = fromstring(archive.read("xl/styles.xml"))
    own = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
    codes = [(_BUILT_IN | own).get(f.get("numFmtId"), "") for f in styles.iterfind("{*}cellXfs/*")]
    codes = [re.sub(r'\[.*?\]|".*?"|\\.|;.*', "", code).lower() for code in codes]
    wanted = [str(number) for number, code in enumerate(codes) if re.search("[dy]|^00+$", code)]
    if not wanted:
        return
    styled_cell = rf'c r="([A-Z]+)(\d+)"[^>]*? s="({"|".join(wanted)})"'
    text = archive.read(_sheet_path(archive, sheet)).decode()
    for letters, row, style in re.findall(styled_cell, text):
        yield int(row) - 1, _column_number(letters) - 1, codes[int(style)]


def _sheet_path(archive: ZipFile, sheet: int) -> str:
    entry = fromstring(archive.read("xl/workbook.xml")).findall("{*}sheets/*")[sheet]
    link_id = next(value for name, value in entry.attrib.items() if name.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.get("Target", "") for link in links if link.get("Id") == link_id)
    return "xl/" + target.removeprefix("/xl/")


def _column_number(letters: str) -> int:
    """1 for column A, and 27 for AA."""
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters)))


def _shown(cell: Cell, style: str) -> Cell:
    if isinstance(cell, datetime) and "s" not in style:
        return cell.replace(second=0, microsecond=0) if "h" in style else cell.date()
    if isinstance(cell, int | float) and style.isdecimal():
        return f"{cell:0{len(style)}.0f}"
    return cell


def _text(cell: Cell) -> str | None:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell) or None
