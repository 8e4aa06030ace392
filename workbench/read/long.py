"""The long layout: an item a row, beside the id of its basket."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.errors import InputError
from workbench.read.baskets import Entries
from workbench.read.cells import find_item_separator, holds_baskets, split_cells
from workbench.read.keys import Groups, check_not_rounded, group_rows
from workbench.read.names import find_column, with_role
from workbench.read.options import Options
from workbench.read.roles import MANY_ROWS
from workbench.read.sheet import SAMPLE_VALUES, Column, Sheet
from workbench.read.spelling import examples, fold
from workbench.read.subtotals import subtotal_lines
from workbench.read.values import is_positive, is_unknown


class LongColumns(NamedTuple):
    """The names of the columns that matter, as the source spells them."""

    basket: list[Any]
    item: Any
    quantity: Any


def long_columns(names: Sequence[Any], options: Options) -> LongColumns:
    """The columns as named in `options`, or else by their usual names. `basket` may be empty."""

    def named(wanted: Any) -> Any:
        return names[find_column(names, wanted)]

    basket = [named(name) for name in options.basket]
    items = [named(options.item)] if options.item is not None else with_role(names, "item")
    items = [name for name in items if name not in basket]
    if options.item is not None and not items:
        raise ValueError(f"Column {options.item!r} cannot be both the basket and the item.")
    others = [name for name in names if name not in basket + items]
    baskets = [basket] if basket else _basket_choices(others)
    if len(names) == 2 and (options.item is None or options.layout == "long"):
        items = items or [
            next(n for n in reversed(names) if [n] not in baskets or len(baskets) > 1)
        ]
        baskets = baskets or [[name] for name in names if name not in items]
    if len(items) != 1 or len(baskets) > 1:
        raise unsure_of_columns(names, baskets, items)
    basket = baskets[0] if baskets else []
    if options.quantity is not None:
        quantities = [] if options.quantity is False else [named(options.quantity)]
    else:
        quantities = with_role([name for name in others if name not in basket + items], "quantity")
    if len(quantities) > 1:
        raise InputError(
            f"The quantity could be any of {examples(quantities)}. "
            f"Give quantity={quantities[0]!r} or another, or quantity=False to keep every line."
        )
    return LongColumns(basket, items[0], quantities[0] if quantities else None)


def _basket_choices(names: Sequence[Any]) -> list[list[Any]]:
    if orders := with_role(names, "basket"):
        return [[name] for name in orders]
    customers, dates = with_role(names, "customer"), with_role(names, "date")
    visits = [[customer, date] for customer in customers for date in dates[:1]]
    return visits + [[name] for name in customers]


def unsure_of_columns(
    names: Sequence[Any], baskets: Sequence[list[Any]], items: Sequence[Any]
) -> InputError:
    """The error that lists the choices of basket and item, and a call to type."""
    keys = [key[0] if len(key) == 1 else key for key in baskets]
    doubts = [
        f"the {role} could be {' or '.join(map(repr, choices))}"
        if choices
        else f"no column is clearly the {role}"
        for role, choices in (("basket", keys), ("item", items))
        if len(choices) != 1
    ]
    basket = keys[0] if keys else next((name for name in names if name not in items), "...")
    item = items[-1] if items else next((name for name in reversed(names) if name != basket), "...")
    return InputError(
        f"Among the columns {examples(names, 20)}, {' and '.join(doubts)}. "
        f"Name them, as in load(..., basket={basket!r}, item={item!r})."
    )


def read_long(sheet: Sheet, options: Options, notes: list[str]) -> tuple[list[Entries], Groups]:
    """Each basket's items, and each row's basket."""
    names = long_columns(sheet.names, options)
    item, keys = sheet[names.item], [sheet[name] for name in names.basket]
    separator, listed = options.item_separator, holds_baskets(item)
    if not listed and _has_a_row_for_each_basket(item, keys):
        separator = separator or find_item_separator(item)
        if not separator:
            _check_not_spaced(item)
    if sheet.from_file and not listed:
        check_not_rounded(item, "items")
    if not keys and not listed and not separator:
        raise unsure_of_columns(sheet.names, [], [item.name])
    if not options.basket:
        _check_stores(sheet, names)
    named_by = " and ".join(map(repr, names.basket)) or "row"
    parted = f", parted by {separator!r}" if separator else ""
    notes.append(f"Read a basket for each {named_by}, with its items in {item.name!r}{parted}.")

    kept = np.ones(len(sheet), np.bool_)
    if names.quantity is not None:
        kept = _bought(sheet[names.quantity], notes)
    if sheet.from_file and not listed and len(keys) == 1:
        kept &= ~subtotal_lines(item, keys[0], notes)
    if blank := np.count_nonzero(kept & (item.codes < 0)):
        notes.append(f"Lines dropped because they name no item: {blank:,}.")
    groups = group_rows(sheet, keys, kept & (item.codes >= 0), options, notes)
    if groups.owner.min(initial=0) < 0:
        item = item.keep(groups.owner >= 0, blank_rest=True)
    if listed or separator:
        return [split_cells(item, separator).moved(groups.owner)], groups
    return [Entries(groups.owner, item.codes, item.values)], groups


def _has_a_row_for_each_basket(item: Column, keys: Sequence[Column]) -> bool:
    """In a few rows, ids may all differ by chance, so the column's name must then be plural."""
    plural = fold(item.name).endswith(("s", "list", "set", "basket"))
    telling = plural or len(item.codes) >= MANY_ROWS
    return not keys or (telling and len(keys) == 1 and keys[0].is_distinct)


def _check_not_spaced(item: Column) -> None:
    words = [str(value).split() for value in item.values[:SAMPLE_VALUES]]
    if len(set().union(*words)) < len(words):
        raise InputError(
            f"Each cell of {item.name!r} may hold several items ({examples(item.values)}). Give "
            "item_separator=' ' if spaces part them, or item_separator=',' if they do not."
        )


def _bought(quantity: Column, notes: list[str]) -> Array:
    """For each row, whether its quantity is above 0 or not given."""
    for value in quantity.values:
        if is_positive(value) is None and not is_unknown(value):
            raise InputError(
                f"Column {quantity.name!r} holds {value!r:.60}, which is not a quantity. "
                "Mend it, name another column as quantity=, or give quantity=False."
            )
    kept = quantity.where(lambda value: is_positive(value) is not False, blank=True)
    if dropped := len(kept) - np.count_nonzero(kept):
        notes.append(f"Lines dropped because {quantity.name!r} is 0 or less: {dropped:,}.")
    if unknown := np.count_nonzero(quantity.where(is_unknown, blank=True)):
        notes.append(f"Lines kept although {quantity.name!r} is not given: {unknown:,}.")
    return kept


def _check_stores(sheet: Sheet, names: LongColumns) -> None:
    """Each store may number its own receipts, and then a number alone is not a basket."""
    for key in map(sheet.__getitem__, with_role(names.basket, "basket")):
        for store in map(sheet.__getitem__, with_role(sheet.names, "store")):
            known = (key.codes >= 0) & (store.codes >= 0)
            store_of = np.empty(len(key.values), np.int32)
            store_of[key.codes[known]] = store.codes[known]
            if np.any(store_of[key.codes[known]] != store.codes[known]):
                raise unsure_of_columns(
                    sheet.names, [[store.name, key.name], [key.name]], [names.item]
                )
