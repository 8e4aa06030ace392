"""Runs compiled work on threads, with progress, and stops it on Ctrl-C or on the first error."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from numbers import Integral
from threading import Event
from time import monotonic
from typing import Any, TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

THREADS_VARIABLE = "WORKBENCH_THREADS"
PROGRESS_VARIABLE = "WORKBENCH_PROGRESS"
_QUIET_SECONDS = 1.0
_POLL_SECONDS = 0.1
_unwanted: ContextVar[Event | None] = ContextVar("unwanted", default=None)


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
def cancelled_by(unwanted: Event) -> Iterator[None]:
    """Work that this thread drives raises `CancelledError` once the event is set.

    It stands in for Ctrl-C, which only the main thread receives.
    """
    token = _unwanted.set(unwanted)
    try:
        _check_wanted()
        yield
    finally:
        _unwanted.reset(token)


def _check_wanted() -> None:
    if (unwanted := _unwanted.get()) and unwanted.is_set():
        raise CancelledError


def drive(workers: Sequence[Iterator[Any]], title: str, done: Callable[[], float]) -> None:
    """Exhaust each worker on a thread of its own. `done` gives the finished share, from 0 to 1.

    A worker yields after each short slice of work, which is where it can be stopped.
    """
    stop = Event()

    def exhaust(worker: Iterator[Any]) -> None:
        for _ in worker:
            if stop.is_set():
                return

    started, bar = monotonic(), None
    with ThreadPoolExecutor(len(workers)) as pool, ExitStack() as on_exit:
        on_exit.callback(stop.set)
        running = {pool.submit(exhaust, worker) for worker in workers}
        while running:
            _check_wanted()
            ended, running = wait(running, _POLL_SECONDS, FIRST_EXCEPTION)
            for future in ended:
                future.result()
            if bar is None and done() and monotonic() - started > _QUIET_SECONDS and _is_watched():
                bar = on_exit.enter_context(_progress_bar(title))
            if bar is not None:
                bar.update(max(0.0, min(1.0, done()) - bar.n))


def parallel_map(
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


def _is_watched() -> bool:
    """Whether a person is likely to see a bar: in a terminal or a notebook, unless turned off."""
    wanted = os.environ.get(PROGRESS_VARIABLE) != "0"
    return wanted and ("ipykernel" in sys.modules or sys.stderr.isatty())


def _progress_bar(title: str) -> Any:
    from tqdm.auto import tqdm

    return tqdm(total=1.0, desc=title, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
