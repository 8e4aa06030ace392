"""Proposes the columns of the long layout: the basket, the item, the quantity and the price."""

from collections.abc import Sequence

import numpy as np

from workbench.load_options import Keywords, Name, Options
from workbench.read.grouping import combined, filled_down
from workbench.read.header import kind
from workbench.read.layouts import Schema
from workbench.read.names import has_role, is_id_name
from workbench.read.notes import Doubt, quoted
from workbench.read.splitting import find_item_separator
from workbench.read.table import SAMPLE, Column, Table, any_filled
from workbench.read.values import fold, is_flag, is_number, is_unknown

_TOP = slice(5 * SAMPLE)
Columns = Sequence[Column]


def named(columns: Columns, *roles: str) -> list[Column]:
    return [column for column in columns if has_role(column.name, *roles)]


def long_schema(table: Table, free: Columns, options: Options) -> Schema:
    """The roles as stated, or else as the usual names or the only possible columns give them."""
    options.refuse(["columns"], "the long layout; attributes= adds columns to its baskets")
    quantity, price = (_amount(table, free, role, options) for role in ("quantity", "price"))
    free = [c for c in free if c.name not in (quantity, price, "") and c.values]
    free = [c for c in free if not (c.name == "index" and c.is_distinct)]
    stated = [table[name] for name in options.listed("basket")]
    items = [table[name] for name in options.listed("item")] or named(free, "item")
    if items and items[0] in stated:
        raise ValueError(f"Column {options.item!r} cannot be both the basket and the item.")
    others = [column for column in free if column not in items]
    keys = [stated] if stated else _usual_keys(others, items)
    is_unnamed_pair = len(others) == 2 and not keys and not items
    if is_unnamed_pair and _key_merit(others[0]) >= _key_merit(others[1]):
        keys = [others[:1]]
    items = items or [column for column in others if [column] not in keys]
    keys = keys or [[column] for column in others]
    if len(items) != 1 or len(keys) != 1:
        reason = f"The basket or the item is in doubt among {quoted(table.names, 20)}."
        raise Doubt(reason, long_choices(table, free, options, keys))
    is_by_row = len(keys[0]) == 1 and keys[0][0].is_distinct
    return Schema(
        "long",
        basket=[column.name for column in keys[0]],
        items=[items[0].name],
        quantity=quantity,
        price=price,
        item_separator=find_item_separator(items, options, is_by_row),
        fills_down=table.from_file and not options.missing and _is_written_once(keys[0], items[0]),
    )


def may_be_key(column: Column, columns: Columns) -> bool:
    """Whether a column repeats as the ids of baskets do, beside one that could hold their items."""
    n_values, n_rows = len(column.values), len(column.codes)
    if column.is_distinct or not _may_name(column) or column.counts().max() > max(50, n_rows / 2):
        return False
    own_kind = kind(str(column.values[0]))
    if has_role(column.name, "basket", "customer") or (own_kind != "number" and n_values > 50):
        return True
    # A wide table may just be sorted by the column. An id would also fix a date or the like.
    others = (other for other in columns if other is not column and len(other.values) > 1)
    fixes = (len(combined([column, other]).values) <= n_values for other in others)
    is_grouped = _is_in_runs(column) and (len(columns) < 9 or any(fixes))
    if is_id_name(column.name) or own_kind == "date" or is_grouped:
        fewest_items, least_share = 3, 0.7
    elif column in columns[:4] and len(columns) < 9 and 3 * n_values <= 2 * n_rows:
        fewest_items, least_share = 5, 0.85
    else:
        return False
    partners = [c for c in columns[:20] if c is not column and _may_name(c)]
    partners = [c for c in partners if fewest_items <= len(c.values) < n_rows]
    return any(_share_of_new_pairs(column, other) > least_share for other in partners)


def long_choices(
    table: Table, free: Columns, options: Options, usual: Sequence[Columns] = ()
) -> list[Keywords]:
    """Pairs of basket and item, likeliest first. `usual` are keys that have usual names."""
    columns = list(filter(_may_name, free[:30]))
    stated = [table[name] for name in options.listed("basket")]
    items = [table[name] for name in options.listed("item")] or columns
    keys = [stated] if stated else [*usual, *([column] for column in columns)]
    item_merits = {item: _item_merit(item) for item in items}
    merits = {}
    for key in keys:
        names = tuple(column.name for column in key)
        whole = combined([column.take(_TOP) for column in key])
        key_merit = max(map(_key_merit, key))
        if len(key) > 1:
            key_merit += -1 if whole.is_distinct else 1
        for item in set(items).difference(key):
            pair_merit = 4 * _share_of_new_pairs(whole, item)
            merits[names, item.name] = key_merit + item_merits[item] + pair_merit

    def rank(pair: tuple[tuple[Name, ...], Name]) -> tuple[float, int, str]:
        names, _ = pair
        return -merits[pair], table.names.index(names[0]), str(pair)

    return [
        {"basket": names[0] if len(names) == 1 else list(names), "item": item}
        for names, item in sorted(merits, key=rank)[:5]
    ]


