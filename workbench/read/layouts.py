"""From a sheet to its baskets, in whichever layout."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.read.asides import (
    MOST_FOOTER_ROWS,
    RULE,
    count_remarks,
    is_padding,
    is_remark,
    padding_note,
)
from workbench.read.baskets import Baskets, assemble
from workbench.read.inference import choose_layout
from workbench.read.long import read_long
from workbench.read.names import has_role, is_pivot, is_totals, slots
from workbench.read.options import Options
from workbench.read.roles import holds_flags
from workbench.read.sheet import SAMPLE_VALUES, Column, Sheet, any_filled
from workbench.read.spelling import examples, fold, shape
from workbench.read.values import (
    is_flag,
    is_number,
    is_positive,
    is_unknown,
    may_be_number,
    parse_numbers,
)
from workbench.read.wide import read_wide


def tidy_sheet(sheet: Sheet, notes: list[str]) -> Sheet:
    """With blank cells marked and, in a file, with text trimmed and only the rows of data."""
    columns = [sheet.tidy(column) for column in sheet.columns]
    pairs = zip(sheet.columns, columns, strict=True)
    if merged := [new.name for old, new in pairs if new is not old and _merged(old, new)]:
        notes.append(f"Trimming and normalising merged some values in {examples(merged)}.")
    surplus = [column for column in map(sheet.tidy, sheet.surplus) if column.values]
    sheet = replace(sheet, columns=columns, surplus=surplus)
    if not sheet.from_file or not len(sheet):
        return sheet
    rows = any_filled([*columns, *surplus], len(sheet))
    if (headers := _repeated_headers(sheet)).any():
        notes.append(f"Repeats of the header skipped: {np.count_nonzero(headers):,}.")
        rows &= ~headers
    if is_pivot(sheet.names) and (unnamed := columns[0].where(lambda v: v == "(blank)")).any():
        notes.append("Skipped the pivot table's row '(blank)'.")
        rows &= ~unnamed
    first = int(rows.argmax())
    end = _start_of_remarks(sheet, first, _last(rows))
    if rows[end:].any():
        remark = sheet.row(end + int(rows[end:].argmax()))
        notes.append(f"Skipped the footer, from the row {examples(remark)} on.")
        rows[end:] = False
    last = _last(rows)
    for row in range(max(first + 1, last - MOST_FOOTER_ROWS), last + 1):
        if rows[row] and _starts_totals(sheet, first, row, last):
            notes.append(f"Skipped the totals, from the row {examples(sheet.row(row))} on.")
            rows[row:] = False
    for row, is_aside in ((first, _gives_units), (last, _gives_totals)):
        if first < last and rows[row] and is_aside(sheet, row):
            notes.append(f"Skipped the row {examples(sheet.row(row))}.")
            rows[row] = False
    return _without_padding(sheet.keep(rows), notes)


def _last(rows: Array) -> int:
    return len(rows) - 1 - int(rows[::-1].argmax())


def _start_of_remarks(sheet: Sheet, first: int, last: int) -> int:
    """Where the lines of text begin that an export puts below its rows, in the first column."""
    column = next((c for c in sheet.columns if c.values), sheet.columns[0])
    tail = range(max(first + 1, last - MOST_FOOTER_ROWS), last + 1)

    def size(row: int) -> int:
        """The number of cells. One that recurs, or is in another column, counts as two."""
        cells, code = sheet.row(row), column.codes[row]
        if len(cells) != 1:
            return len(cells)
        return 1 if code >= 0 and np.count_nonzero(column.codes == code) == 1 else 2

    def stands_out(at: int) -> bool:
        if not isinstance(text := sheet.row(tail[at])[0], str):
            return False
        above = column.keep(slice(first + 1, tail[at])).values[:SAMPLE_VALUES]
        is_stray = len(above) > 1 and all(map(_is_plain, above)) and not _is_plain(text)
        is_odd = is_stray or bool(re.search(r"\w: ", text))
        return is_remark(text) or (is_odd and len(sheet.columns) > 2)

    return last + 1 - count_remarks(list(map(size, tail)), stands_out)


def _is_plain(value: object) -> bool:
    return may_be_number(value) or is_flag(value)


def _without_padding(sheet: Sheet, notes: list[str]) -> Sheet:
    """Blank the NA or NULL that fills out the columns `Item 1`, `Item 2` and so on."""
    numbered = [sheet.columns[at] for at in slots(sheet.names)]
    found = next(filter(is_unknown, numbered[-1].values), None) if numbered else None
    if not found or not is_padding(np.column_stack([c.where(is_unknown) for c in numbered])):
        return sheet
    notes.append(padding_note(found))
    return replace(
        sheet, columns=[c.without(is_unknown) if c in numbered else c for c in sheet.columns]
    )


def _merged(old: Column, new: Column) -> bool:
    blanks = sum(isinstance(value, str) and not value.strip() for value in old.values)
    return len(new.values) < len(old.values) - blanks


def _repeated_headers(sheet: Sheet) -> Array:
    """The rows that repeat the header, as where files were joined end to end."""
    named = [column for column in sheet.columns if column.name != ""]
    # Where a present item is marked by its own name, such a row is a full basket.
    if len(named) < 2 or all(len(column.values) < 2 for column in named):
        return np.zeros(len(sheet), np.bool_)
    rows = np.ones(len(sheet), np.bool_)
    for column in sorted(named, key=lambda column: len(column.values)):
        if column.holds_lists or fold(column.name) not in map(fold, column.values):
            return np.zeros(len(sheet), np.bool_)
        rows[rows] = column.keep(rows).map(fold).where(fold(column.name).__eq__)
    return rows


def _is_stray_text(column: Column, row: int) -> bool:
    """Whether a row holds the only text in a column of numbers or flags."""
    code = column.codes[row]
    if code < 0 or len(column.codes) < 4 or np.count_nonzero(column.codes == code) > 1:
        return False
    texts = (at for at, v in enumerate(column.values) if not _is_plain(v))
    if may_be_number(column.values[code]):
        return False
    return len(column.values) > 1 and list(islice(texts, 2)) == [code]


def _gives_units(sheet: Sheet, row: int) -> bool:
    filled = [column for column in sheet.columns if column.codes[row] >= 0]
    first = sheet.columns[0]
    lacks_id = first not in filled or has_role(first.name, "index", "basket", "customer")
    if all(cell == "-" or RULE.fullmatch(str(cell)) for cell in sheet.row(row)):
        return lacks_id or all(c.counts()[c.codes[row]] == 1 for c in filled)
    bracketed = all(re.fullmatch(r"[(\[]\D*[)\]]", str(cell)) for cell in sheet.row(row))
    strays = (_is_stray_text(column, row) for column in filled)
    return any(strays) if bracketed else len(filled) > 1 and all(strays)


def _starts_totals(sheet: Sheet, first: int, row: int, last: int) -> bool:
    """Whether a row has Total in place of a numbered id, and no such id comes after it."""
    column = sheet.columns[0]
    if column.holds_lists:
        return False
    top, word, *below = map(fold, column.keep(np.array([first, *range(row, last + 1)])).cells())
    is_once = has_role(word, "total") and np.count_nonzero(column.codes == column.codes[row]) == 1
    numbered = is_once and "0" in shape(top) and shape(top) not in map(shape, below)
    return bool(numbered) and all(
        shape(fold(v)) in (shape(top), *map(shape, [word, *below]))
        for v in column.values[:SAMPLE_VALUES]
    )


def _sums_flags(sheet: Sheet, row: int) -> bool:
    """Whether each cell of a row counts the marks above it."""
    cells = sheet.row(row)
    if len(cells) < 2 or all(map(is_flag, cells)) or not all(map(is_number, cells)):
        return False
    for column in (column for column in sheet.columns if column.codes[row] >= 0):
        above = column.keep(slice(row))
        if not holds_flags(above) or fold(column.values[column.codes[row]]) != str(
            above.where(lambda v: bool(is_positive(v))).sum()
        ):
            return False
    return True


def _sums_amounts(sheet: Sheet, row: int) -> bool:
    """Whether a row holds only sums of full columns, as AutoSum leaves them with no label."""
    filled = [column for column in sheet.columns if column.codes[row] >= 0]
    if not 0 < len(filled) < len(sheet.row(row - 1)) or not all(map(is_number, sheet.row(row))):
        return False

    def is_sum(column: Column, mark: str) -> bool:
        numbers = np.array(parse_numbers(column.name, column.values, mark, ""), np.float64)
        cells = numbers[column.codes[column.codes >= 0]]
        is_full = np.count_nonzero(cells) > max(4, 0.9 * row)
        return bool(is_full and np.isclose(np.nansum(cells[:-1]), cells[-1], rtol=1e-4))

    return all(is_sum(column, ".") or is_sum(column, ",") for column in filled)


def _gives_totals(sheet: Sheet, row: int) -> bool:
    column = next(c for c in [*sheet.columns, *sheet.surplus] if c.codes[row] >= 0)
    if _sums_flags(sheet, row) or _sums_amounts(sheet, row):
        return True
    return is_totals(sheet.row(row)) and bool(column.counts()[column.codes[row]] == 1)


def read_sheet(sheet: Sheet, options: Options, notes: list[str]) -> tuple[Baskets, Array]:
    """The baskets of a tidy sheet, with labels as they are spelled, and each row's basket."""
    layout = choose_layout(sheet, options)
    if layout != "baskets":
        check_no_surplus(sheet)
    if layout == "long":
        options.refuse(["columns"], "the long layout; attributes= adds columns to its baskets")
        parts, (owner, n_baskets, ids) = read_long(sheet, options, notes)
    else:
        if options.quantity is not False:
            options.refuse(["quantity"], f"layout={layout!r}")
        parts, (owner, n_baskets, ids) = read_wide(sheet, layout, options, notes)
    if layout != "table" and not options.given("attributes", "join"):
        options.refuse(["bins", "binning"], f"layout={layout!r} without attributes")
    return assemble(n_baskets, parts, ids), owner


def check_no_surplus(sheet: Sheet) -> None:
    if sheet.surplus:
        row = int((sheet.surplus[0].codes >= 0).argmax())
        raise InputError(
            f"The row {examples(sheet.row(row), 12)} has more cells than the header. "
            f"Put quotes around any value that holds {sheet.separator!r}, "
            "or give layout='baskets' if a row is a basket."
        )
