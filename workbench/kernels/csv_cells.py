"""The CSV parser: splits UTF-8 text into cells, and numbers the distinct ones in a hash table.

It reads what Python's `csv.reader(skipinitialspace=True)` reads. Library parsers either need rows
of one width or make a Python string of every cell; this one makes a string of each distinct cell.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.kernels.jit import kernel
from workbench.kernels.machine import at, mix, prefetch

PIECE_BYTES = 1 << 20
_LINE_END = re.compile(rb"\r\n?|\n|\Z")
_LF, _CR, _SPACE, _QUOTE = b'\n\r "'
_START, _PLAIN, _QUOTED, _CLOSED = range(4)
# UTF-8 never holds this byte, so it can end a cell.
_END_MARK = 0xFF
_NO_END_MARK = 0x7F7F7F7F7F7F7F7F
_AHEAD = 24


class Cells(NamedTuple):
    """Cell c is `words[ends[c]:ends[c + 1]]`: its bytes and an end mark, padded with zeros.

    Its key is its only word or, if it has several, a hash that no single word can equal.
    """

    words: Array
    ends: Array
    keys: Array
    row_ends: Array


def parse_csv(data: bytes, separator: str, skipped: Array) -> tuple[Array, Array, list[str]]:
    """Where each row's cells start, each cell's code (-1 if empty), and the text of each code.

    `data` holds no NUL. A row's cell at position p is left out if `skipped[p]` is true.
    """
    slots, stored = np.zeros((256, 2), np.int64), np.empty(0, np.int64)
    n_codes = n_words = n_cells = 0
    codes, row_ends = [np.empty(0, np.int32)], [np.zeros(1, np.int64)]
    for cells in _split_ahead(data, ord(separator), skipped):
        while len(slots) < 2 * (n_codes + len(cells.keys)):
            slots, old_slots = np.zeros((4 * len(slots), 2), np.int64), slots
            _rehash(old_slots, slots)
        if len(stored) < n_words + len(cells.words):
            stored = np.concatenate([stored, np.empty(n_words + len(cells.words), np.int64)])
        codes.append(np.empty(len(cells.keys), np.int32))
        n_codes, n_words = _number_cells(cells, slots, stored, n_codes, n_words, codes[-1])
        row_ends.append(cells.row_ends + n_cells)
        n_cells += len(cells.keys)
    text = stored[:n_words].astype("<i8").tobytes().translate(None, b"\0")
    texts = text.replace(bytes([_END_MARK]), b"\0").decode().split("\0")[:-1]
    return np.concatenate(row_ends), np.concatenate(codes), texts


def _split_ahead(data: bytes, separator: int, skipped: Array) -> Iterator[Cells]:
    """The pieces' cells. A thread splits the next piece while the caller numbers this one."""
    cells, start = _split_piece(data, 0, separator, skipped)
    with ThreadPoolExecutor(1) as pool:
        while start < len(data):
            upcoming = pool.submit(_split_piece, data, start, separator, skipped)
            yield cells
            cells, start = upcoming.result()
    yield cells


def _split_piece(data: bytes, start: int, separator: int, skipped: Array) -> tuple[Cells, int]:
    """The cells of about a megabyte of whole rows, and where the next row starts."""
    piece = data[start : next(_LINE_END.finditer(data, start + PIECE_BYTES)).end()]
    if not piece.endswith((b"\n", b"\r")):
        piece += b"\n"
    size = len(piece) + 1
    cells = Cells(*(np.empty(size, np.int64) for _ in Cells._fields))
    n_rows, n_bytes = _split_cells(np.frombuffer(piece, np.uint8), separator, skipped, cells)
    if not n_rows:
        line = len(data[:start].splitlines()) + 1
        raise InputError(
            f'Line {line:,} opens a quote that is not closed. Write a quote inside quotes as "".'
        )
    n_cells = cells.row_ends[n_rows - 1]
    words, ends = cells.words[: cells.ends[n_cells]], cells.ends[: n_cells + 1]
    return Cells(words, ends, cells.keys[:n_cells], cells.row_ends[:n_rows]), start + n_bytes


