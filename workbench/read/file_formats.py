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
from workbench.kernels.parsing import parse_numbers
from workbench.load_options import FILE_OPTIONS, Options
from workbench.read.arff import arff_table
from workbench.read.excel import workbook_table
from workbench.read.grid import grid_table
from workbench.read.in_memory import arrow_table, object_table
from workbench.read.names import counts_up, needed_columns
from workbench.read.notes import Doubt, Notes
from workbench.read.separators import delimited_table, parse
from workbench.read.spelling import trimmed
from workbench.read.splitting import are_written_lists
from workbench.read.table import Column, Lists, Table

_LONGEST_LINE = 10_000_000
_HEAD = re.compile(rb"\s*(?:[^\r\n]+[\r\n]*){0,100}")
_LINE_END = re.compile(rb"[\r\n]")
_COMMENT = re.compile(rb"^[#%@].*", re.MULTILINE)
_JSON_START = re.compile(r'\{\s*"[^"]*"\s*:.*|\[\s*[\[{]\s*["\d].*|[\[{]')
_SPMF_UTILITIES = re.compile(r"\d[\d ]*:[-\d.]+:[-\d. ]+(:\d+)?")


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
    data = _plain_text(data, options, notes)
    if declared := re.match(rb'(?i)"?sep=(.)"?\1*(?=[\r\n])', data):
        options = replace(options, separator=options.separator or declared[1].decode())
        data = data[declared.end() :]
    lines = _first_lines(data)
    first = next((line for line in lines if line[0] != "%"), "")
    is_sniffed = suffix not in (".csv", ".tsv")
    if re.match(r"(?i)<(html|!doctype|\?xml|table)", first) and b"</" in data[-100:]:
        raise InputError("The file is HTML or XML. Save it from a spreadsheet as .xlsx or CSV.")
    if (
        suffix == ".arff"
        or re.match(r"(?i)@relation\s", first)
        and re.search(rb"(?i)\n@data", data)
    ):
        options.refuse(FILE_OPTIONS[:4], "an ARFF file")
        return typed_file_table(arff_table(data.decode(), options, notes), notes)
    if suffix in (".json", ".jsonl", ".ndjson") or (is_sniffed and _JSON_START.fullmatch(first)):
        options.refuse(FILE_OPTIONS[:4], "a JSON file")
        return typed_file_table(_json_table(data.decode(), options, notes), notes)
    if are_written_lists(lines) and not options.separator:
        return grid_table(parse(data, "\x1f"), options, notes)
    rows = [line for line in lines if line[0] not in "#%@"]
    if first.upper().startswith(("@CONVERTED_FROM", "@ITEM=")) and not rows:
        rows = _first_lines(_COMMENT.sub(b"", data))
    if re.fullmatch(r"[-0-9\s.,:;|]+", "".join(rows)):
        is_spaced = not re.search(r"[,;|]", "".join(rows)) and " " in "".join(rows)
        if options.separator == " " or (
            options.separator is None and is_spaced and suffix != ".tsv"
        ):
            return _fimi_table(data, rows, options, notes)
        # A line with a cell above each number is a header, as of the tags #sun and @amy.
        if (
            not 1 < len(re.split("[,;|\t]", lines[0])) == len(re.split("[,;|\t]", rows[0]))
            or lines[0] in rows
        ):
            data, lines = _without_comments(data, notes), rows
    return delimited_table(data, lines, suffix, options, notes)


def typed_file_table(table: Table, notes: Notes) -> Table:
    """The table of a file that has its own types and names, with its text cleaned."""
    return replace(table.changed(lambda column: trimmed(column, notes)), from_file=True)


def _first_lines(data: bytes) -> list[str]:
    lines = next(_HEAD.finditer(data))[0].splitlines()
    return [line.decode() for line in map(bytes.strip, lines) if line]


def _plain_text(data: bytes, options: Options, notes: Notes) -> bytes:
    """The text as UTF-8, with the skipped lines left empty so that others keep their numbers."""
    if options.encoding or not data.isascii():
        data = _as_utf8(data, options.encoding, notes).removeprefix("\ufeff".encode())
    if b"\0" in data:
        raise InputError(
            "The file is not text, a workbook or Parquet. If it is text, give encoding=."
        )
    _check_line_length(data, options.max_line or _LONGEST_LINE)
    if data.startswith(b"```"):
        data = re.sub(rb"\A```.*|```\s*\Z", b"", data)
    if n_lines := options.skip_rows:
        data = b"\n" * n_lines + b"".join(re.split(rb"\r\n?|\n", data, maxsplit=n_lines)[n_lines:])
    return data.removesuffix(b"\x1a")


