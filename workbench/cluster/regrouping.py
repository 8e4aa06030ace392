"""The shuffle that brings together the lines of a basket that spans partitions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from dask import dataframe
from dask.delayed import Delayed
from dask.sizeof import sizeof
from distributed import Client, Future
from pyarrow import compute as arrow

from workbench.cluster.blocks import Block
from workbench.cluster.tasks import compute, each, folded
from workbench.labels import Label
from workbench.load_options import Name
from workbench.read.dates import is_date, merge_dates
from workbench.read.notes import Notes
from workbench.read.table import Cell, Column, Entries, Lists

# The item of a line that only shows that an id is a basket.
_NO_ITEM = -1
_TEXT = pd.ArrowDtype(pa.large_string())
Spellings = dict[str, dict[str, str]]


@dataclass(eq=False)
class Keyed(Block):
    """Parts of baskets. `keys` has a row for each."""

    keys: pa.Table = None


@sizeof.register(Keyed)
def _keyed_bytes(block: Keyed) -> int:
    return int(sizeof.dispatch(Block)(block) + block.keys.nbytes)


def key_table(ids: Sequence[Cell], n_columns: int, from_file: bool) -> pa.Table:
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
    client: Client,
    blocks: Sequence[Future],
    names: Sequence[Name],
    day_first: bool | None,
    notes: Notes,
) -> Spellings:
    """For each column of the keys, the dates that another partition spells another way."""
    spellings = {}
    for at, name in enumerate(names):
        shapes = compute(client, folded(each(_date_shapes, blocks, column=str(at)), _union))
        if len(shapes) > 1 or any("+" in shape for shape in shapes):
            dates = sorted(compute(client, folded(each(_dates, blocks, column=str(at)), _union)))
            column = Column(name, np.arange(len(dates)), dates)
            chosen = merge_dates(column, day_first, notes).cells()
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
    blocks: Sequence[Future], labels: Sequence[Label], spellings: Spellings
) -> list[Delayed]:
    """Delayed blocks of whole baskets. `labels` are those of all the blocks together."""
    code_of = {label: code for code, label in enumerate(labels)}
    lines = each(_lines, blocks, code_of=code_of, spellings=spellings)
    meta = pd.DataFrame({"id": pd.Series(dtype=_TEXT), "item": pd.Series(dtype=np.int32)})
    frame = dataframe.from_delayed(lines, meta, verify_meta=False)
    shuffled = frame.shuffle("id", ignore_index=True, shuffle_method="tasks")
    return each(_baskets, shuffled.to_delayed(), labels=labels)


def _lines(block: Keyed, code_of: dict[Label, int], spellings: Spellings) -> pd.DataFrame:
    parts = []
    for name in block.keys.column_names:
        part = block.keys[name]
        if chosen := spellings.get(name):
            part = pa.array([chosen.get(x, x) for x in part.to_pylist()], part.type)
        parts.append(part)
    ids = arrow.binary_join_element_wise(*parts, pa.scalar("\0", pa.large_string()))
    items, n_baskets = block.recoded(code_of)[1], len(block.lengths)
    empty = np.flatnonzero(block.lengths == 0)
    rows = np.append(np.repeat(np.arange(n_baskets), block.lengths.astype(np.int64)), empty)
    items = np.append(items, np.full(len(empty), _NO_ITEM, np.int32))
    return pd.DataFrame({"id": pd.arrays.ArrowExtensionArray(ids.take(rows)), "item": items})


def _baskets(lines: pd.DataFrame, labels: Sequence[Label]) -> Block:
    (owner, ids), items = lines["id"].factorize(), lines["item"].to_numpy()
    held = items != _NO_ITEM
    found = Lists.gather(len(ids), [Entries(owner[held], Column(None, items[held], labels))])
    return Block.of(found.indptr, found.items.codes, labels)
