"""The rows below a header that hold no data: footers, totals, units and repeats of the header."""

import re

import numpy as np

from workbench.arrays import Array
from workbench.load_options import Options
from workbench.read.header import FEWEST_ROWS, kind, stands_out
from workbench.read.names import slots
from workbench.read.notes import Doubt, Notes, quoted
from workbench.read.table import Column, Lists, Table, any_filled
from workbench.read.values import is_number, is_positive, read_numbers, shape

_MOST_FOOTER_ROWS = 10


def data_rows(table: Table, grid: Lists, options: Options, notes: Notes) -> Array:
    """False for blank rows, repeats of the header, a row of units, and totals and footers."""
    kept = any_filled(table.all_columns, len(table)) & ~_repeats_of_header(table, notes)
    rows = np.flatnonzero(kept)
    has_columns = table.has_header and not slots(table.names)
    if has_columns and len(rows) > 3 and _gives_units(table, rows):
        notes.add("Skipped the row under the header", None, grid.filled(rows[0]))
        kept[rows[0]], rows = False, rows[1:]
    end = max(0, len(rows) - (options.skip_footer or 0))
    if options.skip_footer is None and options.header is not False:
        while has_columns and end > 2 and _is_footer(table, grid, rows[:end]):
            end -= 1
        id_column = table.columns[0] if has_columns else None
        _check_for_footer(grid, rows[:end], len(rows) - end, id_column)
    notes.add("Rows skipped at the end", len(rows) - end, (grid.filled(r)[0] for r in rows[end:]))
    kept[rows[end:]] = False
    return kept


def _is_odd(column: Column, row: int, rows: Array) -> bool:
    """Whether a cell is unlike the first ones of its column, and is not repeated."""
    cell, *others = (cell and cell.casefold() for cell in column.cells(np.append(row, rows[:20])))
    if not cell or not stands_out(cell, others) or shape(cell) in map(shape, others):
        return False
    return _is_unique(column, row)


def _is_unique(column: Column, row: int) -> bool:
    return bool(np.count_nonzero(column.codes == column.codes[row]) == 1)


def _repeats_of_header(table: Table, notes: Notes) -> Array:
    named = [column for column in table.columns if column.name and not column.is_index]
    named.sort(key=lambda column: len(column.values))
    # Where an item is marked by its own name, such a row is a full basket.
    rows = np.full(len(table), table.has_header and len(named) > 1 and len(named[-1].values) > 1)
    for column in named:
        if rows.any():
            rows &= column.where(re.compile(re.escape(str(column.name)), re.IGNORECASE).fullmatch)
    notes.add("Repeats of the header skipped", np.count_nonzero(rows))
    return rows


def _gives_units(table: Table, rows: Array) -> bool:
    """Whether the first row is a ruled line, or has text only where the others have numbers."""
    filled = [column for column in table.columns if column.codes[rows[0]] >= 0]
    is_ruled = all(re.fullmatch(r":?[-=]+:?", *column.cells(rows[:1])) for column in filled)
    if is_ruled and all(_is_unique(column, rows[0]) for column in filled):
        return bool(filled)
    return all(_is_odd(column, rows[0], rows[1:-1]) for column in filled)


def _is_footer(table: Table, grid: Lists, rows: Array) -> bool:
    """Whether the last row is a lone cell that does not fit the table, or gives columns' sums."""
    row, above, first = rows[-1], rows[:-1][:20], table.columns[0]
    is_short = [grid.indptr[r + 1] - grid.indptr[r] < len(table.columns) for r in [*above, row]]
    is_odd = _is_odd(first, row, above)
    is_narrow = is_short[-1] and sorted(is_short) == is_short  # Only the last rows are short.
    is_lone = len(grid.filled(row)) == 1 < len(table.columns) and first.codes[row] >= 0
    if sum(map(bool, [is_odd, is_narrow, is_lone])) > 1:
        return True
    numeric = (c for c in table.columns[1:] if is_number(*c.cells(rows[-1:])))
    n_sums = 0
    for column in numeric:
        n_terms = _count_terms(column, rows)
        if n_terms == 0 and is_positive(*column.cells(rows[-1:])):
            return False
        if n_terms > 1:
            n_sums += 1
    return n_sums > 1 or (n_sums == 1 and (is_odd or first.codes[row] < 0))  # One may be chance.


def _count_terms(column: Column, rows: Array) -> int:
    """How many cells add up to the last one, or 0 if they do not."""
    if len(column.values) > 50 and not _is_unique(column, rows[-1]):
        return 0  # The sum of so many numbers is not one of them, and need not be worked out.
    for mark in ".,":
        pairs = zip(read_numbers(column.values, mark), column.values, strict=True)
        numbers = np.array([number or bool(is_positive(text)) for number, text in pairs] + [0])
        terms = numbers[column.codes[rows]]
        if np.isclose(terms[:-1].sum(), terms[-1], rtol=1e-6):
            return int(np.count_nonzero(terms[:-1]))
    return 0


def _check_for_footer(grid: Lists, rows: Array, n_skipped: int, first: Column | None) -> None:
    """Stop at last rows that may be a footer. `first` is a table's first column, None for baskets.

    In a table they have a word for an id. Among baskets they share no item, and a blank line sets
    them off or they give the number of baskets.
    """
    for n_last in range(min(_MOST_FOOTER_ROWS, len(rows) - FEWEST_ROWS), 0, -1):
        above, last = rows[:-n_last], rows[-n_last:]
        cells = grid.filled(last[0])
        if first is not None:
            is_odd = kind(cells[0]) == "text" and all(_is_odd(first, row, above) for row in last)
        else:
            is_odd = _stand_apart(grid, above, last)
        if is_odd:
            choices = [{"skip_footer": n_skipped + n_last}, {"skip_footer": n_skipped}]
            raise Doubt(f"The row {quoted(cells)} may be a footer or data.", choices)


def _stand_apart(grid: Lists, above: Array, last: Array) -> bool:
    n_baskets, text = len(above), " ".join(grid.filled(last[0]))
    gives_count = re.search(rf"[^\d ]+ *\b{n_baskets}\b|^\(?{n_baskets} \D", text)
    follows_first_gap = above[-1] - above[0] == n_baskets - 1 and last[0] > above[-1] + 1
    if not gives_count and not follows_first_gap:
        return False
    own = grid.take(last).items
    return bool(grid.items.where(set(own.values).__contains__).sum() == own.filled.sum())
