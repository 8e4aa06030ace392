"""FIMI and SPMF files: a basket a line, its items parted by spaces."""

import re
from collections.abc import Iterator

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.kernels.parsing import scan_numbers
from workbench.read.baskets import Baskets, renumber
from workbench.read.lists import read_lists
from workbench.threads import parallel_map

_PIECE_BYTES = 1 << 20
_LARGEST_TABLE = 1 << 25


def read_numbers(data: bytes) -> Baskets | None:
    """A file that holds only digits, spaces and line breaks, or None for any other."""
    if not re.fullmatch(rb"\s*\d[\d \r\n]*", data[:256]):
        return None
    scanned = parallel_map(_scan, _pieces(data), None, "Reading")
    pieces = [piece for piece in scanned if piece is not None]
    if len(pieces) < len(scanned):
        return None
    starts = np.cumsum([0] + [len(keys) for keys, _ in pieces])
    ends = [line_ends + start for (_, line_ends), start in zip(pieces, starts, strict=False)]
    indices, keys = _number([keys for keys, _ in pieces])
    return Baskets(np.concatenate([[0], *ends]), indices, [str(key)[1:] for key in keys.tolist()])


def _line_runs(data: bytes) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of whole lines."""
    start = 0
    while start < len(data):
        stop = data.find(b"\n", start + _PIECE_BYTES) + 1 or len(data)
        yield start, stop
        start = stop


def _pieces(data: bytes) -> Iterator[Array]:
    for start, stop in _line_runs(data):
        text = np.frombuffer(data, np.uint8, stop - start, start)
        yield text if text[-1] == ord("\n") else np.append(text, np.uint8(ord("\n")))


def _scan(text: Array) -> tuple[Array, Array] | None:
    keys, line_ends = np.empty((2, len(text) // 2 + 1), np.int32)
    n_lines = scan_numbers(text, keys, line_ends)
    if n_lines < 0:
        return None
    return keys[: line_ends[n_lines - 1] if n_lines else 0], line_ends[:n_lines]


def _number(pieces: list[Array]) -> tuple[Array, Array]:
    """The code of every key in the pieces, and the key of each code."""
    largest = max(int(keys.max(initial=0)) for keys in pieces)
    if largest >= _LARGEST_TABLE:
        distinct, codes = np.unique(np.concatenate(pieces), return_inverse=True)
        return codes, distinct
    return renumber(pieces, largest + 1)


def read_spaced(text: str, notes: list[str]) -> Baskets:
    """Any items parted by white space, with SPMF's comments and `@ITEM=code=name` lines."""
    lines = [line.strip() for line in re.split(r"\r\n?|\n", text)]
    names = {m[1]: m[2] for line in lines if (m := re.fullmatch(r"@ITEM=(.+?)=(.*)", line))}
    rows = [line for line in lines if line and line[0] not in "#%@"]
    if comments := sum(line[:1] in ("#", "%") for line in lines):
        notes.append(f"Comment lines skipped: {comments:,}.")
    if rows and all(row.endswith("-1 -2") for row in rows):
        raise InputError("This is an SPMF file of sequences, which are not baskets.")
    if rows and all(re.fullmatch(r"[\d ]+:[-\d.]+:[-\d. ]+", row) for row in rows):
        rows = [row.partition(":")[0] for row in rows]
        notes.append("Ignored the SPMF utilities that follow each basket's items.")
    baskets = read_lists([row.split() for row in rows])
    return baskets.renamed([names.get(label) or label for label in baskets.labels])
