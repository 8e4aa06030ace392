"""Saving a result and reading it back without loss. docs/results.md gives the formats."""

import json
import os
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from workbench import __version__
from workbench.errors import InputError
from workbench.files import replacing
from workbench.kernels.jit import Array
from workbench.labels import label_text
from workbench.patterns import Itemsets, Origin, Result, Rows, Rules, store_csv
from workbench.patterns.store_columns import Spelling, batches, number_column, to_sets
from workbench.patterns.store_values import from_json, to_json
from workbench.transactions import Catalogue

FORMAT_VERSION = 1
_PARQUET_KEY = b"workbench"


def check_suffix(path: str | os.PathLike[str]) -> str:
    """The suffix that picks the format."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise ValueError(
            f"Cannot tell which format {path} should have: end it in .parquet or .csv."
        )
    return suffix


def save(result: Result, path: str | os.PathLike[str]) -> None:
    """Write a `.parquet` or `.csv` file. It replaces an older one only once it is complete."""
    is_csv = check_suffix(path) == ".csv"
    spelling = Spelling(result, label_text if is_csv else str)
    description = json.dumps(_describe(result, spelling), separators=(",", ":"))
    numbers = result.numbers() | result.columns
    with replacing(path) as file:
        (store_csv.write if is_csv else _write_parquet)(
            file, result, spelling, numbers, description
        )


def read_result(path: str | os.PathLike[str]) -> Result:
    """The itemsets or rules that `save` wrote. They hold all but the baskets themselves."""
    source = Path(path).expanduser()
    try:
        with source.open("rb") as file:
            is_parquet = file.read(4) == b"PAR1"
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        saved = _read_parquet(source) if is_parquet else store_csv.read(source)
        if saved is None:
            raise InputError(f"{path} is not a result that save() wrote. For baskets, use load().")
        description = json.loads(saved[0])
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {description['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade itemset-workbench to open it."
            )
        return _rebuild(description, saved[1])
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, OSError, pa.ArrowException) as error:
        raise InputError(f"{path} was cut off or changed after it was saved.") from error


def _describe(result: Result, spelling: Spelling) -> dict[str, Any]:
    origin, catalogue = result.origin, result.catalogue
    return {
        "format_version": FORMAT_VERSION,
        "written_by": f"itemset-workbench {__version__}",
        "family": origin.family,
        "parameters": {name: to_json(value) for name, value in origin.parameters.items()},
        "min_count": to_json(origin.min_count),
        "complete": bool(origin.complete),
        "n_baskets": len(catalogue),
        "n_patterns": len(result),
        "notes": catalogue.notes,
        "sides": list(result.sides),
        "columns": {name: values.dtype.name for name, values in result.columns.items()},
        "checksum": _checksum(Rows(result.sides, result.columns)),
        "labels": to_json(list(catalogue.labels)),
        "item_counts": catalogue.item_counts.tolist(),
        "names": spelling.names,
        "codes": spelling.codes,
    }


def _rebuild(description: dict[str, Any], table: Any) -> Result:
    catalogue = Catalogue(
        from_json(description["labels"]),
        np.array(description["item_counts"], np.int64).reshape(len(description["labels"])),
        description["n_baskets"],
        description["notes"],
    )
    names, codes = description["names"], np.array(description["codes"], np.int32)
    catalogue.counts_of(codes)  # Raises on a code that kernels would follow out of bounds.
    sides = {}
    for side in description["sides"]:
        chunks = table[side].chunks
        if pa.types.is_string(table[side].type):
            chunks = [store_csv.split_names(chunk, names) for chunk in chunks]
        sides[side] = to_sets(chunks, names, codes)
    columns = {
        name: np.require(table[name].cast(kind).to_numpy(), kind, ["C", "W"])
        for name, kind in description["columns"].items()
    }
    rows = Rows(sides, columns)
    if _checksum(rows) != description["checksum"]:
        raise ValueError("The rows do not match their checksum.")
    parameters = {name: from_json(value) for name, value in description["parameters"].items()}
    origin = Origin(
        description["family"],
        parameters,
        catalogue,
        description["min_count"],
        description["complete"],
    )
    return (Itemsets if "itemset" in sides else Rules).from_rows(origin, rows)


def _checksum(rows: Rows) -> int:
    """Lost or edited rows would make `expand` wrong without a sign, so they must be noticed."""
    arrays = [part for sets in rows.sides.values() for part in (sets.lengths, sets.items)]
    for values in rows.columns.values():
        # NaN has several bit patterns, and text keeps none of them.
        arrays.append(np.where(np.isnan(values), np.nan, values).astype("<f8"))
    checksum = 0
    for values in arrays:
        checksum = zlib.crc32(np.ascontiguousarray(values).data, checksum)
    return checksum


def _write_parquet(
    file: BinaryIO, result: Result, spelling: Spelling, numbers: dict[str, Array], description: str
) -> None:
    from pyarrow import parquet

    def table(rows: slice) -> Any:
        columns = [spelling.lists(sets, rows) for sets in result.sides.values()]
        columns += [number_column(values[rows]) for values in numbers.values()]
        return pa.Table.from_arrays(columns, [*result.sides, *numbers])

    # Without Arrow's own schema, every reader sees plain lists of text.
    options = {"store_schema": False, "write_statistics": False, "compression": "zstd"}
    with parquet.ParquetWriter(file, table(slice(0, 0)).schema, **options) as writer:
        for rows in batches(len(result)):
            writer.write_table(table(rows))
        writer.add_key_value_metadata({_PARQUET_KEY: description})


def _read_parquet(path: Path) -> tuple[str, Any] | None:
    from pyarrow import parquet

    metadata = parquet.read_metadata(path)
    description = (metadata.metadata or {}).get(_PARQUET_KEY)
    if description is None:
        return None
    lists = [column.path for column in metadata.schema if column.max_repetition_level]
    with parquet.ParquetFile(path, metadata=metadata, read_dictionary=lists) as file:
        groups = [file.read_row_group(group) for group in range(file.num_row_groups)]
    return description, pa.concat_tables(groups)
