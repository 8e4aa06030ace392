"""Rows of text cells, from a delimited file or a workbook."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.read.baskets import Baskets, number
from workbench.read.dates import is_date
from workbench.read.layouts import unsure_of_layout
from workbench.read.names import has_role, matching, slots, with_role
from workbench.read.options import COLUMN_OPTIONS, Options
from workbench.read.sheet import Column, Sheet
from workbench.read.spelling import examples, fold, trim
from workbench.read.values import is_flag, is_number, is_unknown
from workbench.read.wide import MANY_ROWS
from workbench.transactions import offsets

Row = Sequence[str]

SAMPLE_ROWS = 1000
_SAMPLE_CELLS = 20_000
_MOST_TITLE_ROWS = 20
_TITLE = re.compile(r"\b(export|exported|report|generated|created|baskets|transactions)\b|:( |$)")


class Start(NamedTuple):
    """How many rows come before the data, and the names of the columns if one of them gives any."""

    skipped: int
    names: list[str] | None


def find_start(sample: Sequence[Row], options: Options, notes: list[str]) -> Start:
    """Look at the first rows for titles and a header."""
    places, rows, n_cells = [], [], 0
    for place, row in enumerate(sample):
        if any(cells := [fold(cell) for cell in row]):
            places.append(place)
            rows.append(cells)
            n_cells += len(cells)
        if n_cells > _SAMPLE_CELLS and len(rows) > 2 * MANY_ROWS:
            break
    if not rows:
        raise InputError("The file holds no data.")
    header = None if options.header is False else _find_header(rows, options)
    titles = header if header is not None else _count_titles(rows, places)
    if titles:
        skipped = [next(filter(None, map(trim, sample[place]))) for place in places[:titles]]
        notes.append(f"Skipped the rows above the data: {examples(skipped)}.")
    if header is None:
        if options.layout is None and not options.named_columns:
            _check_baskets(rows[titles:], options)
        return Start(places[titles], None)
    names = [trim(cell) or "" for cell in sample[places[header]]]
    body = rows[header + 1 :]
    # R writes no name above its row numbers.
    if body and all(
        len(r) == len(names) + 1 and r[0] == str(n + 1) and r[-1] for n, r in enumerate(body)
    ):
        names = names if has_role(names[0], "basket", "customer", "index") else ["", *names]
    while not names[-1]:
        names.pop()
    return Start(places[header] + 1, names)


def names_columns(row: Row, options: Options) -> bool:
    """Whether a row holds all the columns asked for, or the usual names of a basket and an item."""
    if wanted := options.named_columns:
        return all(matching(row, name) for name in wanted)
    keys = with_role(row, "basket", "customer", "date")
    return bool(keys and with_role(row, "item"))


def _find_header(rows: list[list[str]], options: Options) -> int | None:
    candidates = range(min(_MOST_TITLE_ROWS + 1, len(rows)))
    for at in candidates if options.named_columns else ():
        numbered = all(str(name).isdecimal() for name in options.named_columns)
        if not numbered and names_columns(rows[at], options):
            return at
    # A title has fewer cells than the header, which is about as wide as the rows below it.
    usual = sorted(map(_extent, rows))[len(rows) // 2]
    widest_above = 0
    for at in candidates:
        row, body = rows[at], rows[at + 1 :]
        if _size(row) > widest_above and (not at or _size(row) > 1):
            if _is_known_header(row, body) and (not at or _are_titles(rows[:at], body)):
                return at
            if 2 * _extent(row) > usual + 1 or _extent(row) >= usual:
                if (
                    at + 1 < len(rows)
                    and _size(row) < 3
                    and _size(row) < _size(rows[at + 1]) == usual
                    and _is_header(rows[at + 1], body[1:], Options())
                ):
                    widest_above = _size(row)
                    continue
                if _is_header(row, body, options) and _are_titles(rows[:at], body):
                    return at
        widest_above = max(widest_above, _size(row))
        if widest_above > 3 and at:
            break
    return 0 if options.header else None


def _size(row: Row) -> int:
    return len(row) - row.count("")


def _extent(row: Row) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _are_titles(above: Sequence[Row], body: Sequence[Row]) -> bool:
    below = set(chain.from_iterable(body))
    return not any(row[0] and row[0] in below for row in above)


def _is_known_header(row: Row, body: Sequence[Row]) -> bool:
    """Whether the cells are usual names for columns."""
    below = set(chain.from_iterable(other for other in body if other != row))
    if numbered := slots(row):
        stem = row[numbered[0]].rstrip("0123456789")
        alike = any(
            re.fullmatch(rf"{re.escape(stem)}\d+(\.0)?", cell)
            for other in body
            for cell in other[numbered[0] :]
        )
        if not alike or not row[0]:
            return not any(row[at] in below for at in numbered if stem)
    roles = with_role(
        [cell for cell in row if cell], "basket", "customer", "item", "date", "quantity", "index"
    )
    plain = len(roles) == _size(row) or names_columns(row, Options())
    return (
        plain or has_role(row[0], "basket", "customer") and row[0].endswith("id")
    ) and not below.intersection(roles)


def _is_header(row: Row, body: Sequence[Row], options: Options) -> bool:
    """Whether a row is unlike those below it, or enough so for the layout that was asked for."""
    if options.header:
        return True
    if options.layout == "baskets" and not options.named_columns:
        return False
    body = [other for other in body if other != row]
    cells = {at: cell for at, cell in enumerate(row) if cell}
    columns = {at: [r[at] for r in body if at < len(r) and r[at]] for at in cells}
    recurring = sum(cell in columns[at] for at, cell in cells.items())
    if all(
        is_flag(cell) or is_unknown(cell) for cell in list(cells.values())[1:] or cells.values()
    ):
        return False
    flagged = [at for at in cells if all(is_flag(c) or is_unknown(c) for c in set(columns[at]))]
    even = sum(_extent(r) <= len(row) <= len(r) + 1 for r in body) >= 0.9 * len(body) > 0
    if options.layout == "onehot" or (
        even
        and 2 * len(flagged) >= len(cells)
        and any(len(columns[at]) * 2 > len(body) or not _are_packed(body) for at in flagged)
        and not recurring
    ):
        return True
    if options.layout == "table" or options.given("bins", "binning"):
        return 2 * recurring < len(cells)
    if recurring or any(is_number(cell) or is_date(cell) for cell in cells.values()):
        return bool(not row[0] and not recurring and even)
    if options.layout == "long" or options.named_columns:
        return not (
            body
            and re.search(r"\d", row[0])
            and re.sub(r"\d+", "", row[0]) == re.sub(r"\d+", "", body[0][0])
        )
    below = Counter(chain.from_iterable(columns.values()))
    if any(cell in below for cell in cells.values()):
        return False
    typed = any(c and all(is_number(v) or is_unknown(v) for v in set(c)) for c in columns.values())
    settled = len(body) >= MANY_ROWS // 2 and any(
        2 * len(set(c)) <= len(c) for c in columns.values()
    )
    if even and (not row[0] or (typed and len(cells) > 1)):
        return True
    if even and settled and len(cells) > 1 and _are_packed(body) and _share_values(body):
        if len(body) >= 5 * MANY_ROWS and 20 * list(below.values()).count(1) < len(below):
            raise InputError(
                f"The first row, {examples(row)}, could be a header or a basket. "
                "Give header=True or header=False."
            )
        return False
    return (
        even
        and settled
        and len(cells) > 1
        and sum(len(r) >= _extent(row) for r in body) >= 0.9 * len(body)
    )


def _are_packed(rows: Sequence[Row]) -> bool:
    """Whether rows differ in length, and fill their cells from the left."""
    gaps = sum(_size(row) < _extent(row) for row in rows)
    return len(set(map(_size, rows))) > 1 and 4 * gaps <= len(rows)


def _share_values(rows: Sequence[Row]) -> bool:
    first = {row[0] for row in rows}
    return not first.isdisjoint(cell for row in rows for cell in row[1:] if cell)


def _count_titles(rows: Sequence[Row], places: Sequence[int]) -> int:
    """The comments and titles above baskets, which must stand out more than above a header."""
    counts = Counter(chain.from_iterable(rows))
    titles = 0
    for at, row in enumerate(rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]):
        if _size(row) > 2 or counts[row[0]] > 1:
            break
        set_off = places[at + 1] > places[at] + 1
        wordy = len(row[0].split()) > 3 and _size(row) == 1
        if row[0].startswith("# ") or (
            set_off and (wordy or any(_TITLE.search(r[0]) for r in rows[: at + 1]))
        ):
            titles = at + 1
    return titles


def _check_baskets(rows: Sequence[Row], options: Options) -> None:
    """Stop if rows without a header might be anything but baskets."""
    sizes = Counter(map(_size, rows))
    width = max(sizes)
    if width == 1:
        spaced = sum(" " in "".join(row) for row in rows)
        if 2 * spaced > len(rows) > 1 and not options.given("separator", "item_separator"):
            raise InputError(
                "No line has a comma, semicolon, tab or bar between its items. Give separator=' ' "
                "if spaces part them, or layout='baskets' if each line is one item."
            )
        return
    even = sizes[width] >= 0.95 * len(rows) and len(rows) > 1
    repeats = sum(len(set(row) - {""}) < _size(row) for row in rows)
    pairs = width == 2 and all(re.search(r"\d", row[0]) for row in rows)
    flags = all(is_flag(cell) or not cell for row in rows for cell in row)
    if flags or (even and (pairs or not _share_values(rows) or 2 * repeats > len(rows))):
        advice = (
            ""
            if options.header is False
            else " No header was found; if there is one, add header=True."
        )
        raise unsure_of_layout([str(n + 1) for n in range(width)], advice)


def read_rows(
    rows: Iterable[Row], start: Start, options: Options, notes: list[str]
) -> Sheet | Baskets:
    """The rows after the start: as baskets if that is all that they can be, else as columns."""
    lengths: list[int] = []

    def measured() -> Iterator[Row]:
        for row in rows:
            lengths.append(len(row))
            yield row

    indices, texts = number(chain.from_iterable(measured()))
    cells = Baskets(offsets(np.array(lengths, np.int64)), indices, texts)
    names = start.names
    if names is None and options.layout in (None, "baskets") and not options.given(*COLUMN_OPTIONS):
        notes.append("Read with layout='baskets': a basket a row, and no header.")
        filled = cells.renamed([text if trim(text) else None for text in texts]).without_empty()
        return _without_first_column(filled, notes)
    sizes = np.diff(cells.indptr)
    if names is None:
        names = [str(n + 1) for n in range(sizes.max())]
        notes.append("Found no header, so the columns are numbered from 1.")
    columns = []
    for position in range(max(len(names), sizes.max(initial=0))):
        codes = np.full(len(sizes), -1, np.int32)
        reaching = sizes > position
        codes[reaching] = indices[cells.indptr[:-1][reaching] + position]
        name = names[position] if position < len(names) else ""
        columns.append(Column(name, codes, texts).keep(np.arange(len(sizes))))
    return Sheet(columns[: len(names)], from_file=True, surplus=columns[len(names) :])


def _without_first_column(baskets: Baskets, notes: list[str]) -> Baskets:
    """Drop the first cell of each row if it is the row's id, its date or its number of items."""
    starts, sizes = baskets.indptr[:-1], np.diff(baskets.indptr)
    heads = [trim(baskets.labels[code]) for code in baskets.indices[starts[:SAMPLE_ROWS]].tolist()]
    if len(heads) < 2 or sizes.max() < 2 or not all(re.search(r"\d", head) for head in heads):
        return baskets
    rest = Baskets(offsets(sizes - 1), np.delete(baskets.indices, starts), baskets.labels)
    used = rest.label_counts()
    rest = rest.renamed([label if count else None for label, count in used.items()])
    stems = {re.sub(r"\d+", "0", head) for head in heads}
    alike = sum(re.sub(r"\d+", "0", trim(label)) in stems for label in rest.labels)
    unlike = len(stems) == 1 and 10 * alike < len(rest.labels)
    numbers = [int(head) for head in heads if head.isdecimal() and len(head) < 19]
    telling = len(numbers) == len(heads) and (unlike or len(heads) >= MANY_ROWS)
    if telling and numbers == (sizes[: len(heads)] - 1).tolist():
        notes.append("The first cell of each row counts its items, so it is not one.")
    elif (
        all(map(is_date, heads))
        or (unlike and len(set(heads)) == len(heads))
        or (telling and np.all(np.diff(numbers) == 1))
    ):
        notes.append(f"The first cell of each row is its id ({examples(heads)}), not an item.")
        rest.ids = [trim(baskets.labels[code]) for code in baskets.indices[starts].tolist()]
    else:
        return baskets
    return rest.without_empty()
