"""One pass of branch and bound, which finds the dependencies with antecedents of a given size.

A *task* is a consequent and a *root*: the rarest item of the antecedent. It is searched depth
first, as in Eclat. On sparse data the bitsets cover only the root's baskets. A rule must reach the
`ceiling`, and get below its `bar`: the least log p of the known rules with its consequent and part
of its antecedent. `kernels.dependency_pairs` says what positives and negatives are.
"""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.kernels.dependency_pairs import (
    Database,
    ItemCounts,
    baskets_with,
    count_of,
    fewest_positives,
    least_log_p,
)
from workbench.kernels.fisher import fisher_log_p, rounding_error
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import LOW_HALF, Pointer, at, claim, intersect, whole_vectors
from workbench.kernels.ordering import sort_words
from workbench.kernels.projection import count_columns, set_bits

# What a worker keeps in `Stack.state` between calls. The caller reads the last two.
_TASK, _STOP, _N_COLUMNS, _WIDTH, _DEPTH, _DEEPEST, N_FOUND, WORK = range(8)
_OVERHEAD = 40  # Work is counted in words of bitsets. Trying an item costs about this many more.


class Pairs(NamedTuple):
    """The promising pairs, by consequent and then rarest item first. Each is a task.

    `stop` is where the pairs of the same consequent end. A pass sets `is_unfinished` for the tasks
    that may hold longer rules.
    """

    item: Array
    consequent: Array
    positives: Array
    log_p: Array
    stop: Array
    is_unfinished: Array


class Plan(NamedTuple):
    """Root r has the pairs `tasks[starts[r]:starts[r + 1]]`. Threads share `next_root`.

    Rules are listed if their antecedent has `size` items. A task looks further, as far as `deepest`
    items, until it meets a longer rule. If it meets none, no later pass needs to search it.
    """

    tasks: Array
    starts: Array
    next_root: Array
    rank: Array  # Of each item, from the rarest. It is negative if the item is in no pair.
    size: int
    deepest: int
    min_count: int
    min_antecedent_count: int


class Known(NamedTuple):
    """The rules of earlier passes. Rule r has the antecedent `items[starts[r]:starts[r + 1]]`.

    `keys` are sorted, one `known_key` for each item of each rule. `rules` says whose each key is.
    """

    keys: Array
    rules: Array
    starts: Array
    items: Array
    log_p: Array


class Stack(NamedTuple):
    """A worker's own memory. At depth d the antecedent is `path[:d]`, and row d has its extensions.

    The counts and the bar of an extension are those of the antecedent with that item added.
    """

    state: Array
    path: Array
    n_extensions: Array
    cursor: Array  # The place in `order` of the next extension to take.
    order: Array  # Sorted keys: the positives, and below them a place in the next three rows.
    item: Array
    negatives: Array
    bar: Array
    floor: Array  # By place in `order`: the negatives left if every later item is added too.
    bitsets: Array  # The positives and the negatives at each depth.
    matrix: Array  # A bitset for each item that the root's tasks need.
    column: Array  # Each item's place in `matrix`, or -1.
    is_on_path: Array
    bar_of_item: Array


class Found(NamedTuple):
    """New rules. A row of `rules` has the consequent, the positives and the negatives."""

    antecedents: Array
    rules: Array
    log_p: Array
    bar: Array


def new_state(width: int) -> Array:
    state = np.zeros(WORK + 1, np.int64)
    state[_DEPTH], state[_WIDTH] = -1, width
    return state


def known_key(consequents: Array, items: Array) -> Array:
    return (consequents.astype(np.int64) << 32) + items


@kernel
def search_pass(
    db: Database,
    pairs: Pairs,
    plan: Plan,
    known: Known,
    ceiling: float,
    most_work: int,
    scratch: ItemCounts,
    stack: Stack,
    found: Found,
) -> bool:
    """Search until `found` may fill up or `most_work` is done. Returns whether the pass is over."""
    state = stack.state
    state[N_FOUND] = state[WORK] = 0
    while state[WORK] < most_work and state[N_FOUND] + stack.item.shape[1] <= len(found.rules):
        if state[_DEPTH] >= 0:
            task = plan.tasks[state[_TASK]]
            if _advance(db, pairs, task, ceiling, stack):
                _set_bars(known, pairs.consequent[task], stack)
                _extend(db, pairs, task, plan, ceiling, stack, found)
        elif state[_TASK] + 1 < state[_STOP]:
            state[_TASK] += 1
            _start_task(db, pairs, plan, ceiling, stack)
        else:
            root = claim(at(plan.next_root, 0), 1)
            if root >= len(plan.starts) - 1:
                return True
            state[_TASK], state[_STOP] = plan.starts[root] - 1, plan.starts[root + 1]
            if len(db.bitsets) == 0:
                _project(db, pairs, plan, ceiling, scratch, stack)
    return False


