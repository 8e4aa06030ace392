"""Files, frames and Python collections, read as `Transactions`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from glob import iglob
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
from workbench.transactions import Catalogue, Transactions


def load(source: Any, *, client: Any = None, **options: Any) -> Any:
    """Read baskets. `notes` on the result says all that was assumed, merged or dropped.

    `source` is a path (CSV, TSV, Excel, Parquet, JSON Lines, FIMI, SPMF or ARFF, gzipped or not),
    a collection of baskets, a pandas, Polars or Arrow table, or a NumPy or SciPy matrix.

    Shape
        layout: "baskets", "long", "onehot" or "table". Inferred where there is no doubt.
        basket: the column, or columns, whose values name a basket.
        item: the column of items. item_separator: what parts several items in one cell.
        quantity: lines at or below 0 in this column are dropped. False keeps every line.
        columns, ignore: the columns that give items, or those that do not.
        labels: the names of a matrix's columns.
    Items
        exact_labels: keep apart labels from a file that differ only in case.
        lookup: a dict, frame or file that names items or rolls them up.
        lookup_key, lookup_label: its columns of items and of new names.
        attributes: columns to add to each basket as `column=value`.
        join, on, join_key: a frame or file that holds those columns, the column to join it
            on, and its own name for that column if it differs.
        bins: a count, a list of edges, or a dict of either by column.
        binning: "quantile" (the default) or "width".
    Files
        separator, header, skip_rows, sheet, encoding, decimal, day_first: for when the file
        leaves one of them in doubt.
    Clusters
        A Dask DataFrame, or a folder, pattern or list of files, is read on the workers of a Dask
        cluster, and gives a `cluster.Partitioned` in place of `Transactions`.
        client: the Dask client, if not the current one.
        whole_baskets: no basket spans partitions, so they need no shuffle.

    >>> load([["tea", "jam"], ["tea"], []]).to_lists()
    [['jam', 'tea'], ['tea'], []]
    """
    if client is not None or _is_partitioned(source):
        from workbench import cluster

        return cluster.load(source, client=client, **options)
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


def _is_partitioned(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        name = os.path.expanduser(source)
        return os.path.isdir(name) or (
            not os.path.exists(name) and any(iglob(name, recursive=True))
        )
    if isinstance(source, list | tuple) and source and isinstance(source[0], str | os.PathLike):
        return any(iglob(os.path.expanduser(source[0]))) or os.path.exists(source[0])
    is_on_cluster = isinstance(source, Catalogue) and hasattr(source, "n_partitions")
    return is_on_cluster or "dask" in library_of(source)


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
