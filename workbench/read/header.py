"""Finds the header among the first rows of a file, by how it differs from the rows below it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, zip_longest

from workbench.load_options import Options
from workbench.read.dates import is_date
from workbench.read.names import has_role, holds_names, slots
from workbench.read.notes import Doubt, quoted
from workbench.read.values import is_flag, is_number, is_unknown, shape

# A row's cells in lower case, with "" for an empty one.
Row = Sequence[str]
MOST_TITLE_ROWS = 20
# Fewer rows than this cannot show that one of them is out of place.
FEWEST_ROWS = 5


def size(row: Row) -> int:
    return len(row) - row.count("")


def extent(row: Row) -> int:
    """How many cells there are up to the last filled one."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


@lru_cache(10_000)
def kind(cell: str) -> str:
    """Whether a cell is a number (or a flag), a date, a code with digits in it, or text."""
    if is_number(cell) or is_flag(cell):
        return "number"
    if is_date(cell):
        return "date"
    return "code" if any(map(str.isdecimal, cell)) else "text"


def stands_out(cell: str, others: Iterable[str]) -> bool | None:
    """Whether a cell is unlike a column of flags, numbers, dates or codes. None for plain text."""
    filled = [other for other in others if other and not is_unknown(other)]
    if len(filled) > 1 and all(map(is_flag, set(filled))):
        return cell not in (*filled, "0", "1") and not is_unknown(cell)
    for usual, n_cells in Counter(map(kind, filled)).most_common(1):
        if usual != "text" and n_cells >= 0.8 * len(filled):
            return kind(cell) != usual and not is_unknown(cell)
    return None


def like_baskets(rows: Sequence[Row]) -> bool:
    """Whether rows fill from the left, from one stock of labels, and seldom hold one twice."""
    places = defaultdict(list)
    for row in rows:
        for place, cell in enumerate(row):
            places[cell].append(place)
    recurring = [set(own) for cell, own in places.items() if cell and len(own) > 1]
    n_moving = sum(len(own) > 1 for own in recurring)
    n_with_gap_or_repeat = sum(len(set(row) - {""}) < extent(row) for row in rows)
    labels_move = bool(recurring) and n_moving >= len(recurring) / 5
    return labels_move and n_with_gap_or_repeat <= len(rows) / 3


def find_header(rows: Sequence[Row], gaps: Sequence[bool], options: Options) -> int | None:
    """Which of the filled rows names the columns. `gaps` marks those that a blank line follows."""
    if options.header is False:
        return None
    top = rows[: MOST_TITLE_ROWS + 1]
    is_named = not all(str(name).isdecimal() for name in options.named_columns)
    if is_named and (places := [at for at, row in enumerate(top) if holds_names(row, options)]):
        return places[0]
    is_stated = options.header or is_named
    verdicts = {}
    for at, row in enumerate(top):
        # Titles are narrower than the header, or set off from it by a blank line.
        if at == 0 or gaps[at - 1] or size(row) > max(map(size, top[:at])):
            verdicts[at] = _judge(row, rows[at + 1 :], options, is_stated)
        is_data = row[0] and any(row[0] in other and other != row for other in rows[at + 1 :])
        if is_data or (verdicts.get(at) == [True] and not gaps[at]):
            break
    found = [at for at, verdict in verdicts.items() if verdict == [True]]
    if not found and not is_stated and len(verdicts[0]) > 1:
        reason = f"The first row, {quoted(filter(None, rows[0]))}, could be a header or data."
        raise Doubt(reason, [{"header": verdict} for verdict in verdicts[0]])
    return max(found, default=0 if is_stated else None)


def lacks_index_name(names: Row, body: Sequence[Row]) -> bool:
    """R writes no name above its row numbers."""
    fits = (len(row) == extent(row) == len(names) + 1 for row in body)
    is_numbered = all(fits) and all(row[0] == str(n) for n, row in enumerate(body, 1))
    return bool(body) and is_numbered and not has_role(names[0], "basket", "customer", "id")


def _judge(row: Row, below: Sequence[Row], options: Options, is_stated: bool) -> list[bool]:
    """Whether the row heads those below it: both answers, likelier first, if in doubt."""
    row = ["", *row] if lacks_index_name(row, below) else row
    names, width = list(filter(None, row)), extent(row)
    body = [other for other in below if other != row]  # Exports may be joined end to end.
    recurs = not set(chain.from_iterable(body)).isdisjoint(names)
    is_baskets = options.layout in (None, "baskets") and like_baskets(body)

    # By its names: usual ones, or numbered ones such as "Item 1".
    is_usual = holds_names(names, Options()) or (width == 1 and has_role(row[0], "item"))
    if is_usual and not recurs and (not is_baskets or stands_out(row[0], (r[0] for r in body))):
        return [True]
    numbered = slots(names)
    if numbered and body:
        start = row.index(numbered[0])
        if shape(numbered[0]) not in map(shape, {cell for r in body for cell in r[start:]}):
            return [True]

    # By its width, which must fit the rows below.
    body = [other for other in body if len(other) > 1] or body  # Footers do not count.
    if not body or sum(extent(r) <= width <= len(r) for r in body) < 0.8 * len(body):
        return [False]

    # By how each of its cells contrasts with the column below.
    columns = list(zip(row[:width], zip_longest(*body, fillvalue=""), strict=False))
    if all(set(cells) <= {name, ""} for name, cells in columns):  # Items marked by their names.
        return [any(size(other) < extent(other) for other in body)]
    contrasts = _contrasts(columns, body)
    n_unlike, n_alike = contrasts.count(True), contrasts.count(False)
    could_be_items = (is_baskets and not is_usual) or len(body) < 4
    may_be_basket = recurs and could_be_items and n_unlike < width
    is_above_index = not row[0] and contrasts[:1] == [True]
    if (n_unlike > n_alike or is_above_index) and not may_be_basket:
        return [True]
    if is_baskets or options.layout == "baskets" or width == 1:
        return [True, False] if numbered and options.layout is None else [False]

    # By whether its cells come again in their own columns, as values do and names do not.
    n_repeated = sum(name in cells for name, cells in columns)
    if is_stated or (is_usual and n_repeated < width):
        return [True]
    if may_be_basket or (not n_unlike and (2 * n_repeated >= width or row in below)):
        return [False]
    n_categorical = sum(2 * len(set(cells)) <= len(cells) for _, cells in columns)
    is_table = options.layout in ("table", "onehot") or (n_categorical > 1 and width > 2)
    if is_table and not n_alike and not n_repeated:
        return [True]
    return [False, True] if n_alike and not n_unlike else [True, False]


def _contrasts(columns: Sequence[tuple[str, Row]], body: Sequence[Row]) -> list[bool | None]:
    """For each top cell and the cells below it: unlike (True), alike (False) or no sign (None)."""
    fill_from_left = all(size(row) == extent(row) for row in body)
    contrasts = []
    for name, cells in columns:
        if fill_from_left and size(cells) <= len(body) / 2:
            continue  # The last items of a few long baskets say little.
        if name:
            contrasts.append(stands_out(name, cells))
        else:
            contrasts.append(True if all(cells) else None)
    return contrasts
