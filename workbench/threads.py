"""Runs compiled work on threads, with progress, and stops it on Ctrl-C or on the first error."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from numbers import Integral
from threading import Event

from workbench.progress import progress_bar

THREADS_VARIABLE = "WORKBENCH_THREADS"
_POLL_SECONDS = 0.1
_cancel_events: ContextVar[tuple[Event, ...]] = ContextVar("cancel_events", default=())


def thread_count(threads: int | None = None) -> int:
    """The threads to use: as asked, else `WORKBENCH_THREADS`, else every core that we may use."""
    if threads is None:
        if setting := os.environ.get(THREADS_VARIABLE):
            if not setting.isdecimal() or int(setting) < 1:
                raise ValueError(f"{THREADS_VARIABLE} must be 1 or more, not {setting!r}.")
            return int(setting)
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if isinstance(threads, bool) or not isinstance(threads, Integral) or threads < 1:
        raise ValueError(f"threads must be a whole number of 1 or more, not {threads!r}.")
    return int(threads)


@contextmanager
def cancelled_by(event: Event) -> Iterator[None]:
    """Work that this thread drives raises `CancelledError` once the event is set.

    It stands in for Ctrl-C, which only the main thread receives.
    """
    token = _cancel_events.set((*_cancel_events.get(), event))
    try:
        _raise_if_cancelled()
        yield
    finally:
        _cancel_events.reset(token)


def _raise_if_cancelled() -> None:
    if any(event.is_set() for event in _cancel_events.get()):
        raise CancelledError


def drive(workers: Sequence[Iterator[None]], title: str, done: Callable[[], float]) -> None:
    """Exhaust each worker on a thread of its own. `done` gives the finished share, from 0 to 1.

    A worker yields after each short slice of work, which is where it can be stopped.
    """
    stop = Event()

    def exhaust(worker: Iterator[None]) -> None:
        with cancelled_by(stop):  # This also stops any work that the worker drives in turn.
            for _ in worker:
                _raise_if_cancelled()

    with ThreadPoolExecutor(len(workers)) as pool, progress_bar(title) as report:
        try:
            # Each worker gets this thread's context, and with it any listener for progress.
            running = {pool.submit(copy_context().run, exhaust, worker) for worker in workers}
            while running:
                _raise_if_cancelled()
                ended, running = wait(running, _POLL_SECONDS, FIRST_EXCEPTION)
                for future in ended:
                    future.result()
                report(done())
        finally:
            stop.set()


def parallel_map[Task, Outcome](
    work: Callable[[Task], Outcome], tasks: Iterable[Task], threads: int | None, title: str
) -> list[Outcome]:
    """`work` applied to each task, in order. A task should take well under a second."""
    listed = list(tasks)
    if len(listed) < 2:
        return [work(task) for task in listed]
    outcomes: dict[int, Outcome] = {}
    queue = iter(range(len(listed)))

    def worker() -> Iterator[None]:
        for position in queue:
            outcomes[position] = work(listed[position])
            yield

    workers = [worker() for _ in range(min(thread_count(threads), len(listed)))]
    drive(workers, title, lambda: len(outcomes) / len(listed))
    return [outcomes[position] for position in range(len(listed))]