@kernel
def _split_cells(text: Array, separator: int, skipped: Array, cells: Cells) -> tuple[int, int]:
    """Fill `cells`, and return how many rows and bytes were read.

    It stops before a row whose quote is never closed, or is closed in mid-cell on a later line:
    a stray quote must not swallow the rows below it.
    """
    words, ends, keys = at(cells.words, 0), at(cells.ends, 0), at(cells.keys, 0)
    n_rows = n_bytes = n_cells = n_words = column = word = shift = key = ends[0] = 0
    state, spans_lines = _START, False
    for position in range(len(text)):
        byte = int(text[position]) & 0xFF
        is_line_end = (byte == _LF) | (byte == _CR)
        if state == _PLAIN and byte > _CR and byte != separator:
            pass
        elif state == _QUOTED:
            spans_lines |= is_line_end
            if byte == _QUOTE:
                state = _CLOSED
                continue
        elif state == _START and byte == _SPACE:
            continue
        elif byte == _LF and position > 0 and text[position - 1] == _CR:
            n_bytes = position + 1
            continue
        elif byte == separator or is_line_end:
            if column < len(skipped) and skipped[column]:
                n_words = ends[n_cells]
            else:
                words[n_words] = word = word | _END_MARK << shift
                is_short = n_words == ends[n_cells]
                keys[n_cells] = word if is_short else mix(key + word) & _NO_END_MARK
                n_words, n_cells = n_words + 1, n_cells + 1
                ends[n_cells] = n_words
            word = shift = key = 0
            state, spans_lines, column = _START, False, column + 1
            if byte != separator:
                cells.row_ends[n_rows] = n_cells
                n_rows, n_bytes, column = n_rows + 1, position + 1, 0
            continue
        elif byte == _QUOTE and state == _START:
            state = _QUOTED
            continue
        elif state == _CLOSED and byte == _QUOTE:
            state = _QUOTED
        elif state == _CLOSED and spans_lines and byte != _SPACE:
            break
        else:
            state = _PLAIN
        word |= byte << shift
        shift += 8
        if shift == 64:
            words[n_words], key = word, mix(key + word)
            n_words, word, shift = n_words + 1, 0, 0
    return n_rows, n_bytes


@kernel
def _number_cells(
    cells: Cells, slots: Array, stored: Array, n_codes: int, n_words: int, codes: Array
) -> tuple[int, int]:
    """Give each cell its code, storing new cells. Returns how many codes and words are stored.

    A slot holds a key, and then the cell's place in `stored` above its code plus 1.
    """
    words, ends, keys = at(cells.words, 0), at(cells.ends, 0), at(cells.keys, 0)
    table, mask = at(slots, 0), len(slots) - 1
    for cell in range(len(codes)):
        prefetch(at(table, 2 * (mix(keys[min(cell + _AHEAD, len(codes) - 1)]) & mask)))
        key, own, length = keys[cell], at(words, ends[cell]), ends[cell + 1] - ends[cell]
        if key == _END_MARK:
            codes[cell] = -1
            continue
        slot = mix(key) & mask
        while table[2 * slot + 1]:
            if table[2 * slot] == key:
                other, n_equal = at(stored, table[2 * slot + 1] >> 32), 0
                while length > 1 and n_equal < length and other[n_equal] == own[n_equal]:
                    n_equal += 1
                if length == 1 or n_equal == length:
                    break
            slot = (slot + 1) & mask
        if not table[2 * slot + 1]:
            n_codes += 1
            table[2 * slot], table[2 * slot + 1] = key, n_words << 32 | n_codes
            for position in range(length):
                stored[n_words + position] = own[position]
            n_words += length
        codes[cell] = (table[2 * slot + 1] & 0xFFFFFFFF) - 1
    return n_codes, n_words


@kernel
def _rehash(old_slots: Array, slots: Array) -> None:
    mask = len(slots) - 1
    for old in range(len(old_slots)):
        if old_slots[old, 1]:
            slot = mix(old_slots[old, 0]) & mask
            while slots[slot, 1]:
                slot = (slot + 1) & mask
            slots[slot, 0], slots[slot, 1] = old_slots[old, 0], old_slots[old, 1]
