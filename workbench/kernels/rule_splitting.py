"""Splits itemsets into rules (Agrawal and Srikant), looking up each side in a pool that holds it.

A set's hash is the sum of its items' random `keys`, so a subset's is one subtraction away. A table
slot holds a hash's high half and the set's row. Lookups are exact: building the table fails, to be
tried with other keys, if a set would ever pass a slot with its own high half.
"""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import LOW_HALF, Pointer, at, lowest_bit, prefetch

# The roles that an item may have: in the antecedent, in the consequent, or in either.
MAY_PRECEDE, MAY_FOLLOW, EITHER_SIDE = 1, 2, 3


class HashedSets(NamedTuple):
    """The pool: its sets and their counts, each item's key, each set's hash, and the table."""

    indptr: Array
    items: Array
    counts: Array
    keys: Array
    hashes: Array
    table: Array


class RuleShape(NamedTuple):
    """The role of each item code, and the most items in a consequent."""

    roles: Array
    max_consequent: int


@kernel
def hash_sets(indptr: Array, items: Array, keys: Array, hashes: Array) -> None:
    for row in range(len(hashes)):
        total = 0
        for entry in range(indptr[row], indptr[row + 1]):
            total += keys[at(items, 0)[entry]]
        hashes[row] = total


@kernel
def index_sets(hashes: Array, table: Array) -> bool:
    """Fill a table of zeros, whose length is a power of two. False if two sets look alike."""
    mask, slots = len(table) - 1, at(table, 0)
    for row in range(len(hashes)):
        prefetch(at(slots, hashes[min(row + 32, len(hashes) - 1)] & mask))
        slot = hashes[row] & mask
        while slots[slot]:
            if not (slots[slot] ^ hashes[row]) >> 32:
                return False
            slot = (slot + 1) & mask
        slots[slot] = (hashes[row] & ~LOW_HALF) | (row + 1)
    return True


@inline
def _row_of(pool: HashedSets, wanted_hash: int) -> int:
    slots, mask = at(pool.table, 0), len(pool.table) - 1
    slot = wanted_hash & mask
    while (slots[slot] ^ wanted_hash) >> 32:
        slot = (slot + 1) & mask
    return (slots[slot] & LOW_HALF) - 1


@kernel
def split(
    pool: HashedSets,
    shape: RuleShape,
    rows: Array,
    most_antecedents: Array,
    scratch: Array,
    out: Array,
) -> tuple[int, int]:
    """Write the rules of `rows` until `out` is full. Returns the rows finished and rules written.

    A rule is the rows of its two sides, and its count. It is confident if its antecedent's count is
    at most the row's entry in `most_antecedents`.
    """
    size = 0
    for turn in range(len(rows)):
        _prefetch_antecedents(pool, rows[min(turn + 4, len(rows) - 1)])
        grown = _write_rules(pool, shape, rows[turn], most_antecedents[turn], scratch, out, size)
        if grown < 0:
            return turn, size
        size = grown
    return len(rows), size


@inline
def _prefetch_antecedents(pool: HashedSets, row: int) -> None:
    mask = len(pool.table) - 1
    for entry in range(pool.indptr[row], pool.indptr[row + 1]):
        without_item = pool.hashes[row] - pool.keys[at(pool.items, 0)[entry]]
        prefetch(at(pool.table, without_item & mask))


@inline
def _write_rules(
    pool: HashedSets,
    shape: RuleShape,
    row: int,
    most_antecedent: int,
    scratch: Array,
    out: Array,
    size: int,
) -> int:
    """Add one set's rules to the `size` in `out`. Returns the new size, or -1 if they do not fit.

    Moving an item to the consequent can only lower confidence, so consequents grow depth first
    from confident ones. `consequent` is the hash of the items that follow.
    """
    option_keys, chosen = at(scratch, 0), at(scratch, len(scratch) // 2)
    n_options, n_forced, consequent = _assign_roles(pool, shape.roles, row, option_keys)
    length = pool.indptr[row + 1] - pool.indptr[row]
    most_chosen = min(shape.max_consequent, length - 1) - n_forced
    n_chosen = option = 0
    while most_chosen >= 0:
        is_confident = True
        if n_forced + n_chosen:
            if size == len(out):
                return -1
            rule = at(out, 3 * size)
            rule[0] = _row_of(pool, pool.hashes[row] - consequent)
            rule[1] = _row_of(pool, consequent)
            rule[2] = pool.counts[row]
            is_confident = pool.counts[rule[0]] <= most_antecedent
            size += is_confident
        if not is_confident or n_chosen == most_chosen:
            option = n_options
        while option == n_options and n_chosen:  # Backtrack.
            n_chosen -= 1
            consequent -= option_keys[chosen[n_chosen]]
            option = chosen[n_chosen] + 1
        if option == n_options:
            break
        chosen[n_chosen] = option
        consequent += option_keys[option]
        n_chosen += 1
        option += 1
    return size


@inline
def _assign_roles(
    pool: HashedSets, roles: Array, row: int, option_keys: Pointer
) -> tuple[int, int, int]:
    """List the keys of the items that may go on either side.

    Returns their number, and the number and hash of the items that can only follow.
    """
    n_options = n_forced = forced_hash = 0
    for entry in range(pool.indptr[row], pool.indptr[row + 1]):
        code = at(pool.items, 0)[entry]
        if roles[code] == EITHER_SIDE:
            option_keys[n_options] = pool.keys[code]
            n_options += 1
        elif roles[code] == MAY_FOLLOW:
            forced_hash += pool.keys[code]
            n_forced += 1
        elif roles[code] != MAY_PRECEDE:
            return 0, len(pool.items), 0  # No consequent is that long, so the set gives no rule.
    return n_options, n_forced, forced_hash


@kernel
def best_simpler(pool: HashedSets, rules: Array, n_baskets: int, out: Array) -> None:
    """For each rule, the counts of the most confident one that has only part of its antecedent.

    This gives Bayardo's improvement. The search stops at a simpler rule that is as confident as
    the rule itself.
    """
    for rule in range(len(rules)):
        antecedent, consequent, count = rules[rule, 0], rules[rule, 1], rules[rule, 2]
        codes = at(pool.items, pool.indptr[antecedent])
        length = pool.indptr[antecedent + 1] - pool.indptr[antecedent]
        whole = pool.hashes[antecedent]
        both, left = int(pool.counts[consequent]), n_baskets  # The rule with no antecedent.

        # Dropping one item at a time settles most rules.
        for position in range(length if length > 1 else 0):
            if both * pool.counts[antecedent] >= count * left:
                break
            subset = whole - pool.keys[codes[position]]
            both, left = _more_confident(pool, subset, consequent, both, left)

        # A Gray code visits every subset, by adding or dropping one item at each step.
        subset = 0
        for step in range(1, 1 << length):
            if both * pool.counts[antecedent] >= count * left:
                break
            position, members = lowest_bit(step), step ^ (step >> 1)
            key = pool.keys[codes[position]]
            subset += key if (members >> position) & 1 else -key
            if subset != whole:
                both, left = _more_confident(pool, subset, consequent, both, left)
        out[0, rule] = both
        out[1, rule] = left


@inline
def _more_confident(
    pool: HashedSets, antecedent_hash: int, consequent: int, both: int, left: int
) -> tuple[int, int]:
    """The counts of the rule with these sides, if it beats `both / left`, and otherwise those."""
    its_left = int(pool.counts[_row_of(pool, antecedent_hash)])
    its_both = int(pool.counts[_row_of(pool, antecedent_hash + pool.hashes[consequent])])
    return (its_both, its_left) if its_both * left > both * its_left else (both, left)
