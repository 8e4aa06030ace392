"""Rows of text cells, from a delimited file or a workbook."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from workbench.arrays import offsets
from workbench.read.asides import check_no_second_header, without_asides, without_padding
from workbench.read.baskets import Baskets, FlatLists, number, renumber
from workbench.read.dates import is_date
from workbench.read.header import SAMPLE_ROWS, Row, Start
from workbench.read.names import has_role, slots
from workbench.read.options import COLUMN_OPTIONS, Options
from workbench.read.roles import MANY_ROWS, count_up
from workbench.read.sheet import Column, Sheet
from workbench.read.spelling import examples, shape, trim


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
        filled = without_asides(_filled(cells), start.skipped, options, notes).without_empty()
        filled = _without_prefixes(without_padding(filled, notes).without_empty(), notes)
        rest = _without_first_column(filled, notes)
        # A date may follow the id.
        if rest.ids and len(rest) and all(is_date(trim(row[0])) for row in FlatLists(rest)):
            notes.append("The date after each id is not an item.")
            return _without_firsts(rest).without_empty()
        return rest
    if names and len(slots(names)) == len(names) and has_role(shape(names[0]).rstrip("0"), "item"):
        check_no_second_header(_filled(cells), start.skipped, options)
    width = max(lengths, default=0)
    if names is None:
        names = [str(n + 1) for n in range(width)]
        notes.append("Found no header, so the columns are numbered from 1.")
    named = [_column(cells, position, name) for position, name in enumerate(names)]
    surplus = [_column(cells, position, "") for position in range(len(names), width)]
    return Sheet(named, from_file=True, surplus=surplus)


def _filled(cells: Baskets) -> Baskets:
    return cells.renamed([text if trim(text) else None for text in cells.labels])


def _without_prefixes(baskets: Baskets, notes: list[str]) -> Baskets:
    """Take the ids from rows written as textbooks write them: `T1: milk, bread` or `1. milk`."""
    firsts = baskets.indices[baskets.indptr[:-1]].tolist()
    labels, ids = list(baskets.labels), []
    for code in firsts:
        if not (parts := re.fullmatch(r"\s*(\D*\d+(?=:)|\d+)[:.)] +(.+)", labels[code])):
            return baskets
        ids.append(parts[1])
        labels[code] = parts[2]
    if len(set(ids)) < max(2, len(ids)):
        return baskets
    notes.append(f"Each row starts with its id ({examples(ids)}), which is not an item.")
    return replace(baskets.renamed(labels), ids=ids)


def _column(cells: Baskets, position: int, name: str) -> Column:
    """The cell at one position of each row, with values in order of first sight."""
    reaching = np.flatnonzero(np.diff(cells.indptr) > position)
    own, texts = renumber([cells.indices[cells.indptr[reaching] + position]], len(cells.labels))
    codes = np.full(len(cells), -1, np.int32)
    codes[reaching] = own
    return Column(name, codes, [cells.labels[text] for text in texts.tolist()])


def _without_firsts(baskets: Baskets) -> Baskets:
    indptr, indices = baskets.indptr, np.delete(baskets.indices, baskets.indptr[:-1])
    return replace(baskets, indptr=offsets(np.diff(indptr) - 1), indices=indices).without_unused()


def _without_first_column(baskets: Baskets, notes: list[str]) -> Baskets:
    """Drop the first cell of each row if it is the row's id, its date or its number of items."""
    starts, sizes = baskets.indptr[:-1], np.diff(baskets.indptr)
    firsts = baskets.indices[starts]
    heads = [trim(baskets.labels[code]) for code in firsts[:SAMPLE_ROWS].tolist()]
    if len(heads) < 2 or sizes.max() < 2 or not all("0" in shape(head) for head in heads):
        return baskets
    rest = _without_firsts(baskets)
    shapes = set(map(shape, heads))
    alike = sum(shape(trim(label)) in shapes for label in rest.labels)
    stand_out, many = len(shapes) == 1 and 10 * alike < len(rest.labels), len(heads) >= MANY_ROWS
    are_counts = heads == list(map(str, (sizes[: len(heads)] - 1).tolist()))
    are_ids = count_up(heads) or (
        stand_out and (many or (len(heads) > 2 and not alike)) and len(set(heads)) == len(heads)
    )
    if are_counts and (stand_out or many):
        notes.append("The first cell of each row counts its items, so it is not one.")
    elif (are_ids and (stand_out or many)) or all(map(is_date, heads)):
        notes.append(f"The first cell of each row is its id ({examples(heads)}), not an item.")
        rest.ids = [trim(baskets.labels[code]) for code in firsts.tolist()]
    else:
        return baskets
    return rest.without_empty()
