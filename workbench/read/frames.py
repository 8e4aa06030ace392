"""pandas, Polars, Arrow, NumPy and SciPy objects, and records."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.arrays import offsets
from workbench.errors import InputError
from workbench.read.baskets import Baskets, FlatLists
from workbench.read.lists import is_collection, is_missing, plain_values
from workbench.read.options import COLUMN_OPTIONS, Options
from workbench.read.sheet import Column, Sheet
from workbench.threads import parallel_map


def library_of(source: Any) -> set[str]:
    """The packages that define an object's class and its bases, found without importing any."""
    return {kind.__module__.partition(".")[0] for kind in type(source).__mro__}


def is_series(source: Any) -> bool:
    return "pandas" in library_of(source) and hasattr(source, "iloc") and source.ndim == 1


def frame_sheet(source: Any) -> Sheet | None:
    """The columns of a frame or a series, or None if `source` is neither."""
    libraries = library_of(source)
    if "pandas" in libraries and hasattr(source, "iloc"):
        return _pandas_sheet(
            source.to_frame(source.name or "items") if source.ndim == 1 else source
        )
    if "polars" in libraries:
        source = source.collect() if hasattr(source, "collect") else source
        source = source.to_arrow()
    elif "pyarrow" not in libraries and not hasattr(source, "__arrow_c_stream__"):
        return None
    import pyarrow as pa

    is_array = isinstance(source, pa.Array | pa.ChunkedArray)
    return Sheet(arrow_columns(pa.table({"items": source} if is_array else source)))


def arrow_columns(table: Any) -> list[Column]:
    """The columns of an Arrow table. Those that pandas stored as its index are marked so."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    named = zip(table.column_names, table.columns, strict=True)
    columns = parallel_map(lambda pair: _arrow_column(*pair), named, None, "Reading")
    return [replace(column, is_index=column.name in index) for column in columns]


def _arrow_column(name: Any, cells: Any) -> Column:
    import pyarrow as pa
    from pyarrow import compute

    if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
        items = _arrow_column(name, compute.list_flatten(cells))
        if not items.holds_lists and items.codes.min(initial=0) >= 0:
            sizes = compute.list_value_length(cells).fill_null(0).to_numpy()
            lists = Baskets(offsets(sizes), items.codes.astype(np.int32), items.values)
            codes = np.where(cells.is_valid().to_numpy(), np.arange(len(cells), dtype=np.int32), -1)
            return Column(name, codes, FlatLists(lists), holds_lists=True)
    if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type) or not len(cells):
        return Column.of(name, cells.to_pylist())
    encoded = cells.dictionary_encode().combine_chunks()
    values = encoded.dictionary.to_pylist()
    column = Column(name, encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy(), values)
    if encoded.dictionary.null_count or pa.types.is_floating(encoded.dictionary.type):
        column = column.keep(~column.where(is_missing), blank_rest=True)
    # A column of categories may list some that no row holds.
    return column.keep(slice(None)) if pa.types.is_dictionary(cells.type) else column


def _pandas_sheet(frame: Any) -> Sheet:
    import pandas as pd

    columns = [_pandas_column(name, cells) for name, cells in frame.items()]
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        levels = [frame.index.get_level_values(n) for n in range(frame.index.nlevels)]
        taken = {None, *frame.columns}
        index = [_pandas_column("index" if v.name in taken else v.name, v) for v in levels]
        columns = [replace(column, is_index=True) for column in index] + columns
    return Sheet(columns)


def _pandas_column(name: Any, cells: Any) -> Column:
    if cells.dtype == np.bool_:
        flags = Column(name, cells.to_numpy().view(np.int8), [False, True])
        return flags if 0 < np.count_nonzero(flags.codes) < len(cells) else flags.keep(slice(None))
    try:
        codes, distinct = cells.factorize()
    except (TypeError, NotImplementedError):  # Lists cannot be hashed.
        return Column.of(name, cells.tolist())
    values = plain_values(distinct.tolist())
    holds_lists = cells.dtype == object and any(map(is_collection, values))
    return Column(name, codes.astype(np.int32), values, holds_lists=holds_lists)


def record_sheet(records: Sequence[Any]) -> Sheet:
    """A column for each key of the records."""
    if strays := [record for record in records if not isinstance(record, Mapping)]:
        raise InputError(f"{strays[0]!r:.60} is not a record of named values, as the first is.")
    names = dict.fromkeys(name for record in records for name in record)
    return Sheet([Column.of(name, (record.get(name) for record in records)) for name in names])


def column_sheet(columns: Mapping[Any, Any]) -> Sheet:
    if not all(map(is_collection, columns.values())) or len(set(map(len, columns.values()))) > 1:
        raise InputError("In a dict of columns, every column must be a list of the same length.")
    return Sheet([Column.of(name, cells) for name, cells in columns.items()])


def row_sheet(rows: Sequence[Any]) -> Sheet:
    """A column for each position in the rows, numbered from 0."""
    if not all(map(is_collection, rows)) or len(set(map(len, rows))) > 1:
        raise InputError("For this layout, every row must be a list or tuple of the same length.")
    return Sheet([Column.of(at, cells) for at, cells in enumerate(zip(*rows, strict=True))])


def array_sheet(array: Any, options: Options) -> Sheet:
    """The columns of a NumPy array, named by `labels` or numbered from 0."""
    import pandas as pd

    names = None if array.dtype.names else _labels(options, array.shape[1])
    return _pandas_sheet(pd.DataFrame(np.asarray(array), columns=names))


def read_sparse(matrix: Any, options: Options, notes: list[str]) -> Baskets:
    """A SciPy matrix with a row for each basket, which holds the items whose value is above 0."""
    options.refuse(COLUMN_OPTIONS, "a sparse matrix")
    options.require_layout(["onehot"], "a sparse matrix")
    if matrix.ndim != 2:
        raise InputError("A sparse matrix needs a row for each basket and a column for each item.")
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    if dropped := np.count_nonzero(~(rows.data >= 0)):
        notes.append(f"Negative or missing values counted as absences: {dropped:,}.")
    rows.data = rows.data > 0
    rows.eliminate_zeros()
    return Baskets(rows.indptr, rows.indices, _labels(options, rows.shape[1]))


def _labels(options: Options, n_columns: int) -> list[Any]:
    given = range(n_columns) if options.labels is None else options.labels
    labels = given.tolist() if hasattr(given, "tolist") else list(given)
    if not len(labels) == len(set(labels)) == n_columns:
        raise ValueError(f"labels must give each of the {n_columns:,} columns a name of its own.")
    return labels
