"""A partition as a worker holds it, and the counts that the first pass takes from it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from dask.sizeof import sizeof

from workbench.arrays import Array, offsets
from workbench.counting import Counter
from workbench.read.baskets import number
from workbench.transactions import Transactions

# The first pass counts pairs too while their table is small and the baskets are short.
MOST_PAIRED_ITEMS = 2048
_MOST_PAIRED_LENGTH = 100
_LABEL_BYTES = 64
_COUNTED_NOTE = re.compile(r"(.*): ([\d,]+)\.", re.DOTALL)


@dataclass(eq=False)
class Block:
    """Baskets in the narrowest types that fit. Their entries are positions in `labels`."""

    lengths: Array
    entries: Array
    labels: Sequence[Any]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, indptr: Array, indices: Array, labels: Sequence[Any], notes: Iterable[str] = ()
    ) -> Block:
        return cls(_narrowed(np.diff(indptr)), _narrowed(indices), labels, list(notes))

    def recoded(self, code_of: Any) -> tuple[Array, Array]:
        """Offsets and entries with `code_of[label]` for each label, or as they are for None."""
        if code_of is None:
            return offsets(self.lengths), self.entries.astype(np.int32)
        codes = np.fromiter(map(code_of.__getitem__, self.labels), np.int32, len(self.labels))
        return offsets(self.lengths), codes.take(self.entries)

    def opened(self, code_of: Any, n_items: int) -> Transactions:
        """The baskets, with codes for labels."""
        return Transactions(*self.recoded(code_of), range(n_items))


@sizeof.register(Block)
def _block_bytes(block: Block) -> int:
    """Dask spills to disk by this figure."""
    return block.lengths.nbytes + block.entries.nbytes + _LABEL_BYTES * len(block.labels)


def _narrowed(values: Array) -> Array:
    return values.astype(np.min_scalar_type(values.max(initial=0)))


@dataclass
class Census:
    """What some blocks hold. `mentions` counts an item's repeats in a basket, and `counts` not.

    `pairs[a, b] + pairs[b, a]` baskets hold both a and b. It is None if they were not counted.
    """

    n_baskets: int
    labels: Sequence[Any]
    mentions: Array
    counts: Array
    pairs: Array | None
    notes: list[str]


def take_census(block: Block, with_pairs: bool) -> Census:
    n_labels, pairs = len(block.labels), None
    db, lengths = block.opened(None, n_labels), block.lengths.astype(np.float64)
    is_short = np.square(lengths).sum() <= _MOST_PAIRED_LENGTH * len(block.entries)
    if with_pairs and is_short and n_labels <= MOST_PAIRED_ITEMS:
        pairs = np.zeros((n_labels, n_labels), np.int32)
        for _, rows in Counter(db, 1).pairs(np.arange(n_labels), lambda: 1):
            pairs[rows[:, 0], rows[:, 1]] = rows[:, 2]
    has_repeats = len(db.indices) < len(block.entries)
    mentions = np.bincount(block.entries, minlength=n_labels) if has_repeats else db.item_counts
    return Census(len(db), block.labels, mentions, db.item_counts, pairs, block.notes)


def join_censuses(parts: Sequence[Census]) -> Census:
    codes, labels = number(label for part in parts for label in part.labels)
    mentions, counts = np.zeros((2, len(labels)), np.int64)
    paired = len(labels) <= MOST_PAIRED_ITEMS and all(part.pairs is not None for part in parts)
    pairs = np.zeros((len(labels), len(labels)), np.int32) if paired else None
    for part in parts:
        own, codes = codes[: len(part.labels)], codes[len(part.labels) :]
        mentions[own] += part.mentions
        counts[own] += part.counts
        if pairs is not None:
            pairs[np.ix_(own, own)] += part.pairs
    notes = join_notes(note for part in parts for note in part.notes)
    return Census(sum(part.n_baskets for part in parts), labels, mentions, counts, pairs, notes)


def join_notes(notes: Iterable[str]) -> list[str]:
    """Each note once. Those that differ only in a final count are added up."""
    totals: dict[str, int | None] = {}
    for note in notes:
        if counted := _COUNTED_NOTE.fullmatch(note):
            totals[counted[1]] = (totals.get(counted[1]) or 0) + int(counted[2].replace(",", ""))
        else:
            totals[note] = None
    return [text if total is None else f"{text}: {total:,}." for text, total in totals.items()]


def is_counted(note: str) -> bool:
    return _COUNTED_NOTE.fullmatch(note) is not None
