"""Branch and bound for the productive, non-redundant itemsets of highest leverage or lift.

The search is Eclat in the baskets of one item at a time, the root. A set grows only by items that
come before its own in `order`, so the search meets a set after its subsets that hold the root.

Two facts prune it. No superset of X scores better than X would if it held every basket of
X − i, where i is its commonest item. And if X has the count of X − i, its supersets are redundant.
The splits that take one item off are cheap to test here; the few sets that pass are tested in full.
"""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.kernels.bitsets import list_bits
from workbench.kernels.fisher import log_p_at_most, log_point_probability
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import Pointer, at, claim, intersect, whole_vectors
from workbench.kernels.projection import choose, count_columns, set_bits
from workbench.kernels.splits import (
    LONGEST,
    SplitTester,
    count_subsets,
    give_verdict,
    largest_product,
)

GOAL = np.dtype(
    [
        ("by_lift", np.bool_),
        ("floor", np.float64),  # The lowest score that is still of interest.
        ("shortest", np.int64),
        ("longest", np.int64),
    ]
)
PROGRESS = np.dtype(
    [
        ("depth", np.int64),  # of the set in hand: 0 is the root alone, and -1 is between roots
        ("width", np.int64),  # of a bitset over the root's baskets
        ("n_found", np.int64),
        ("work", np.int64),  # in words read, or their equal
        ("finished", np.bool_),
    ]
)
FRAME = np.dtype(
    [
        ("count", np.int64),
        ("commonest", np.int64),  # the highest count of any of the set's items
        ("n_extensions", np.int64),
        ("n_visited", np.int64),
        ("n_open", np.int64),  # Visited extensions that may grow. They are moved to the front.
    ]
)
EXTENSION = np.dtype([("column", np.int64), ("count", np.int64)])
_OVERHEAD = 64  # What goes with an intersection takes as long as this many of its words.


class Problem(NamedTuple):
    """What the threads share."""

    indptr: Array
    indices: Array
    item_counts: Array
    order: Array
    rank: Array  # each item's position in `order`
    ceilings: Array  # for each length, the highest log p that a split may have
    roots: Array
    next_root: Array
    is_cut_short: Array  # for each item, whether `longest` stopped the search with it as the root


class Workspace(NamedTuple):
    """One thread's search. The set in hand is `path[:depth + 1]`, with a frame for each prefix."""

    path: Array
    frames: Array
    extensions: Array  # a row for each frame
    item_of: Array  # of each column
    column_of: Array  # of each item, or -1; all -1 between uses
    matrix: Array  # the columns' bitsets
    bitsets: Array  # see `_baskets`
    pair_counts: Array  # zeros between uses
    ranks_met: Array  # a bitset; zeros between uses
    seen: Array
    buffer: Array


@kernel
def search_productive(
    problem: Problem,
    goals: Array,
    space: Workspace,
    tester: SplitTester,
    progresses: Array,
    found: Array,
    verdicts: Array,
    budget: int,
) -> None:
    """Go on until `budget` work is done or `found` is full. A row of it is a length, then items."""
    goal, progress, table = goals[0], progresses[0], tester.log_factorials
    while progress["work"] < budget and progress["n_found"] < len(found):
        if progress["depth"] < 0:
            place = claim(at(problem.next_root, 0), 1)
            if place >= len(problem.roots):
                progress["finished"] = True
                return
            _open_root(problem, goal, space, tester, progress, problem.roots[place])
            continue
        frame, length = space.frames[progress["depth"]], progress["depth"] + 2
        if frame["n_visited"] == frame["n_extensions"]:
            progress["depth"] -= 1
        elif _visit(problem, goal, space, table, progress):
            row = progress["n_found"]
            progress["work"] += tester.stack.shape[1] << length
            if _qualifies(tester, goal, space.path, length, verdicts[row]):
                found[row, 0] = length
                for position in range(length):
                    found[row, 1 + position] = space.path[position]
                progress["n_found"] += 1


@inline
def _reaches_floor(goal: np.void, n_baskets: int, count: int, product: int) -> bool:
    """Whether a split scores well enough, given the product of its parts' counts."""
    if goal["by_lift"]:
        return n_baskets * count >= product * goal["floor"]
    return n_baskets * count - product >= n_baskets * n_baskets * goal["floor"]


@inline
def _has_hope(goal: np.void, table: Array, ceiling: float, count: int, commonest: int) -> bool:
    """Whether a set with this count and this commonest item, or a superset, could qualify."""
    if not _reaches_floor(goal, len(table) - 1, count, count * commonest):
        return False
    return log_point_probability(table, count, count, commonest) <= ceiling


@inline
def _baskets(bitsets: Array, width: int, depth: int, left_out: int) -> Pointer:
    """The baskets of `path[:depth + 1]` without its item at `left_out`, or whole if that is 0."""
    if left_out == depth and depth > 0:
        depth, left_out = depth - 1, 0
    return at(bitsets, (depth * LONGEST + left_out) * width)


