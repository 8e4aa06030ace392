"""Covers baskets with a code table, as Krimp does, and prices changes to the table in bits.

A code is a single item or a set. Codes 0 to m − 1 are the items; sets follow, and keep their
numbers for good. A change to the table alters only the baskets that take the set in question, and
only from that set's place in the table on. So just those are covered anew, 512 at a time, with a
vector of bits for each item that says in which of them it is still uncovered.
"""

from math import log2
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.kernels.bitsets import Vertical, bitset_of, intersect_vectors, list_bits, toggle
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import LANES, Pointer, at, intersect, lowest_bit

CODE = np.dtype(
    [
        ("place", np.int32),  # in the table's order, or LAST or ABSENT
        ("start", np.int32),  # of its items, which are in label order
        ("length", np.int32),
        ("count", np.int32),
        ("usage", np.int32),
        ("usage_when_tried", np.int32),
        ("change", np.int32),  # in its usage, if the trial in hand is kept
        ("is_touched", np.bool_),  # by that trial
        ("overlaps", np.bool_),  # the set of the trial that it was last compared in
        ("compared_in", np.int64),
        ("item_bits", np.float64),  # what it takes to write its items in the table
    ],
    align=True,
)
TOTALS = np.dtype(
    [
        ("n_codes", np.int64),
        ("n_sets", np.int64),  # in the table now
        ("n_used", np.int64),  # codes whose usage is above 0
        ("usage", np.int64),
        ("n_trials", np.int64),
        ("n_touched", np.int64),
        ("work", np.int64),
    ]
)
# Adds the union of two codes or, if the second is ABSENT, puts the first in or takes it out.
CHANGE = np.dtype(
    [
        ("first", np.int64),
        ("second", np.int64),
        ("together", np.int64),  # how many baskets used both, when the gain was estimated
        ("estimate", np.float64),
        ("gain", np.float64),
    ]
)
LAST = (1 << 31) - 1  # The place of every single item.
ABSENT = -1
_BATCH = 64 * LANES
_UNIT = 2.0**-24  # Bits are added in whole units, so that the order of the baskets cannot matter.


class CodeTable(NamedTuple):
    """Basket b's cover is `cover_sizes[b]` codes from `covers[indptr[b]]` on, in table order."""

    totals: Array
    codes: Array
    items: Array
    order: Array  # the sets in the table
    rarest: Array  # for each of those, its rarest item
    indptr: Array
    covers: Array
    cover_sizes: Array
    log2_of: Array  # each possible usage


class Scratch(NamedTuple):
    """Room for a trial. The flags, `uncovered` and `users` are zeros between uses."""

    takers: Array  # the baskets to cover anew
    bitsets: Array
    uncovered: Array  # a vector for each item
    is_loose: Array  # whether that vector is in use
    loose: Array  # the items for which it is
    users: Array  # a vector for each code, with its flag in the same way
    is_released: Array
    listed: Array  # the released codes, and then those that may take their places
    touched: Array


@kernel
def try_changes(
    table: CodeTable,
    vertical: Vertical,
    scratch: Scratch,
    changes: Array,
    needed: float,
    budget: int,
) -> int:
    """Try each change in turn, note the bits that it gains, and keep it if that is over `needed`.

    Stops once `budget` work is done, and returns the number of changes dealt with.
    """
    totals = table.totals[0]
    stop_at = totals["work"] + budget
    for row in range(len(changes)):
        if totals["work"] >= stop_at:
            return row
        change = changes[row]
        code = change["first"]
        if change["second"] != ABSENT:
            first, second = table.codes[change["first"]], table.codes[change["second"]]
            if min(first["usage"], second["usage"]) < change["together"]:
                change["gain"] = np.inf  # Unknown: earlier changes have overtaken the estimate.
                continue
            code = totals["n_codes"]
            _write_union(table, change["first"], change["second"], code)
        adding = table.codes[code]["place"] == ABSENT
        totals["n_trials"] += 1
        n_holders = table.codes[code]["count"] = _list_holders(table, vertical, scratch, code)
        place = _find_place(table, code) if adding else table.codes[code]["place"]
        if place == ABSENT:
            change["gain"] = -np.inf
            continue
        n_takers = _keep_takers(table, scratch, code, place, n_holders)
        table.codes[code]["usage_when_tried"] = n_takers
        for for_good in (False, True):
            _cover_anew(table, scratch, n_takers, code, place, adding, for_good)
            change["gain"] = _settle(table, scratch, for_good)
            if change["gain"] <= needed:
                break
        else:
            _reorder(table, code, place, adding)
    return len(changes)


@inline
def _items_of(table: CodeTable, code: int) -> tuple[Pointer, int]:
    """A code's items, and their number."""
    record = table.codes[code]
    return at(table.items, record["start"]), record["length"]


@inline
def code_bits(table: CodeTable, item_bits: float, usage: int) -> float:
    """A code's share of the bits, less the part that depends on the total usage."""
    return item_bits - (usage + 1) * table.log2_of[usage] if usage else 0.0


