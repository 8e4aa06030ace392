"""Proposes a schema for a table. Where two fit, it raises `Doubt` with the choices in order."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.load_options import Keywords, Layout, Name, Options
from workbench.read.dates import is_date
from workbench.read.header import Row, extent, like_baskets, size
from workbench.read.layouts import Schema
from workbench.read.long_columns import long_choices, long_schema, may_be_key, named
from workbench.read.names import counts_up, has_role, is_id_name, slots
from workbench.read.notes import Doubt, quoted
from workbench.read.splitting import find_item_separator, holds_baskets
from workbench.read.table import SAMPLE, Column, Lists, Table
from workbench.read.values import fold, is_flag, is_number, is_positive, is_unknown

# With fewer rows than this, a pattern in the values may well be chance.
_MANY_ROWS = 20
_RESULT_COLUMNS = [{"itemset", "count"}, {"itemsets", "support"}]
_RESULT_COLUMNS += [{"antecedent", "consequent"}, {"antecedents", "consequents"}]
Columns = Sequence[Column]


def infer_schema(table: Table, options: Options) -> Schema:
    """The layout and the columns' roles: as stated, and otherwise as the table leaves no doubt."""
    taken = {table[name] for name in options.named_columns}
    free = [c for c in table.columns if c not in taken and c.name != table.weight]
    layout = _stated_layout(table, free, options) or _find_layout(table, free, options)
    if layout == "long":
        schema = long_schema(table, free, options)
    else:
        schema = _schema_by_row(table, free, layout, options)
    weight = table.weight if options.weight is None else next(iter(options.listed("weight")), None)
    schema = replace(schema, has_header=table.has_header, weight=weight)
    if options.keep is True:
        return replace(schema, keep=_unused_columns(table, schema))
    return replace(schema, keep=[table[name].name for name in options.listed("keep")])


def _schema_by_row(table: Table, free: Columns, layout: Layout, options: Options) -> Schema:
    """For the layouts in which a row is a whole basket."""
    options.refuse([name for name in ("quantity", "price") if options.listed(name)], f"{layout=}")
    items = item_columns(table, free, layout, options)
    candidates = [c for c in free if c not in items and not c.is_index and _is_id(c, layout)]
    candidates.sort(key=lambda column: has_role(column.name, "id"))  # A row's number says least.
    index = [column for column in free if column.is_index]
    ids = named(candidates, "basket")[:1] or index or candidates[:1]
    return Schema(
        layout,
        basket=[table[name].name for name in options.listed("basket")],
        items=[column.name for column in items],
        ids=[column.name for column in (ids if table.has_header else ids[:1])],
        item_separator=find_item_separator(items, options) if layout == "baskets" else None,
    )


def _unused_columns(table: Table, schema: Schema) -> list[Name]:
    """What `keep=True` keeps. A date, or one part of a key, is worth keeping beside the ids."""
    used = [*schema.items, *schema.ids, schema.quantity, schema.price, schema.weight, "", "index"]
    if len(schema.basket) == 1 and not _holds_dates(table[schema.basket[0]]):
        used += schema.basket
    return [name for name in table.names if name not in used]


def item_columns(table: Table, free: Columns, layout: Layout, options: Options) -> list[Column]:
    """The columns that give items. An index, an id, a date or a count of the items does not."""
    if stated := options.listed("columns", "item"):
        return [table[name] for name in stated]
    columns = [c for c in free if not c.is_index and (c.name != "" or layout == "baskets")]
    if table.layout == "baskets":
        return columns if table.from_file else []
    if layout == "baskets" and (numbered := slots([column.name for column in columns])):
        return [column for column in columns if column.name in numbered]
    if layout == "baskets" and (listed := list(filter(holds_baskets, columns))):
        return named(listed, "item") or listed
    columns = [column for column in columns if not _is_id(column, layout)] or columns
    if layout == "table":
        return columns
    columns = [column for column in columns if not _holds_dates(column)] or columns
    ends = columns[:1] + columns[-1:] if options.layout != "onehot" else []
    return [c for c in columns if c not in ends or not _counts_items(c, columns, layout)]


def _stated_layout(table: Table, free: Columns, options: Options) -> Layout | None:
    """The layout that the options or the source's format give."""
    if table.layout == "baskets":
        if options.layout is None and table.rest and table.rest.lists:
            _check_not_flags(table.rest.lists)
        return "baskets"
    if options.item is not None and options.layout in ("onehot", "table"):
        raise ValueError(f"item= does not apply to layout={options.layout!r}; use columns=.")
    if options.item is not None and options.layout is None:
        is_listed = options.item_separator or holds_baskets(table[options.item])
        return "baskets" if is_listed and not options.basket and not _repeats_id(free) else "long"
    is_binned = options.given("bins", "binning") and not options.given("attributes", "join")
    return options.layout or table.layout or ("table" if is_binned else None)


