"""Results as CSV: a header, then one row for each pattern."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from workbench.arrays import Array
from workbench.patterns import Patterns
from workbench.results.store_columns import (
    Spelling,
    batches,
    concatenated,
    number_column,
    text_column,
)

_DESCRIPTION = "workbench_description"
_CELL_LENGTH = 30_000  # A spreadsheet cuts a cell at 32,767 characters.
_PART = re.compile(r"part (\d+): (.*)")
_NAME = re.compile(r'(?:^|, )(¬?(?:"[^"]*")*[^,]*)')


def write_table(
    file: BinaryIO,
    result: Patterns,
    spelling: Spelling,
    numbers: dict[str, Array],
    extra: Sequence[Sequence[str]] = (),
) -> None:
    """The header and the patterns. Each of `extra` is a last column that starts with its texts."""
    extra_names = [_DESCRIPTION + (f"_{at + 1}" if at else "") for at in range(len(extra))]
    names = [*result.sides, *numbers, *extra_names]
    file.write(",".join(names).encode() + b"\n")
    for rows in batches(len(result)):
        # The opening brace also keeps a spreadsheet from taking a label for a formula or a date.
        columns = [
            concatenated("{", spelling.joined(sets, rows, ", "), "}")
            for sets in result.sides.values()
        ]
        columns += [number_column(values[rows]) for values in numbers.values()]
        height = max([len(columns[0]), *(len(texts) for texts in extra if not rows.start)])
        columns += [text_column(texts[rows.start :][:height]) for texts in extra]
        padded = [pa.concat_arrays([c, pa.nulls(height - len(c), c.type)]) for c in columns]
        table = pa.Table.from_arrays(padded, names)
        csv.write_csv(table, file, csv.WriteOptions(include_header=False))


def write(
    file: BinaryIO,
    result: Patterns,
    spelling: Spelling,
    numbers: dict[str, Array],
    description: str,
) -> None:
    """The table, with the description in cells to its right, so that every row is a pattern."""
    if not all(map(str.isascii, spelling.names)):
        file.write(BOM_UTF8)  # Without it Excel does not read UTF-8.
    starts = range(0, len(description), _CELL_LENGTH)
    parts = [f"part {n}: {description[at : at + _CELL_LENGTH]}" for n, at in enumerate(starts, 1)]
    height = max(next(batches(len(result))).stop, 1)
    extra = [parts[at : at + height] for at in range(0, len(parts), height)]
    write_table(file, result, spelling, numbers, extra)


def read(path: Path) -> tuple[str, pa.Table] | None:
    """The description and the table, or None if the file is not a saved result."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        names = file.readline(1 << 20).rstrip("\n").split(",")
    described = [name for name in names if name.startswith(_DESCRIPTION)]
    if not described:
        return None
    table = csv.read_csv(
        path,
        csv.ReadOptions(block_size=(1 << 22) + 2 * _CELL_LENGTH * len(described)),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    cells = [cell for name in described for cell in table[name].drop_null().to_pylist()]
    parts = sorted((int(part[1]), part[2]) for part in map(_PART.fullmatch, cells) if part)
    patterns = table.drop_columns(described).filter(table[names[0]].is_valid())
    return "".join(text for _, text in parts), patterns


def split_names(cells: pa.Array, names: Sequence[str]) -> pa.Array:
    """Lists of names from cells such as `{jam, "salt, sea"}`."""
    inner = pc.utf8_slice_codeunits(cells, 1, -1)
    if any(", " in name for name in names):
        return pa.array(map(_NAME.findall, inner.to_pylist()), pa.list_(pa.string()))
    return pc.split_pattern(inner, ", ")
