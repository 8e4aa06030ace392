"""Passes that turn FIMI text and (basket, item) pairs into baskets."""

import numpy as np

from workbench.arrays import Array
from workbench.kernels.jit import kernel
from workbench.kernels.machine import at, prefetch
from workbench.threads import parallel_map

PIECE_BYTES = 1 << 20
_NO_DIGITS = 1
# A number has a place in a table of all keys, so it may have seven digits.
_TOO_LONG = 20_000_000
_AHEAD = 32


def parse_numbers(data: bytes) -> tuple[Array, Array, list[str]] | None:
    """What `parse_csv` gives, faster, for lines of short numbers with spaces between; else None."""
    data, starts = data if data.endswith(b"\n") else data + b"\n", [0]
    while starts[-1] < len(data):
        starts.append(data.find(b"\n", starts[-1] + PIECE_BYTES) + 1 or len(data))

    def scan(piece: int) -> tuple[Array, Array] | None:
        text = np.frombuffer(data, np.uint8)[starts[piece] : starts[piece + 1]]
        keys, line_ends = np.empty((2, len(text) // 2 + 1), np.int32)
        n_lines = _scan_numbers(text, keys, line_ends)
        if n_lines < 0:
            return None
        return keys[: line_ends[n_lines - 1] if n_lines else 0], line_ends[:n_lines]

    pieces = list(filter(None, parallel_map(scan, range(len(starts) - 1), None, "Reading")))
    if not pieces or len(pieces) < len(starts) - 1:
        return None
    indptr = [np.zeros(1, np.int64)]
    n_keys = np.int64(0)
    for keys, line_ends in pieces:
        indptr.append(line_ends + n_keys)
        n_keys += len(keys)
    keys = np.concatenate([keys for keys, _ in pieces])
    distinct = renumber(keys, int(keys.max(initial=0)) + 1)
    return np.concatenate(indptr), keys, [str(key)[1:] for key in distinct.tolist()]


def renumber(keys: Array, bound: int) -> Array:
    """Replace int32 keys below `bound` by codes in order of first sight. -1 stays as it is.

    Returns the key of each code.
    """
    distinct = np.empty(min(bound, len(keys)), np.int32)
    return distinct[: _number_keys(keys, np.zeros(bound, np.int32), distinct)]


@kernel
def _scan_numbers(text: Array, keys: Array, line_ends: Array) -> int:
    """Read lines of numbers separated by spaces. `text` ends with a line break.

    A number's key is its digits after a leading 1, so 007 and 7 differ. Returns how many lines hold
    a number, or -1 at any other character or at a number that is too long. Both outputs have a
    place for every second byte, and one more.
    """
    key, size, n_lines, line_start = _NO_DIGITS, 0, 0, 0
    for position in range(len(text)):
        byte = int(text[position]) & 0xFF
        is_digit = byte >= 48
        # Storing at every byte, and moving on only after a number, spares a branch that the
        # processor could not predict.
        keys[np.uint64(size)] = key
        size += (key != _NO_DIGITS) & (not is_digit)
        key = key * 10 + byte - 48 if is_digit else _NO_DIGITS
        if (np.uint64(byte - 48) > 9) & (byte != 32) | (key >= _TOO_LONG):
            if byte != 10 and byte != 13:
                return -1
            if size > line_start:
                line_ends[n_lines] = line_start = size
                n_lines += 1
    return n_lines


@kernel
def _number_keys(keys: Array, numbers: Array, distinct: Array) -> int:
    """`numbers` holds each key's code plus 1, or 0 for a key not yet seen."""
    number_of, n_seen = at(numbers, 0), 0
    for position in range(len(keys)):
        key = keys[position]
        if key >= 0:
            if number_of[key] == 0:
                distinct[n_seen] = key
                n_seen += 1
                number_of[key] = n_seen
            keys[position] = number_of[key] - 1
    return n_seen


@kernel
def place_items(rows: Array, items: Array, next_place: Array, indices: Array) -> None:
    """Write each item at the next free place of its row."""
    last = len(rows) - 1
    for position in range(len(rows)):
        prefetch(at(next_place, rows[min(position + 2 * _AHEAD, last)]))
        prefetch(at(indices, next_place[rows[min(position + _AHEAD, last)]]))
        row = rows[position]
        indices[next_place[row]] = items[position]
        next_place[row] += 1
