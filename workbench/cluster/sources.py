"""Finds the partitions of a source, and opens one of them on a worker."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed
from pyarrow import dataset, parquet

from workbench.arrays import spans
from workbench.errors import InputError
from workbench.load_options import FILE_OPTIONS, Options, Source
from workbench.read import open_table
from workbench.read.file_formats import check_local, damaged_parquet, read_bytes, typed_file_table
from workbench.read.in_memory import arrow_table
from workbench.read.names import needed_columns
from workbench.read.notes import Notes, quoted
from workbench.read.table import Table

# A Parquet file is cut, between its row groups, into parts of about this many values.
PART_VALUES = 4_000_000
_BLANK_BYTES = 256


@dataclass(frozen=True)
class FilePart:
    """A whole file or, of a Parquet file, some row groups and the columns that its folders give.

    `stamp` is the file's size and its age.
    """

    path: Path
    stamp: tuple[int, int]
    row_groups: range | None = None
    folder_columns: dict[str, str | None] = field(default_factory=dict)


class Opened(NamedTuple):
    """A partition's table of cells."""

    name: str
    table: Table
    notes: Notes


def frame_parts(source: Source, options: Options) -> list[Delayed]:
    """The partitions of a Dask frame, series or bag, with only the columns that will be read."""
    if not hasattr(source, "repartition"):
        raise InputError("Of Dask's collections, give a DataFrame, a Series or a Bag of baskets.")
    options.refuse(FILE_OPTIONS, "data that is not a file")
    if hasattr(source, "columns") and source.index.name is None and source.ndim == 2:
        if source.index.dtype.kind in "iu":  # It only numbers the rows.
            source = source.reset_index(drop=True)
        names = list(source.columns)
        source = source[[names[at] for at in needed_columns(names, options)]]
    return list(source.to_delayed())


def file_parts(source: Source) -> list[FilePart]:
    """The parts of a file, folder or pattern, or of a list of these."""
    named = source if isinstance(source, list | tuple) else [source]
    if not named or not all(isinstance(name, str | os.PathLike) for name in named):
        raise InputError(
            "A cluster reads a Dask DataFrame, or a folder, pattern or list of files. "
            f"Load {type(source).__name__!r} without client=."
        )
    folders, groups = zip(*map(_files, named), strict=True)
    paths = list({path.resolve(): path for group in groups for path in group}.values())
    kinds = {Path(path.name.lower().removesuffix(".gz")).suffix: path.name for path in paths}
    if len(kinds) > 1 and not isinstance(source, list | tuple):
        raise InputError(
            f"The files are of several kinds, such as {quoted(kinds.values())}. "
            "Give a pattern, such as 'folder/*.csv', or a list of the files."
        )
    root = os.path.commonpath(folders)
    return [part for path in paths for part in _parts(path, path.parent.relative_to(root))]


def _files(name: str | os.PathLike[str]) -> tuple[Path, list[Path]]:
    """The folder that a name gives, and its files.

    Hidden files and folders, and those that writers leave beside the data (_SUCCESS, _temporary),
    are passed over.
    """
    check_local(name)
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if path.is_file():
        return path.parent, [path]
    if path.is_dir():
        folder, found = path, list(path.rglob("*"))
    else:
        folder = Path(*takewhile(lambda part: glob.escape(part) == part, path.parent.parts))
        found = list(map(Path, glob.glob(str(path), recursive=True)))
    files = [
        file
        for file in found
        if file.is_file()
        and not any(part.startswith((".", "_", "~$")) for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise InputError(f"No file was found at {str(name)!r:.200}.")
    return folder, sorted(files)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, int(status.st_mtime)


def _parts(path: Path, folders: Path) -> list[FilePart]:
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return [FilePart(path, _stamp(path))]
    with named_errors(path.name), damaged_parquet():
        footer = parquet.read_metadata(path)
    groups = map(footer.row_group, range(footer.num_row_groups))
    values = [max(g.column(at).num_values for at in range(g.num_columns)) for g in groups]
    runs = spans(np.array(values), PART_VALUES) or [slice(0, 0)]
    columns = _hive_columns(folders)
    return [FilePart(path, _stamp(path), range(run.start, run.stop), columns) for run in runs]


def _hive_columns(folders: Path) -> dict[str, str | None]:
    """The columns in a path such as store=7/item=whole%20milk. As text, 007 stays apart from 7."""
    names = [unquote(part.partition("=")[0]) for part in folders.parts if "=" in part]
    hive = dataset.HivePartitioning(pa.schema([(name, pa.string()) for name in names]))
    return dataset.get_partition_keys(hive.parse(f"{folders.as_posix()}/")) if names else {}


@contextmanager
def named_errors(name: str) -> Iterator[None]:
    """Say in which partition an error arose."""
    try:
        yield
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise


def open_part(part: Source, options: Options) -> Opened:
    """`part` is a `FilePart`, or a partition of a Dask collection."""
    is_file, notes = isinstance(part, FilePart), Notes()
    name = part.path.name if is_file else "A partition"
    with named_errors(name):
        table = _open_file(part, options, notes) if is_file else open_table(part, options, notes)
    return Opened(name, table, notes)


def _open_file(part: FilePart, options: Options, notes: Notes) -> Table:
    if not part.path.is_file():
        raise InputError("A worker cannot find this file. All must see it at the same path.")
    # Dask reads a file again if it loses a worker, and the counts are of the first reading.
    if _stamp(part.path) != part.stamp:
        raise InputError("The file has changed since it was listed. Load the data again.")
    if part.row_groups is not None:
        options.refuse(FILE_OPTIONS, "a Parquet file")
        table = arrow_table(_read_row_groups(part, part.row_groups, options))
        return open_table(typed_file_table(table, notes), options, notes)
    if part.stamp[0] < _BLANK_BYTES and not read_bytes(part.path, options).strip():
        return Table([])
    return open_table(part.path, options, notes)


def _read_row_groups(part: FilePart, row_groups: Sequence[int], options: Options) -> pa.Table:
    with damaged_parquet(), parquet.ParquetFile(part.path) as file:
        own = file.schema_arrow.names
        names = [*own, *(name for name in part.folder_columns if name not in own)]
        needed = [names[at] for at in needed_columns(names, options)]
        table = file.read_row_groups(row_groups, [name for name in needed if name in own])
    for name in needed:
        if name not in own:
            value = pa.scalar(part.folder_columns[name], pa.string())
            table = table.append_column(name, pa.repeat(value, len(table)))
    return table
