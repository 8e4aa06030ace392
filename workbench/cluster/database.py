"""A database whose baskets stay on the workers of a Dask cluster."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from distributed import Client, Future

from workbench.arrays import Array, offsets
from workbench.catalogue import Catalogue
from workbench.cluster.blocks import Block, CodeOf, Counts
from workbench.cluster.tasks import compute, dropped_on_error, each, folded, start
from workbench.errors import InputError
from workbench.labels import Items, Label
from workbench.transactions import Transactions

MOST_BASKETS = 2**31 - 2
_NEEDS_BASKETS = ("indptr", "indices", "matches", "take", "split", "save", "to_lists", "to_sparse")
_NOT_KEPT = ("ids", "details", "detail", "where", "values")


class NotCollected(ValueError, AttributeError):
    """The baskets are needed in one place. `hasattr` takes this for a missing attribute."""


class Partitioned(Catalogue):
    """Baskets in partitions. Build one with `load` or `cluster.quest`, and mine it like any other.

    `passes` is how many times the baskets have been gone through, with loading as the first.
    `pair_counts` is the table of pairs, by code, if loading could count them.
    """

    def __init__(
        self,
        client: Client,
        blocks: Sequence[Future],
        counted: Counts,
        code_of: CodeOf,
        labels: Sequence[Label],
        notes: Sequence[str],
    ) -> None:
        """`code_of` has a distinct code for each of the blocks' labels. None: they are codes."""
        if counted.n_baskets > MOST_BASKETS:
            raise InputError(f"The data has more than the limit of {MOST_BASKETS:,} baskets.")
        places = np.argsort(np.array([code_of[x] if code_of else x for x in counted.labels]))
        super().__init__(labels, counted.counts[places], counted.n_baskets, notes)
        self._client, self.blocks, self._block_codes = client, list(blocks), code_of
        self.passes, self.pair_counts = 1, None
        if counted.pairs is not None:
            self.pair_counts = (counted.pairs + counted.pairs.T)[np.ix_(places, places)]

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, {self.n_partitions:,} partitions>"

    def __reduce__(self) -> tuple[object, ...]:
        """A pickled result keeps its labels and counts, as a saved one does."""
        return Catalogue, (self.labels, self.item_counts, len(self), self.notes, self.table_columns)

    def __getattr__(self, name: str) -> Any:
        if name in _NOT_KEPT:
            raise NotCollected(
                "Partitioned data keeps only its items: no ids, kept columns or prices. "
                "Load one file or frame, with keep= or price=."
            )
        if name not in _NEEDS_BASKETS:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        raise NotCollected(
            "This needs all the baskets in one place, and they are on a cluster. "
            "If they fit in this machine's memory, use db.collect()."
        )

    @property
    def n_partitions(self) -> int:
        return len(self.blocks)

    @property
    def client(self) -> Client:
        if self._client.status != "running":
            raise ValueError("The Dask client that held these baskets is closed. Load them again.")
        return self._client

    def scan_blocks(self, work: Callable[..., Any], **arguments: Any) -> list[Any]:
        """A pass: a delayed `work(block, code_of, **arguments)` for each partition."""
        self.passes += 1
        return each(work, self.blocks, code_of=self._block_codes, **arguments)

    def scan(self, work: Callable[..., Any], **arguments: Any) -> list[Any]:
        """A pass: a delayed `work(db, **arguments)` for each partition, whose labels are codes."""
        return self.scan_blocks(_scan, n_items=self.n_items, do=work, arguments=arguments)

    def total(self, work: Callable[..., Any], **arguments: Any) -> Any:
        """The sum of a scan's results."""
        return compute(self.client, folded(self.scan(work, **arguments)))

    def count(self, items: Items) -> int:
        """How many baskets hold all of `items`. `Not(x)` asks for x to be absent."""
        return int(self.total(_count, codes=self.encode(items)))

    def collect(self) -> Transactions:
        """All the baskets in this process, numbered from 0. A shuffle leaves them in no order."""
        with dropped_on_error(start(self.client, self.scan(_as_block))) as futures:
            whole = joined(self.client.gather(futures))
        return Transactions(*whole, self.labels, notes=self.notes)


def joined(blocks: Sequence[Block]) -> tuple[Array, Array]:
    """The offsets and entries of blocks that share their labels, end to end."""
    lengths = np.concatenate([block.lengths for block in blocks])
    return offsets(lengths), np.concatenate([block.entries for block in blocks], dtype=np.int32)


def _scan(
    block: Block, code_of: CodeOf, n_items: int, do: Callable[..., Any], arguments: dict[str, Any]
) -> Any:
    return do(block.opened(code_of, n_items), **arguments)


def _count(db: Transactions, codes: list[int]) -> int:
    return db.count(db.decode(codes))


def _as_block(db: Transactions) -> Block:
    return Block.of(db.indptr, db.indices, range(db.n_items))
