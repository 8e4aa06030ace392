"""Reads one partition with the local reader.

That reader infers much from the values, and a small partition could mislead it. So a large one is
read first, and what it settles holds for all.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.cluster.blocks import Block, is_counted
from workbench.cluster.regrouping import EMPTIED, Keyed, key_table
from workbench.cluster.sources import Opened
from workbench.errors import InputError
from workbench.read import check_not_flags
from workbench.read.baskets import Baskets
from workbench.read.cells import find_item_separator
from workbench.read.inference import choose_layout
from workbench.read.keys import group_rows, has_numbered_ids
from workbench.read.layouts import read_sheet
from workbench.read.long import long_columns, unsure_of_columns
from workbench.read.names import with_role
from workbench.read.options import Options
from workbench.read.roles import MANY_ROWS, column_roles
from workbench.read.sheet import Sheet, any_filled
from workbench.read.values import is_unknown

_FILLED_DOWN = "Lines with no id that joined"
_UNNAMED = "Lines dropped because they name no basket"
_IN_NO_LABEL = "\0"


@dataclass(frozen=True)
class Reading:
    """How every partition is read. `notes` describe it, and `numbered` are columns of ids."""

    options: Options
    sample: str
    has_header: bool
    notes: list[str]
    left_out: list[Any] = field(default_factory=list)
    numbered: list[Any] = field(default_factory=list)
    fills_down: bool = False


def size_of(opened: Opened) -> int:
    return len(opened.found)


def settle(opened: Opened) -> Reading:
    name, sheet, options, notes = opened._replace(notes=list(opened.notes))
    if isinstance(sheet, Baskets) and options.layout is None:
        check_not_flags(sheet)
    if isinstance(sheet, Baskets) or not len(sheet):
        return Reading(replace(options, layout=options.layout or "baskets"), name, False, [])
    layout, left_out = choose_layout(sheet, options), []
    if layout == "table":
        raise InputError("layout='table' needs all the rows in one place, to choose its bins.")
    baskets, _ = read_sheet(sheet, options, notes)
    if layout == "long":
        basket, item, quantity = long_columns(sheet.names, options)
        stores = with_role(sheet.names, "store")
        if stores and with_role(basket, "basket") and not options.basket:
            # No one partition can show whether each store numbers its own receipts.
            raise unsure_of_columns(sheet.names, [[stores[0], *basket], basket], [item])
        quantity = options.quantity if quantity is None else quantity
        options = replace(options, basket=tuple(basket), item=item, quantity=quantity)
        columns = [sheet[item]]
    else:
        columns, others = column_roles(sheet, layout, options)
        left_out = [column.name for column in others]
    mark = find_item_separator(columns[0]) if len(columns) == 1 else None
    if mark and not options.item_separator and not any(mark in str(x) for x in baskets.labels):
        options = replace(options, item_separator=mark)
    return Reading(
        replace(options, layout=layout),
        name,
        _has_header(sheet),
        [note for note in notes[len(opened.notes) :] if not is_counted(note)],
        left_out,
        [key for key in options.basket if sheet.from_file and has_numbered_ids(sheet[key])],
        any(note.startswith(_FILLED_DOWN) for note in notes),
    )


def _has_header(found: Sheet | Baskets) -> bool:
    return isinstance(found, Sheet) and any(isinstance(name, str) and name for name in found.names)


def read_block(opened: Opened, reading: Reading, keyed: bool) -> Block:
    """The partition's baskets, with their labels as spelled and, if `keyed`, their ids."""
    try:
        return _read_block(opened.found, reading, keyed, list(opened.notes))
    except InputError as error:
        raise InputError(f"{opened.name}: {error}") from None


def _read_block(found: Sheet | Baskets, reading: Reading, keyed: bool, notes: list[str]) -> Block:
    options, sheet = reading.options, found
    if not len(found):
        found = Baskets(np.zeros(1, np.int64), np.empty(0, np.int32), [], [])
    elif _has_header(found) != reading.has_header:
        raise InputError(
            f"Of this file and {reading.sample}, only one seems to have a header. "
            "Give header=False if none has, or header=True if all have."
        )
    elif isinstance(sheet, Sheet):
        sheet, own = _with_keys_settled(sheet, reading), list[str]()
        found, _ = read_sheet(sheet, _options_for(sheet, reading), own)
        if reading.fills_down and any(note.startswith(_UNNAMED) for note in own):
            raise InputError(
                "Elsewhere a line with no id belongs to the basket above, but here that is in "
                "doubt. Give every line its id."
            )
        notes += [note for note in own if not note.startswith("Read ")]
    assert isinstance(found, Baskets)
    block = Block.of(found.indptr, found.indices, found.labels, notes)
    if not keyed:
        return block
    ids = list(found.ids)
    if isinstance(sheet, Sheet) and any(note.startswith(EMPTIED) for note in notes):
        # An id with no line left here may have some elsewhere, so it goes to be counted there.
        keys, rows = [sheet[name] for name in options.basket], np.ones(len(sheet), np.bool_)
        ids += set(group_rows(sheet, keys, rows, options, []).ids).difference(ids)
    notes = [note for note in notes if not note.startswith(EMPTIED)]
    keys = key_table(ids, len(options.basket), isinstance(sheet, Sheet) and sheet.from_file)
    return Keyed(block.lengths, block.entries, block.labels, notes, keys)


def _with_keys_settled(sheet: Sheet, reading: Reading) -> Sheet:
    """The sheet, changed so that its missing ids are taken as the sample's would be."""
    few = [key for key in map(sheet.__getitem__, reading.numbered) if len(key.values) < MANY_ROWS]
    sheet = replace(
        sheet, columns=[c.without(is_unknown) if c in few else c for c in sheet.columns]
    )
    named = any_filled([sheet[name] for name in reading.options.basket], len(sheet))
    if reading.fills_down or named.all() or not named.any():
        return sheet
    order = np.argsort(named, kind="stable")  # No line is then below a basket that it could join.
    columns, surplus = ([c.keep(order) for c in part] for part in (sheet.columns, sheet.surplus))
    return replace(sheet, columns=columns, surplus=surplus)


def _options_for(sheet: Sheet, reading: Reading) -> Options:
    """Options that leave the reader nothing to infer about the items."""
    options = reading.options
    if options.layout == "long":
        columns = [sheet[options.item]]
    elif options.columns:
        columns = [sheet[name] for name in options.columns]
    else:
        taken = {sheet[name] for name in options.named_columns}
        free = (c for c in sheet.columns if c not in taken and c.name not in reading.left_out)
        columns = [c for c in free if not c.is_index and (c.values or c.name != "")]
        if len({column.name for column in columns}) == len(columns):
            options = replace(options, columns=[column.name for column in columns])
    if len(columns) == 1 and not options.item_separator and find_item_separator(columns[0]):
        options = replace(options, item_separator=_IN_NO_LABEL)
    return options