def _check_line_length(data: bytes, limit: int) -> None:
    """A line past the limit must cross a multiple of it. JSON may be written as one line."""
    for middle in range(limit, len(data), limit):
        start = max(data.rfind(mark, middle - limit, middle) for mark in b"\n\r") + 1
        is_long = len(data) - start > limit and not _LINE_END.search(data, start, start + limit + 1)
        if is_long and not re.match(rb"\s*[\[{]", data):
            raise InputError(f"A line passes the limit of {limit:,} bytes. Raise max_line=.")


def _as_utf8(data: bytes, encoding: str | None, notes: Notes) -> bytes:
    from charset_normalizer import from_bytes

    try:
        if encoding:
            return data.decode(encoding).encode()
    except (UnicodeError, LookupError) as error:
        raise InputError(f"The file cannot be read with encoding={encoding!r}: {error}.") from None
    # The library's ranking is made for prose: it would read "£5 off" in UTF-8 as "Â£5 off".
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9)
    found = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if found is None or (found.encoding == "cp1252" and re.search(rb"[\x80-\xff]{4}", data)):
        reason = "The file is not UTF-8, UTF-16 or Windows-1252, so it needs encoding=."
        raise Doubt(reason, [{"encoding": reading.encoding} for reading in from_bytes(data)])
    if found.encoding == "cp1252":
        notes.add("The file is not UTF-8, so it was read as Windows-1252")
    return data if found.encoding == "utf_8" else str(found).encode()


def _without_comments(data: bytes, notes: Notes) -> bytes:
    if not any(mark in data for mark in b"#%@"):
        return data
    data, n_comments = _COMMENT.subn(b"", data)
    notes.add("Comment lines skipped", n_comments)
    return data


def _fimi_table(data: bytes, rows: list[str], options: Options, notes: Notes) -> Table:
    """Lines of numbers with spaces between them, and SPMF's names and utilities."""
    names = dict(re.findall(r"(?m)^@ITEM=(.+?)=(.*\S)", data.decode())) if b"@" in data else {}
    data = _without_comments(data, notes).replace(b"\t", b" ")
    if all(row.endswith("-1 -2") for row in rows):
        raise InputError("This is an SPMF file of sequences, which are not baskets.")
    if all(map(_SPMF_UTILITIES.fullmatch, rows)):
        data = re.sub(rb":[^\r\n]*", b"", data)
        notes.add("Ignored the SPMF utilities that follow each basket's items")
    elif any(":" in row for row in rows) and options.separator is None:
        raise Doubt(
            "The colons are not SPMF utilities, so they may be in labels.", [{"separator": " "}]
        )
    parsed = parse_numbers(data)
    grid = parse(data, " ") if parsed is None else Lists(parsed[0], Column(None, *parsed[1:]))
    top = grid.texts(0, 20)
    is_told = options.layout not in (None, "baskets") or options.given(
        "header", "skip_footer", "missing"
    )
    is_plain = len(set(map(len, top))) > 1 or 3 < len(top[0]) == len(set(top[0]))
    if (
        parsed
        and is_plain
        and not counts_up([row[0] for row in top])
        and not (options.named_columns or is_told)
    ):
        table = Table([], grid.as_column(""), from_file=True, has_header=False, layout="baskets")
    else:
        table = grid_table(grid, options, notes, is_fimi=not options.header)
    if names and table.rest and (baskets := table.rest.lists):
        baskets.items = baskets.items.renamed(
            [names.get(code, code) for code in baskets.items.values]
        )
    return replace(table, separator=" ")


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
    start_of_value, values, position = re.compile(r"[^\s,]"), [], 0
    try:
        while start := start_of_value.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"The file is not valid JSON: {error}.") from None
    if not values:
        raise InputError("The file holds no data.")
    members = values[0].values() if isinstance(values[0], dict) else values[0]
    is_whole = len(values) == 1 and isinstance(values[0], list | dict) and members
    is_whole = is_whole and all(isinstance(member, list | dict) for member in members)
    return object_table(values[0] if is_whole else values, options, notes)
