"""The few ways in which work is handed to Dask, which schedules and retries it."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from itertools import batched
from operator import add
from typing import Any
from uuid import uuid4

from dask import delayed
from distributed import Client, Future, Reschedule, get_client, get_worker

_FAN_IN = 4


def find_client(given: Any) -> Client:
    """The client that the caller gave, or else the current one."""
    if given is not None and not isinstance(given, Client):
        raise ValueError(f"client must be a dask.distributed.Client, not {given!r:.60}.")
    try:
        return given or get_client()
    except ValueError:
        raise ValueError(
            "Partitioned data needs a Dask client. For this machine's cores, first run: "
            "from dask.distributed import Client; client = Client()"
        ) from None


def each(work: Callable[..., Any], parts: Sequence[Any], **arguments: Any) -> list[Any]:
    """A delayed `work(part, **arguments)` for each part. The arguments are sent once."""
    # Unlike scattered data, a value in the graph outlives the worker that held it.
    job = delayed(partial(partial, work, **arguments))(dask_key_name=f"arguments-{uuid4().hex}")
    name = f"{work.__name__.strip('_')}-{uuid4().hex}"
    return [delayed(_call)(job, part, dask_key_name=(name, n)) for n, part in enumerate(parts)]


def _call(job: Callable[[Any], Any], part: Any) -> Any:
    return job(part)


def add_up(parts: Sequence[Any]) -> Any:
    """The sum of numbers or arrays or, place by place, of tuples of them."""
    if isinstance(parts[0], tuple):
        return tuple(map(add_up, zip(*parts, strict=True)))
    return reduce(add, parts)


def folded(parts: Sequence[Any], combine: Callable[[Sequence[Any]], Any] = add_up) -> Any:
    """Delayed values combined in a tree, so that no task, and no client, holds them all."""
    while len(parts) > 1:
        parts = [delayed(combine)(list(run)) for run in batched(parts, _FAN_IN)]
    return parts[0]


def start(client: Client, work: Sequence[Any]) -> list[Future]:
    """Submit delayed values as one graph."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return list(client.compute(list(work), optimize_graph=False))


@contextmanager
def dropped_on_error(futures: list[Future]) -> Iterator[list[Future]]:
    """On Ctrl-C or any error, give up the futures that the list then holds, and so their tasks.

    The traceback would keep them alive. `Client.cancel` will not do: if a task in mid-graph needs
    one of them, the scheduler fails an assertion and drops the client, with all that it holds.
    """
    try:
        yield futures
    except BaseException:
        for future in futures:
            future.release()
        raise


def compute(client: Client, work: Any) -> Any:
    with dropped_on_error(start(client, [work])) as (future,):
        return future.result()


def stopper() -> Callable[[], None]:
    """For a long task to call now and then: Dask can cancel a task, but not stop its thread."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_cancelled() -> None:
        if task.state == "cancelled":
            raise Reschedule  # Harmless even if the task is wanted again by now.

    return stop_if_cancelled
