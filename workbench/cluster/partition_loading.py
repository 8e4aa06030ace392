"""Partitioned files, Dask collections and the paper's generator, as `Partitioned` databases."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from dask import delayed
from distributed import Client, Future

from workbench import generate
from workbench.cluster.blocks import Block, Census, join_censuses, join_notes, take_census
from workbench.cluster.database import MOST_BASKETS, Partitioned
from workbench.cluster.partition_reading import Reading, read_block, settle, size_of
from workbench.cluster.regrouping import date_spellings, regrouped
from workbench.cluster.sources import file_parts, frame_parts, is_collection_of_dask, open_part
from workbench.cluster.tasks import compute, dropped_on_error, each, find_client, folded, start
from workbench.errors import InputError
from workbench.generate.streams import check_choice, check_whole
from workbench.kernels.basket_scans import rename_items
from workbench.labels import Label, label_order
from workbench.read import side_table
from workbench.read.baskets import Baskets
from workbench.read.joins import apply_lookup
from workbench.read.options import Options
from workbench.read.spelling import choose_labels

_TELLING_ROWS = 1000


def load(
    source: Any, *, client: Client | None = None, whole_baskets: bool = False, **options: Any
) -> Partitioned:
    """What `wb.load` does with a Dask collection, or a folder, pattern or list of files.

    client: the Dask client, if not the current one.
    whole_baskets: no basket spans partitions, so the shuffle by id can be skipped.
    """
    asked = Options.of(options)
    if isinstance(source, Partitioned):
        asked.refuse(list(options), "data that is already loaded")
        return source
    check_choice((True, False), whole_baskets=whole_baskets)
    asked.refuse(["attributes", "join", "bins", "binning", "labels"], "partitioned data")
    from_files = not is_collection_of_dask(source)
    parts = file_parts(source) if from_files else frame_parts(source, asked)
    client = find_client(client)
    if from_files:
        trial_order = sorted(range(len(parts)), key=lambda at: -parts[at].stamp[0])
    else:
        trial_order = list(range(len(parts)))
    with dropped_on_error([]) as futures:
        reading, opened = _sample(client, parts, trial_order, asked, futures)
        keyed = bool(reading.options.basket) and not whole_baskets and len(parts) > 1
        read = each(read_block, opened, reading=reading, keyed=keyed)
        blocks, census = _hold(client, read, with_pairs=not keyed)
        futures += blocks
        notes = [*reading.notes, *census.notes]
        labels, code_of = _name_items(census, asked, from_files, notes)
        n_mentions = int(census.mentions[[code_of[x] >= 0 for x in census.labels]].sum())
        if keyed:
            spellings = date_spellings(client, blocks, reading.options, notes) if from_files else {}
            read = regrouped(blocks, code_of, len(labels), spellings)
        elif len(labels) < len(code_of):  # Spellings that meet in a basket must count once.
            read = each(_merged, blocks, code_of=code_of, n_items=len(labels))
        else:
            read = []
        if read:
            blocks, census = _hold(client, read)
            notes += census.notes
    if repeats := n_mentions - int(census.counts.sum()):
        notes.append(f"Repeats of an item within a basket, counted once: {repeats:,}.")
    return Partitioned(client, blocks, census, None if read else code_of, labels, join_notes(notes))


def _sample(
    client: Client, parts: list[Any], trial_order: list[int], asked: Options, futures: list[Future]
) -> tuple[Reading, list[Any]]:
    """The reading that a large partition settles, and every partition, to be opened by it."""
    best: tuple[int, Any] = 0, None
    most_rows = -1
    for at in trial_order:
        futures[:] = start(client, each(open_part, [parts[at]], options=asked))
        n_rows = compute(client, delayed(size_of)(futures[0]))
        if n_rows > most_rows:
            best, most_rows = (at, futures[0]), n_rows
        if n_rows >= _TELLING_ROWS:
            break
    at, sample = best
    reading = compute(client, delayed(settle)(sample))
    opened = each(open_part, parts, options=reading.options)
    opened[at] = sample
    return reading, opened


def _hold(
    client: Client, blocks: Sequence[Any], with_pairs: bool = True
) -> tuple[list[Future], Census]:
    """The first pass: each block is counted as it is made, and then left on its worker."""
    census = folded(each(take_census, blocks, with_pairs=with_pairs), join_censuses)
    with dropped_on_error(start(client, [census, *blocks])) as (counted, *held):
        return held, counted.result()


def _name_items(
    census: Census, options: Options, from_files: bool, notes: list[str]
) -> tuple[list[Label], dict[Any, int]]:
    """The labels in order, and the code of each spelling: -1 for a blank one."""
    spellings, n = census.labels, len(census.labels)
    items = Baskets(np.arange(n + 1), np.arange(n, dtype=np.int32), spellings)
    if from_files:
        if len({isinstance(label, str) for label in spellings}) > 1:
            raise InputError("Some files hold their items as text and some do not. Use one type.")
        mentions = dict(zip(spellings, census.mentions.tolist(), strict=True))
        items = items.renamed(list(choose_labels(mentions, options.exact_labels, notes).values()))
    if options.lookup is not None:
        items = apply_lookup(items, side_table(options.lookup, "lookup", options), options, notes)
    order, codes = label_order(items.labels), np.full(n, -1)
    codes[np.diff(items.indptr) > 0] = np.argsort(order)[items.indices]
    return [items.labels[at] for at in order], dict(zip(spellings, codes.tolist(), strict=True))


def _merged(block: Block, code_of: dict[Any, int], n_items: int) -> Block:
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
    **settings: Any,
) -> Partitioned:
    """The paper's data, generated on the workers. `settings` are those of `wb.quest`.

    Partition p is `wb.quest(size, pattern_seed=seed, seed=(seed << 32) + p)`.
    """
    check_whole(1, MOST_BASKETS, n_baskets=n_baskets, partition_size=partition_size)
    check_whole(0, seed=seed)
    settings = {"pattern_seed": seed, "threads": 1} | settings
    labels = generate.quest(0, **settings).labels
    sizes = np.diff([*range(0, n_baskets, partition_size), n_baskets]).tolist()
    parts = [(size, (int(seed) << 32) + number) for number, size in enumerate(sizes)]
    client = find_client(client)
    blocks, census = _hold(client, each(_generate, parts, settings=settings))
    return Partitioned(client, blocks, census, None, labels, [])


def _generate(part: tuple[int, int], settings: dict[str, Any]) -> Block:
    db = generate.quest(part[0], seed=part[1], **settings)
    return Block.of(db.indptr, db.indices, range(db.n_items))