@inline
def _write_union(table: CodeTable, first: int, second: int, code: int) -> None:
    """Merge the items of two codes that share none, after those of the latest code."""
    left, n_left = _items_of(table, first)
    right, n_right = _items_of(table, second)
    latest, union = table.codes[code - 1], table.codes[code]
    union["start"], union["length"] = latest["start"] + latest["length"], n_left + n_right
    union["item_bits"] = table.codes[first]["item_bits"] + table.codes[second]["item_bits"]
    union["place"] = ABSENT
    merged, from_left, from_right = at(table.items, union["start"]), 0, 0
    for position in range(n_left + n_right):
        if from_right == n_right or (from_left < n_left and left[from_left] < right[from_right]):
            merged[position] = left[from_left]
            from_left += 1
        else:
            merged[position] = right[from_right]
            from_right += 1


@inline
def _list_holders(table: CodeTable, vertical: Vertical, scratch: Scratch, code: int) -> int:
    """Put the baskets that hold a set in `takers`, and return their number."""
    items, length = _items_of(table, code)
    width = vertical.bits.shape[1]
    holders, spare = at(scratch.bitsets, 0), at(scratch.bitsets, width)
    so_far = bitset_of(vertical, items[0], holders)
    for position in range(1, length):
        intersect(holders, so_far, bitset_of(vertical, items[position], spare), 0, None, width)
        so_far = holders
    table.totals[0]["work"] += width * length // 4
    return list_bits(holders, width, at(scratch.takers, 0))


@inline
def _find_place(table: CodeTable, code: int) -> int:
    """Where a new set belongs: longer first, then commoner, then by labels. ABSENT if not new."""
    low, high = 0, table.totals[0]["n_sets"]
    while low < high:
        middle = (low + high) >> 1
        difference = _compare(table, code, table.order[middle])
        if difference == 0:
            return ABSENT
        low, high = (low, middle) if difference < 0 else (middle + 1, high)
    return low


@inline
def _compare(table: CodeTable, code: int, other: int) -> int:
    """Negative if `code` comes first in the table."""
    ours, theirs = table.codes[code], table.codes[other]
    if ours["length"] != theirs["length"]:
        return theirs["length"] - ours["length"]
    if ours["count"] != theirs["count"]:
        return theirs["count"] - ours["count"]
    for offset in range(ours["length"]):
        difference = table.items[ours["start"] + offset] - table.items[theirs["start"] + offset]
        if difference:
            return difference
    return 0


@inline
def _keep_takers(table: CodeTable, scratch: Scratch, code: int, place: int, n_holders: int) -> int:
    """Keep the holders in which no set before `place` covers one of the code's items."""
    items, length = _items_of(table, code)
    is_wanted, n_takers = at(scratch.is_loose, 0), 0
    for position in range(length):
        is_wanted[items[position]] = 1
    for basket in scratch.takers[:n_holders]:
        scratch.takers[n_takers] = basket
        n_takers += not _is_blocked(table, basket, place, is_wanted)
    for position in range(length):
        is_wanted[items[position]] = 0
    table.totals[0]["work"] += 8 * n_holders
    return n_takers


@inline
def _is_blocked(table: CodeTable, basket: int, place: int, is_wanted: Pointer) -> bool:
    # The basket holds the wanted items, so the loop ends by the first code that has one.
    cover, trial = at(table.covers, table.indptr[basket]), table.totals[0]["n_trials"]
    while table.codes[cover[0]]["place"] < place:
        earlier = table.codes[cover[0]]
        if earlier["compared_in"] != trial:
            items, length = _items_of(table, cover[0])
            earlier["compared_in"], earlier["overlaps"] = trial, False
            for position in range(length):
                earlier["overlaps"] |= is_wanted[items[position]] != 0
        if earlier["overlaps"]:
            return True
        cover = at(cover, 1)
    return False


@step
def _cover_anew(
    table: CodeTable,
    scratch: Scratch,
    n_takers: int,
    code: int,
    place: int,
    adding: bool,
    for_good: bool,
) -> None:
    """Cover the takers with `code` added or removed at `place`, and note the changes in usage."""
    is_loose, rarest = at(scratch.is_loose, 0), at(table.rarest, 0)
    listed, order = at(scratch.listed, 0), at(table.order, 0)
    n_sets = table.totals[0]["n_sets"]
    for first in range(0, n_takers, _BATCH):
        baskets, n_baskets = at(scratch.takers, first), min(_BATCH, n_takers - first)
        n_loose = _uncover(table, scratch, baskets, n_baskets, place, for_good)
        if for_good:
            _sort_loose(scratch)

        # List the codes that may fit, in table order: the new set, later sets, and single items.
        listed[0], n_listed = code, int(adding)
        for later in range(place + (not adding), n_sets):
            listed[n_listed] = order[later]
            n_listed += is_loose[rarest[later]] != 0
        for position in range(n_loose):
            item = listed[n_listed + position] = scratch.loose[position]
            is_loose[item] = 0

        for position in range(n_listed + n_loose):
            _take(table, scratch, baskets, listed[position], for_good)
        table.totals[0]["work"] += n_sets - place + 32 * (n_loose + n_baskets)


