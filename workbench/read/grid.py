"""From the rows of a text file or a sheet to a table. A row is judged by its shape alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from workbench.errors import InputError
from workbench.load_options import Name, Options
from workbench.read.footers import data_rows
from workbench.read.header import (
    FEWEST_ROWS,
    Row,
    extent,
    find_header,
    kind,
    lacks_index_name,
    like_baskets,
    size,
    stands_out,
)
from workbench.read.names import counts_up, slots
from workbench.read.notes import Doubt, Notes, quoted
from workbench.read.spelling import trimmed
from workbench.read.table import SAMPLE, Lists, Table
from workbench.read.values import is_unknown, shape


def grid_table(grid: Lists, options: Options, notes: Notes, is_fimi: bool = False) -> Table:
    """The rows of data, cut into as many columns as the header or the options call for."""
    grid = replace(grid, items=trimmed(grid.items, notes))
    grid, names, rows = _split_off_header(grid, options, notes, is_fimi)

    may_list_items = options.layout in (None, "baskets") and options.item is None
    may_be_padded = may_list_items and (slots(names) or not names) and not options.is_literal
    if may_be_padded and options.missing is None:
        blanks = _find_padding(rows)
    else:
        blanks = [str(text).casefold() for text in options.listed("missing")]
    if blanks:
        notes.add("Read as empty cells", None, blanks)
        grid = replace(grid, items=grid.items.without(lambda text: text.casefold() in blanks))
        rows = [["" if cell in blanks else cell for cell in row] for row in rows]

    table = Table([], from_file=True, has_header=bool(names), separator=",", blanks=blanks)
    n_index_columns = 1 if names[:1] == [""] else 0
    if not names:
        width = max(map(extent, rows))
        if may_list_items and (options.layout or _are_baskets(rows, options, is_fimi)):
            # Only the cells before the items become columns. The items are the table's rest.
            table.layout = "baskets"
            stated = [int(str(name)) for name in options.named_columns]
            if not stated and not options.is_literal:
                n_index_columns = _count_leading_ids(rows)
            width = 1 if width == 1 else min(width, max([*stated, n_index_columns]))
        names = [str(number) for number in range(1, width + 1)]
    elif not slots(names):
        grid = _without_side_notes(grid, len(names), notes)
    _cut(grid, names, table, options)
    for at in range(n_index_columns):
        table.columns[at] = replace(table.columns[at], name=names[at] or "index", is_index=True)
    table = table.take(data_rows(table, grid, options, notes))
    if table.has_header and table.rest and not table.rest.filled.any():
        table.rest = None  # Only a row that was skipped ran past the header.
    return table


def _split_off_header(
    grid: Lists, options: Options, notes: Notes, is_fimi: bool
) -> tuple[Lists, list[Name], list[Row]]:
    """The grid below its header, the header's names if there is one, and the first rows of data."""
    places, rows = first_rows(grid)
    gaps = [after > place + 1 for place, after in pairwise([*places, 0])]
    at = None if is_fimi and options.layout is None else find_header(rows, gaps, options)
    if at is None:
        if not options.given("header", "skip_rows"):
            _check_for_title(rows, gaps, places)
        return grid, [], rows
    notes.add("Rows skipped above the header", at, (grid.filled(place)[0] for place in places[:at]))
    header, body = rows[at], rows[at + 1 :]
    names: list[Name] = [""] if lacks_index_name(header, body) else []
    names += grid.texts(places[at], places[at] + 1)[0][: extent(header)]
    return grid.after(places[at] + 1), names, body


def first_rows(grid: Lists) -> tuple[list[int], list[Row]]:
    """The places of the first filled rows, and their cells in one letter case."""
    if not grid.items.values:
        raise InputError("The file holds no data.")
    start = int(np.searchsorted(grid.indptr, grid.items.filled.argmax(), "right")) - 1
    stop = np.searchsorted(grid.indptr, grid.indptr[start] + 3 * SAMPLE)
    texts = grid.texts(start, int(np.clip(stop, start + 50, start + SAMPLE)))
    rows: list[Row] = [list(map(str.casefold, row)) for row in texts]
    return [at for at, row in enumerate(rows, start) if any(row)], list(filter(any, rows))


def _without_side_notes(grid: Lists, width: int, notes: Notes) -> Lists:
    """In a sheet, an empty column ends a table. What stands to the right of it is not data."""
    sizes = grid.sizes
    if width < 2 or not len(grid) or not sizes.min() == sizes.max() > width + 1:
        return grid
    filled = grid.items.filled.reshape(len(grid), -1)
    if filled[:, width].any() or not filled[:, width:].any():
        return grid
    is_beside = np.tile(np.arange(sizes[0]) > width, len(grid))
    beside = grid.items.take(is_beside & grid.items.filled)
    notes.add("Cells skipped beside the table", len(beside.codes), beside.values)
    return replace(grid, items=grid.items.take(slice(None), blank=is_beside))


