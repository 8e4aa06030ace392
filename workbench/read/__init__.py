"""Files, frames and Python collections, read as `Transactions`."""

import csv
import gzip
import os
from pathlib import Path
from typing import Any

from workbench.read.fimi import read_numbers
from workbench.read.lists import read_lists
from workbench.transactions import Transactions


def load(
    source: Any, *, layout: str | None = None, basket: Any = None, item: str | None = None
) -> Transactions:
    """Read baskets from lists, a FIMI file, or a CSV file with a basket or an item on each line."""
    if isinstance(source, Transactions):
        return source
    if not isinstance(source, str | os.PathLike):
        found = read_lists(source)
        return Transactions(found.indptr, found.indices, found.labels)
    data = Path(source).read_bytes()
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    if numbers := read_numbers(data):
        return Transactions(numbers.indptr, numbers.indices, numbers.labels)
    lines = data.decode().splitlines()
    if item is None:
        return load([[cell.strip() for cell in row if cell.strip()] for row in csv.reader(lines)])
    groups: dict[Any, list[str]] = {}
    for row in csv.DictReader(lines):
        key = row[basket] if isinstance(basket, str) else tuple(row[name] for name in basket)
        groups.setdefault(key, []).append(row[item].strip())
    found = read_lists(groups.values())
    return Transactions(found.indptr, found.indices, found.labels, ids=list(groups))