@step
def _project(
    db: Database, pairs: Pairs, plan: Plan, ceiling: float, scratch: ItemCounts, stack: Stack
) -> None:
    """Make bitsets over the next root's baskets: of its consequents, and of possible extensions."""
    state, counts, members = stack.state, scratch.counts, scratch.seen
    for item in members[: state[_N_COLUMNS]]:
        stack.column[item] = -1
    tasks = plan.tasks[state[_TASK] + 1 : state[_STOP]]
    root, fewest = pairs.item[tasks[0]], len(db.indptr)
    for task in tasks:
        right = count_of(db, pairs.consequent[task])
        fewest = min(fewest, fewest_positives(db.log_factorials, right, plan.min_count, ceiling))
    state[_N_COLUMNS] = 0
    if fewest > count_of(db, root):
        state[_TASK] = state[_STOP]
        return

    chosen = baskets_with(db, root, scratch)
    n_seen = count_columns(chosen, len(stack.column), at(counts, 0), at(members, 0))
    for item in members[:n_seen]:
        if counts[item] >= fewest and plan.rank[item] >= plan.rank[root]:
            _add_column(item, members, stack)
        state[WORK] += 2 * counts[item]
        counts[item] = 0
    for task in tasks:
        item = max(pairs.consequent[task], ~pairs.consequent[task])
        if stack.column[item] < 0:
            _add_column(item, members, stack)
    state[_WIDTH] = whole_vectors((chosen.n_rows + 63) >> 6)
    set_bits(chosen, at(stack.column, 0), state[_N_COLUMNS], state[_WIDTH], at(stack.matrix, 0))


@inline
def _add_column(item: int, members: Array, stack: Stack) -> None:
    stack.column[item] = stack.state[_N_COLUMNS]
    members[stack.state[_N_COLUMNS]] = item
    stack.state[_N_COLUMNS] += 1


@inline
def _bitset(stack: Stack, item: int) -> Pointer:
    return at(stack.matrix, stack.column[item] * stack.state[_WIDTH])


@inline
def _baskets_at(stack: Stack, depth: int) -> tuple[Pointer, Pointer]:
    """The bitsets of the positives and of the negatives."""
    width = stack.state[_WIDTH]
    return at(stack.bitsets, 2 * depth * width), at(stack.bitsets, (2 * depth + 1) * width)


@step
def _start_task(db: Database, pairs: Pairs, plan: Plan, ceiling: float, stack: Stack) -> None:
    """Fill depth 0 with the root, and then the commoner items that pair with the consequent."""
    state, task = stack.state, plan.tasks[stack.state[_TASK]]
    consequent, size = pairs.consequent[task], 0
    fewest = fewest_positives(db.log_factorials, count_of(db, consequent), plan.min_count, ceiling)
    if pairs.positives[task] < fewest:
        return
    for pair in range(task, pairs.stop[task]):
        item, positives = pairs.item[pair], pairs.positives[pair]
        if stack.column[item] >= 0 and positives >= fewest:
            stack.order[0, size] = positives << 32 | size
            stack.item[0, size], stack.bar[0, size] = item, pairs.log_p[pair]
            stack.negatives[0, size] = count_of(db, item) - positives
            size += 1
    stack.n_extensions[0], stack.cursor[0], stack.floor[0, 0] = size, 0, 0
    state[_DEPTH], state[_DEEPEST] = 0, plan.deepest
    state[WORK] += pairs.stop[task] - task

    sign = consequent >> 63
    root, column = _bitset(stack, pairs.item[task]), _bitset(stack, consequent ^ sign)
    meeting, failing = _baskets_at(stack, 0)
    for word in range(state[_WIDTH]):
        meeting[word] = root[word] & (column[word] ^ sign)
        failing[word] = root[word] & ~meeting[word]


@inline
def _advance(db: Database, pairs: Pairs, task: int, ceiling: float, stack: Stack) -> bool:
    """Step down to the next extension if a rule may lie below it, or back up if none is left."""
    state, depth = stack.state, stack.state[_DEPTH]
    place = stack.cursor[depth]
    stack.cursor[depth] += 1
    # An extension is only joined by later ones. At depth 0, all but the root have their own tasks.
    if place + 1 >= stack.n_extensions[depth] or (depth == 0 and place > 0):
        state[_DEPTH] -= 1
        if depth > 0:
            stack.is_on_path[stack.path[depth - 1]] = False
        return False
    positives, slot = stack.order[depth, place] >> 32, stack.order[depth, place] & LOW_HALF
    right = count_of(db, pairs.consequent[task])
    best = least_log_p(db.log_factorials, positives, stack.floor[depth, place], right)
    if best > min(ceiling, stack.bar[depth, slot] + rounding_error(db.log_factorials)):
        return False
    if depth + 2 > state[_DEEPEST]:
        pairs.is_unfinished[task] = True
        stack.cursor[depth] = stack.n_extensions[depth]
        return False

    item = stack.item[depth, slot]
    stack.path[depth], stack.is_on_path[item] = item, True
    column, width = _bitset(stack, item), state[_WIDTH]
    above, below = _baskets_at(stack, depth), _baskets_at(stack, depth + 1)
    for word in range(width):
        below[0][word] = above[0][word] & column[word]
    for word in range(width):
        below[1][word] = above[1][word] & column[word]
    state[_DEPTH] += 1
    return True