@step
def _open_root(
    problem: Problem,
    goal: np.void,
    space: Workspace,
    tester: SplitTester,
    progress: np.void,
    root: int,
) -> None:
    """Find the items that may join the root, and make their bitsets over its baskets."""
    count, table, vertical = problem.item_counts[root], tester.log_factorials, tester.vertical
    if not _has_hope(goal, table, problem.ceilings[2], count, count):
        return
    tid_list = at(vertical.baskets, vertical.starts[root])
    rows = choose(problem.indptr, problem.indices, tid_list, count, space.buffer)
    n_seen = count_columns(rows, len(problem.rank), at(space.pair_counts, 0), at(space.seen, 0))
    for place in range(n_seen):
        item = space.seen[place]
        rank, both = problem.rank[item], space.pair_counts[item]
        progress["work"] += 16 * both
        if rank < problem.rank[root]:
            commonest = max(count, problem.item_counts[item])
            if _has_hope(goal, table, problem.ceilings[2], both, commonest):
                space.ranks_met[rank >> 6] |= 1 << (rank & 63)

    n_columns = list_bits(at(space.ranks_met, 0), len(space.ranks_met), at(space.item_of, 0))
    for column in range(n_columns):
        rank = space.item_of[column]
        item = problem.order[rank]
        space.ranks_met[rank >> 6] = 0
        space.item_of[column], space.column_of[item] = item, column
        extension = space.extensions[0, column]
        extension["column"], extension["count"] = column, space.pair_counts[item]

    width = whole_vectors((count + 63) >> 6)
    if goal["longest"] > 2 and n_columns > 1:
        set_bits(rows, at(space.column_of, 0), n_columns, width, at(space.matrix, 0))
        for word in range(width):
            space.bitsets[word] = -1
    for place in range(n_seen):
        space.pair_counts[space.seen[place]] = 0
        space.column_of[space.seen[place]] = -1
    space.path[0], progress["depth"], progress["width"] = root, 0, width
    _start_frame(space.frames[0], count, count, n_columns)


@inline
def _start_frame(frame: np.void, count: int, commonest: int, n_extensions: int) -> None:
    frame["count"], frame["commonest"], frame["n_extensions"] = count, commonest, n_extensions
    frame["n_visited"] = frame["n_open"] = 0


@inline
def _visit(
    problem: Problem, goal: np.void, space: Workspace, table: Array, progress: np.void
) -> bool:
    """Add the next extension to the path. Returns whether that set deserves the full test."""
    depth, width = progress["depth"], progress["width"]
    frame, length = space.frames[depth], depth + 2
    extension = space.extensions[depth, frame["n_visited"]]
    column, count = extension["column"], extension["count"]
    frame["n_visited"] += 1
    item = space.path[depth + 1] = space.item_of[column]
    commonest = max(frame["commonest"], problem.item_counts[item])
    ceiling = problem.ceilings[length]

    promises = length >= goal["shortest"] and _passes(
        goal, table, ceiling, count, frame["count"], problem.item_counts[item]
    )
    is_open = count < frame["count"] and _has_hope(
        goal, table, problem.ceilings[length + 1], count, commonest
    )
    bitset = at(space.matrix, column * width)
    for left_out in range(depth, 0, -1):
        if not promises and not (is_open and frame["n_open"] and length < goal["longest"]):
            break
        before = _baskets(space.bitsets, width, depth, left_out)
        after = _baskets(space.bitsets, width, depth + 1, left_out)
        rest = intersect(after, before, bitset, 0, None, width)
        progress["work"] += width + _OVERHEAD
        is_open = is_open and count < rest
        single = problem.item_counts[space.path[left_out]]
        promises = promises and _passes(goal, table, ceiling, count, rest, single)

    if is_open:
        if frame["n_open"] and length == goal["longest"]:
            problem.is_cut_short[space.path[0]] = True
        elif frame["n_open"]:
            _descend(problem, goal, space, table, progress, bitset, commonest)
        kept = space.extensions[depth, frame["n_open"]]
        kept["column"], kept["count"] = column, count
        frame["n_open"] += 1
    return promises


@inline
def _passes(goal: np.void, table: Array, ceiling: float, both: int, left: int, right: int) -> bool:
    if not _reaches_floor(goal, len(table) - 1, both, left * right):
        return False
    return log_p_at_most(table, both, left, right, ceiling)


@inline
def _descend(
    problem: Problem,
    goal: np.void,
    space: Workspace,
    table: Array,
    progress: np.void,
    bitset: Pointer,
    commonest: int,
) -> None:
    """Make a frame for the set just visited. Its extensions are among its parent's open ones."""
    depth, width = progress["depth"], progress["width"]
    baskets = _baskets(space.bitsets, width, depth + 1, 0)
    count = intersect(baskets, _baskets(space.bitsets, width, depth, 0), bitset, 0, None, width)
    spare = _baskets(space.bitsets, width, depth + 2, 0)
    n_open, n_extensions = space.frames[depth]["n_open"], 0
    for place in range(n_open):
        column = space.extensions[depth, place]["column"]
        both = intersect(spare, baskets, at(space.matrix, column * width), 0, None, width)
        highest = max(commonest, problem.item_counts[space.item_of[column]])
        if _has_hope(goal, table, problem.ceilings[depth + 3], both, highest):
            extension = space.extensions[depth + 1, n_extensions]
            extension["column"], extension["count"] = column, both
            n_extensions += 1
    progress["work"] += (n_open + 2) * (width + _OVERHEAD)
    progress["depth"] += 1
    _start_frame(space.frames[depth + 1], count, commonest, n_extensions)


@inline
def _qualifies(
    tester: SplitTester, goal: np.void, path: Array, length: int, verdict: np.void
) -> bool:
    """Whether the set reaches the floor and is not redundant. The caller checks its p-value."""
    n_baskets = len(tester.log_factorials) - 1
    count_subsets(tester, at(path, 0), length)
    count = tester.counts[(1 << length) - 1]
    product = largest_product(tester.counts, length)
    if not _reaches_floor(goal, n_baskets, count, product):
        return False
    give_verdict(tester, n_baskets, length, verdict)
    return verdict["implied"] < 0