def _amount(table: Table, free: Columns, role: str, options: Options) -> Name:
    """The column of quantities or of prices. Prices are looked for only on request."""
    if stated := options.listed(role):
        return table[stated[0]].name
    is_wanted = options.price is True if role == "price" else options.quantity is None
    found = named(free, role) if is_wanted else []
    if role == "price":
        found = [c for c in found if all(is_number(v) or is_unknown(v) for v in c.values)]
    names = [column.name for column in found]
    if len(names) > 1 and role == "quantity":
        raise Doubt(f"The quantity could be {quoted(names)}.", [{role: n} for n in [*names, False]])
    return names[0] if len(names) == 1 else None


def _usual_keys(columns: Columns, items: Columns) -> list[list[Column]]:
    """The keys that the names suggest. More than one is a doubt."""
    if orders := [column for column in named(columns, "basket") if not column.is_distinct]:
        # Each store may number its own receipts, and then a number alone is not a basket.
        pairs = [[store, orders[0]] for store in named(columns, "store")]
        shared = [pair for pair in pairs if len(combined(pair).values) > len(orders[0].values)]
        return shared + [[column] for column in orders]
    usual = named(columns, "basket") or named(columns, "customer") or named(columns, "id")
    dates = [c for c in columns if has_role(c.name, "date") or kind(str(c.values[0])) == "date"]
    visits = [[customer, date] for customer in named(columns, "customer") for date in dates[:1]]
    rivals = [c for c in columns if usual and c not in usual and may_be_key(c, [*columns, *items])]
    return visits + [[column] for column in usual + rivals]


def _is_written_once(keys: Columns, item: Column) -> bool:
    """Whether each id stands only on its basket's first line, as merged cells leave it."""
    if all(key.filled.all() for key in keys) or not all(key.codes[0] >= 0 for key in keys):
        return False
    starts = any_filled(keys, len(item.codes))
    starts &= item.filled | np.append(~starts[1:], False)
    return combined([filled_down(key).take(starts) for key in keys]).is_distinct


def _may_name(column: Column) -> bool:
    """Whether the values could be ids or labels, as flags and fractions could not."""
    texts = [str(value).removesuffix(".0") for value in column.values[:100]]
    are_fractions = all(map(is_number, texts)) and any("." in t or "," in t for t in texts)
    are_flags = all(map(is_flag, texts)) and len(column.codes) > 6
    if not texts or are_flags:
        return False
    return not are_fractions or has_role(column.name, "basket")  # An id may be written 1.024,00.


def _is_in_runs(column: Column) -> bool:
    top = column.take(_TOP)
    n_changes = np.count_nonzero(np.diff(top.codes[top.filled]))
    return bool(n_changes < 1.1 * len(top.values) and n_changes < 0.8 * len(top.codes))


def _share_of_new_pairs(key: Column, item: Column) -> float:
    """A basket seldom holds an item twice."""
    pairs = key.codes[_TOP].astype(np.int64) << 32 | item.codes[_TOP].astype(np.uint32)
    return len(np.unique(pairs)) / len(pairs)


def _key_merit(column: Column) -> float:
    """How much a column looks like the ids of baskets."""
    signs = [
        (3, has_role(column.name, "basket")),
        (1, has_role(column.name, "customer")),
        (1, is_id_name(column.name)),
        (-4, has_role(column.name, "item", "quantity", "price")),
        (3, _is_in_runs(column)),
        (1, kind(str(column.values[0])) in ("number", "code")),
        (-6, column.is_distinct),
    ]
    return sum(points for points, holds in signs if holds) + min(len(column.values), 100) / 100


def _item_merit(column: Column) -> float:
    """How much a column looks like one of items."""
    signs = [
        (5, has_role(column.name, "item")),
        (1, fold(column.name).endswith("title")),
        (-4, has_role(column.name, "quantity", "price", "date", "basket", "customer")),
        (-3, column.is_distinct),
    ]
    by_kind = {"text": 2, "code": 1.5, "number": 0, "date": -4}[kind(str(column.values[0]))]
    by_variety = min(len(column.values), 30) / 30
    return sum(points for points, holds in signs if holds) + by_kind + by_variety
