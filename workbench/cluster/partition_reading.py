"""Reads partitions with the local reader: a large one settles the schema, and all apply it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.cluster.blocks import Block
from workbench.cluster.regrouping import Keyed, key_table
from workbench.cluster.sources import Opened, named_errors
from workbench.errors import InputError
from workbench.load_options import Options
from workbench.read.grouping import group_rows
from workbench.read.inference import infer_schema
from workbench.read.layouts import Schema, gather_items
from workbench.read.names import with_role
from workbench.read.notes import Doubt, Notes


class Reading(NamedTuple):
    """The schema of every partition, the options that open one, and where they were settled."""

    schema: Schema
    options: Options
    sample: str
    notes: Notes


def size_of(opened: Opened) -> int:
    return len(opened.table)


def settle(opened: Opened, options: Options) -> Reading:
    table, notes = opened.table, Notes()
    with named_errors(opened.name):
        schema = infer_schema(table, options)
    if schema.layout == "table":
        raise InputError("layout='table' needs all the rows in one place, to choose its bins.")
    stores = with_role(table.names, "store")
    if stores and with_role(schema.basket, "basket") and not options.basket:
        raise Doubt(
            "No one partition shows whether each store numbers its own baskets.",
            [{"basket": [stores[0], *schema.basket]}, {"basket": list(schema.basket)}],
        )
    schema.describe(table, notes)

    # A small partition shows too little to find its own header, ids or padding.
    if table.separator and table.has_header:
        options = replace(options, header=True)
    elif table.separator and schema.layout != "baskets":
        options = replace(options, header=False, layout=schema.layout)
    elif table.separator:
        ignore = options.ignore or [name for name in table.names if name not in schema.items]
        options = replace(options, layout="baskets", ignore=ignore or None)
    if table.blanks:
        options = replace(options, missing=table.blanks)
    return Reading(replace(schema, ids=()), options, opened.name, notes)


def read_block(opened: Opened, reading: Reading, keyed: bool) -> Block:
    """The partition's baskets, with their labels as spelled and, if `keyed`, their ids."""
    table, schema, notes = opened.table, reading.schema, Notes(opened.notes)
    block, ids = Block.of(np.zeros(1, np.int64), np.empty(0, np.int32), [], notes), []
    if len(table):
        with named_errors(opened.name):
            _check_fits(opened, reading)
            if not schema.has_header and schema.layout == "baskets":
                unused = set(map(str, reading.options.listed("ignore", "basket")))
                own = [name for name in table.names if name not in unused]
                schema = schema if reading.options.columns else replace(schema, items=own)
            table, owner = group_rows(table, schema, reading.options, notes)
            baskets = gather_items(table, owner, schema, reading.options, notes)
        block = Block.of(baskets.indptr, baskets.items.codes, baskets.items.values, notes)
        ids = list(owner.values) if keyed else []
    if not keyed:
        return block
    keys = key_table(ids, len(schema.basket), table.from_file)
    return Keyed(block.lengths, block.entries, block.labels, notes, keys)


def _check_fits(opened: Opened, reading: Reading) -> None:
    table, schema = opened.table, reading.schema
    if table.has_header != schema.has_header:
        raise InputError(
            f"Of this file and {reading.sample}, only one seems to have a header. "
            "Give header=False if none has, or header=True if all have."
        )
    if schema.fills_down and not all(table[name].filled[0] for name in schema.basket):
        raise InputError(
            "Elsewhere a line with no id belongs to the basket above, but here there is none "
            "above. Give every line its id."
        )