def _check_not_flags(rows: Lists) -> None:
    values = set(map(repr, rows.items.values[:3]))
    if values in ({"True", "False"}, {"'0'", "'1'"}) and rows.sizes.min() == rows.sizes.max():
        choices = [{"layout": "onehot"}, {"layout": "baskets"}]
        raise Doubt("Every row has the same number of flags, so it may be one-hot.", choices)


class _Evidence(NamedTuple):
    """What the cells show, read as one-hot data and read as baskets.

    `flagged` and `listed` are the columns that would give items in each. `unflagged` are those of
    `flagged` that mark no presence, and `strays` those of `listed` that share no value with
    another. `is_mixed` says that labels move between columns, and `is_ragged` that rows differ in
    length.
    """

    flagged: Columns
    unflagged: Columns
    listed: Columns
    strays: Columns
    is_mixed: bool
    is_ragged: bool


def _find_layout(table: Table, free: Columns, options: Options) -> Layout:
    """The only layout that fits. A table is what remains where nothing points to another."""
    if any(names <= set(table.names) for names in _RESULT_COLUMNS) and not options.columns:
        raise InputError(
            "This is a table of mined patterns, not of baskets. Pass the miner's result, or make "
            "one with wb.itemsets(frame, baskets). If these are baskets, name the items as item=."
        )
    if not len(table):
        return "baskets"
    flagged = item_columns(table, free, "onehot", options)
    unflagged = [column for column in flagged if not _marks_presence(column)]
    if table.has_header and not unflagged and _is_onehot(flagged, free):
        return "onehot"

    listed = item_columns(table, free, "baskets", options)
    rows = _rows(listed)
    is_mixed = like_baskets(rows)
    is_ragged = len(set(map(size, rows))) > 1
    strays = _strays(listed) if is_mixed else []
    if table.has_header and _lists_items(table, free, listed, is_mixed and not strays, is_ragged):
        return "baskets"
    if not options.columns and _is_long(free, options):
        return "long"

    evidence = _Evidence(flagged, unflagged, listed, strays, is_mixed, is_ragged)
    long = long_choices(table, free, options)
    rivals = _rivals_of_table(free, evidence, long, options)
    if not (rivals or is_mixed) and _is_table(table, free, options):
        return "table"
    choices = [*rivals, *_other_readings(evidence, long, options)]
    if table.separator and options.header is None:
        choices = [choice | {"header": table.has_header} for choice in choices]
    raise Doubt(f"The layout of the columns {quoted(table.names, 8)} is in doubt.", choices)


def _is_onehot(flagged: Columns, free: Columns) -> bool:
    """Whether columns that each mark presence are flags, or counts that are often missing."""
    if not flagged or len(flagged) < min(2, len(free)):
        return False
    if all(map(_holds_flags, flagged)):
        return True
    # Numbered items that fill each row from the left would look like counts too.
    fill_from_left = all(size(row) == extent(row) and "0" not in row for row in _rows(flagged))
    return _share_present(flagged) <= 0.7 and not fill_from_left


def _named_item_columns(free: Columns) -> list[Column]:
    return [c for c in named(free, "item") if len(free) == 2 or not _holds_flags(c)]


def _is_long(free: Columns, options: Options) -> bool:
    """Whether the names, or the options, give both an item and something to group it by."""
    if options.basket and len(free) == 1:
        return True
    repeating_ids = [c for c in named(free, "customer", "id") if not c.is_distinct]
    has_key = options.basket or named(free, "basket") or repeating_ids or len(free) == 2
    return bool(has_key and _named_item_columns(free))


def _is_table(table: Table, free: Columns, options: Options) -> bool:
    """Whether there are enough named columns, and enough rows or a mix of numbers and text."""
    columns = item_columns(table, free, "table", options)
    if not table.has_header or table.rest or len(columns) < 3:
        return False
    n_numeric = sum(all(map(is_number, column.values[:SAMPLE])) for column in columns)
    return len(table) >= _MANY_ROWS or 0 < n_numeric < len(columns)


def _rivals_of_table(
    free: Columns, seen: _Evidence, long: list[Keywords], options: Options
) -> list[Keywords]:
    """The readings that have some evidence for them, likeliest first."""
    rivals = []
    n_marking = len(seen.flagged) - len(seen.unflagged)
    if n_marking >= max(2, len(seen.unflagged)):
        rivals.append(_reading("onehot", options, seen.unflagged))
    if seen.is_mixed and (seen.is_ragged or len(seen.listed) > 4):
        rivals.append(_reading("baskets", options, seen.strays))
    if _named_item_columns(free) or any(may_be_key(column, free) for column in free):
        rivals += long[:2]
    rivals += [{"item": column.name} for column in seen.listed if holds_baskets(column)]
    rivals += [_reading("table", options) | {"weight": c.name} for c in named(free, "weight")]
    return rivals


