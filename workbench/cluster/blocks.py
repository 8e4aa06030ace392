"""A partition as a worker holds it, and the counts that the first pass takes from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from dask.sizeof import sizeof

from workbench.arrays import Array, offsets
from workbench.counting import Counter
from workbench.labels import Label
from workbench.read.notes import Notes
from workbench.read.table import Column
from workbench.transactions import Transactions

# The first pass counts pairs too while their table is small and the baskets are short.
MOST_PAIRED_ITEMS = 2048
_MOST_PAIRED_LENGTH = 100
_LABEL_BYTES = 64
# The code of each label that the blocks hold, or None if their labels are the codes.
CodeOf = Mapping[Label, int] | None


@dataclass(eq=False)
class Block:
    """Baskets in the narrowest types that fit. Their entries are positions in `labels`."""

    lengths: Array
    entries: Array
    labels: Sequence[Label]
    notes: Notes = field(default_factory=Notes)

    @classmethod
    def of(
        cls, indptr: Array, indices: Array, labels: Sequence[Label], notes: Notes | None = None
    ) -> Block:
        return cls(_narrowed(np.diff(indptr)), _narrowed(indices), labels, notes or Notes())

    def recoded(self, code_of: CodeOf) -> tuple[Array, Array]:
        """Offsets and entries with `code_of[label]` for each label, or as they are for None."""
        if code_of is None:
            return offsets(self.lengths), self.entries.astype(np.int32)
        codes = np.fromiter(map(code_of.__getitem__, self.labels), np.int32, len(self.labels))
        return offsets(self.lengths), codes.take(self.entries)

    def opened(self, code_of: CodeOf, n_items: int) -> Transactions:
        """The baskets, with codes for labels."""
        return Transactions(*self.recoded(code_of), range(n_items))


@sizeof.register(Block)
def _block_bytes(block: Block) -> int:
    """Dask spills to disk by this figure."""
    return block.lengths.nbytes + block.entries.nbytes + _LABEL_BYTES * len(block.labels)


def _narrowed(values: Array) -> Array:
    return values.astype(np.min_scalar_type(values.max(initial=0)))


@dataclass
class Counts:
    """What some blocks hold. `mentions` counts an item's repeats in a basket, and `counts` not.

    `pairs[a, b] + pairs[b, a]` baskets hold both a and b. It is None if they were not counted.
    """

    n_baskets: int
    labels: Sequence[Label]
    mentions: Array
    counts: Array
    pairs: Array | None
    notes: Notes


def count_block(block: Block, with_pairs: bool) -> Counts:
    n_labels, pairs = len(block.labels), None
    db, lengths = block.opened(None, n_labels), block.lengths.astype(np.float64)
    is_short = np.square(lengths).sum() <= _MOST_PAIRED_LENGTH * len(block.entries)
    if with_pairs and is_short and n_labels <= MOST_PAIRED_ITEMS:
        pairs = np.zeros((n_labels, n_labels), np.int32)
        for _, rows in Counter(db, 1).pairs(np.arange(n_labels), lambda: 1):
            pairs[rows[:, 0], rows[:, 1]] = rows[:, 2]
    has_repeats = len(db.indices) < len(block.entries)
    mentions = np.bincount(block.entries, minlength=n_labels) if has_repeats else db.item_counts
    return Counts(len(db), block.labels, mentions, db.item_counts, pairs, block.notes)


def add_counts(parts: Sequence[Counts]) -> Counts:
    numbered = Column.of(None, (label for part in parts for label in part.labels))
    codes, labels, notes = numbered.codes, numbered.values, Notes()
    mentions, counts = np.zeros((2, len(labels)), np.int64)
    paired = len(labels) <= MOST_PAIRED_ITEMS and all(part.pairs is not None for part in parts)
    pairs = np.zeros((len(labels), len(labels)), np.int32) if paired else None
    for part in parts:
        own, codes = codes[: len(part.labels)], codes[len(part.labels) :]
        mentions[own] += part.mentions
        counts[own] += part.counts
        if pairs is not None:
            pairs[np.ix_(own, own)] += part.pairs
        notes.extend(part.notes.values())
    return Counts(sum(part.n_baskets for part in parts), labels, mentions, counts, pairs, notes)
