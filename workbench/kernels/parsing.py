"""Passes that turn bytes and (basket, item) pairs into baskets."""

from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.kernels.jit import kernel

_NO_DIGITS = 1
_TOO_LONG = 2_000_000_000


@kernel
def scan_numbers(text: Array, keys: Array, line_ends: Array) -> int:
    """Read lines of numbers parted by spaces. `text` ends with a line break.

    A number's key is its digits after a leading 1, so 007 and 7 differ. Returns how many lines hold
    a number, or -1 at any other character or at a tenth digit. Both outputs have a place for every
    second byte, and one more.
    """
    key, size, n_lines, line_start = _NO_DIGITS, 0, 0, 0
    for position in range(len(text)):
        byte: Any = np.int64(text[position])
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
def number_keys(keys: Array, number_of: Array, n_seen: int, codes: Array) -> int:
    """Give each key a code, in order of first sight. Returns how many keys have been seen.

    `number_of` holds each key's code plus 1, or 0 for a key not yet seen.
    """
    for position in range(len(keys)):
        key = np.uint32(keys[position])
        if number_of[key] == 0:
            n_seen += 1
            number_of[key] = n_seen
        codes[position] = number_of[key] - 1
    return n_seen


@kernel
def place_items(rows: Array, items: Array, next_place: Array, indices: Array) -> None:
    """Write each item at the next free place of its row, unless that is -1."""
    for position in range(len(rows)):
        row = rows[position]
        if row >= 0:
            indices[next_place[row]] = items[position]
            next_place[row] += 1