def _other_readings(seen: _Evidence, long: list[Keywords], options: Options) -> list[Keywords]:
    """What to offer after the rivals, likeliest first."""
    table, baskets = _reading("table", options), _reading("baskets", options)
    if seen.is_mixed:
        return [table, _reading("baskets", options, seen.strays), *long[:1], baskets, *long[1:]]
    if all(column.is_distinct for column in seen.listed):  # Neither values nor ids would recur.
        return [baskets, table, *long]
    return [table, *long[:1], baskets, *long[1:]]


def _reading(layout: Layout, options: Options, ignored: Columns = ()) -> Keywords:
    if not ignored:
        return {"layout": layout}
    return {"layout": layout, "ignore": [*options.listed("ignore"), *(c.name for c in ignored)]}


def _lists_items(
    table: Table, free: Columns, columns: Columns, is_mixed: bool, is_ragged: bool
) -> bool:
    """Whether the names or the cells say that a row lists its items."""
    if len(columns) == 1:
        is_alone = all(
            column.is_index and column.is_distinct for column in free if column not in columns
        )
        is_named = has_role(columns[0].name, "item") and not _repeats_id(free)
        is_listed = holds_baskets(*columns) and (is_named or is_alone or columns[0].lists)
        return bool(is_listed or is_named and (is_alone or table.rest))
    if not (numbered := slots([column.name for column in columns])):
        return is_mixed and is_ragged
    is_named = has_role(fold(numbered[0]).rstrip("0123456789"), "item")
    n_repeating = sum(len(set(row) - {""}) < size(row) for row in _rows(columns))
    is_likely = is_named or (is_ragged and len(table) < _MANY_ROWS)
    return is_mixed or (is_likely and 2 * n_repeating < min(len(table), _MANY_ROWS))


def _repeats_id(columns: Columns) -> bool:
    return not all(column.is_distinct for column in named(columns, "basket"))


def _rows(columns: Columns) -> list[Row]:
    top = slice(max(_MANY_ROWS, 3 * SAMPLE // (len(columns) + 5)))
    cells = [["" if cell is None else str(cell) for cell in c.cells(top)] for c in columns]
    return list(zip(*cells, strict=True))


def _strays(columns: Columns) -> list[Column]:
    """The well-filled columns that share no value with any other."""
    everything = Column.of(None, (value for c in columns for value in c.values[:SAMPLE]))
    shared = set(everything.cells(everything.counts()[everything.codes] > 1))
    return [c for c in columns if shared.isdisjoint(c.values) and c.filled.mean() > 0.3]


def _holds_dates(column: Column) -> bool:
    return len(column.values) > 0 and all(map(is_date, column.values[:_MANY_ROWS]))


def _holds_flags(column: Column) -> bool:
    flags = (is_flag(value) or value == column.name for value in column.values)
    return column.lists is None and all(flags)


def _share_present(columns: Columns) -> float:
    return float(np.mean([c.take(slice(SAMPLE)).where(is_positive).mean() for c in columns]))


def _marks_presence(column: Column) -> bool:
    """Whether a column holds flags, or counts that are 0 or blank in a good share of the rows."""
    if _holds_flags(column) or set(column.values[:3]) == {"-1", "0"}:
        return True
    known = [value for value in column.values[:SAMPLE] if not is_unknown(value)]
    are_counts = all(is_number(value) and not re.match(r"-|0\d", str(value)) for value in known)
    return column.lists is None and are_counts and _share_present([column]) < 0.9


def _is_id(column: Column, layout: Layout) -> bool:
    """Whether a column tells rows apart, and is no measure of them."""
    values, n_rows = [v for v in column.values[:100] if not is_unknown(v)], len(column.codes)
    if column.lists or len(column.values) < 0.8 * n_rows or _holds_flags(column):
        return False
    if len(column.values) < 0.95 * column.filled.sum():
        return False
    is_serial = n_rows > 2 and counts_up(values)
    is_text = not any(is_number(value) or is_flag(value) for value in values[:_MANY_ROWS])
    if layout == "onehot":
        is_whole = n_rows >= _MANY_ROWS and all(fold(value).isdecimal() for value in values)
        is_numbered = all(map(is_positive, values)) and (is_whole or is_id_name(column.name))
        return is_text or is_serial or is_numbered
    is_telling = is_serial or (is_text and layout == "table")
    return is_id_name(column.name) or (is_telling and n_rows >= _MANY_ROWS)


def _counts_items(column: Column, columns: Columns, layout: Layout) -> bool:
    """Whether a column gives the number of items in each row, or the sum of their counts."""
    if len(columns) < 3 or len(column.values) < 2 or _holds_flags(column):
        return False
    for own, *cells in _rows([column, *(other for other in columns if other is not column)]):
        counts = (int(cell) if cell.isdecimal() else bool(is_positive(cell)) for cell in cells)
        if (own or "0") != str(sum(counts) if layout == "onehot" else size(cells)):
            return False
    return True
