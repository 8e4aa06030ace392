"""Finds the titles and the header among the first rows of a file."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, dropwhile
from operator import not_
from typing import NamedTuple

from workbench.errors import InputError
from workbench.read.asides import (
    MOST_FOOTER_ROWS,
    MOST_TITLE_ROWS,
    RULE,
    TITLE,
    check_no_remarks,
    count_footer_rows,
)
from workbench.read.dates import is_date
from workbench.read.inference import unsure_of_layout
from workbench.read.names import has_role, is_pivot, is_totals, matching, slots, with_role
from workbench.read.options import Options
from workbench.read.roles import MANY_ROWS
from workbench.read.spelling import examples, fold, shape, trim
from workbench.read.values import is_flag, is_number, is_unknown, may_be_flag, may_be_number

Row = Sequence[str]

SAMPLE_ROWS = 1000
_SAMPLE_CELLS = 10_000


class Start(NamedTuple):
    """How many rows come before the data, and the names of the columns if a header gives them."""

    skipped: int
    names: list[str] | None


def find_start(sample: Sequence[Row], options: Options, notes: list[str]) -> Start:
    places, rows = _filled_rows(sample)
    end = _end_of_body(sample, places, rows)
    del places[end:], rows[end:]
    if len(rows) > 2 and is_totals(list(filter(None, rows[-1]))):
        del places[-1], rows[-1]
    header = None if options.header is False else _find_header(rows, options)
    titles = _count_titles(rows, places) if header is None else header
    if titles:
        skipped = [next(filter(None, map(trim, sample[place]))) for place in places[:titles]]
        notes.append(f"Skipped the rows above the data: {examples(skipped)}.")
    if header is None:
        if options.layout is None and not options.named_columns:
            _check_baskets(rows[titles:], options)
        if (
            options.layout in (None, "baskets")
            and not options.named_columns
            and options.header is None
        ):
            check_no_remarks(rows[titles:], 0)
        return Start(places[titles], None)
    names = [trim(cell) or "" for cell in sample[places[header]]]
    if _lacks_index_name(names, rows[header + 1 :]):
        names.insert(0, "")
    if slots(names):
        check_no_remarks(rows[header + 1 :], _extent(names))
    return Start(places[header] + 1, names[: _extent(names)])


def names_columns(row: Row, options: Options) -> bool:
    """Whether a row holds all the columns asked for, or the usual names of a basket and an item."""
    if wanted := options.named_columns:
        return all(matching(row, name) for name in wanted)
    return bool(with_role(row, "item") and with_role(row, "basket", "customer", "date"))


def _filled_rows(sample: Sequence[Row]) -> tuple[list[int], list[Row]]:
    """The places of the first rows that are not blank, and their cells in one letter case."""
    places: list[int] = []
    rows: list[Row] = []
    n_cells = 0
    for place, row in enumerate(sample):
        cells = [fold(cell) if cell else "" for cell in row]
        is_underline = len(rows) == 1 and all(map(RULE.fullmatch, filter(None, cells)))
        if any(cells) and not is_underline:
            places.append(place)
            rows.append(cells)
            n_cells += len(cells)
        if n_cells > _SAMPLE_CELLS and len(rows) > 2 * MANY_ROWS:
            break
    if not rows:
        raise InputError("The file holds no data.")
    return places, rows


def _end_of_body(sample: Sequence[Row], places: Sequence[int], rows: Sequence[Row]) -> int:
    """How many filled rows come before a footer, which would make the rows seem uneven."""
    tail = sample[places[:3][-1] + 1 : places[-1] + 1][-MOST_FOOTER_ROWS:]
    footer = count_footer_rows([list(filter(str.strip, row)) for row in tail])
    end = bisect(places, places[-1] - footer)
    gap = max((at for at in range(1, end) if places[at] > places[at - 1] + 1), default=0)
    is_short = end - gap <= min(MOST_FOOTER_ROWS, gap // 2)
    return gap if is_short and max(map(_size, rows[gap:end])) < _size(rows[gap - 1]) else end


def _size(row: Row) -> int:
    return len(row) - row.count("")


def _extent(row: Row) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _shares_values(rows: Sequence[Row]) -> bool:
    """Whether a cell of the first column also occurs in another."""
    return not {row[0] for row in rows}.isdisjoint(c for row in rows for c in row[1:] if c)


def _lacks_index_name(names: Row, body: Sequence[Row]) -> bool:
    """R writes no name above its row numbers."""
    numbered = all(
        len(row) == len(names) + 1 and row[0] == str(n) and row[-1] for n, row in enumerate(body, 1)
    )
    return bool(body) and numbered and not has_role(names[0], "basket", "customer", "index")


def _find_header(rows: Sequence[Row], options: Options) -> int | None:
    top = rows[: MOST_TITLE_ROWS + 1]
    if not all(str(name).isdecimal() for name in options.named_columns):
        for at, row in enumerate(top):
            if names_columns(row, options):
                return at
    usual_extent = sorted(map(_extent, rows))[len(rows) // 2]
    for at, row in enumerate(top):
        # A title has fewer cells than the header, and does not occur again.
        above = max(map(_size, top[:at]), default=0)
        if at and (_size(row) < max(2, above) or at + 1 == len(rows)):
            continue
        trial = _Trial(row, rows[at + 1 :])
        # Where exports were joined end to end, the title does come again, with the header.
        is_joined = row in rows[at + 1 :] and names_columns(row, options)
        if not is_joined and any(title[0] in trial.below for title in top[:at]):
            break
        is_wide = _size(row) > above and _extent(trial.row) >= min(
            usual_extent, usual_extent // 2 + 2
        )
        if trial.has_usual_names() or (is_wide and trial.is_header(options)):
            return at
        if at and is_wide and _size(row) > 3:
            break
    return 0 if options.header else None


class _Trial:
    """The evidence that a row is the header of the rows below it."""

    def __init__(self, row: Row, body: Sequence[Row]) -> None:
        self.row = ["", *row] if _lacks_index_name(row, body) else row
        self.body = [other for other in body if other != row]
        self.names = [cell for cell in row if cell]
        self.below = Counter(filter(None, chain.from_iterable(self.body)))

    @cached_property
    def columns(self) -> list[Counter[str]]:
        """The filled cells below each name."""
        named = [at for at, cell in enumerate(self.row) if cell]
        return [Counter(r[at] for r in self.body if at < len(r) and r[at]) for at in named]

    @cached_property
    def n_recurring(self) -> int:
        """How many names occur again in their own column."""
        return sum(name in cells for name, cells in zip(self.names, self.columns, strict=True))

    @cached_property
    def is_even(self) -> bool:
        """Whether nearly every row has a cell, if only a blank one, for each name and no more."""
        width = _extent(self.row)
        fitting = sum(_extent(other) <= width <= len(other) for other in self.body)
        return fitting >= 0.9 * len(self.body) > 0

    def has_usual_names(self) -> bool:
        if numbered := slots(self.row):
            pattern = shape(self.row[numbered[0]])
            later = {cell for other in self.body for cell in other[numbered[0] :]}
            if not self.row[0] or pattern not in {shape(c.removesuffix(".0")) for c in later}:
                recurs = any(self.row[at] in later for at in numbered)
                return self.is_even if pattern == "0" else not recurs
        usual = with_role(self.names, "basket", "customer", "item", "date", "quantity", "index")
        has_id = has_role(self.row[0], "basket", "customer") and (
            self.row[0].endswith("id") or all("0" in shape(other[0]) for other in self.body)
        )
        all_usual = usual == self.names and (len(usual) > 1 or self.is_even)
        recurring = [name in self.below for name in usual]
        if names_columns(self.row, Options()):
            # A name may recur by chance: as the product "date", or above a second table.
            return not all(recurring)
        return is_pivot(self.row) or ((all_usual or has_id) and not any(recurring))

    def is_header(self, options: Options) -> bool:
        """Whether the row is unlike those below it, or enough so for the layout asked for."""
        if options.header:
            return True
        if options.layout == "onehot":
            return self._is_unlike_flags()
        if options.layout == "table" or options.given("bins", "binning"):
            return 2 * self.n_recurring < len(self.names)
        if options.layout == "long" or options.named_columns:
            return not self.is_like_data()
        if self.row[0] == "0" and len(slots(self.row)) == len(self.row) and self.is_even:
            return self._heads_flags() or self._doubt()
        if options.layout == "baskets" or not self.is_even:
            return False
        if self._heads_flags():
            return True
        if any(name in self.below for name in self.names):
            return False
        return not self.row[0] or (len(self.names) > 1 and self._heads_table())

    def is_like_data(self) -> bool:
        first = self.row[0]
        like_next = (
            bool(self.body) and shape(first) == shape(self.body[0][0]) and "0" in shape(first)
        )
        typed = bool(first) and any(is_number(name) or is_date(name) for name in self.names[:2])
        return typed or like_next or self.n_recurring > 0

    def _heads_flags(self) -> bool:
        """Whether most columns say only if the item above them is present."""
        if self._is_among_short_items():
            return False
        flagged = [
            not all(map(is_unknown, cells))
            and all(may_be_flag(cell) or cell == name for cell in cells)
            for name, cells in zip(self.names, self.columns, strict=True)
        ]
        n_flagged = sum(flagged)
        n_filled = sum(not all(map(is_unknown, cells)) for cells in self.columns)
        if not n_flagged or 2 * n_flagged < n_filled or not self._is_unlike_flags():
            return False
        flags = [cell for cell in self.below if is_flag(cell)]
        if not flags:
            return n_flagged == n_filled and any(_size(row) < _extent(row) for row in self.body)
        # One column of letters such as t or x may just as well hold items.
        telling = (
            n_flagged > 1 or any(len(flag) > 1 for flag in flags) or len(self.body) > MANY_ROWS
        )
        recurs = any(name in self.below for name in self.names if not is_number(name))
        return telling and (n_flagged == n_filled or not recurs)

    def _is_among_short_items(self) -> bool:
        """Items called 0, 1, N or Y fill a row from the left, once each, as flags seldom do."""
        if not all(len(name) == 1 or name.isdecimal() for name in self.names):
            return False
        like_baskets = all(len(set(row) - {""}) == _extent(row) for row in [self.row, *self.body])
        return like_baskets and any(name in self.below for name in self.names)

    def _is_unlike_flags(self) -> bool:
        """An item may be called X or N, so a letter counts as a flag only if it is used as one."""
        used = {"0", "1", "true", "false", *self.below}
        return not all(may_be_flag(name) and name in used for name in self.names[1:] or self.names)

    def _heads_table(self) -> bool:
        """Whether a name stands above numbers, or stands out from values that repeat."""
        pairs = zip(self.names, self.columns, strict=True)
        numeric = [
            name
            for name, cells in pairs
            if all(map(may_be_number, cells)) and any(map(is_number, cells))
        ]
        if not all(map(is_number, numeric)):
            return True
        repeating = any(cells and 2 * len(cells) <= cells.total() for cells in self.columns)
        if self.is_like_data() or not repeating or len(self.body) < MANY_ROWS // 2:
            return False
        gaps = sum(_size(row) < _extent(row) for row in self.body)
        is_ragged = len(set(map(_size, self.body))) > 1 and 4 * gaps <= len(self.body)
        if not (is_ragged and _shares_values(self.body)):
            return True
        # Baskets, then. The first is suspect if nearly all other items occur more than once.
        return 20 * list(self.below.values()).count(1) < len(self.below) and self._doubt()

    def _doubt(self) -> bool:
        raise InputError(
            f"The first row, {examples(self.names)}, could be a header or a basket. "
            "Give header=True or header=False."
        )


def _count_titles(rows: Sequence[Row], places: Sequence[int]) -> int:
    """The comments and titles above baskets. These must stand out, since a basket could be one."""
    counts = Counter(chain.from_iterable(rows))
    titles, wordy = 0, False
    for at, row in enumerate(rows[: min(MOST_TITLE_ROWS, len(rows) - 1)]):
        if _size(row) > 2 or counts[row[0]] > 1:
            break
        wordy = wordy or bool(TITLE.search(row[0]))
        set_off = places[at + 1] > places[at] + 1
        only_gap = len(rows) > MANY_ROWS and places[-1] - places[at + 1] == len(rows) - at - 2
        if row[0].startswith("# ") or (set_off and (wordy or only_gap)):
            titles = at + 1
    return titles


def _is_sparse_counts(row: Row) -> bool:
    cells = list(dropwhile(not_, row))
    return _size(cells) < _extent(cells) and all(map(is_number, filter(None, cells[1:])))


def _check_baskets(rows: Sequence[Row], options: Options) -> None:
    """Stop if rows without a header might be anything but baskets."""
    sizes = Counter(map(_size, rows))
    width, n_rows = sizes.most_common(1)[0]
    is_even = n_rows >= 0.9 * len(rows) and len(rows) > 1 and width > 1
    repeats = sum(len(set(row) - {""}) < _size(row) for row in rows)
    pairs = width == 2 and all("0" in shape(row[0]) for row in rows)
    flags = all(is_flag(cell) or not cell for row in rows for cell in row)
    marked = sum(row.count("0") + row.count("1") > 2 or _is_sparse_counts(row) for row in rows)
    if (
        2 * marked > len(rows)
        or is_even
        and (flags or pairs or not _shares_values(rows) or 2 * repeats > len(rows))
    ):
        if options.header is None and not _Trial(rows[0], rows[1:]).is_like_data():
            raise unsure_of_layout(rows[0], " Add header=True or header=False for the first row.")
        raise unsure_of_layout([str(n + 1) for n in range(width)])
