"""Maximal cliques, by Bron and Kerbosch's search with Tomita's pivot.

It runs on one root's neighbours at a time. Vertices are literals (see `kernels.join_and_prune`),
and cliques are written as a stream of records (see `kernels.cubes`).
"""

from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.cubes import HEADER, write_record
from workbench.kernels.jit import inline, kernel
from workbench.kernels.machine import Pointer, at, claim, lowest_bit, popcount


class Graph(NamedTuple):
    """The neighbours of v are `neighbours[starts[v]:starts[v + 1]]`, in order."""

    starts: Array
    neighbours: Array


class Workspace(NamedTuple):
    """One thread's state.

    `words` holds the adjacency matrix of the root's neighbours, and then three bitsets for each
    depth: the candidates (P), the excluded vertices (X), and the candidates still to branch on.
    """

    depth: Array  # One number, which starts at 0.
    path: Array  # The current clique, from its root on.
    place_of: Array  # Scratch for each vertex, at -1.
    words: Array


@kernel
def find_cliques(
    graph: Graph, next_root: Array, space: Workspace, out: Array, budget: int
) -> tuple[int, int, int, bool]:
    """Search on for `budget` operations.

    Returns the cliques found, their vertices, the ints written, and whether the search is done.
    """
    starts, depth = graph.starts, space.depth[0]
    path, matrix = at(space.path, 0), at(space.words, 0)
    n_cliques = n_vertices = n_written = n_unchanged = 0
    while budget > 0 and n_written + HEADER + len(space.path) <= len(out):
        if not depth:
            path[0], n_unchanged = 2 * claim(at(next_root, 0), 1), 0
            if path[0] >= len(starts) - 1:
                return n_cliques, n_vertices, n_written, True
        degree = starts[path[0] + 1] - starts[path[0]]
        width = (degree + 63) >> 6
        sets = at(matrix, (degree + 3 * depth) * width)
        next_sets = at(sets, 3 * width)
        budget -= (degree + 1) * width + 1

        if depth:
            vertex = _pop(at(sets, 2 * width), width)
            if vertex < 0:
                depth -= 1
                continue
            _branch(sets, next_sets, vertex, at(matrix, vertex * width), width)
            path[depth] = graph.neighbours[starts[path[0]] + vertex]
            n_unchanged = min(n_unchanged, depth)
        elif not _start(graph, path[0], space.place_of, matrix, next_sets):
            continue

        if _choose_pivot(matrix, next_sets, width):
            depth += 1
        else:
            n_written += write_record(at(out, n_written), 1, path, n_unchanged, depth + 1)
            n_unchanged = depth + 1
            n_vertices += depth + 1
            n_cliques += 1
    space.depth[0] = depth
    return n_cliques, n_vertices, n_written, False


@inline
def _branch(sets: Pointer, next_sets: Pointer, vertex: int, adjacent: Pointer, width: int) -> None:
    """Keep the vertex's neighbours for the next depth, and exclude it at this one."""
    for word in range(width):
        next_sets[word] = sets[word] & adjacent[word]
        next_sets[width + word] = sets[width + word] & adjacent[word]
    sets[vertex >> 6] ^= 1 << (vertex & 63)
    sets[width + (vertex >> 6)] |= 1 << (vertex & 63)


@inline
def _pop(bits: Pointer, width: int) -> int:
    for word in range(width):
        if bits[word]:
            bit = lowest_bit(bits[word])
            bits[word] ^= 1 << bit
            return 64 * word + bit
    return -1


@inline
def _start(graph: Graph, root: int, place_of: Array, matrix: Pointer, sets: Pointer) -> bool:
    """Build the root's matrix and first sets. Later neighbours are candidates, earlier excluded.

    False if an earlier vertex neighbours all of the later ones, so that no clique is maximal.
    """
    starts, neighbours = graph
    around, degree = at(neighbours, starts[root]), starts[root + 1] - starts[root]
    width, n_later = (degree + 63) >> 6, 0
    for word in range(2 * width):
        sets[word] = 0
    for place in range(degree):
        place_of[around[place]] = place
        first_word = width if around[place] < root else 0
        sets[first_word + (place >> 6)] |= 1 << (place & 63)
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
    """Branch only on the candidates that the pivot misses. False if P and X are both empty."""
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
    if pivot < 0:
        return False
    for word in range(width):
        sets[2 * width + word] = sets[word] & ~matrix[pivot * width + word]
    return True
