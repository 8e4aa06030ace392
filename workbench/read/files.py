"""Opens a file, works out its format, and hands it to that format's parser."""

import codecs
import gzip
import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.read.arff import read_arff
from workbench.read.asides import without_asides
from workbench.read.baskets import Baskets
from workbench.read.cells import is_written_list
from workbench.read.delimited import SEPARATORS, open_text, read_delimited
from workbench.read.excel import read_workbook
from workbench.read.fimi import read_spaced
from workbench.read.frames import arrow_columns, record_sheet
from workbench.read.header import SAMPLE_ROWS
from workbench.read.joins import needed_columns
from workbench.read.lists import read_lists
from workbench.read.options import COLUMN_OPTIONS, FILE_OPTIONS, Options
from workbench.read.sheet import Column, Sheet

_WORKBOOK_SIGNS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\{\s*"[^"]*"\s*:.*|\[\s*[\[{].*|[\[{]')
_LINE_OPTIONS = ("separator", "header", "skip_rows")


def read_bytes(path: Path) -> bytes:
    """A file's contents, unpacked if it is gzipped."""
    try:
        data = path.expanduser().read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"its compression is damaged ({error})"
        raise InputError(f"Cannot read {str(path)!r:.200}: {cause}.") from None


def may_be_fimi(options: Options) -> bool:
    """Whether the options leave it open that a line is a basket of items parted by spaces."""
    given = options.given(*COLUMN_OPTIONS, "header", "sheet") or options.skip_rows
    return options.layout in (None, "baskets") and options.separator in (None, " ") and not given


def parse_file(
    path: Path, data: bytes, options: Options, notes: list[str]
) -> tuple[Sheet | Baskets, str | None]:
    """The file's columns or baskets, and the layout that its format implies, if any."""
    if data.startswith(_WORKBOOK_SIGNS):
        options.refuse(["separator", "encoding"], "a workbook")
        return read_workbook(data, options, notes), None
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        options.refuse(FILE_OPTIONS, "a Parquet file")
        return _read_parquet(data, options), None
    options.refuse(["sheet"], "a text file")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    encoding = _encoding(data, options, notes)
    try:
        return _parse_text(data, suffix, encoding, options, notes)
    except UnicodeError:
        raise InputError(
            f"The file is not all {encoding.removesuffix('-sig')} text. Give its encoding=."
        ) from None


def _encoding(data: bytes, options: Options, notes: list[str]) -> str:
    name = options.encoding or "utf-8"
    if not options.encoding and not data.isascii():
        from charset_normalizer import from_bytes

        # The library's ranking is made for prose: it would read "£5 off" in UTF-8 as "Â£5 off".
        readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9)
        name = max((r.encoding for r in readings), key=lambda n: n != "cp1252", default=name)
        if name == "cp1252":
            notes.append(
                "The file is not UTF-8, so it was read as Windows-1252; encoding= changes that."
            )
    try:
        name = codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"There is no encoding called {name!r}.") from None
    return "utf-8-sig" if name == "utf-8" else name


def _parse_text(
    data: bytes, suffix: str, encoding: str, options: Options, notes: list[str]
) -> tuple[Sheet | Baskets, str | None]:
    head = [line.strip() for line in islice(open_text(data, encoding), SAMPLE_ROWS)]
    if any("\0" in line for line in head):
        raise InputError(
            "The file is not text, a workbook or Parquet. If it is text, give its encoding=."
        )
    lines = [line for line in head[options.skip_rows :] if line and line[0] not in "#%"]
    first = lines[0].lower() if lines else ""
    if first.startswith(("<html", "<!doctype", "<?xml", "<table")):
        raise InputError("The file is HTML or XML. Save it from a spreadsheet as .xlsx or CSV.")
    if suffix == ".arff" or first.startswith("@relation"):
        options.refuse(_LINE_OPTIONS, "an ARFF file")
        implied = "table" if options.item is None else "long"
        return read_arff(open_text(data, encoding), options, notes), implied
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.fullmatch(first):
        options.refuse(_LINE_OPTIONS, "a JSON file")
        return _read_json(data.decode(encoding)), None
    if lines and may_be_fimi(options) and all(map(is_written_list, lines)):
        return Sheet([Column.of("items", open_text(data, encoding))], from_file=True), "baskets"
    if lines and _is_spaced(lines, suffix, options):
        if may_be_fimi(options) and not any('"' in line for line in lines if line[0] != "@"):
            return without_asides(
                read_spaced(data.decode(encoding), notes), 0, options, notes
            ), None
        if not any("\t" in line for line in lines):
            options = replace(options, separator=" ")
    return read_delimited(data, encoding, options, notes), None


def _is_spaced(lines: Sequence[str], suffix: str, options: Options) -> bool:
    """Whether white space parts the items of each line."""
    if options.separator is not None:
        return options.separator == " "
    if lines[0].upper().startswith(("@CONVERTED_FROM", "@ITEM=")):
        return True
    is_fimi = suffix in (".dat", ".fimi", ".spmf")
    numeric = all(re.fullmatch(r"[-\d:\s]+", line) for line in lines)
    if any(mark in line for line in lines for mark in SEPARATORS):
        return numeric and is_fimi
    if numeric or is_fimi:
        return True
    words = [word for line in set(lines) for word in line.split()]
    # In a .csv file, each line is one label unless there are fewer words than different lines.
    in_doubt = len(set(words)) < len(set(lines)) if suffix in (".csv", ".tsv") else True
    told = options.given("layout", "item_separator", *COLUMN_OPTIONS)
    if len(words) > len(set(lines)) and in_doubt and not told:
        raise InputError(
            "No line has a comma, semicolon, tab or bar between its items. Give separator=' ' "
            "if spaces part them, or layout='baskets' if each line is one item."
        )
    return False


def _read_parquet(data: bytes, options: Options) -> Sheet:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        names = file.schema_arrow.names
        table = file.read([names[at] for at in needed_columns(names, options)])
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is damaged: {str(error).splitlines()[0]}") from None
    return Sheet(arrow_columns(table), from_file=True)


def _read_json(text: str) -> Sheet | Baskets:
    """JSON Lines, or one array. Numbers stay text, as in any other text file."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    start_of_value = re.compile(r"[^\s,]")
    values: list[Any] = []
    position = 0
    try:
        while start := start_of_value.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"The file is not valid JSON: {error}.") from None
    if not values:
        raise InputError("The file holds no data.")
    if (
        len(values) == 1
        and isinstance(values[0], list)
        and values[0]
        and isinstance(values[0][0], list | dict)
    ):
        values = values[0]
    if isinstance(values[0], dict):
        return replace(record_sheet(values), from_file=True)
    return read_lists(values)
