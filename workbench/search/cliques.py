"""The one-pass maximal collective sets, which are the maximal cliques among the strong pairs."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from workbench.arrays import Array, offsets, sorted_positions
from workbench.kernels.bron_kerbosch import Graph, Workspace, find_cliques
from workbench.patterns import Rows, Sets
from workbench.search.collective_sets import Collective
from workbench.search.collectors import (
    CHUNK_INTS,
    SLICE_WORK,
    Chunk,
    Collector,
    Shape,
    expand,
    keep_all,
)
from workbench.search.levelwise import Lattice
from workbench.search.query import UNBOUNDED
from workbench.threads import drive


class Cliques(Collective):
    """Needs no subset above the pairs, so one large set costs no more than its pairs do."""

    longest = UNBOUNDED

    @property
    def effort(self) -> int:
        return self.query.effort

    def run(self) -> Lattice:
        self._found: list[Chunk] = []
        n_vertices = len(self.code_of)
        self._shape = Shape(self.query.shortest, self.query.longest, n_vertices)
        for pairs in islice(self.grow(), 1, 2):
            one, other = 2 * pairs.links[:, 1].astype(np.int64), pairs.literals.astype(np.int64)
            # Each pair is an edge in both directions, and so is its mirror image.
            tails = np.concatenate([one, other, one ^ 1, other ^ 1])
            heads = np.concatenate([other, one, other ^ 1, one ^ 1])
            order = sorted_positions(tails, heads)
            self._graph = Graph(offsets(np.bincount(tails, minlength=n_vertices)), heads[order])
            self._edges = (tails * n_vertices + heads)[order]
            self._edge_strengths = np.tile(pairs.columns["level"], 4)[order]
            self._found = keep_all(self._shape, self.query.limit, self._search)
        self.n_listed = int(sum(chunk.n_sets for chunk in self._found))
        if self.query.is_constrained:
            self.n_listed = len(self.rows().columns["level"])
        return self

    def _search(self, collector: Collector) -> None:
        next_root, degree = np.zeros(1, np.int64), int(np.diff(self._graph.starts).max())

        def work() -> Iterator[None]:
            space = Workspace(
                depth=np.zeros(1, np.int64),
                path=np.empty(degree + 2, np.int64),
                place_of=np.full(len(self.code_of), -1),
                words=np.empty((4 * degree + 12) * (degree // 64 + 1), np.int64),
            )
            out, finished = np.empty(CHUNK_INTS + degree, np.int32), False
            while not finished:
                found = find_cliques(self._graph, next_root, space, out, SLICE_WORK)
                n_cliques, n_items, n_written, finished = found
                collector.add(Chunk(out[:n_written].copy(), n_cliques, n_items, n_cliques))
                yield

        workers = [work() for _ in range(self.query.threads)]
        drive(workers, "Mining", lambda: next_root[0] / len(self.order))

    def rows(self) -> Rows:
        any_length = self._shape._replace(shortest=1, longest=UNBOUNDED)
        cliques = expand(any_length, self._found).sides["itemset"]
        parts = [Rows({"itemset": Sets.from_lists([])}, {"level": np.empty(0)})]
        for _, literals in cliques.by_length():
            literals = literals[self.query.admits(Sets.from_matrix(self.code_of[literals]))]
            parts.append(self.spell(self.code_of[literals], {"level": self._weakest(literals)}))
        return Rows.concatenate(parts)

    def _weakest(self, cliques: Array) -> Array:
        """The strength of each clique's weakest pair."""
        level = np.full(len(cliques), np.inf)
        for position in range(1, cliques.shape[1]):
            edges = cliques[:, [position]] * np.int64(len(self.code_of)) + cliques[:, :position]
            strengths = self._edge_strengths[np.searchsorted(self._edges, edges)]
            level = np.minimum(level, strengths.min(axis=1))
        return level