@inline
def _set_bars(known: Known, consequent: int, stack: Stack) -> None:
    """Find the bar of each item that may extend the antecedent that was just reached.

    The depth above has allowed for the known rules that lack this item, or lack the newest one.
    """
    above = stack.state[_DEPTH] - 1
    own_bar = stack.bar[above, stack.order[above, stack.cursor[above] - 1] & LOW_HALF]
    for slot in range(stack.n_extensions[above]):
        stack.bar_of_item[stack.item[above, slot]] = min(own_bar, stack.bar[above, slot])
    key = (consequent << 32) + stack.path[above]
    entry = _first_at_least(known.keys, key)
    while entry < len(known.keys) and known.keys[entry] == key:
        rule, n_missing, missing = known.rules[entry], 0, 0
        for item in known.items[known.starts[rule] : known.starts[rule + 1]]:
            if not stack.is_on_path[item]:
                n_missing, missing = n_missing + 1, item
        if n_missing == 1:
            stack.bar_of_item[missing] = min(stack.bar_of_item[missing], known.log_p[rule])
        stack.state[WORK] += 8
        entry += 1


@inline
def _first_at_least(keys: Array, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def _extend(
    db: Database, pairs: Pairs, task: int, plan: Plan, ceiling: float, stack: Stack, found: Found
) -> None:
    """Try each later extension of the depth above, note the rules, and keep what may grow."""
    state, table, consequent = stack.state, db.log_factorials, pairs.consequent[task]
    depth, width, right = state[_DEPTH], state[_WIDTH], count_of(db, consequent)
    above, error = depth - 1, rounding_error(table)
    meeting, failing = _baskets_at(stack, depth)
    own_negatives = stack.negatives[above, stack.order[above, stack.cursor[above] - 1] & LOW_HALF]
    later = stack.order[above, stack.cursor[above] : stack.n_extensions[above]]
    state[WORK] += len(later) * (2 * width + _OVERHEAD)

    size = 0
    for key in later:
        item = stack.item[above, key & LOW_HALF]
        bar = stack.bar_of_item[item]
        limit, column = min(ceiling, bar + error), _bitset(stack, item)
        positives = intersect(None, meeting, column, 0, None, width)
        if positives < plan.min_count or least_log_p(table, positives, 0, right) > limit:
            continue
        negatives = intersect(None, failing, column, 0, None, width)
        # An item that removes no negative can be dropped from any longer antecedent at no cost.
        if negatives == own_negatives or negatives == stack.negatives[above, key & LOW_HALF]:
            continue
        if positives + negatives < plan.min_antecedent_count:
            continue
        if depth + 1 >= plan.size and least_log_p(table, positives, negatives, right) <= limit:
            log_p = fisher_log_p(len(table) - 1, positives, positives + negatives, right)
            if log_p <= limit and log_p != bar:
                if depth + 1 == plan.size:
                    _note(found, stack, item, consequent, positives, negatives, log_p)
                else:
                    pairs.is_unfinished[task], state[_DEEPEST] = True, plan.size
        if negatives > 0:
            stack.order[depth, size] = positives << 32 | size
            stack.item[depth, size], stack.bar[depth, size] = item, bar
            stack.negatives[depth, size] = negatives
            size += 1

    if depth + 2 > state[_DEEPEST] and pairs.is_unfinished[task]:
        size = 0  # This pass goes no deeper, and has nothing more to learn.
    stack.n_extensions[depth], stack.cursor[depth] = size, 0
    sort_words(at(stack.order, depth * stack.order.shape[1]), size)
    _set_floors(stack)


@inline
def _note(
    found: Found,
    stack: Stack,
    item: int,
    consequent: int,
    positives: int,
    negatives: int,
    log_p: float,
) -> None:
    row, depth = stack.state[N_FOUND], stack.state[_DEPTH]
    for place in range(depth):
        found.antecedents[row, place] = stack.path[place]
    found.antecedents[row, depth] = item
    found.rules[row, 0], found.rules[row, 1], found.rules[row, 2] = consequent, positives, negatives
    found.log_p[row], found.bar[row] = log_p, stack.bar_of_item[item]
    stack.state[N_FOUND] += 1


@inline
def _set_floors(stack: Stack) -> None:
    """From the last extension back, count the negatives that hold it and all the later ones."""
    depth, width = stack.state[_DEPTH], stack.state[_WIDTH]
    remaining, spare = _baskets_at(stack, depth)[1], _baskets_at(stack, depth + 1)[1]
    floor = 1
    for place in range(stack.n_extensions[depth] - 1, -1, -1):
        if floor > 0:
            item = stack.item[depth, stack.order[depth, place] & LOW_HALF]
            floor = intersect(spare, remaining, _bitset(stack, item), 0, None, width)
            remaining = spare
        stack.floor[depth, place] = floor