def _cut(grid: Lists, names: Sequence[Name], table: Table, options: Options) -> None:
    """Give the table a column for each name, and the cells that are left as its rest."""
    sizes, n_cells = grid.sizes, len(grid.items.codes)
    options.check_size(len(grid) * len(names), n_cells, "Padded to its widest line")
    is_even = len(grid) and sizes.min() == sizes.max() >= len(names)
    for at, name in enumerate(names):
        if is_even or not n_cells:
            column = grid.items.take(slice(at, None, sizes.max(initial=1)))
        else:
            column = grid.items.take(np.minimum(grid.indptr[:-1] + at, n_cells - 1), sizes <= at)
        table.columns.append(replace(column, name=name))
    if sizes.max(initial=0) > len(names):
        rest = (grid.take(np.arange(len(grid)), len(names)) if names else grid).without_blanks()
        table.rest = rest.as_column("", rest.sizes > 0) if rest.indptr[-1] else None


def _check_for_title(rows: Sequence[Row], gaps: Sequence[bool], places: Sequence[int]) -> None:
    """With no header below it, a title differs from a basket only in having no label in common."""
    counts = Counter(chain.from_iterable(rows))
    is_alone = [all(counts[cell] == row.count(cell) for cell in row if cell) for row in rows]
    n_top = [*is_alone, False].index(False)
    is_widest = size(rows[0]) > 2 and {len(row) for row in rows} == {size(rows[0])}
    if any(gaps[:n_top]) and not any(gaps[n_top:]) and n_top < len(rows):
        n_top = max(at + 1 for at in range(n_top) if gaps[at])
    elif is_widest or stands_out(rows[0][0], (row[0] for row in rows[1:])):
        n_top = min(n_top, 1) if len(rows) >= FEWEST_ROWS else 0
    elif any(is_alone[n_top:-1]) or len(rows) < n_top + FEWEST_ROWS:
        n_top = 0
    if n_top:
        reason = f"The row {quoted(filter(None, rows[0]))} may be a title, a header or a basket."
        skipped = [{"skip_rows": places[n_top - 1] + 1}, {"skip_rows": 0}]
        raise Doubt(reason, [{"header": True}, *skipped] if is_widest else skipped)


def _find_padding(rows: Sequence[Row]) -> list[str]:
    """The text that only fills out short rows to one width, as R's NA does."""
    if len(set(map(extent, rows))) != 1:
        return []
    width = extent(rows[0])
    text, n_padded = Counter(row[width - 1] for row in rows).most_common(1)[0]
    items = [row[: width - row.count(text)] for row in rows]
    if n_padded == len(rows) or any(text in row for row in items) or not like_baskets(items):
        return []
    is_repeated = min(map(len, items)) < width - 1
    if is_unknown(text) and not is_repeated:
        raise Doubt(f"{text!r} may be padding or an item.", [{"missing": [text]}, {"missing": []}])
    return [text] if is_repeated else []


def _are_baskets(rows: Sequence[Row], options: Options, is_fimi: bool) -> bool:
    """Whether rows without a header can be nothing but baskets."""
    width, n_even = Counter(map(size, rows)).most_common(1)[0]
    is_even = n_even >= 0.9 * len(rows) > 1 and width > 1
    if options.given("basket", "bins", "binning"):
        return False
    if is_fimi and (width > 3 or len(rows) <= FEWEST_ROWS):
        return not is_even or len(set(rows[0])) == width < len(set(chain(*rows))) + (width > 2)
    if is_even and width < 5 and all(kind(row[0]) != "text" for row in rows):
        # Lines of the long layout would bring each id in a run, or keep ids apart from items.
        n_runs = sum(one[0] != other[0] for one, other in pairwise(rows)) + 1
        return width > 2 and n_runs > 0.7 * len(rows) and like_baskets(rows)
    if is_even or 10 * sum(size(row) < extent(row) for row in rows) > len(rows):
        return like_baskets(rows)
    is_padded = len(set(map(len, rows))) == 1 and len(rows) > 7 and len(rows[0]) > 1
    return not is_padded or like_baskets([list(dict.fromkeys(filter(None, row))) for row in rows])


def _count_leading_ids(rows: Sequence[Row]) -> int:
    """How many cells of each row come before its items: an id, a date or a count of the items."""
    most = max(map(size, rows)) - 1 if len(rows) > 2 else 0
    return next((at for at in range(most) if not _precedes_items(rows, at)), most)


def _precedes_items(rows: Sequence[Row], at: int) -> bool:
    """Whether the cells in one place of each row are surely no items. Asks if they may not be."""
    cells = [row[at] if at < len(row) else "" for row in rows]
    later = Counter(cell for row in rows for cell in row[at + 1 :] if cell)
    shapes, kinds = set(map(shape, set(cells))), set(map(kind, set(cells)))
    are_counts = cells == [str(size(row) - at - 1) for row in rows]
    are_ids = len(set(cells)) == len(cells) and len(shapes) == 1 and kinds != {"text"}
    has_own_shape = sum(shape(label) in shapes for label in later) < len(later) / 10
    if has_own_shape and (are_counts or are_ids or kinds == {"date"}):
        return True

    stays_in_place = all(cells) and sum(cell in later for cell in cells) < len(cells) / 50
    items_recur = len(later) < later.total() / 2
    is_apart = stays_in_place and items_recur and len(set(cells)) > 2
    if len(rows) >= FEWEST_ROWS and (is_apart or are_counts or counts_up(cells)):
        numbers = [str(number) for number in range(1, at + 3)]
        choices = [
            {"layout": "baskets", "header": False, "ignore": numbers[:n_ignored]}
            for n_ignored in (at + 1, at, at + 2)
        ]
        raise Doubt(f"Column {at + 1} ({quoted(cells)}) is unlike the other items.", choices)
    return False
