"""A text file's bytes as UTF-8, checked and ready for a parser."""

import re

from workbench.errors import InputError
from workbench.load_options import Options
from workbench.read.notes import Doubt, Notes

_LONGEST_LINE = 10_000_000
_HEAD = re.compile(rb"\s*(?:[^\r\n]+[\r\n]*){0,100}")
_LINE_END = re.compile(rb"[\r\n]")


def first_lines(data: bytes) -> list[str]:
    lines = next(_HEAD.finditer(data))[0].splitlines()
    return [line.decode() for line in map(bytes.strip, lines) if line]


def plain_text(data: bytes, options: Options, notes: Notes) -> bytes:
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
    if n_skipped := options.skip_rows:
        remainder = re.split(rb"\r\n?|\n", data, maxsplit=n_skipped)[n_skipped:]
        data = b"\n" * n_skipped + b"".join(remainder)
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
