"""Reads back a result that `save` wrote."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.catalogue import Catalogue
from workbench.errors import InputError
from workbench.patterns import Origin, Rows
from workbench.results import Itemsets, Result, Rules, store_csv
from workbench.results.store import FORMAT_VERSION, PARQUET_KEY, checksum_of, description_checksum
from workbench.results.store_columns import to_sets
from workbench.results.store_values import from_json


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
        if description["format_version"] == 1:
            description = _from_version_1(description)
        elif description["description_checksum"] != description_checksum(description):
            raise ValueError("The description does not match its checksum.")
        return _rebuild(description, saved[1])
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, OSError, pa.ArrowException) as error:
        raise InputError(f"{path} was cut off or changed after it was saved.") from error


def _from_version_1(description: dict[str, Any]) -> dict[str, Any]:
    usual_order = "level" if "level" in description["columns"] else "count"
    ranked_by = description["parameters"].get("by", usual_order)
    return description | {"ranked_by": ranked_by, "summary": {}, "evaluated": False, "strata": {}}


def _rebuild(description: dict[str, Any], table: pa.Table) -> Result:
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
    if checksum_of(rows) != description["checksum"]:
        raise ValueError("The rows do not match their checksum.")
    parameters = {name: from_json(value) for name, value in description["parameters"].items()}
    origin = Origin(
        description["family"],
        parameters,
        catalogue,
        description["min_count"],
        description["complete"],
        ranked_by=description["ranked_by"],
        summary={name: from_json(value) for name, value in description["summary"].items()},
        evaluated=description["evaluated"],
        strata=description["strata"],
    )
    return (Itemsets if "itemset" in sides else Rules).from_rows(origin, rows)


def _read_parquet(path: Path) -> tuple[str, pa.Table] | None:
    from pyarrow import parquet

    metadata = parquet.read_metadata(path)
    description = (metadata.metadata or {}).get(PARQUET_KEY)
    if description is None:
        return None
    lists = [column.path for column in metadata.schema if column.max_repetition_level]
    with parquet.ParquetFile(path, metadata=metadata, read_dictionary=lists) as file:
        groups = [file.read_row_group(group) for group in range(file.num_row_groups)]
    return description, pa.concat_tables(groups)
