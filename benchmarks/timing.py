"""Times one contestant on one cell, in a forked process that can be cut short."""

import ctypes
import gc
import multiprocessing
import os
import re
import signal
import sys
import warnings
from collections import deque
from contextlib import suppress
from itertools import chain
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from time import perf_counter, sleep
from typing import Any, NamedTuple

from benchmarks.cells import Cell
from benchmarks.contestants import Contestant

_REPEATS = 5


class Timing(NamedTuple):
    seconds: float
    patterns: int
    megabytes: float  # A program's peak, or what a library call adds to its process. Linux only.


def measure(
    contestant: Contestant, source: Any, cell: Cell, patience: float, enough: float = 1.0
) -> Timing | None:
    """The best of a few runs, or None if the first fails or takes more than `patience` seconds.

    No run starts once `enough` seconds have been spent.
    """
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_repeat, args=(contestant, source, cell, enough, sender))
    # Python warns of the threads that libraries keep, which are idle here. A child that did hang
    # would be cut short and reported.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child.start()
    sender.close()
    timings = []
    with suppress(EOFError):
        receiver.recv()
        while receiver.poll(2 * patience if timings else patience):
            timings.append(receiver.recv())
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.join()
    return timings[0]._replace(seconds=min(t.seconds for t in timings)) if timings else None


def _repeat(
    contestant: Contestant, source: Any, cell: Cell, enough: float, sender: Connection
) -> None:
    os.setpgid(0, 0)
    os.environ["WORKBENCH_PROGRESS"] = "0"
    if threads := contestant.name.partition("workbench/")[2]:
        os.environ["WORKBENCH_THREADS"] = threads  # Loading and sorting too.
    gc.disable()
    with suppress(AttributeError):  # Or a call would reuse freed memory, and seem to add none.
        ctypes.CDLL(None).malloc_trim(0)
    if isinstance(source, list):
        deque(chain.from_iterable(source), 0)  # Takes the page faults of the fork before timing.
    sender.send(None)
    spent = 0.0
    for _ in range(_REPEATS):
        timing = (_program if contestant.is_program else _call)(contestant, source, cell)
        sender.send(timing)
        if (spent := spent + timing.seconds) > enough:
            break


def _call(contestant: Contestant, source: Any, cell: Cell) -> Timing:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")
    before, started = _megabytes("self", "RssAnon"), perf_counter()
    found = contestant.run(source, cell)
    seconds = perf_counter() - started
    n_patterns = found if isinstance(found, int) else len(found)
    code = _megabytes("self", "VmRSS") - _megabytes("self", "RssAnon")
    return Timing(seconds, n_patterns, _megabytes("self", "VmHWM") - code - before)


def _program(contestant: Contestant, file: Path, cell: Cell) -> Timing:
    peaks = [0.0]

    def watch() -> None:
        while process.returncode is None:
            peaks.append(_megabytes(process.pid, "VmHWM"))
            sleep(0.005)

    started = perf_counter()
    process = contestant.run(file, cell)
    Thread(target=watch).start()
    output = process.communicate()[0]
    seconds = perf_counter() - started
    if not (total := re.search(r"^\d+$", output, re.MULTILINE)):
        sys.exit(f"{contestant.name} printed no count, and ended with status {process.returncode}.")
    lists_empty_set = cell.family != "maximal"
    return Timing(seconds, int(total[0]) - lists_empty_set, max(peaks))


def _megabytes(process: int | str, field: str) -> float:
    with suppress(OSError, TypeError):
        status = Path(f"/proc/{process}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024
    return float("nan")
