"""Splits itemsets into rules, looking up each side in a pool that is known to hold it.

A set's hash is the sum of its items' random `keys`, so a subset's is one subtraction away. A table
slot holds a hash's high half and the set's row. Lookups are exact: building the table fails, to be
tried with other keys, if a set would ever pass a slot with its own high half.
"""

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import LOW_HALF, Pointer, at, lowest_bit, prefetch

MAY_PRECEDE, MAY_FOLLOW = 1, 2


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
        slots[slot] = hashes[row] & ~LOW_HALF | row + 1
    return True


@inline
def _row_of(slots: Pointer, mask: int, key: int) -> int:
    slot = key & mask
    while (slots[slot] ^ key) >> 32:
        slot = (slot + 1) & mask
    return (slots[slot] & LOW_HALF) - 1


@kernel
def split(
    indptr: Array,
    items: Array,
    counts: Array,
    keys: Array,
    hashes: Array,
    table: Array,
    rows: Array,
    most_antecedents: Array,
    roles: Array,
    max_consequent: int,
    scratch: Array,
    out: Array,
) -> tuple[int, int]:
    """Write the rules of `rows` until `out` is full. Returns the rows finished and rules written.

    A rule is the rows of its two sides, and its count. It is confident if its antecedent's count is
    at most the row's entry in `most_antecedents`. Moving an item to the consequent can only lower
    confidence, so consequents grow depth first from confident ones.
    """
    mask, slots, size = len(table) - 1, at(table, 0), 0
    room = len(scratch) // 2
    item_keys, chosen = at(scratch, 0), at(scratch, room)
    for turn in range(len(rows)):
        ahead = rows[min(turn + 4, len(rows) - 1)]
        for code in items[indptr[ahead] : indptr[ahead + 1]]:
            prefetch(at(slots, hashes[ahead] - keys[code] & mask))

        # Items that may not precede must all follow; the others that may follow are the options.
        row, written = rows[turn], size
        follows, n_forced, n_options, is_possible = 0, 0, 0, True
        for code in items[indptr[row] : indptr[row + 1]]:
            item_keys[n_options] = keys[code]
            n_options += roles[code] == MAY_PRECEDE | MAY_FOLLOW
            if not roles[code] & MAY_PRECEDE:
                follows, n_forced = follows + keys[code], n_forced + 1
                is_possible &= roles[code] == MAY_FOLLOW
        most_chosen = min(max_consequent, indptr[row + 1] - indptr[row] - 1) - n_forced
        n_chosen = option = 0
        while is_possible and most_chosen >= 0:
            is_confident = True
            if n_forced + n_chosen:
                antecedent = _row_of(slots, mask, hashes[row] - follows)
                is_confident = counts[antecedent] <= most_antecedents[turn]
                if size == len(out):
                    return turn, written
                rule = at(out, 3 * size)
                rule[0], rule[1], rule[2] = antecedent, _row_of(slots, mask, follows), counts[row]
                size += is_confident
            if not (is_confident and n_chosen < most_chosen):
                option = n_options
            while option == n_options and n_chosen:
                n_chosen -= 1
                follows, option = follows - item_keys[chosen[n_chosen]], chosen[n_chosen] + 1
            if option == n_options:
                break
            chosen[n_chosen], follows = option, follows + item_keys[option]
            n_chosen, option = n_chosen + 1, option + 1
    return len(rows), size


@kernel
def best_simpler(
    indptr: Array,
    items: Array,
    counts: Array,
    keys: Array,
    hashes: Array,
    table: Array,
    rules: Array,
    n_baskets: int,
    out: Array,
) -> None:
    """For each rule, the counts of the most confident one that has only part of its antecedent.

    The search stops at a simpler rule that is as confident as the rule itself.
    """
    mask, slots = len(table) - 1, at(table, 0)
    for rule in range(len(rules)):
        antecedent, consequent, count = rules[rule, 0], rules[rule, 1], rules[rule, 2]
        codes, length = at(items, indptr[antecedent]), indptr[antecedent + 1] - indptr[antecedent]
        both, left, key = counts[consequent] + 0, n_baskets, 0
        # First drop one item at a time, which settles most rules. Then walk a Gray code.
        for turn in range(-length * (length > 1), 1 << length):
            if both * counts[antecedent] >= count * left:
                break
            if turn < 0:
                subset = hashes[antecedent] - keys[codes[~turn]]
            elif turn:
                bit, members = lowest_bit(turn), turn ^ turn >> 1
                key += keys[codes[bit]] if members >> bit & 1 else -keys[codes[bit]]
                subset = key
            if turn and subset != hashes[antecedent]:
                other_left = counts[_row_of(slots, mask, subset)]
                other_both = counts[_row_of(slots, mask, subset + hashes[consequent])]
                if other_both * left > both * other_left:
                    both, left = other_both, other_left
        out[0, rule], out[1, rule] = both, left
