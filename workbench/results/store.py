"""Saves a result without loss. docs/results.md gives the formats."""

import json
import os
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from workbench import __version__
from workbench.arrays import Array
from workbench.files import replacing
from workbench.labels import label_text
from workbench.patterns import Patterns, Rows
from workbench.results import store_csv
from workbench.results.store_columns import Spelling, batches, number_column
from workbench.results.store_values import to_json

FORMAT_VERSION = 2
PARQUET_KEY = b"workbench"


def check_suffix(path: str | os.PathLike[str]) -> str:
    """The suffix that picks the format."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise ValueError(
            f"Cannot tell which format {path} should have: end it in .parquet or .csv."
        )
    return suffix


def save(result: Patterns, path: str | os.PathLike[str]) -> None:
    """Write a `.parquet` or `.csv` file. It replaces an older one only once it is complete."""
    is_csv = check_suffix(path) == ".csv"
    spelling = Spelling(result, label_text if is_csv else str)
    description = json.dumps(_describe(result, spelling), separators=(",", ":"))
    numbers = result.numbers() | result.columns
    with replacing(path) as file:
        (store_csv.write if is_csv else _write_parquet)(
            file, result, spelling, numbers, description
        )


def _describe(result: Patterns, spelling: Spelling) -> dict[str, Any]:
    origin, catalogue = result.origin, result.catalogue
    description = {
        "format_version": FORMAT_VERSION,
        "written_by": f"itemset-workbench {__version__}",
        "family": origin.family,
        "parameters": {name: to_json(value) for name, value in origin.parameters.items()},
        "min_count": to_json(origin.min_count),
        "complete": bool(origin.complete),
        "ranked_by": origin.ranked_by,
        "summary": {name: to_json(value) for name, value in origin.summary.items()},
        "evaluated": origin.evaluated,
        "strata": origin.strata,
        "n_baskets": len(catalogue),
        "n_patterns": len(result),
        "notes": catalogue.notes,
        "sides": list(result.sides),
        "columns": {name: values.dtype.name for name, values in result.columns.items()},
        "checksum": checksum_of(Rows(result.sides, result.columns)),
        "labels": to_json(list(catalogue.labels)),
        "item_counts": catalogue.item_counts.tolist(),
        "names": spelling.names,
        "codes": spelling.codes,
    }
    return description | {"description_checksum": description_checksum(description)}


def description_checksum(description: dict[str, Any]) -> int:
    """Covers the labels, counts and parameters, which the checksum of the rows does not."""
    covered = {key: value for key, value in description.items() if key != "description_checksum"}
    return zlib.crc32(json.dumps(covered, sort_keys=True).encode())


def checksum_of(rows: Rows) -> int:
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
    file: BinaryIO,
    result: Patterns,
    spelling: Spelling,
    numbers: dict[str, Array],
    description: str,
) -> None:
    from pyarrow import parquet

    def table(rows: slice) -> pa.Table:
        columns = [spelling.lists(sets, rows) for sets in result.sides.values()]
        columns += [number_column(values[rows]) for values in numbers.values()]
        return pa.Table.from_arrays(columns, [*result.sides, *numbers])

    # Without Arrow's own schema, every reader sees plain lists of text.
    options = {"store_schema": False, "write_statistics": False, "compression": "zstd"}
    with parquet.ParquetWriter(file, table(slice(0, 0)).schema, **options) as writer:
        for rows in batches(len(result)):
            writer.write_table(table(rows))
        writer.add_key_value_metadata({PARQUET_KEY: description})
