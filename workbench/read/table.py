"""The table layout, in which a cell is the item `column=value`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.read.baskets import Entries
from workbench.read.bins import name_bins
from workbench.read.cells import split_cells
from workbench.read.dates import merge_dates
from workbench.read.names import find_column, is_id_name
from workbench.read.options import Options
from workbench.read.sheet import SAMPLE_VALUES, Column, Sheet
from workbench.read.spelling import examples
from workbench.read.values import is_number, is_unknown, parse_numbers

_CODE_NAME = re.compile(r"(code|zip|postcode)$", re.IGNORECASE)
_NUMERIC_SHARE = 0.9


def table_items(
    sheet: Sheet, columns: Sequence[Column], options: Options, notes: list[str]
) -> list[Entries]:
    """The items of the given columns. Numbers are binned, and a blank or `?` gives no item."""
    names = [column.name for column in columns]
    if len(set(names)) < len(names):
        find_column(names, next(name for name in names if names.count(name) > 1))
    by_column = isinstance(options.bins, Mapping)
    own_bins, common_bins = (options.bins, None) if by_column else ({}, options.bins)
    bins_of = {find_column(names, name): bins for name, bins in own_bins.items()}
    parts, binned, missing = [], [], 0
    for position, column in enumerate(columns):
        if column.holds_lists:
            part = split_cells(column, None)
        else:
            column = column.without(lambda value: value == "?")
            bins = bins_of.get(position, common_bins)
            known = column.without(is_unknown)
            if known.values and (position in bins_of or _is_numeric(known, sheet.from_file)):
                numbers = parse_numbers(column.name, known.values, options.decimal, sheet.separator)
                if position in bins_of and numbers.count(None) == len(numbers):
                    raise InputError(f"Column {column.name!r} holds no numbers to put into bins.")
                column = _binned(known, numbers, bins, options.binning, notes)
                if len(column.values) < len(known.values):
                    binned.append(column.name)
            elif sheet.from_file:
                column = merge_dates(column, options.day_first, notes)
            missing += int(np.count_nonzero(column.codes < 0))
            part = column.entries()
        parts.append(part._replace(labels=[f"{column.name}={value}" for value in part.labels]))
    if binned:
        notes.append(f"Put the numbers in {examples(binned, 20)} into bins; bins= changes them.")
    if missing:
        notes.append(f"Missing values, which give no item: {missing:,}.")
    return parts


def _binned(
    column: Column,
    numbers: Sequence[float | None],
    bins: Any,
    binning: str | None,
    notes: list[str],
) -> Column:
    """The column with each number replaced by the name of its bin."""
    amounts, names = np.array(numbers, np.float64), np.array(column.values, object)
    read = ~np.isnan(amounts)
    if read.any():
        distinct, place = np.unique(amounts[read], return_inverse=True)
        counts = np.bincount(place, column.counts()[read])
        names[read] = np.array(name_bins(distinct, counts, bins, binning), object)[place]
    if not read.all():
        notes.append(
            f"Kept {examples(names[~read])} in the numeric column {column.name!r} as text."
        )
    return column.renamed(names.tolist())


def _is_numeric(column: Column, from_file: bool) -> bool:
    """Whether nearly all values are amounts. Codes such as 007, and text in a frame, are not."""
    values = column.values[:SAMPLE_VALUES]
    texts = [value for value in values if isinstance(value, str)]
    if (texts and not from_file) or any(re.fullmatch(r"0\d+", text) for text in texts):
        return False
    if column.is_nominal or is_id_name(column.name) or _CODE_NAME.search(str(column.name)):
        return False
    return sum(map(is_number, values)) >= _NUMERIC_SHARE * len(values)
