"""Weka's ARFF files, dense and sparse."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from workbench.errors import InputError
from workbench.load_options import Options
from workbench.read.names import matching
from workbench.read.notes import Notes
from workbench.read.splitting import QUOTED, unquoted
from workbench.read.table import Column, Lists, Table
from workbench.read.values import is_positive

# As in Weka, commas and white space both separate values.
_TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^,\s{{}}%]+")
_WEIGHT = "instance weight"
_Row = dict[int, str | None]


class _Attribute(NamedTuple):
    name: str
    kind: str
    nominal: list[str]


def arff_table(text: str, options: Options, notes: Notes) -> Table:
    """A column for each attribute, except that flags and counts in sparse rows are ready items."""
    attributes: list[_Attribute] = []
    rows: list[_Row] = []
    weights, in_data, is_sparse = [], False, False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1].startswith("%"):
            del tokens[-1]
        if tokens and in_data:
            has_weight = len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"
            weights.append(tokens[-2] if has_weight else "1")
            rows.append(_row(tokens[:-3] if has_weight else tokens, number, len(attributes)))
            is_sparse |= tokens[0] == "{"
        elif len(tokens) > 2 and tokens[0].lower() == "@attribute":
            nominal = list(map(unquoted, tokens[3:-1])) if tokens[2] == "{" else []
            attributes.append(_Attribute(unquoted(tokens[1]), tokens[2].lower(), nominal))
            if tokens[2].lower() == "relational":
                raise InputError(f"{tokens[1]!r} is a relational attribute, which is not read.")
        in_data = in_data or line.strip().lower().startswith("@data")
    if not attributes or not in_data:
        raise InputError("An ARFF file needs @attribute lines and then a @data line.")

    ready = _sparse_items(attributes, options) if is_sparse else {}
    columns = [_column(a, at, rows) for at, a in enumerate(attributes) if at not in ready]
    table = Table(columns, layout="table" if options.item is None else "long")
    if ready:
        notes.add("In these sparse rows, a flag or count that is left out, false or 0 is no item")
        is_present = cache(lambda value: value is not None and is_positive(value) is not False)

        def items_of(row: _Row) -> list[str]:
            present = [at for at, value in row.items() if at in ready and is_present(value)]
            return [ready[at] or f"{attributes[at].name}={row[at]}" for at in present]

        table.rest = Lists.of(list(map(items_of, rows))).as_column("")
    if set(weights) - {"1"}:
        table = replace(table, columns=[*columns, Column.of(_WEIGHT, weights)], weight=_WEIGHT)
    return table


@lru_cache(1000)
def _value(token: str) -> str | None:
    return None if token == "?" else unquoted(token)


def _row(tokens: list[str], number: int, width: int) -> _Row:
    if tokens[0] != "{" and len(tokens) == width:
        return dict(enumerate(map(_value, tokens)))
    places, values = tokens[1:-1:2], tokens[2:-1:2]
    is_closed = tokens[0] == "{" and tokens[-1] == "}" and len(places) == len(values)
    if not is_closed or not all(place.isdecimal() and int(place) < width for place in places):
        raise InputError(f"Line {number:,} does not fit the file's {width:,} attributes.")
    return dict(zip(map(int, places), map(_value, values), strict=True))


def _sparse_items(attributes: list[_Attribute], options: Options) -> dict[int, str]:
    """The places of the flags and counts, with the item of each, or "" if it is name=value."""
    names = [attribute.name for attribute in attributes]
    named = {at for name in options.named_columns for at in matching(names, name)}
    ready = {}
    for at, (name, kind, nominal) in enumerate(attributes):
        is_flag = len(nominal) == 1 or (len(nominal) == 2 and is_positive(nominal[0]) is False)
        is_count = kind in ("numeric", "real", "integer") and not options.given("bins", "binning")
        if (is_flag or is_count) and at not in named:
            ready[at] = name if is_count or options.layout == "onehot" else ""
    return ready


def _column(attribute: _Attribute, at: int, rows: list[_Row]) -> Column:
    """A value that a sparse row leaves out is 0, or the first that was declared."""
    name, kind, nominal = attribute
    is_numeric = kind in ("numeric", "real", "integer")
    first_declared = nominal[0] if len(nominal) > 1 else None
    omitted = "0" if is_numeric else first_declared
    column = Column.of(name, (row.get(at, omitted) for row in rows))
    if nominal and (strays := [value for value in column.values if value not in set(nominal)]):
        raise InputError(f"{strays[0]!r} is not among the values declared for {name!r}.")
    return replace(column, is_nominal=not is_numeric)
