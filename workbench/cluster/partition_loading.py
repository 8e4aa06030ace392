"""Partitioned files, Dask collections and the paper's generator, as `Partitioned` databases."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from dask import delayed
from dask.delayed import Delayed
from distributed import Client, Future

from workbench import generate
from workbench.arrays import Array
from workbench.cluster.blocks import Block, Counts, add_counts, count_block
from workbench.cluster.database import MOST_BASKETS, Partitioned
from workbench.cluster.partition_reading import Reading, read_block, settle, size_of
from workbench.cluster.regrouping import date_spellings, regrouped
from workbench.cluster.sources import FilePart, file_parts, frame_parts, open_part
from workbench.cluster.tasks import compute, dropped_on_error, each, find_client, folded, start
from workbench.errors import InputError
from workbench.generate.streams import check_whole
from workbench.kernels.basket_scans import rename_items
from workbench.labels import Label, label_order
from workbench.load_options import Keywords, Options, Source
from workbench.read import side_table
from workbench.read.in_memory import library_of
from workbench.read.joins import look_up
from workbench.read.notes import Doubt, Notes
from workbench.read.spelling import choose_spellings, meet_in_a_basket
from workbench.read.suggestions import question
from workbench.read.table import Column, Lists

_TELLING_ROWS = 1000
_NOT_PARTITIONED = ["attributes", "join", "bins", "binning", "labels", "weight"]
Parts = Sequence[FilePart | Delayed]


def load(source: Source, **keywords: object) -> Partitioned:
    """What `wb.load` does with a Dask collection, or a folder, pattern or list of files."""
    options = Options.of(keywords)
    if isinstance(source, Partitioned):
        options.refuse(
            [name for name in keywords if name != "client"], "data that is already loaded"
        )
        return source
    options.refuse(_NOT_PARTITIONED, "partitioned data")
    if options.listed("keep", "price"):
        raise ValueError(
            "Partitioned data keeps only its items, so keep= and price= do not apply. "
            "Load one file or frame to keep columns or prices."
        )
    parts: Parts = (
        frame_parts(source, options) if "dask" in library_of(source) else file_parts(source)
    )
    client = find_client(options.client)
    sizes = [part.stamp[0] if isinstance(part, FilePart) else 0 for part in parts]
    by_size = sorted(range(len(parts)), key=lambda at: -sizes[at])

    def first_basket(choice: Keywords) -> list[Label]:
        """Suggestions are tried on the largest partition alone."""
        db = _load(client, [parts[by_size[0]]], [0], Options.of(choice)).collect()
        return db.take(slice(1)).to_lists()[0] if len(db) else []

    try:
        return _load(client, parts, by_size, options)
    except Doubt as doubt:
        raise question(doubt, keywords, first_basket) from None


def _load(client: Client, parts: Parts, by_size: list[int], options: Options) -> Partitioned:
    options = replace(options, client=None, keep=None, price=None)
    from_files = isinstance(parts[0], FilePart)
    with dropped_on_error([]) as futures:
        reading, opened = _settle(client, parts, by_size, options, futures)
        keys, notes = reading.schema.basket, reading.notes
        keyed = bool(keys) and not options.whole_baskets and len(parts) > 1
        read = each(read_block, opened, reading=reading, keyed=keyed)
        blocks, counted = _hold(client, read, with_pairs=not keyed)
        futures += blocks
        notes.extend(counted.notes.values())
        if keyed:
            dates = (
                date_spellings(client, blocks, keys, options.day_first, notes) if from_files else {}
            )
            blocks, counted = _hold(client, regrouped(blocks, counted.labels, dates))
            futures += blocks
        n_mentions = counted.mentions.sum()
        items = Column(None, np.arange(len(counted.labels)), counted.labels)
        if from_files:
            items = _respelled(client, blocks, items, counted.mentions, reading, notes)
        if options.lookup is not None:
            items = look_up(items, side_table("lookup", options), options, notes)
        order = label_order(items.values)
        labels = [items.values[at] for at in order]
        code_of = dict(zip(counted.labels, np.argsort(order)[items.codes].tolist(), strict=True))
        is_merged = len(labels) < len(code_of)
        if is_merged:  # Spellings that meet in a basket must count once.
            blocks, counted = _hold(
                client, each(_merged, blocks, code_of=code_of, n_items=len(labels))
            )
    notes.add("Repeats of an item within a basket, counted once", n_mentions - counted.counts.sum())
    return Partitioned(
        client, blocks, counted, None if is_merged else code_of, labels, notes.texts()
    )


def _settle(
    client: Client, parts: Parts, by_size: list[int], options: Options, futures: list[Future]
) -> tuple[Reading, list[Delayed | Future]]:
    """The reading that a large partition settles, and every partition, to be opened by it."""
    most_rows = -1
    for at in by_size:
        futures[:] = start(client, each(open_part, [parts[at]], options=options))
        n_rows = compute(client, delayed(size_of)(futures[0]))
        if n_rows > most_rows:
            largest, sample, most_rows = at, futures[0], n_rows
        # Files come largest first. A frame's partitions have no known size, so more are tried.
        if n_rows >= (1 if isinstance(parts[at], FilePart) else _TELLING_ROWS):
            break
    reading = compute(client, each(settle, [sample], options=options)[0])
    opened = each(open_part, parts, options=reading.options)
    return reading, [sample if at == largest else part for at, part in enumerate(opened)]


def _hold(
    client: Client, blocks: Sequence[Delayed], with_pairs: bool = True
) -> tuple[list[Future], Counts]:
    """The first pass: each block is counted as it is made, and then left on its worker."""
    counted = folded(each(count_block, blocks, with_pairs=with_pairs), add_counts)
    with dropped_on_error(start(client, [counted, *blocks])) as (total, *held):
        return held, total.result()


def _respelled(
    client: Client,
    blocks: list[Future],
    items: Column,
    mentions: Array,
    reading: Reading,
    notes: Notes,
) -> Column:
    """With one spelling for each item. `items` has a row for each label that the blocks hold."""
    if len({isinstance(label, str) for label in items.values}) > 1:
        raise InputError("Some files hold their items as text and some do not. Use one type.")

    def are_apart(groups: list[list[str]]) -> bool:
        if reading.schema.layout == "onehot":
            return True
        return compute(client, folded(each(_meet, blocks, groups=groups))) > 0

    counts = np.bincount(items.codes, mentions)
    chosen = choose_spellings(
        items.values, lambda: counts, reading.options.exact_labels, are_apart, notes
    )
    return items.renamed([chosen.get(label, label) for label in items.values])


def _meet(block: Block, groups: list[list[str]]) -> bool:
    indptr, codes = block.recoded(None)
    return meet_in_a_basket(Lists(indptr, Column(None, codes, block.labels)), groups)


def _merged(block: Block, code_of: dict[Label, int], n_items: int) -> Block:
    indptr, indices = block.recoded(None)
    codes = np.array([code_of[label] for label in block.labels], np.int32)
    size = rename_items(indptr, indices, codes, np.full(n_items, -1), np.zeros(n_items, np.int64))
    return Block.of(indptr, indices[:size], range(n_items))


def quest(
    n_baskets: int,
    *,
    partition_size: int = 250_000,
    seed: int = 0,
    client: Client | None = None,
    **settings: object,
) -> Partitioned:
    """The paper's data, generated on the workers. `settings` are those of `wb.quest`.

    Partition p is `wb.quest(size, pattern_seed=seed, seed=(seed << 32) + p)`.
    """
    check_whole(1, MOST_BASKETS, n_baskets=n_baskets, partition_size=partition_size)
    check_whole(0, seed=seed)
    shared: Keywords = {"pattern_seed": seed, "threads": 1} | settings
    labels = generate.quest(0, **shared).labels
    sizes = np.diff([*range(0, n_baskets, partition_size), n_baskets]).tolist()
    parts = [(size, (int(seed) << 32) + number) for number, size in enumerate(sizes)]
    client = find_client(client)
    blocks, counted = _hold(client, each(_generate, parts, settings=shared))
    return Partitioned(client, blocks, counted, None, labels, [])


def _generate(part: tuple[int, int], settings: Keywords) -> Block:
    db = generate.quest(part[0], seed=part[1], **settings)
    return Block.of(db.indptr, db.indices, range(db.n_items))
