"""Each group is searched into a collector of its own, whose findings then join the caller's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.arrays import offsets
from workbench.cluster.tasks import stopper
from workbench.kernels.cubes import HEADER
from workbench.search.collectors import Best, Chunk, Collector, Everything, Histogram

_NO_RECORDS = np.empty(0, np.int32)


@dataclass
class Errand:
    """How a worker makes its collector, which cannot travel because it holds a lock."""

    kind: type[Collector]
    arguments: tuple[Any, ...]
    floor: int

    def collector(self) -> Collector:
        collector = self.kind(*self.arguments)
        collector.floor = self.floor
        return collector


class Relay:
    """For a collector that only counts. `report` runs on the worker, and the rest on the client."""

    def arguments(self, whole: Any) -> tuple[Any, ...]:
        return whole.shape, whole.limit - whole.n_sets

    def errand(self, whole: Collector) -> Errand:
        return Errand(type(whole), self.arguments(whole), whole.floor)

    def report(self, part: Any) -> Any:
        return part.n_sets

    def deliver(self, report: Any, whole: Any) -> None:
        whole.add(Chunk(_NO_RECORDS, report, 0))


class EverythingRelay(Relay):
    def arguments(self, whole: Everything) -> tuple[Any, ...]:
        return *super().arguments(whole), whole.room

    def report(self, part: Everything) -> Any:
        return part.chunks, part.n_sets, part.room

    def deliver(self, report: Any, whole: Everything) -> None:
        chunks, n_sets, room_left = report
        if chunks is None:
            whole.room = min(whole.room, room_left)
            super().deliver(n_sets, whole)
        for chunk in chunks or ():
            whole.add(chunk._replace(stream=np.require(chunk.stream, requirements="W")))


class BestRelay(Relay):
    def arguments(self, whole: Best) -> tuple[Any, ...]:
        return *super().arguments(whole), whole.n

    def report(self, part: Best) -> Any:
        """The best sets, each as a record that shares nothing with the one before."""
        sides, columns = part.rows()
        sets = sides["itemset"]
        headers = np.column_stack([columns["count"], np.zeros(len(sets), np.int32), sets.lengths])
        places = np.repeat(offsets(sets.lengths)[:-1], HEADER)
        return Chunk(np.insert(sets.items, places, headers.ravel()), len(sets), len(sets))

    def deliver(self, report: Chunk, whole: Best) -> None:
        whole.add(report._replace(stream=np.array(report.stream)))


class HistogramRelay(Relay):
    def arguments(self, whole: Histogram) -> tuple[Any, ...]:
        return whole.shape, whole.limit, len(whole.by_count) - 1

    def report(self, part: Histogram) -> Any:
        counts = np.flatnonzero(part.by_count)
        return counts, part.by_count[counts], part.floor

    def deliver(self, report: Any, whole: Histogram) -> None:
        counts, n_sets, floor = report
        whole.by_count[counts] += n_sets
        whole.floor = max(whole.floor, floor)
        whole.n_sets = whole.by_count[whole.floor :].sum()
        super().deliver(0, whole)  # Raises the floor, if the groups pass the limit together.


_RELAYS = {
    Collector: Relay(),
    Everything: EverythingRelay(),
    Best: BestRelay(),
    Histogram: HistogramRelay(),
}


def relay_for(collector: Collector) -> Relay:
    return _RELAYS[type(collector)]


class Watched:
    """A collector in a task. The search asks for its floor at each pause, and is stopped there."""

    def __init__(self, collector: Collector) -> None:
        self._collector, self._stop_if_cancelled = collector, stopper()
        self.add, self.is_selective = collector.add, collector.is_selective

    @property
    def floor(self) -> int:
        self._stop_if_cancelled()
        return self._collector.floor
