"""Python collections, frames, matrices and database cursors, as tables."""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from uuid import UUID

import numpy as np

from workbench.arrays import offsets
from workbench.errors import InputError
from workbench.kernels.objects import INTERPRETER, number_items
from workbench.labels import Not
from workbench.load_options import Name, Options, Source
from workbench.read.names import holds_names
from workbench.read.notes import Notes
from workbench.read.table import Cell, Column, Lists, Table
from workbench.threads import parallel_map
from workbench.transactions import Transactions

_CACHE_ROWS = 1 << 16


def library_of(source: Source) -> set[str]:
    """The packages that define an object's class and its bases, found without importing any."""
    return {kind.__module__.partition(".")[0] for kind in type(source).__mro__}


def rereadable(source: Source) -> Source:
    """A cursor as its table, and a generator as a list, since suggestions read them again."""
    if hasattr(source, "fetchall"):
        if described := getattr(source, "description", None):
            names = [column[0] for column in described]
        else:  # SQLAlchemy's results have keys instead.
            names = list(source.keys()) if hasattr(source, "keys") else []
        return _row_table(source.fetchall(), names)
    return list(source) if isinstance(source, Iterator) and not hasattr(source, "read") else source


def object_table(source: Source, options: Options, notes: Notes) -> Table:
    """The table of any source but a file."""
    if isinstance(source, Table):
        return source
    libraries = library_of(source)
    if "scipy" in libraries and hasattr(source, "tocsr"):
        return _sparse_table(source, options, notes)
    if isinstance(source, np.ndarray) and (source.ndim == 2 or source.dtype.names):
        import pandas as pd

        names = None if source.dtype.names else _matrix_labels(options, source.shape[1])
        return _pandas_table(pd.DataFrame(np.asarray(source), columns=names))
    options.refuse(["labels"], "data that is not a matrix")
    if "pandas" in libraries and hasattr(source, "iloc"):
        frame = source if source.ndim == 2 else source.to_frame(source.name or "items")
        return _pandas_table(frame)
    if "polars" in libraries:
        return arrow_table((source.collect() if hasattr(source, "collect") else source).to_arrow())
    if "pyarrow" in libraries or hasattr(source, "__arrow_c_stream__"):
        return arrow_table(source)
    if isinstance(source, Transactions):
        lists = Lists(source.indptr, Column(None, source.indices, source.labels), source.values)
        details = _pandas_table(source.details).columns if options.keep else []
        ids = Column("id", np.arange(len(source)), list(source.ids))
        return _basket_table(lists, [ids, *details])
    if isinstance(source, Mapping):
        return _mapping_table(source, options)
    if not isinstance(source, Iterable) or isinstance(source, bytes) or hasattr(source, "read"):
        raise InputError(
            f"Cannot read baskets from {type(source).__name__!r}. "
            "Give a path, a list of baskets, a data frame or a matrix."
        )
    rows = source if type(source) is list else list(source)
    if rows and _is_record(rows[0]):
        return _record_table(rows)
    if options.layout in (None, "baskets") and not options.named_columns:
        return _basket_table(read_lists(rows), [])
    return _row_table(rows, range(len(rows[0]) if rows and is_collection(rows[0]) else 0))


def is_collection(value: Cell) -> bool:
    return not isinstance(value, str | bytes) and isinstance(value, Collection)


def read_lists(baskets: list[Cell]) -> Lists:
    """Each member of `baskets` is a collection of items, which are taken as they are."""
    if (found := _read_plain_lists(baskets)) is not None:
        return found
    for row, basket in enumerate(baskets):
        if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
            raise InputError(
                f"Basket {row} holds {basket!r:.60}, not a collection of items. "
                "Give a list of baskets, such as [['tea', 'jam'], ['tea']]."
            )
    baskets = [row.tolist() if hasattr(row, "tolist") else list(row) for row in baskets]
    if (found := _read_plain_lists(baskets)) is not None:
        return found
    for row, basket in enumerate(baskets):
        for item in basket:
            if item.__hash__ is None or isinstance(item, Not) or _plain(item) is None:
                raise InputError(
                    f"Basket {row} holds {item!r:.60}, which cannot be an item. An item is "
                    "a hashable value, such as text or a number, and is not missing or negated."
                )
    found = Lists.of(baskets)
    return replace(found, items=replace(found.items, values=list(map(_plain, found.items.values))))


def _read_plain_lists(baskets: list[Cell]) -> Lists | None:
    """Lists and tuples of ints and strs, or None for anything else."""
    if not getattr(sys, "_is_gil_enabled", lambda: True)():
        return None
    try:
        codes = np.empty(sum(map(len, baskets)), np.int32)
    except TypeError:
        return None
    indptr = np.zeros(len(baskets) + 1, np.int64)
    cache = np.zeros((min(_CACHE_ROWS, 1 << len(codes).bit_length()), 2), np.int64)
    code_of: dict[Cell, int] = {}
    is_plain = number_items(id(baskets), id(code_of), INTERPRETER, cache, indptr, codes)
    return Lists(indptr, Column(None, codes, list(code_of))) if is_plain else None


