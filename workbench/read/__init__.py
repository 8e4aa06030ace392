"""Reads a source as baskets: source -> `Table` of cells -> `Schema` -> `Transactions`.

The modules that judge what a source means raise `Doubt` where two readings fit, and `question`
tries the choices. `layouts` applies a schema as it is.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Array, offsets
from workbench.errors import InputError
from workbench.labels import set_text
from workbench.load_options import FILE_OPTIONS, Keywords, Options, Source
from workbench.read.attributes import table_items
from workbench.read.details import basket_details, per_basket
from workbench.read.file_formats import file_table, read_bytes
from workbench.read.in_memory import object_table, rereadable
from workbench.read.inference import infer_schema
from workbench.read.joins import join_columns, look_up
from workbench.read.layouts import amounts_of, gather_items, group_rows
from workbench.read.notes import Doubt, Notes
from workbench.read.spelling import respelled
from workbench.read.table import Cell, Column, Lists, Table
from workbench.transactions import Transactions

_MOST_SUGGESTIONS = 4
_MOST_REPEATED_CELLS = 500_000_000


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


def question(doubt: Doubt, given: Keywords, load: Callable[[Keywords], list[Cell]]) -> InputError:
    """The error that lists those choices with which `load` is seen to give a first basket."""

    found: list[tuple[Keywords, list[Cell]]] = []
    # A choice may raise a doubt of its own. The later answers to that one rank below other choices.
    waiting: list[tuple[float, Keywords]] = list(enumerate(doubt.choices))
    tried: list[Keywords] = []
    while waiting and len(found) < _MOST_SUGGESTIONS and len(tried) < 5 * _MOST_SUGGESTIONS:
        rank, choice = waiting.pop(0)
        if choice in tried:
            continue
        tried.append(choice)
        try:
            found.append((choice, load(given | choice)))
        except Doubt as further:
            waiting += [(rank + 1.5 * n, choice | own) for n, own in enumerate(further.choices)]
            waiting.sort(key=lambda pair: pair[0])
        except ValueError:
            pass
    lines = [f"{doubt} Give one of these:" if found else str(doubt)]
    for choice, basket in found:
        lines.append("  " + ", ".join(f"{name}={value!r}" for name, value in choice.items()))
        shown = basket if len(basket) <= 8 else [*basket[:8], "..."]
        lines.append(f"      first basket: {set_text(shown):.300}")
    return InputError("\n".join(lines), [given | choice for choice, _ in found])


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
    for header in (True,) if has_names else (None, False):
        try:
            table = open_table(
                source, Options(layout="long", header=header if is_file else None), Notes()
            )
        except Doubt as doubt:
            problem = str(doubt)
            continue
        if table.rest is None:
            return table
        problem = "It must have columns, and no row may be longer than its header."
    raise InputError(f"Cannot read the table given as {option}=. {problem}")


def _read(source: Source, options: Options) -> Transactions:
    notes, earlier = Notes(), source if isinstance(source, Transactions) else None
    options = replace(options, keep=True) if earlier else options
    table = open_table(source, options, notes)
    if table.from_file and not len(table):
        raise InputError("The file names its columns, but holds no data.")
    schema = infer_schema(table, options)
    if schema.layout != "table" and not options.given("attributes", "join"):
        options.refuse(["bins", "binning"], f"layout={schema.layout!r} without attributes")
    schema.describe(table, notes)
    table, owner = group_rows(table, schema, options, notes)

    other = side_table("join", options) if options.join is not None else table
    copies = np.ones(len(owner.values), np.int64)
    if options.join is not None:
        attributes, copies = join_columns(table, owner, other, options, notes)
    else:
        attributes = [per_basket(table[name], owner) for name in options.listed("attributes")]
    if schema.weight is not None:
        copies = copies * _weights(table, per_basket(table[schema.weight], owner), options, notes)
    if (copies != 1).any():
        attributes = [
            column.take(np.repeat(np.arange(len(copies)), copies)) for column in attributes
        ]
        table, owner = _repeat_baskets(table, owner, copies)

    baskets = gather_items(table, owner, schema, options, notes)
    if table.from_file:
        baskets = respelled(baskets, options.exact_labels, schema.layout == "onehot", notes)
    if options.lookup is not None:
        lookup = side_table("lookup", options)
        baskets = replace(baskets, items=look_up(baskets.items, lookup, options, notes))
    if attributes:
        added = Lists.gather(len(baskets), table_items(other, attributes, options, notes))
        added = respelled(added, options.exact_labels, False, notes) if other.from_file else added
        baskets = Lists.gather(len(baskets), [baskets.entries(), added.entries()])
        notes.add("Added to each basket as column=value", None, [c.name for c in attributes])

    labels = baskets.items.values
    names = [*(schema.items if schema.layout == "table" else ()), *(c.name for c in attributes)]
    db = Transactions(
        baskets.indptr,
        baskets.items.codes,
        labels,
        ids=owner.values,
        details=basket_details(table, owner, schema.keep, options, notes) if schema.keep else None,
        values=baskets.amounts,
        table_columns=_table_columns(
            labels, [*map(str, names), *(earlier.table_columns if earlier else ())]
        ),
    )
    notes.add(
        "Repeats of an item within a basket, counted once", baskets.indptr[-1] - len(db.indices)
    )
    db.notes += [*(earlier.notes if earlier else ()), *notes.texts()]
    return db


def _weights(table: Table, column: Column, options: Options, notes: Notes) -> Array:
    weights = amounts_of(replace(table, columns=[column]), column.name, -1, options, notes)
    if (is_bad := ~(weights >= 0) | (weights != np.floor(weights))).any():
        reason = f"{column.name!r} holds {column.cells(is_bad)[0]!r}, not a whole number."
        raise Doubt(reason, [{"weight": False}] if options.weight is None else [])
    if weights.sum() * len(table) * len(table.all_columns) > _MOST_REPEATED_CELLS * len(weights):
        raise InputError(
            f"The weights pass the limit of {_MOST_REPEATED_CELLS:,} cells. Scale them down."
        )
    notes.add(f"Baskets that the weights in {column.name!r} stand for", weights.sum())
    return weights.astype(np.int64)


def _repeat_baskets(table: Table, owner: Column, copies: Array) -> tuple[Table, Column]:
    """The rows of so many copies of each basket, which may be none."""
    copies = copies.astype(np.int64)
    times = copies[owner.codes]
    rows = np.repeat(np.arange(len(table)), times)
    codes = offsets(copies)[owner.codes[rows]] + np.arange(len(rows)) - offsets(times)[rows]
    ids = [owner.values[at] for at in np.repeat(np.arange(len(copies)), copies).tolist()]
    return table.take(rows), Column(None, codes, ids)


def _table_columns(labels: Sequence[Cell], names: list[str]) -> dict[str, list[Cell]]:
    """The labels of each column. A label belongs to the longest name that begins it."""
    found: dict[str, list[Cell]] = {name: [] for name in names}
    for label in labels if names else ():
        name = str(label)
        while (name := name.rpartition("=")[0]) and name not in found:
            pass
        found.get(name, []).append(label)
    return found
