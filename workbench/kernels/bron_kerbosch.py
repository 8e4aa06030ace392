"""Maximal cliques, by Bron and Kerbosch's search with a pivot, on one root's neighbours at a time.

Vertices are literals (see `kernels.join_and_prune`), and the neighbours of v are
`neighbours[starts[v]:starts[v + 1]]`, in order. Cliques are written as a stream of records.
"""

from workbench.arrays import Array
from workbench.kernels.cubes import HEADER, write_record
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import Pointer, at, claim, lowest_bit, popcount


@kernel
def find_cliques(
    starts: Array,
    neighbours: Array,
    next_root: Array,
    state: Array,
    place_of: Array,
    path: Array,
    words: Array,
    out: Array,
    budget: int,
) -> tuple[int, int, bool]:
    """Search on for `budget` operations. Returns the cliques and ints written, and if it is done.

    `state` is the depth, which starts at 0, and `path` starts with the root. Each depth has three
    bitsets in `words`, after the adjacency matrix: who may join, who has been tried, and who is
    still to be tried.
    """
    depth, n_cliques, n_written, n_unchanged = state[0], 0, 0, 0
    while budget > 0 and n_written + HEADER + len(path) <= len(out):
        if not depth:
            path[0], n_unchanged = 2 * claim(at(next_root, 0), 1), 0
            if path[0] >= len(starts) - 1:
                return n_cliques, n_written, True
        around, degree = at(neighbours, starts[path[0]]), starts[path[0] + 1] - starts[path[0]]
        width, matrix = (degree + 63) >> 6, at(words, 0)
        here = at(matrix, (degree + 3 * depth) * width)
        below = at(here, 3 * width)
        budget -= (degree + 1) * width + 1
        if depth:
            vertex = _pop(at(here, 2 * width), width)
            if vertex < 0:
                depth -= 1
                continue
            for word in range(width):
                below[word] = here[word] & matrix[vertex * width + word]
                below[width + word] = here[width + word] & matrix[vertex * width + word]
            here[vertex >> 6] ^= 1 << (vertex & 63)
            here[width + (vertex >> 6)] |= 1 << (vertex & 63)
            path[depth], n_unchanged = around[vertex], min(n_unchanged, depth)
        elif not _start(starts, neighbours, path[0], place_of, matrix, below):
            continue
        if _choose_pivot(matrix, below, width):
            depth += 1
        else:
            n_written += write_record(at(out, n_written), 1, at(path, 0), n_unchanged, depth + 1)
            n_cliques, n_unchanged = n_cliques + 1, depth + 1
    state[0] = depth
    return n_cliques, n_written, False


@inline
def _pop(bits: Pointer, width: int) -> int:
    for word in range(width):
        if bits[word]:
            bit = lowest_bit(bits[word])
            bits[word] ^= 1 << bit
            return 64 * word + bit
    return -1


@inline
def _start(
    starts: Array, neighbours: Array, root: int, place_of: Array, matrix: Pointer, sets: Pointer
) -> bool:
    """Build the root's matrix. False if an earlier vertex neighbours all of the later ones."""
    around, degree = at(neighbours, starts[root]), starts[root + 1] - starts[root]
    width, n_later = (degree + 63) >> 6, 0
    for word in range(2 * width):
        sets[word] = 0
    for place in range(degree):
        place_of[around[place]] = place
        sets[(around[place] < root) * width + (place >> 6)] |= 1 << (place & 63)
        n_later += around[place] > root
    is_open = n_later > 0
    for place in range(degree):
        if not is_open:
            break
        row, n_joined = at(matrix, place * width), 0
        for word in range(width):
            row[word] = 0
        for vertex in neighbours[starts[around[place]] : starts[around[place] + 1]]:
            if place_of[vertex] >= 0:
                row[place_of[vertex] >> 6] |= 1 << (place_of[vertex] & 63)
                n_joined += vertex > root
        is_open = n_joined < n_later
    for place in range(degree):
        place_of[around[place]] = -1
    return is_open


@inline
def _choose_pivot(matrix: Pointer, sets: Pointer, width: int) -> bool:
    """Try only the vertices that the best-connected one misses. False if there are none at all."""
    pivot, most = -1, -1
    for word in range(width):
        options = sets[word] | sets[width + word]
        while options:
            vertex, n_joined = 64 * word + lowest_bit(options), 0
            for other in range(width):
                n_joined += popcount(sets[other] & matrix[vertex * width + other])
            if n_joined > most:
                pivot, most = vertex, n_joined
            options &= options - 1
    for word in range(width * (pivot >= 0)):
        sets[2 * width + word] = sets[word] & ~matrix[pivot * width + word]
    return pivot >= 0