def _plain(value: Cell) -> Cell:
    """The Python value that a NumPy value or a UUID stands for, or None for a missing one."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if type(value).__name__ == "NAType" or value != value:
        return None
    return str(value) if isinstance(value, UUID) else value


def _object_column(name: Name, cells: Sequence[Cell]) -> Column:
    if not any(map(is_collection, cells)):
        return _without_missing(Column.of(name, cells))
    filled = [is_collection(cell) or _plain(cell) is not None for cell in cells]
    rows = [c if is_collection(c) else [c] * kept for c, kept in zip(cells, filled, strict=True)]
    try:
        return read_lists(rows).as_column(name, np.array(filled))
    except InputError:  # Nested records matter only if they are asked for as items.
        return replace(Column.of(name, map(repr, cells)), is_nested=True)


def _without_missing(column: Column) -> Column:
    if set(map(type, column.values)) <= {str, int, bool} and "" not in column.values:
        return column
    column = replace(column, values=list(map(_plain, column.values)))
    return column.renamed([value if value != "" else None for value in column.values] + [None])


def _basket_table(baskets: Lists, columns: list[Column]) -> Table:
    """A table of ready baskets. Its first column, if it has one, holds their ids."""
    columns[:1] = [replace(column, is_index=True) for column in columns[:1]]
    return Table(columns, baskets.as_column("items"), has_header=False, layout="baskets")


def _mapping_table(source: Mapping[Cell, Cell], options: Options) -> Table:
    """A dict of baskets by id or, if its keys or its repeats show it to be one, of columns."""
    names, cells = list(source), list(source.values())
    is_even = all(map(is_collection, cells)) and len(set(map(len, cells))) == 1
    is_named = is_even and holds_names(names, options)
    if options.layout == "baskets" or not (is_named or options.layout or options.named_columns):
        baskets = read_lists(cells)
        repeats = is_even and 2 * sum(len(set(row)) < len(row) for row in cells) > len(cells)
        if options.layout or not repeats:
            return _basket_table(baskets, [Column.of("id", names)])
    if not is_even:
        raise InputError("In a dict of columns, every column must be a list of the same length.")
    if all(isinstance(column, Mapping) for column in cells):  # As pandas writes a frame: by row id.
        cells = [list(map(column.get, cells[0])) for column in cells]
    return Table(list(map(_object_column, names, map(list, cells))))


def _is_record(row: Cell) -> bool:
    """Whether a row has named values, as a dict, a named tuple and a database's row have."""
    return (hasattr(row, "keys") or hasattr(row, "_fields")) and not hasattr(row, "iloc")


def _record_table(rows: Sequence[Cell]) -> Table:
    if strays := [row for row in rows if not _is_record(row)]:
        raise InputError(f"{strays[0]!r:.60} is not a record of named values, as the first is.")
    records = [row._asdict() if hasattr(row, "_fields") else dict(row) for row in rows]
    names = dict.fromkeys(name for record in records for name in record)
    return Table([_object_column(name, [row.get(name) for row in records]) for name in names])


def _row_table(rows: Sequence[Cell], names: Sequence[Name]) -> Table:
    if not all(is_collection(row) and len(row) == len(names) for row in rows):
        raise InputError("For this layout, every row must be a list or tuple of the same length.")
    return Table(list(map(_object_column, names, zip(*rows, strict=True))))


def arrow_table(source: Source) -> Table:
    """An Arrow table or array. The columns that pandas stored as its index are marked so."""
    import pyarrow as pa

    is_one_column = isinstance(source, pa.Array | pa.ChunkedArray)
    table = pa.table({"items": source} if is_one_column else source)
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    named = zip(table.column_names, table.columns, strict=True)
    columns = parallel_map(lambda pair: _arrow_column(*pair), named, None, "Reading")
    return Table([replace(column, is_index=column.name in index) for column in columns])


def _arrow_column(name: Name, cells: Source) -> Column:
    import pyarrow as pa
    from pyarrow import compute

    if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
        items = _arrow_column(name, compute.list_flatten(cells))
        if items.lists is None and items.filled.all() and not items.is_nested:
            sizes = compute.list_value_length(cells).fill_null(0).to_numpy()
            return Lists(offsets(sizes), items).as_column(name, cells.is_valid().to_numpy())
    try:
        encoded = cells.dictionary_encode().combine_chunks()
    except pa.ArrowException:  # Arrow cannot hash nested values or UUIDs.
        return _object_column(name, cells.to_pylist())
    codes = encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
    # A column of categories may list some that no row holds.
    return _without_missing(Column(name, codes, encoded.dictionary.to_pylist()).take(slice(None)))


def _pandas_table(frame: Source) -> Table:
    import pandas as pd

    index = []
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
            name = "index" if level.name in (None, *frame.columns) else level.name
            index.append(replace(_pandas_column(name, level), is_index=True))
    return Table([*index, *(_pandas_column(name, cells) for name, cells in frame.items())])


def _pandas_column(name: Name, cells: Source) -> Column:
    if cells.dtype == np.bool_:
        return Column(name, cells.to_numpy().view(np.int8), [False, True])
    try:
        codes, distinct = cells.factorize()
    except (TypeError, NotImplementedError):  # Lists cannot be hashed.
        return _object_column(name, cells.tolist())
    if cells.dtype == object and any(map(is_collection, distinct)):
        return _object_column(name, cells.tolist())
    return _without_missing(Column(name, codes.astype(np.int32), distinct.tolist()))


def _sparse_table(matrix: Source, options: Options, notes: Notes) -> Table:
    """A SciPy matrix with a row for each basket, which holds the items whose value is above 0."""
    if matrix.ndim != 2 or options.layout not in (None, "onehot"):
        raise InputError("A sparse matrix needs a row for each basket and a column for each item.")
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    notes.add("Negative or missing values counted as absences", np.sum(~(rows.data >= 0)))
    rows.data = rows.data > 0
    rows.eliminate_zeros()
    items = Column(None, rows.indices, _matrix_labels(options, rows.shape[1]))
    return _basket_table(Lists(rows.indptr, items), [])


def _matrix_labels(options: Options, n_columns: int) -> list[Cell]:
    labels = list(map(_plain, range(n_columns) if options.labels is None else options.labels))
    if not len(labels) == len(set(labels)) == n_columns:
        raise ValueError(f"labels must give each of the {n_columns:,} columns a name of its own.")
    return labels
