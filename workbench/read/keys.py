"""Which basket each row belongs to."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.read.dates import merge_dates
from workbench.read.options import Options
from workbench.read.roles import MANY_ROWS
from workbench.read.sheet import Column, Sheet, any_filled
from workbench.read.spelling import needless_decimals
from workbench.read.subtotals import note_subtotals, subtotal_ids
from workbench.read.values import are_numbered, is_unknown

_ROUNDED = re.compile(r"\d[.,]\d+E\+[1-9]\d")


class Groups(NamedTuple):
    """Row r belongs to basket `owner[r]`, or to none if that is -1."""

    owner: Array
    n_baskets: int
    ids: Any


def group_rows(
    sheet: Sheet, keys: Sequence[Column], kept: Array, options: Options, notes: list[str]
) -> Groups:
    """Gather the kept rows that agree in all `keys`. With no keys, each row is a basket."""
    if not keys:
        return Groups(np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1), kept.sum(), None)
    for column in keys:
        if column.holds_lists and not column.is_index:
            raise InputError(f"Column {column.name!r} holds lists, so it cannot name a basket.")
    if sheet.from_file:
        keys, n_kept = list(keys), np.count_nonzero(kept)
        for at, column in enumerate(keys):
            keys[at], kept = _cleaned(column, kept, options, notes)
        note_subtotals(int(n_kept - np.count_nonzero(kept)), notes)
        keys = _filled_down(keys, kept, notes)
    named = kept.copy()
    for column in keys:
        named &= column.codes >= 0
    if lost := np.count_nonzero(kept) - np.count_nonzero(named):
        notes.append(f"Lines dropped because they name no basket: {lost:,}.")
    key = keys[0] if len(keys) == 1 else _combined(keys)
    left = key if named.all() else key.keep(named, blank_rest=True)
    if emptied := len(key.values) - len(left.values):
        notes.append(f"Ids that are not baskets, as all their lines were dropped: {emptied:,}.")
    return Groups(left.codes.astype(np.int32, copy=False), len(left.values), left.values)


def _cleaned(
    column: Column, kept: Array, options: Options, notes: list[str]
) -> tuple[Column, Array]:
    """A file's key with one spelling for each id, and the kept rows less those of subtotals."""
    if not column.values or not isinstance(column.values[0], str):
        return column, kept
    if (joined := "".join(map(str, column.values)).lower()).isdigit():
        return column, kept
    check_not_rounded(column, "baskets")
    if subtotals := subtotal_ids(column.values, joined):
        is_subtotal = subtotals.__contains__
        kept, column = kept & ~column.where(is_subtotal), column.without(is_subtotal)
    if ".0" in joined and (wholes := needless_decimals(column.values)):
        notes.append(f"Ids that lost a '.0', as they are also written without: {len(wholes):,}.")
        column = column.renamed([wholes.get(value, value) for value in column.values])
    return merge_dates(_without_stand_ins(column, notes), options.day_first, notes), kept


def check_not_rounded(column: Column, what: str) -> None:
    for value in column.values:
        if "E+" in str(value) and _ROUNDED.fullmatch(value):
            raise InputError(
                f"Column {column.name!r} holds ids such as {value!r}, which a spreadsheet has "
                f"rounded, so different {what} would merge. Export that column again as text."
            )


def has_numbered_ids(column: Column) -> bool:
    return len(column.values) >= MANY_ROWS and are_numbered(column.values)


def _without_stand_ins(column: Column, notes: list[str]) -> Column:
    """Among many numbered ids, NA or NULL means no id, and not one huge basket."""
    words = [value for value in column.values if not str(value)[-1].isdigit()]
    if not words or not has_numbered_ids(column):
        return column
    notes.append(f"Took {words[0]!r} in {column.name!r} to mean that a line has no id.")
    return column.without(is_unknown)


def _filled_down(keys: list[Column], kept: Array, notes: list[str]) -> list[Column]:
    """Where a key is written only on its basket's first line, as merged cells are, repeat it."""
    filled = any_filled(keys, len(kept))
    if all((column.codes >= 0)[kept].all() for column in keys) or not filled[0]:
        return keys
    # In a pivot table, a customer is written once for all of their dates.
    whole = [_repeated(c, c.codes >= 0) if _is_written_once(c) else c for c in keys[:-1]]
    whole.append(keys[-1])
    starts = np.flatnonzero(filled)
    if len(_combined([column.keep(starts) for column in whole]).values) == len(starts):
        whole = [_repeated(column, filled) for column in whole]
    pairs = zip(keys, whole, strict=True)
    if joined := np.sum(kept & np.any([old.codes != new.codes for old, new in pairs], axis=0)):
        notes.append(f"Lines with no id that joined the basket above: {joined:,}.")
    return whole


def _is_written_once(column: Column) -> bool:
    return bool(column.codes[0] >= 0 and np.count_nonzero(column.codes >= 0) == len(column.values))


def _repeated(column: Column, starts: Array) -> Column:
    """With the cell at each start copied to the rows below it."""
    return column.keep(np.flatnonzero(starts)[np.cumsum(starts) - 1])


def _combined(keys: Sequence[Column]) -> Column:
    """One column of tuples, blank where any part is."""
    from pandas import factorize

    complete = np.flatnonzero(np.logical_and.reduce([column.codes >= 0 for column in keys]))
    numbered = np.zeros(len(complete), np.int64)
    for column in keys:
        numbered, distinct = factorize(numbered * len(column.values) + column.codes[complete])
    example = np.empty(len(distinct), np.int64)
    example[numbered] = complete
    codes = np.full(len(keys[0].codes), -1, np.int32)
    codes[complete] = numbered
    parts = [column.keep(example).cells() for column in keys]
    return Column(None, codes, list(zip(*parts, strict=True)))
