"""Finds the partitions of a source, and opens one of them on a worker."""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from workbench.arrays import spans
from workbench.errors import InputError
from workbench.read import open_source
from workbench.read.baskets import Baskets
from workbench.read.files import read_bytes
from workbench.read.frames import arrow_columns, library_of
from workbench.read.joins import needed_columns
from workbench.read.layouts import tidy_sheet
from workbench.read.options import FILE_OPTIONS, Options
from workbench.read.sheet import Sheet
from workbench.read.spelling import examples

# A Parquet file is cut, between its row groups, into parts of about this many values.
PART_VALUES = 4_000_000
_BLANK_BYTES = 256


@dataclass(frozen=True)
class FilePart:
    """A whole file or, of a Parquet file, some row groups. `stamp` is its size and its age."""

    path: Path
    stamp: tuple[int, int]
    row_groups: range | None = None


class Opened(NamedTuple):
    """A partition's tidy columns or its baskets, with the options that its format implies."""

    name: str
    found: Sheet | Baskets
    options: Options
    notes: list[str]


def is_collection_of_dask(source: Any) -> bool:
    return "dask" in library_of(source)


def frame_parts(source: Any, options: Options) -> list[Any]:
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


def file_parts(source: Any) -> list[FilePart]:
    """The parts of a file, folder or pattern, or of a list of these."""
    named = source if isinstance(source, list | tuple) else [source]
    if not named or not all(isinstance(name, str | os.PathLike) for name in named):
        raise InputError(
            "A cluster reads a Dask DataFrame, or a folder, pattern or list of files. "
            f"Load {type(source).__name__!r} without client=."
        )
    paths = list(dict.fromkeys(path.resolve() for name in named for path in _files(name)))
    kinds = {Path(path.name.lower().removesuffix(".gz")).suffix: path.name for path in paths}
    if len(kinds) > 1 and not isinstance(source, list | tuple):
        raise InputError(
            f"The files are of several kinds, such as {examples(kinds.values())}. "
            "Give a pattern, such as 'folder/*.csv', or a list of the files."
        )
    return [part for path in paths for part in _parts(path)]


def _files(name: Any) -> list[Path]:
    """Hidden files, and those that writers leave beside the data (_SUCCESS), are passed over."""
    path = Path(name).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        inside = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
        files = [path / file for file in inside if not any(map(_is_aside, file.parts))]
    else:
        matches = map(Path, glob.glob(str(path), recursive=True))
        files = [file for file in matches if file.is_file() and not _is_aside(file.name)]
    if not files:
        raise InputError(f"No file was found at {str(name)!r:.200}.")
    return sorted(files)


def _is_aside(name: str) -> bool:
    return name.startswith((".", "_", "~$"))


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, int(status.st_mtime)


def _parts(path: Path) -> list[FilePart]:
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return [FilePart(path, _stamp(path))]
    try:
        footer = parquet.read_metadata(path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path.name}: {_damaged(error)}") from None
    groups = map(footer.row_group, range(footer.num_row_groups))
    values = [max(g.column(at).num_values for at in range(g.num_columns)) for g in groups]
    runs = spans(np.array(values), PART_VALUES) or [slice(0, 0)]
    return [FilePart(path, _stamp(path), range(run.start, run.stop)) for run in runs]


def _damaged(error: Exception) -> InputError:
    return InputError(f"The Parquet file is damaged: {str(error).splitlines()[0]}")


def open_part(part: Any, options: Options) -> Opened:
    """`part` is a `FilePart`, or a partition of a Dask collection."""
    name, notes = part.path.name if isinstance(part, FilePart) else "A partition", list[str]()
    try:
        if isinstance(part, FilePart):
            found, options = _open_file(part, options, notes)
        else:
            found, options, _ = open_source(part, options, notes)
        if isinstance(found, Sheet):
            found = tidy_sheet(found, notes)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return Opened(name, found, options, notes)


def _open_file(
    part: FilePart, options: Options, notes: list[str]
) -> tuple[Sheet | Baskets, Options]:
    if not part.path.is_file():
        raise InputError("A worker cannot find this file. All must see it at the same path.")
    # Dask reads a file again if it loses a worker, and the counts are of the first reading.
    if _stamp(part.path) != part.stamp:
        raise InputError("The file has changed since it was listed. Load the data again.")
    if part.row_groups is not None:
        options.refuse(FILE_OPTIONS, "a Parquet file")
        return _read_row_groups(part.path, part.row_groups, options), options
    if part.stamp[0] < _BLANK_BYTES and not read_bytes(part.path).strip():
        return Sheet([]), options
    return open_source(part.path, options, notes)[:2]


def _read_row_groups(path: Path, row_groups: Sequence[int], options: Options) -> Sheet:
    """With the columns that a folder's name gives, as in store=7/part-0.parquet."""
    of_folders = dict(name.split("=", 1) for name in path.parent.parts if "=" in name)
    try:
        with parquet.ParquetFile(path) as file:
            own = file.schema_arrow.names
            names = [*own, *(name for name in of_folders if name not in own)]
            needed = [names[at] for at in needed_columns(names, options)]
            table = file.read_row_groups(row_groups, [name for name in needed if name in own])
    except (pa.ArrowException, OSError) as error:
        raise _damaged(error) from None
    for name in needed:
        if name not in own:
            table = table.append_column(name, pa.repeat(of_folders[name], len(table)))
    return Sheet(arrow_columns(table), from_file=True)