@inline
def _uncover(
    table: CodeTable, scratch: Scratch, baskets: Pointer, n_baskets: int, place: int, for_good: bool
) -> int:
    """Take the codes from `place` on out of the covers, and return how many items that frees."""
    is_released, released, n_released = at(scratch.is_released, 0), at(scratch.listed, 0), 0
    for bit in range(n_baskets):
        cover, size = at(table.covers, table.indptr[baskets[bit]]), table.cover_sizes[baskets[bit]]
        words = at(scratch.users, bit >> 6)
        while size and table.codes[cover[size - 1]]["place"] >= place:
            size -= 1
            code = released[n_released] = cover[size]
            n_released += not is_released[code]
            is_released[code] = 1
            words[code * LANES] |= 1 << (bit & 63)
        if for_good:
            table.cover_sizes[baskets[bit]] = size

    is_loose, loose, n_loose = at(scratch.is_loose, 0), at(scratch.loose, 0), 0
    for number in range(n_released):
        code = released[number]
        users = at(scratch.users, code * LANES)
        items, length = _items_of(table, code)
        for position in range(length):
            item = loose[n_loose] = items[position]
            n_loose += not is_loose[item]
            is_loose[item] = 1
            toggle(at(scratch.uncovered, item * LANES), users)
        _note_change(table, scratch, code, -intersect(None, users, users, 0, None, LANES))
        toggle(users, users)
        is_released[code] = 0
    return n_loose


@inline
def _sort_loose(scratch: Scratch) -> None:
    """Put the loose items in label order, which is how a cover lists them."""
    is_loose, loose, n_loose = at(scratch.is_loose, 0), at(scratch.loose, 0), 0
    for item in range(len(scratch.is_loose)):
        loose[n_loose] = item
        n_loose += is_loose[item] != 0


@inline
def _take(table: CodeTable, scratch: Scratch, baskets: Pointer, code: int, for_good: bool) -> None:
    """Give the code to the baskets in which all its items are uncovered."""
    items, length = _items_of(table, code)
    takers = at(scratch.bitsets, 0)
    if not intersect_vectors(takers, at(scratch.uncovered, 0), items, length):
        return
    for position in range(length):
        toggle(at(scratch.uncovered, items[position] * LANES), takers)
    _note_change(table, scratch, code, intersect(None, takers, takers, 0, None, LANES))
    if for_good:
        _append_to_covers(table, baskets, takers, code)


@step
def _append_to_covers(table: CodeTable, baskets: Pointer, takers: Pointer, code: int) -> None:
    for lane in range(LANES):
        word = takers[lane]
        while word:
            basket = baskets[64 * lane + lowest_bit(word)]
            table.covers[table.indptr[basket] + table.cover_sizes[basket]] = code
            table.cover_sizes[basket] += 1
            word &= word - 1


@inline
def _note_change(table: CodeTable, scratch: Scratch, code: int, change: int) -> None:
    totals, record = table.totals[0], table.codes[code]
    scratch.touched[totals["n_touched"]] = code
    totals["n_touched"] += not record["is_touched"]
    record["is_touched"] = True
    record["change"] += change


@step
def _settle(table: CodeTable, scratch: Scratch, for_good: bool) -> float:
    """The bits that the noted changes gain. They are then made, or forgotten."""
    totals = table.totals[0]
    usage, n_used, units = totals["usage"], totals["n_used"], 0
    for code in scratch.touched[: totals["n_touched"]]:
        record = table.codes[code]
        before, after = record["usage"], record["usage"] + record["change"]
        gain = code_bits(table, record["item_bits"], before)
        gain -= code_bits(table, record["item_bits"], after)
        units += int(gain / _UNIT)
        usage += record["change"]
        n_used += (after > 0) - (before > 0)
        record["change"], record["is_touched"] = 0, False
        if for_good:
            record["usage"] = after
    # Each use of a code, and its entry in the table, takes log U − log u bits.
    gain = (totals["usage"] + totals["n_used"]) * log2(totals["usage"])
    gain -= (usage + n_used) * log2(usage)
    totals["n_touched"] = 0
    if for_good:
        totals["usage"], totals["n_used"] = usage, n_used
    return gain + units * _UNIT


@inline
def _reorder(table: CodeTable, code: int, place: int, adding: bool) -> None:
    """Put the set into the table's order, or take it out."""
    totals, order, rarest = table.totals[0], table.order, table.rarest
    if adding:
        for later in range(totals["n_sets"], place, -1):
            order[later], rarest[later] = order[later - 1], rarest[later - 1]
        items, length = _items_of(table, code)
        order[place], rarest[place] = code, items[0]
        for position in range(1, length):
            if table.codes[items[position]]["count"] < table.codes[rarest[place]]["count"]:
                rarest[place] = items[position]
        totals["n_sets"] += 1
        totals["n_codes"] = max(totals["n_codes"], code + 1)
    else:
        totals["n_sets"] -= 1
        for later in range(place, totals["n_sets"]):
            order[later], rarest[later] = order[later + 1], rarest[later + 1]
        table.codes[code]["place"] = ABSENT
    for later in range(place, totals["n_sets"]):
        table.codes[order[later]]["place"] = later
