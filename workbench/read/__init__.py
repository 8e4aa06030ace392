"""Reads a source as baskets: source -> `Table` of cells -> `Schema` -> `Transactions`.

The modules that judge what a source means raise `Doubt` where two readings fit, and `suggestions`
tries the choices. `grouping` and `layouts` apply a schema as it is.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.errors import InputError
from workbench.load_options import FILE_OPTIONS, Keywords, Name, Options, Source
from workbench.read.attributes import table_items
from workbench.read.details import basket_details, per_basket
from workbench.read.file_formats import file_table, read_bytes
from workbench.read.grouping import group_rows
from workbench.read.in_memory import object_table, rereadable
from workbench.read.inference import infer_schema
from workbench.read.joins import join_columns, look_up
from workbench.read.layouts import gather_items
from workbench.read.notes import Doubt, Notes
from workbench.read.spelling import respelled
from workbench.read.suggestions import question
from workbench.read.table import Cell, Column, Lists, Table
from workbench.read.weights import basket_weights, repeat_baskets
from workbench.transactions import Transactions


def read_source(source: Source, **keywords: object) -> Transactions:
    """The baskets of a source that this process reads whole."""
    options = Options.of(keywords)
    options.refuse(["whole_baskets"], "data that is not partitioned")
    if isinstance(source, Transactions) and not options.given("lookup", "join"):
        options.refuse(list(keywords), "data that is already loaded")
        return source
    source = rereadable(source)

    def first_basket(choice: Keywords) -> list[Cell]:
        db = _read(source, Options.of(choice))
        return db.take(slice(1)).to_lists()[0] if len(db) else []

    try:
        return _read(source, options)
    except Doubt as doubt:
        raise question(doubt, keywords, first_basket) from None


def open_table(source: Source, options: Options, notes: Notes) -> Table:
    """The cells of a source, under the names of their columns."""
    if isinstance(source, str | os.PathLike):
        table = file_table(os.fspath(source), read_bytes(source, options), options, notes)
    else:
        options.refuse(FILE_OPTIONS, "data that is not a file")
        table = object_table(source, options, notes)
    if options.missing and not table.blanks:
        blanks = options.listed("missing")
        table = table.changed(lambda column: column.without(blanks.__contains__))
    return table


def side_table(option: str, options: Options) -> Table:
    """The table given as `lookup` or `join`."""
    source = getattr(options, option)
    if option == "lookup" and (isinstance(source, Mapping) or getattr(source, "ndim", 0) == 1):
        source = list(source.items())
    is_file = isinstance(source, str | os.PathLike)
    has_names = option == "join" or options.given("lookup_key", "lookup_label")
    headers = (True,) if has_names else (None, False)
    for header in headers:
        as_table = Options(layout="long", header=header if is_file else None)
        try:
            table = open_table(source, as_table, Notes())
        except Doubt as doubt:
            problem = str(doubt)
            continue
        if table.rest is None:
            return table
        problem = "It must have columns, and no row may be longer than its header."
    raise InputError(f"Cannot read the table given as {option}=. {problem}")


def _read(source: Source, options: Options) -> Transactions:
    notes = Notes()
    earlier = source if isinstance(source, Transactions) else None
    if earlier:
        options = replace(options, keep=True)
    table = open_table(source, options, notes)
    if table.from_file and not len(table):
        raise InputError("The file names its columns, but holds no data.")
    schema = infer_schema(table, options)
    if schema.layout != "table" and not options.given("attributes", "join"):
        options.refuse(["bins", "binning"], f"layout={schema.layout!r} without attributes")
    schema.describe(table, notes)
    table, owner = group_rows(table, schema, options, notes)

    # A join may drop a basket, and a weight repeats it.
    if options.join is not None:
        attribute_table = side_table("join", options)
        attributes, copies = join_columns(table, owner, attribute_table, options, notes)
    else:
        attribute_table = table
        attributes = [per_basket(table[name], owner) for name in options.listed("attributes")]
        copies = np.ones(len(owner.values), np.int64)
    if schema.weight is not None:
        copies = copies * basket_weights(table, owner, schema.weight, options, notes)
    if (copies != 1).any():
        table, owner, attributes = repeat_baskets(table, owner, attributes, copies)

    baskets = gather_items(table, owner, schema, options, notes)
    if table.from_file:
        baskets = respelled(baskets, options.exact_labels, notes, schema.layout == "onehot")
    if options.lookup is not None:
        renamed = look_up(baskets.items, side_table("lookup", options), options, notes)
        baskets = replace(baskets, items=renamed)
    if attributes:
        baskets = _with_attributes(baskets, attribute_table, attributes, options, notes)

    column_names = [*schema.items] if schema.layout == "table" else []
    column_names += [column.name for column in attributes]
    column_names += earlier.table_columns if earlier else []
    db = Transactions(
        baskets.indptr,
        baskets.items.codes,
        baskets.items.values,
        ids=owner.values,
        details=basket_details(table, owner, schema.keep, options, notes) if schema.keep else None,
        values=baskets.amounts,
        table_columns=_table_columns(baskets.items.values, column_names),
    )
    n_repeats = baskets.indptr[-1] - len(db.indices)
    notes.add("Repeats of an item within a basket, counted once", n_repeats)
    db.notes += earlier.notes if earlier else []
    db.notes += notes.texts()
    return db


def _with_attributes(
    baskets: Lists, source: Table, columns: list[Column], options: Options, notes: Notes
) -> Lists:
    """The baskets with an item for each of the columns, which have a row for each basket."""
    added = Lists.gather(len(baskets), table_items(source, columns, options, notes))
    if source.from_file:
        added = respelled(added, options.exact_labels, notes)
    notes.add("Added to each basket as column=value", None, [column.name for column in columns])
    return Lists.gather(len(baskets), [baskets.entries(), added.entries()])


def _table_columns(labels: Sequence[Cell], names: list[Name]) -> dict[str, list[Cell]]:
    """The labels of each column. A label belongs to the longest name that begins it."""
    found: dict[str, list[Cell]] = {str(name): [] for name in names}
    if not found:
        return found
    for label in labels:
        name = str(label).rpartition("=")[0]
        while name and name not in found:
            name = name.rpartition("=")[0]
        if name in found:
            found[name].append(label)
    return found
