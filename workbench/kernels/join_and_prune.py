"""Steps of a level-by-level search.

A level lists its sets of k items in dictionary order. `links[s, j]` is where the level below has
set s less its item j, so `links[s, -1]` is its parent. `literals[s]` is its last item: twice the
item's rank, plus 1 for an absence.
"""

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import BLOCK, Pointer, at, ints_at, minimum_block, subtract_block


@kernel
def join(
    links: Array,
    literals: Array,
    mirrored: Array,
    scores: Array,
    first_child: Array,
    start: int,
    stop: int,
    bar: float,
    cursors: Array,
    new_links: Array,
    ceilings: Array,
) -> int:
    """Join sets `start` to `stop` with their later siblings, where all other subsets are listed.

    A candidate's ceiling is the least score of its subsets, and must be above `bar`. Only the
    image of a set that starts with a present item is listed, so dropping the first item of a
    `mirrored` set leads to the mirror image of what is left.
    """
    length, size = links.shape[1], 0
    literal, score, place = at(literals, 0), at(scores, 0), at(cursors, 0)
    for row in range(start, stop):
        subsets = at(links, row * length)
        last_sibling = first_child[subsets[length - 1] + 1]
        if score[row] <= bar or row + 1 == last_sibling:
            continue
        for dropped in range(length - 1):
            place[dropped] = first_child[subsets[dropped]]
            place[length + dropped] = first_child[subsets[dropped] + 1]
        for sibling in range(row + 1, last_sibling):
            found, ceiling = at(new_links, size * (length + 1)), min(score[row], score[sibling])
            for dropped in range(length - 1):
                wanted = literal[sibling] ^ (mirrored[row] if dropped == 0 else 0)
                end = place[length + dropped]
                child = place[dropped] = _seek(literal, place[dropped], end, wanted & -2)
                if child == end or literal[child] != wanted:
                    ceiling = bar
                    break
                found[dropped], ceiling = child, min(ceiling, score[child])
            if ceiling > bar:
                found[length - 1], found[length], ceilings[size] = sibling, row, ceiling
                size += 1
    return size


@inline
def _seek(literals: Pointer, place: int, end: int, wanted: int) -> int:
    """The first place whose literal is at least `wanted`, by strides that double."""
    while place < end and literals[place] < wanted:
        stride = 1
        while place + 2 * stride < end and literals[place + 2 * stride] < wanted:
            stride *= 2
        place += stride
    return place


@kernel
def derive(
    links_at: Array,
    counts_at: Array,
    subsets: Array,
    differences: Array,
    start: int,
    stop: int,
    scratch: Array,
    lower: Array,
    upper: Array,
) -> None:
    """The tightest bounds on the counts of candidates `start` to `stop`, a block at a time.

    `links_at[k]` and `counts_at[k]` are the addresses of level k's arrays; the last level is the
    candidates. Each row of `subsets` is a subset: which earlier one it comes from, the position
    dropped, and its length. Applying `differences` turns their counts into the cells of the
    partition, less the candidate's own count. No cell is negative, and each gives one rule.
    """
    length = len(links_at) - 1
    rows, cells = at(scratch, 0), at(scratch, BLOCK * len(subsets))
    for first in range(start, stop, BLOCK):
        for lane in range(BLOCK):
            rows[lane], cells[lane] = min(first + lane, stop - 1), 0
        for subset in range(1, len(subsets)):
            above, dropped, size = subsets[subset, 0], subsets[subset, 1], subsets[subset, 2]
            links, counts = at(ints_at(links_at[size + 1]), dropped), ints_at(counts_at[size])
            for lane in range(BLOCK):
                row = links[rows[above * BLOCK + lane] * (size + 1)]
                rows[subset * BLOCK + lane], cells[subset * BLOCK + lane] = row, counts[row]
        for step in range(len(differences)):
            cell, other = at(cells, differences[step, 0] * BLOCK), differences[step, 1] * BLOCK
            subtract_block(cell, at(cells, other))
        least_even, least_odd = cells, at(cells, BLOCK)
        for subset in range(2, len(subsets)):
            least = least_odd if (length - subsets[subset, 2]) & 1 else least_even
            minimum_block(least, at(cells, subset * BLOCK))
        for lane in range(min(BLOCK, stop - first)):
            lower[first + lane], upper[first + lane] = -least_even[lane], least_odd[lane]
