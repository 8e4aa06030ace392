"""Columns whose cells become the items `column=value`, as in the table layout."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.errors import InputError
from workbench.load_options import Bins, Options
from workbench.read.bins import name_bins
from workbench.read.dates import merge_dates
from workbench.read.names import is_id_name
from workbench.read.notes import Notes
from workbench.read.table import SAMPLE, Column, Entries, Table
from workbench.read.values import is_number, is_unknown, read_numbers


def table_items(
    table: Table, columns: Sequence[Column], options: Options, notes: Notes
) -> list[Entries]:
    """The items of the given columns. Numbers are binned, and a blank or `?` gives no item."""
    chosen, parts = Table(list(columns)), []
    if len(set(chosen.names)) < len(columns):
        raise InputError(
            f"Several columns are called {max(chosen.names, key=chosen.names.count)!r}."
        )
    if isinstance(options.bins, Mapping):
        bins_of = {chosen[name]: bins for name, bins in options.bins.items()}
        common_bins = None
    else:
        bins_of, common_bins = {}, options.bins
    for column in columns:
        bins, is_asked = bins_of.get(column, common_bins), column in bins_of
        if column.lists is None and (is_asked or _is_numeric(column, table.from_file)):
            column = _binned(column.without(is_unknown), bins, table, options, notes)
        elif table.from_file:
            column = merge_dates(column, options.day_first, notes)
        column = column if column.is_nominal else column.without(lambda value: value == "?")
        notes.add("Missing values, which give no item", np.sum(~column.filled))
        part = column.entries()
        labels = [f"{column.name}={value}" for value in part.items.values]
        parts.append(part._replace(items=replace(part.items, values=labels)))
    return parts


def _is_numeric(column: Column, from_file: bool) -> bool:
    """Whether nearly all values are amounts. Codes such as 007, and text in a frame, are not."""
    values = [value for value in column.values[:SAMPLE] if not is_unknown(value)]
    texts = [value for value in values if isinstance(value, str)]
    is_code = is_id_name(column.name) or re.search(r"(?i)(code|zip)$", str(column.name))
    if column.is_nominal or is_code or (texts and not from_file):
        return False
    has_zeros = any(re.fullmatch(r"0\d+", text) for text in texts)
    return not has_zeros and sum(map(is_number, values)) >= 0.9 * len(values) > 0


def _binned(
    column: Column, bins: Bins | None, table: Table, options: Options, notes: Notes
) -> Column:
    """The column with each number replaced by the name of its bin."""
    numbers = np.array(read_numbers(column.values, options.decimal, table.separator), np.float64)
    names, is_read = np.array(column.values, object), ~np.isnan(numbers)
    if not is_read.any() and bins is not None:
        raise InputError(f"Column {column.name!r} holds no numbers to put into bins.")
    if is_read.any():
        distinct, places = np.unique(numbers[is_read], return_inverse=True)
        counts = np.bincount(places, column.counts()[is_read])
        bin_names = name_bins(distinct, counts, bins, options.binning)
        names[is_read] = np.array(bin_names, object)[places]
    notes.add(f"Texts kept among the numbers in {column.name!r}", np.sum(~is_read), names[~is_read])
    binned = column.renamed(names.tolist())
    if len(binned.values) < len(column.values):
        notes.add("Columns whose numbers were put into bins", None, [column.name])
    return binned
