"""The shuffle that brings together the lines of a basket that spans partitions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from dask import dataframe
from dask.sizeof import sizeof
from distributed import Client
from pyarrow import compute as arrow

from workbench.cluster.blocks import Block
from workbench.cluster.tasks import compute, each, folded
from workbench.read.baskets import Entries, assemble
from workbench.read.dates import is_date, merge_dates
from workbench.read.options import Options
from workbench.read.sheet import Column
from workbench.transactions import Transactions

EMPTIED = "Ids that are not baskets, as all their lines were dropped"
# Lines that hold no item, but show that an id is a basket, or only that it was seen.
_BASKET, _SEEN = -1, -2
_TEXT = pd.ArrowDtype(pa.large_string())


@dataclass(eq=False)
class Keyed(Block):
    """Parts of baskets. `keys` has a row for each, and then for each id with no line left."""

    keys: Any = None


@sizeof.register(Keyed)
def _keyed_bytes(block: Keyed) -> int:
    return int(sizeof.dispatch(Block)(block) + block.keys.nbytes)


def key_table(ids: Sequence[Any], n_columns: int, from_file: bool) -> pa.Table:
    """The ids as text, in which 7 and 7.0 are one: a gap turns a column of integers to floats."""
    columns = [ids] if n_columns == 1 else [[key[at] for key in ids] for at in range(n_columns)]
    texts = (
        [str(int(x) if isinstance(x, float) and x.is_integer() else x) for x in column]
        for column in columns
    )
    arrays = [pa.array(text, pa.large_string()) for text in texts]
    for at, array in enumerate(arrays):
        if from_file and arrow.any(arrow.ends_with(array, ".0")).as_py():
            arrays[at] = arrow.replace_substring_regex(array, r"^(\d+)\.0$", r"\1")
    return pa.table(arrays, names=list(map(str, range(n_columns))))


def date_spellings(
    client: Client, blocks: Sequence[Any], options: Options, notes: list[str]
) -> dict[str, dict[str, str]]:
    """For each column of the keys, the dates that another partition spells another way."""
    spellings = {}
    for at, name in enumerate(options.basket):
        shapes = compute(client, folded(each(_date_shapes, blocks, column=str(at)), _union))
        if len(shapes) > 1 or any("+" in shape for shape in shapes):
            dates = sorted(compute(client, folded(each(_dates, blocks, column=str(at)), _union)))
            column = Column(name, np.arange(len(dates)), dates)
            chosen = merge_dates(column, options.day_first, notes).cells()
            spellings[str(at)] = {a: b for a, b in zip(dates, chosen, strict=True) if a != b}
    return spellings


def _union(parts: Sequence[set[str]]) -> set[str]:
    return set().union(*parts)


def _dates(block: Keyed, column: str) -> set[str]:
    if not any(map(is_date, block.keys[column][:20].to_pylist())):
        return set()
    return set(filter(is_date, block.keys[column].unique().to_pylist()))


def _date_shapes(block: Keyed, column: str) -> set[str]:
    zeros = str.maketrans("123456789", "0" * 9)
    return {date.translate(zeros) for date in _dates(block, column)}


def regrouped(
    blocks: Sequence[Any], code_of: dict[Any, int], n_items: int, spellings: dict[str, Any]
) -> list[Any]:
    """Delayed blocks of whole baskets, with codes for labels."""
    lines = each(_lines, blocks, code_of=code_of, spellings=spellings)
    meta = pd.DataFrame({"id": pd.Series(dtype=_TEXT), "item": pd.Series(dtype=np.int32)})
    frame = dataframe.from_delayed(lines, meta, verify_meta=False)
    shuffled = frame.shuffle("id", ignore_index=True, shuffle_method="tasks")
    return each(_baskets, shuffled.to_delayed(), n_items=n_items)


def _lines(block: Keyed, code_of: dict[Any, int], spellings: dict[str, Any]) -> pd.DataFrame:
    parts = []
    for name in block.keys.column_names:
        part = block.keys[name]
        if chosen := spellings.get(name):
            part = pa.array([chosen.get(x, x) for x in part.to_pylist()], part.type)
        parts.append(part)
    ids = arrow.binary_join_element_wise(*parts, pa.scalar("\0", pa.large_string()))
    items, n_baskets = block.recoded(code_of)[1], len(block.lengths)
    bare = np.append(np.flatnonzero(block.lengths == 0), np.arange(n_baskets, len(ids)))
    rows = np.append(np.repeat(np.arange(n_baskets), block.lengths.astype(np.int64)), bare)
    items = np.append(items, np.where(bare < n_baskets, _BASKET, _SEEN).astype(np.int32))
    return pd.DataFrame({"id": pd.arrays.ArrowExtensionArray(ids.take(rows)), "item": items})


def _baskets(lines: pd.DataFrame, n_items: int) -> Block:
    (owner, ids), items = lines["id"].factorize(), lines["item"].to_numpy()
    is_basket = np.zeros(len(ids), np.bool_)
    is_basket[owner[items != _SEEN]] = True
    n_baskets, held = int(is_basket.sum()), items >= 0
    entries = Entries((np.cumsum(is_basket) - 1)[owner[held]], items[held], range(n_items))
    found = assemble(n_baskets, [entries])
    db = Transactions(found.indptr, found.indices, range(n_items))
    notes = [f"{EMPTIED}: {len(ids) - n_baskets:,}."] if n_baskets < len(ids) else []
    return Block.of(db.indptr, db.indices, range(n_items), notes)
