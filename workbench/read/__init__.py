"""Files, frames and Python collections, read as `Transactions`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.read.baskets import Baskets
from workbench.read.files import may_be_fimi, parse_file, read_bytes
from workbench.read.fimi import read_numbers
from workbench.read.frames import (
    array_sheet,
    column_sheet,
    frame_sheet,
    is_series,
    library_of,
    read_sparse,
    record_sheet,
    row_sheet,
)
from workbench.read.header import names_columns
from workbench.read.joins import add_attributes, apply_lookup
from workbench.read.layouts import check_no_surplus, read_sheet, tidy_sheet
from workbench.read.lists import read_lists
from workbench.read.options import COLUMN_OPTIONS, FILE_OPTIONS, Options
from workbench.read.sheet import Sheet
from workbench.read.spelling import clean_labels
from workbench.transactions import Transactions


def read_source(source: Any, **options: Any) -> Transactions:
    """The baskets of a source that this process reads whole."""
    asked = Options.of(options)
    if isinstance(source, Transactions) and not asked.given("lookup", "join"):
        _check_unused(asked, "data that is already loaded")
        return source
    notes: list[str] = list(source.notes) if isinstance(source, Transactions) else []
    found, asked, needs_cleaning = open_source(source, asked, notes)
    sheet, owner = Sheet([]), np.empty(0, np.int32)
    if isinstance(found, Sheet):
        sheet = tidy_sheet(found, notes)
        if sheet.from_file and not len(sheet):
            raise InputError("The file names its columns, but holds no data.")
        found, owner = read_sheet(sheet, asked, notes)
    elif asked.layout is None:
        check_not_flags(found)
    if needs_cleaning:
        found = clean_labels(found, asked.exact_labels, notes)
    if asked.lookup is not None:
        found = apply_lookup(found, side_table(asked.lookup, "lookup", asked), asked, notes)
    if asked.given("attributes", "join"):
        table = None if asked.join is None else side_table(asked.join, "join", asked)
        found = add_attributes(found, sheet, owner, table, asked, notes)
    db = Transactions(found.indptr, found.indices, found.labels, ids=found.ids, notes=notes)
    if repeats := len(found.indices) - len(db.indices):
        db.notes.append(f"Repeats of an item within a basket, counted once: {repeats:,}.")
    return db


def open_source(
    source: Any, options: Options, notes: list[str]
) -> tuple[Sheet | Baskets, Options, bool]:
    """The columns or baskets, the options to read them with, and whether to clean the labels."""
    if not isinstance(source, str | os.PathLike):
        options.refuse(FILE_OPTIONS, "data that is not a file")
        return _open_object(source, options, notes), options, False
    options.refuse(["labels"], "a file")
    data = read_bytes(Path(source))
    if may_be_fimi(options) and (numbers := read_numbers(data)) is not None:
        _check_unused(options, "a FIMI file")
        return numbers, options, False
    found, implied = parse_file(Path(source), data, options, notes)
    if isinstance(found, Baskets) and implied is None:
        _check_unused(options, "a file of plain baskets")
    return found, replace(options, layout=options.layout or implied), True


def _open_object(source: Any, options: Options, notes: list[str]) -> Sheet | Baskets:
    if "scipy" in library_of(source) and hasattr(source, "tocsr"):
        return read_sparse(source, options, notes)
    if isinstance(source, np.ndarray) and (source.ndim == 2 or source.dtype.names):
        return array_sheet(source, options)
    options.refuse(["labels"], "data that is not a matrix")
    if (sheet := frame_sheet(source)) is not None:
        return sheet
    if isinstance(source, Transactions):
        found = Baskets(source.indptr.copy(), source.indices.copy(), source.labels, source.ids)
    elif isinstance(source, Mapping):
        if options.layout not in (None, "baskets") or names_columns(list(source), options):
            return column_sheet(source)
        found = replace(read_lists(source.values()), ids=list(source))
    elif (
        isinstance(source, Iterable)
        and not isinstance(source, bytes)
        and not hasattr(source, "read")
    ):
        rows = source if type(source) is list else list(source)
        if rows and isinstance(rows[0], Mapping):
            return record_sheet(rows)
        if options.layout not in (None, "baskets"):
            return row_sheet(rows)
        found = read_lists(rows)
    else:
        raise InputError(
            f"Cannot read baskets from {type(source).__name__!r}. "
            "Give a path, a list of baskets, a data frame or a matrix."
        )
    _check_unused(options, "a collection of baskets")
    return found


def check_not_flags(baskets: Baskets) -> None:
    """Equal rows of true and false, or of 0 and 1 in a file, are more likely one-hot than items."""
    if len(baskets.labels) != 2 or len(baskets) < 2:
        return
    sizes = np.diff(baskets.indptr)
    flags = {repr(label) for label in baskets.labels} in ({"True", "False"}, {"'0'", "'1'"})
    if flags and sizes.min() == sizes.max() > 2:
        raise InputError(
            "Every row has the same number of flags. Give layout='onehot' if each column is an "
            "item, or layout='baskets' if the flags themselves are the items."
        )


def _check_unused(options: Options, kind: str) -> None:
    """Refuse the options that need columns, where the source has none."""
    options.require_layout(["baskets"], kind)
    options.refuse(COLUMN_OPTIONS, kind)
    if options.join is None:
        options.refuse(["attributes", "bins", "binning"], f"{kind} without join=")


def side_table(source: Any, option: str, options: Options) -> Sheet:
    """The table given as `lookup` or `join`."""
    found: Sheet | Baskets | None
    if isinstance(source, str | os.PathLike):
        named = options.given("lookup_key", "lookup_label") if option == "lookup" else ["on"]
        header = True if named else None
        own = Options(layout="long", header=header)
        found = parse_file(Path(source), read_bytes(Path(source)), own, [])[0]
    elif option == "lookup" and (isinstance(source, Mapping) or is_series(source)):
        found = row_sheet(list(source.items()))
    else:
        found = frame_sheet(source)
    if not isinstance(found, Sheet):
        raise InputError(f"{option}= must be a table: a data frame, or a file with columns.")
    table = tidy_sheet(found, [])
    check_no_surplus(table)
    return table
