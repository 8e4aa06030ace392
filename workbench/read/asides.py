"""Titles, totals and remarks among rows of items, where no header sets them apart."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.read.baskets import Baskets, FlatLists
from workbench.read.names import is_totals
from workbench.read.options import Options
from workbench.read.spelling import examples, fold, trim
from workbench.read.values import is_unknown

MOST_TITLE_ROWS = 20
MOST_FOOTER_ROWS = 10
TITLE = re.compile(r"\b(export|exported|report|generated|created|baskets|transactions)\b|:( |$)")
RULE = re.compile(r"[-=][-=+]{2,}|:?-{2,}:?")
_REMARK = re.compile(
    r"total\b.*: *[\d,.]+$|\(?[\d,.]+ (rows|records|baskets|transactions)\b|```|\x1a|page \d+ of"
    r"|(source|notes?|(applied )?filters):|(report )?(exported|generated|copyright)\b|end of report"
)
# A first row is in doubt if a basket of items seen nowhere else has less than this chance.
_CHANCE_OF_ONE, _CHANCE_OF_SEVERAL = 0.06, 0.002
_FEWEST_ENTRIES = 8


def without_asides(baskets: Baskets, above: int, options: Options, notes: list[str]) -> Baskets:
    """Drop titles, totals and footers. `above` rows of the file come before these."""
    filled = np.flatnonzero(np.diff(baskets.indptr))
    if len(filled) < 3:
        return baskets
    rows, counts = FlatLists(baskets), _counts(baskets)

    def is_new(at: int) -> bool:
        return all(counts[cell] == n for cell, n in Counter(map(fold, rows[at])).items())

    end = len(rows) - count_footer_rows(rows[max(filled[2], filled[-1] - MOST_FOOTER_ROWS) :])
    asides = [at for at in filled[filled >= end].tolist() if is_new(at)]
    last = filled[filled < end][-1]
    is_footer = is_totals(rows[last]) or is_remark(" ".join(rows[last]))
    if is_footer and counts[fold(rows[last][0])] == 1:
        asides.append(last)
    new = list(takewhile(is_new, filled[:-2][:MOST_TITLE_ROWS].tolist()))
    for at in new if options.skip_rows != 0 and options.header is not False else ():
        row, is_odd = rows[at], _stands_out(baskets, at, new[-1], counts)
        is_wordy = len(row) < 3 and TITLE.search(fold(row[0])) and " " in row[0].strip()
        if re.fullmatch(r".*:|```\w*", row[0].strip()) or (is_wordy and is_odd):
            asides.append(at)
        elif is_wordy or is_odd:
            raise _unsure_of_row(row, above + at, options)
        else:
            break
    between = sorted(set(_remarks_between(baskets, filled[1:])).difference(asides))
    notes += [f"Skipped the row {examples(rows[at])}." for at in sorted(asides)]
    if between:
        remarks = examples(dict.fromkeys(rows[at][0] for at in between))
        notes.append(f"Remarks skipped between baskets: {len(between):,} ({remarks}).")
    return baskets.without_rows(asides + between) if asides or between else baskets


def _remarks_between(baskets: Baskets, places: Array) -> list[int]:
    """The rows such as `Page 1 of 3` that are left among baskets when pages or files are joined."""
    lone = places[np.diff(baskets.indptr)[places] == 1]
    codes = baskets.indices[baskets.indptr[lone]]
    n_alone = np.bincount(codes, minlength=len(baskets.labels))
    only_alone = n_alone == np.bincount(baskets.indices, minlength=len(n_alone))
    texts = {code: baskets.labels[code] for code in np.flatnonzero(only_alone).tolist()}
    remarks = [
        code
        for code, text in texts.items()
        if re.search(r": |\d of \d", text) and is_remark(text.removeprefix("# "))
    ]
    return list(lone[np.isin(codes, remarks)].tolist())


def is_remark(text: str) -> bool:
    return _REMARK.match(fold(text)) is not None


def count_remarks(sizes: Sequence[int], is_remark_at: Callable[[int], bool]) -> int:
    """How many of the last rows are a footer: lone cells, from a remark or the gap above it on."""
    lone = list(takewhile(lambda at: sizes[at] < 2, reversed(range(len(sizes)))))
    count = max((n for n, at in enumerate(lone, 1) if sizes[at] and is_remark_at(at)), default=0)
    return count and next((n for n in range(count, len(lone)) if not sizes[lone[n]]), count)


def count_footer_rows(rows: Sequence[Sequence[str]]) -> int:
    """As `count_remarks`, for rows of filled cells that are judged by their wording alone."""
    return count_remarks(list(map(len, rows)), lambda at: is_remark(rows[at][0]))


def is_padding(marks: Array) -> bool:
    """Whether the marked cells of a grid only fill out short rows, as R does with NA."""
    at_ends = marks.shape[1] > 2 and not np.any(marks[:, :-1] > marks[:, 1:])
    return bool(at_ends and marks[:, -2].any() and not marks[:, -1].all())


def without_padding(baskets: Baskets, notes: list[str]) -> Baskets:
    if len(baskets) < 2 or np.ptp(np.diff(baskets.indptr)):
        return baskets
    marks = np.array(list(map(is_unknown, baskets.labels)))[baskets.indices]
    if not is_padding(marks.reshape(len(baskets), -1)):
        return baskets
    notes.append(padding_note(next(filter(is_unknown, baskets.labels))))
    return baskets.renamed([None if is_unknown(label) else label for label in baskets.labels])


def padding_note(label: str) -> str:
    return f"{label!r} only fills out short rows, so it is not an item."


def check_no_second_header(baskets: Baskets, above: int, options: Options) -> None:
    """Stop if the row under `Item 1`, `Item 2` and so on is more like a header than a basket."""
    row, counts = FlatLists(baskets)[0] if len(baskets) > 2 else [], _counts(baskets)
    is_new = len(row) > 2 and all(counts[fold(cell)] <= row.count(cell) for cell in row)
    if is_new and options.skip_rows != 0 and _stands_out(baskets, 0, 0, counts):
        raise _unsure_of_row(row, above, options)


def _unsure_of_row(row: Sequence[str], above: int, options: Options) -> InputError:
    return InputError(
        f"The row {examples(row)} shares no item with any other, so it may be a title or a header. "
        f"Give skip_rows={(options.skip_rows or 0) + above + 1} to skip it, "
        "or skip_rows=0 if it is a basket."
    )


def _counts(baskets: Baskets) -> Counter[str]:
    counts: Counter[str] = Counter()
    for label, n in baskets.label_counts().items():
        counts[fold(label)] += n
    return counts


def _stands_out(baskets: Baskets, at: int, last_new: int, counts: Counter[str]) -> bool:
    """Whether a row of new items is unlike a basket, in its wording or just in being new."""
    row, sizes = FlatLists(baskets)[at], np.diff(baskets.indptr)
    below = baskets.indices[baskets.indptr[last_new + 1] :]
    labels = [baskets.labels[code] for code in np.flatnonzero(np.bincount(below)).tolist()]
    if len(below) < _FEWEST_ENTRIES:
        return False
    if all(label.strip().isdecimal() for label in labels):
        return not any(cell.strip().isdecimal() for cell in row)
    # Good and Turing's estimate of the chance that an entry is of an item not seen before.
    chance = ((1 + sum(counts[fold(label)] == 1 for label in labels)) / (2 + len(below))) ** len(
        row
    )
    if len(row) > 2 and len(row) >= sizes[last_new + 1 :].max():
        return bool(chance < _CHANCE_OF_SEVERAL)
    is_set_off = sizes[at + 1] == 0 and np.trim_zeros(sizes[at + 1 :]).all()
    is_unlike = _style(row[0]) not in set(map(_style, labels)) and not row[0].islower()
    return len(row) < 3 and bool(
        is_set_off or (len(row) < 2 and (is_unlike or chance < _CHANCE_OF_ONE))
    )


def _style(label: str) -> tuple[bool, bool]:
    return label.islower(), len(label.split()) > 2


def check_no_remarks(rows: Sequence[Sequence[str]], n_named: int) -> None:
    """Stop if blanks set an unnamed column apart from baskets that fill rows from the left."""
    cells = [[trim(cell) for cell in row] for row in rows]
    after_gaps = [
        (at, row[at]) for row in cells for at in range(1, len(row)) if row[at] and not row[at - 1]
    ]
    if len({at for at, _ in after_gaps}) != 1 or (apart := after_gaps[0][0]) < max(2, n_named):
        return
    places = {(at, cell) for row in cells for at, cell in enumerate(row) if cell}
    items = [cell for at, cell in places if at != apart]
    if len(set(items)) < len(items) and set(items).isdisjoint(c for at, c in places if at == apart):
        advice = f"Give header=False and layout='baskets', with ignore='{apart + 1}' if it does."
        raise InputError(
            f"Column {apart + 1} stands apart from the items, and may hold remarks such as "
            f"{after_gaps[0][1]!r:.60}. {'Name it in the header.' if n_named else advice}"
        )
