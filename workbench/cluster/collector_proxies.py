"""Collectors across a cluster. Each task fills one of its own, whose findings join the client's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.arrays import Array, offsets
from workbench.cluster.tasks import stopper
from workbench.kernels.cubes import HEADER
from workbench.search.collectors import Best, Chunk, Collector, Cutoff, Everything, Histogram


@dataclass
class CollectorTask:
    """How a worker makes its collector, which cannot travel because it holds a lock."""

    make: Callable[[], Collector]
    cutoff: Cutoff

    def new_collector(self) -> Collector:
        collector = self.make()
        collector.cutoff = self.cutoff
        return collector


class CollectorProxy[Kind: Collector, Findings]:
    """Stands for one kind of collector. `findings` runs on a worker, and the rest on the client."""

    def maker(self, whole: Kind) -> Callable[[], Collector]:
        raise NotImplementedError

    def findings(self, part: Kind) -> Findings:
        raise NotImplementedError

    def merge(self, findings: Findings, whole: Kind) -> None:
        raise NotImplementedError

    def task(self, whole: Kind) -> CollectorTask:
        return CollectorTask(self.maker(whole), whole.cutoff)


class _CountProxy(CollectorProxy[Collector, float]):
    def maker(self, whole: Collector) -> Callable[[], Collector]:
        return partial(Collector, whole.shape, whole.limit - whole.n_sets)

    def findings(self, part: Collector) -> float:
        return part.n_sets

    def merge(self, findings: float, whole: Collector) -> None:
        whole.add(_count_only(findings))


class _EverythingProxy(CollectorProxy[Everything, tuple[list[Chunk], int]]):
    def maker(self, whole: Everything) -> Callable[[], Collector]:
        return partial(Everything, whole.shape, whole.limit - whole.n_sets, whole.room)

    def findings(self, part: Everything) -> tuple[list[Chunk], int]:
        """The chunks, or only their count if they did not fit, and the room that is left."""
        return [_count_only(part.n_sets)] if part.chunks is None else part.chunks, part.room

    def merge(self, findings: tuple[list[Chunk], int], whole: Everything) -> None:
        chunks, room_left = findings
        if room_left < 0:
            whole.room = min(whole.room, room_left)
        for chunk in chunks:
            whole.add(chunk)


class _BestProxy(CollectorProxy[Best, Chunk]):
    def maker(self, whole: Best) -> Callable[[], Collector]:
        return partial(Best, whole.shape, whole.limit - whole.n_sets, whole.n)

    def findings(self, part: Best) -> Chunk:
        """The best sets, each as a record that shares nothing with the one before."""
        sides, columns = part.rows()
        sets = sides["itemset"]
        headers = np.column_stack([columns["count"], np.zeros(len(sets), np.int32), sets.lengths])
        places = np.repeat(offsets(sets.lengths)[:-1], HEADER)
        stream = np.insert(sets.items, places, headers.ravel())
        return Chunk(stream, len(sets), len(sets.items), effort=len(sets))

    def merge(self, findings: Chunk, whole: Best) -> None:
        whole.add(findings)


class _HistogramProxy(CollectorProxy[Histogram, tuple[Array, Array, Cutoff]]):
    def maker(self, whole: Histogram) -> Callable[[], Collector]:
        return partial(Histogram, whole.shape, whole.limit, len(whole.by_count) - 1)

    def findings(self, part: Histogram) -> tuple[Array, Array, Cutoff]:
        counts = np.flatnonzero(part.by_count)
        return counts, part.by_count[counts], part.cutoff

    def merge(self, findings: tuple[Array, Array, Cutoff], whole: Histogram) -> None:
        counts, n_sets, cutoff = findings
        whole.by_count[counts] += n_sets
        whole.cutoff = max(whole.cutoff, cutoff)
        whole.n_sets = whole.by_count[whole.floor :].sum()
        whole.add(_count_only(0))  # Raises the cutoff, if the parts pass the limit together.


def _count_only(n_sets: float) -> Chunk:
    return Chunk(np.empty(0, np.int32), n_sets, n_items=0, effort=0)


_PROXIES: dict[type[Collector], CollectorProxy] = {
    Collector: _CountProxy(),
    Everything: _EverythingProxy(),
    Best: _BestProxy(),
    Histogram: _HistogramProxy(),
}


def proxy_for(collector: Collector) -> CollectorProxy:
    return _PROXIES[type(collector)]


class Cancellable(Collector):
    """Passes chunks on to a task's collector, and stops the search if the task is cancelled."""

    def __init__(self, collector: Collector) -> None:
        super().__init__(collector.shape, collector.limit)
        self.cutoff, self.is_selective = collector.cutoff, collector.is_selective
        self._collector, self._stop_if_cancelled = collector, stopper()

    def add(self, chunk: Chunk) -> None:
        self._stop_if_cancelled()
        self._collector.add(chunk)
        self.cutoff = self._collector.cutoff
