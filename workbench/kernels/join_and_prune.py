"""Apriori's candidate generation: join sets with a common parent, and prune by their subsets.

A level lists its sets of k items in dictionary order. `links[s, j]` is where the level below has
set s less its item j, so `links[s, -1]` is its parent. `literals[s]` is its last item: twice the
item's rank, plus 1 for an absence.
"""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import Pointer, at, ints_at


class Joinable(NamedTuple):
    """A level. The children of set p of the level below run from `first_child[p]` to the next.

    Only the image of a set that starts with a present item is listed. So if a set is `mirrored`,
    dropping its first item leads to the mirror image of what is left.
    """

    links: Array
    literals: Array
    mirrored: Array
    scores: Array
    first_child: Array


class Candidates(NamedTuple):
    """Room for the next level. A candidate's ceiling is the least score of its subsets."""

    links: Array
    literals: Array
    ceilings: Array


@kernel
def join_and_prune(
    level: Joinable, start: int, stop: int, bar: float, cursors: Array, out: Candidates
) -> int:
    """Join sets `start` to `stop` with their later siblings. Returns the number of candidates.

    A candidate is pruned unless all its subsets are listed, with scores above `bar`.
    """
    length = level.links.shape[1]
    literals, scores = at(level.literals, 0), at(level.scores, 0)
    first_child = at(level.first_child, 0)
    places, ends = at(cursors, 0), at(cursors, length)
    size = 0
    for row in range(start, stop):
        subsets = at(level.links, row * length)
        siblings_end = first_child[subsets[length - 1] + 1]
        if scores[row] <= bar or row + 1 == siblings_end:
            continue
        # A candidate's other subsets are children of this set's subsets. Siblings come in order,
        # so the place among each subset's children only moves forward.
        for dropped in range(length - 1):
            places[dropped] = first_child[subsets[dropped]]
            ends[dropped] = first_child[subsets[dropped] + 1]

        for sibling in range(row + 1, siblings_end):
            links = at(out.links, size * (length + 1))
            ceiling = min(scores[row], scores[sibling])
            wanted = literals[sibling] ^ level.mirrored[row]
            for dropped in range(length - 1):
                child = _seek(literals, places[dropped], ends[dropped], wanted & -2)
                places[dropped] = child
                if child == ends[dropped] or literals[child] != wanted:
                    break
                links[dropped] = child
                ceiling = min(ceiling, scores[child])
                wanted = literals[sibling]
            else:
                links[length - 1], links[length] = sibling, row
                at(out.literals, 0)[size] = literals[sibling]
                at(out.ceilings, 0)[size] = ceiling
                size += ceiling > bar
    return size


@inline
def _seek(literals: Pointer, place: int, end: int, wanted: int) -> int:
    """The first place whose literal is at least `wanted`, by galloping search."""
    while place < end and literals[place] < wanted:
        stride = 1
        while place + 2 * stride < end and literals[place + 2 * stride] < wanted:
            stride *= 2
        place += stride
    return place


@kernel
def write_codes(ancestry: Array, code_of: Array, previous: Array, codes: Array) -> None:
    """Write out each set's codes, by following its parents down to the single items.

    Row k of `ancestry` describes the sets of k + 1 items, and the last row those to be written:
    the address of their literals, that of their first parent link, and the links in a row.
    """
    length = codes.shape[1]
    code, ancestors = at(code_of, 0), at(previous, 0)
    for row in range(len(codes)):
        written = at(codes, row * length)
        ancestor = row
        position = length - 1
        while position >= 0 and (row == 0 or ancestor != ancestors[position]):
            level = at(ancestry, 3 * position)
            ancestors[position] = ancestor
            written[position] = code[ints_at(level[0])[ancestor]]
            ancestor = ints_at(level[1])[ancestor * level[2]]
            position -= 1
        # From here down, the set shares its ancestors with the one before.
        while position >= 0:
            written[position] = written[position - length]
            position -= 1
