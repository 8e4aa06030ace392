"""Opens a file, works out its format, and hands it to that format's parser."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from isal import igzip, isal_zlib

from workbench.errors import InputError
from workbench.load_options import FILE_OPTIONS, Options
from workbench.read.arff import arff_table
from workbench.read.excel import workbook_table
from workbench.read.fimi import number_table, rows_of_numbers
from workbench.read.grid import grid_table
from workbench.read.in_memory import arrow_table, object_table
from workbench.read.names import needed_columns
from workbench.read.notes import Notes
from workbench.read.plain_text import first_lines, plain_text
from workbench.read.separators import delimited_table, parse
from workbench.read.spelling import trimmed
from workbench.read.splitting import are_written_lists
from workbench.read.table import Table

_GRID_OPTIONS = ("separator", "header", "skip_rows", "skip_footer")
_DECLARED_SEPARATOR = re.compile(rb'(?i)"?sep=(.)"?\1*(?=[\r\n])')  # As Excel reads it.
_JSON_START = re.compile(r'\{\s*"[^"]*"\s*:.*|\[\s*[\[{]\s*["\d].*|[\[{]')


def check_local(source: str | os.PathLike[str]) -> None:
    if re.match(r"\w\w+://", name := os.fspath(source)):
        raise InputError(
            f"{name!r:.200} is a URL, and only local files are read. Download it, or pass a frame "
            "from pandas.read_csv or dask.dataframe.read_parquet."
        )


def read_bytes(source: str | os.PathLike[str], options: Options) -> bytes:
    """A file's contents, unpacked if it is gzipped."""
    check_local(name := os.fspath(source))
    try:
        data = packed = Path(name).expanduser().read_bytes()
        if packed.startswith(b"\x1f\x8b"):
            with igzip.open(io.BytesIO(packed)) as file:
                data = file.read(options.size_limit(len(packed)) + 1)
            options.check_size(len(data), len(packed), "Unpacked")
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        cause = getattr(error, "strerror", None) or f"its compression is damaged ({error})"
        raise InputError(f"Cannot read {name!r:.200}: {cause}.") from None
    return data


def file_table(name: str, data: bytes, options: Options, notes: Notes) -> Table:
    """The table in a file's contents. Its name gives only the suffix."""
    options.refuse(["labels"], "a file")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        options.refuse(["separator", "encoding"], "a workbook")
        return workbook_table(data, options, notes)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        options.refuse(FILE_OPTIONS, "a Parquet file")
        return typed_file_table(_parquet_table(data, options), notes)
    options.refuse(["sheet"], "a text file")
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    return _text_table(plain_text(data, options, notes), suffix, options, notes)


def _text_table(data: bytes, suffix: str, options: Options, notes: Notes) -> Table:
    if declared := _DECLARED_SEPARATOR.match(data):
        options = replace(options, separator=options.separator or declared[1].decode())
        data = data[declared.end() :]
    lines = first_lines(data)
    first = next((line for line in lines if line[0] != "%"), "")
    if re.match(r"(?i)<(html|!doctype|\?xml|table)", first) and b"</" in data[-100:]:
        raise InputError("The file is HTML or XML. Save it from a spreadsheet as .xlsx or CSV.")

    looks_like_arff = re.match(r"(?i)@relation\s", first) and re.search(rb"(?i)\n@data", data)
    if suffix == ".arff" or looks_like_arff:
        options.refuse(_GRID_OPTIONS, "an ARFF file")
        return typed_file_table(arff_table(data.decode(), options, notes), notes)
    looks_like_json = suffix not in (".csv", ".tsv") and _JSON_START.fullmatch(first)
    if suffix in (".json", ".jsonl", ".ndjson") or looks_like_json:
        options.refuse(_GRID_OPTIONS, "a JSON file")
        return typed_file_table(_json_table(data.decode(), options, notes), notes)
    if are_written_lists(lines) and not options.separator:
        return grid_table(parse(data, "\x1f"), options, notes)  # Each line is one cell.
    if rows := rows_of_numbers(data, lines):
        return number_table(data, lines, rows, suffix, options, notes)
    return delimited_table(data, lines, suffix, options, notes)


def typed_file_table(table: Table, notes: Notes) -> Table:
    """The table of a file that has its own types and names, with its text cleaned."""
    return replace(table.changed(lambda column: trimmed(column, notes)), from_file=True)


@contextmanager
def damaged_parquet() -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is damaged: {str(error).splitlines()[0]}") from None


def _parquet_table(data: bytes, options: Options) -> Table:
    from pyarrow import BufferReader, parquet

    with damaged_parquet():
        file = parquet.ParquetFile(BufferReader(data))
        names = file.schema_arrow.names
        return arrow_table(file.read([names[at] for at in needed_columns(names, options)]))


def _json_table(text: str, options: Options, notes: Notes) -> Table:
    """JSON Lines, or one array or object. Numbers stay text, as in any other text file."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    start_of_value = re.compile(r"[^\s,]")
    values, position = [], 0
    try:
        while start := start_of_value.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"The file is not valid JSON: {error}.") from None
    if not values:
        raise InputError("The file holds no data.")
    is_one_document = len(values) == 1 and _holds_only_collections(values[0])
    return object_table(values[0] if is_one_document else values, options, notes)


def _holds_only_collections(value: object) -> bool:
    members = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(members, list) or not members:
        return False
    return all(isinstance(member, list | dict) for member in members)
