"""Makes runs on a Dask cluster. Notebooks and inputs travel there, and results travel back."""

from __future__ import annotations

import json
import sys
import warnings
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING, Self

from workbench.batch import inputs
from workbench.batch.jobs import Job, RunFailed
from workbench.batch.manifests import MANIFEST, write_manifest
from workbench.threads import thread_count

if TYPE_CHECKING:
    from distributed import Future

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.2
# Runs wait at the scheduler beyond the present workers' threads, so that a cluster can grow.
_QUEUED = 64


class Cluster:
    """A connection to a scheduler, whose workers have this very version of the package."""

    def __init__(self, address: str, jobs: int | None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ValueError("--scheduler needs Dask: install the 'cluster' extra.") from None
        try:
            self.client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except OSError:
            raise ValueError(f"No Dask scheduler answers at {address}.") from None
        self.jobs = jobs
        if not (slots := sum(self.client.nthreads().values())):
            print(f"{address} has no workers yet. Runs will wait for one.", file=sys.stderr)
        self.at_once = jobs or slots + _QUEUED
        self._sent: dict[str, Future] = {}
        self._sending = Lock()

    def __enter__(self) -> Self:
        try:
            self.client.run(_check_package, inputs.package_digest())
        except (ImportError, RunFailed):
            self.client.close()
            raise ValueError("Install this version of the workbench on every worker.") from None
        return self

    def __exit__(self, *exception: object) -> None:
        self.client.close()

    def make(self, job: Job, draft: Path, stopped: Callable[[], bool]) -> None:
        """Fill the new folder `draft` with a run that a worker made."""
        names = job.named_inputs()
        paths = [file for name in names for file in inputs.files_in(inputs.locate(name, job.cwd))]
        files = {str(path.relative_to(path.anchor)): self._send(path) for path in paths}
        future = self.client.submit(
            _make_on_worker,
            _portable(job),
            files,
            inputs.package_digest(),
            self.jobs,
            pure=False,
        )
        while not future.done():
            if stopped():
                future.release()
                raise RunFailed("The run was stopped.")
            try:
                future.exception(timeout=_POLL_SECONDS)
            except TimeoutError:
                continue
        made = future.result()
        manifest = json.loads(made.pop(MANIFEST))
        draft.mkdir()
        for name, content in made.items():
            (draft / Path(name).name).write_bytes(content)
        typed = {_relative(name, job.cwd): name for name in names}
        manifest["parameters"], manifest["fingerprint"] = job.parameters, job.fingerprint
        manifest["inputs"] = {typed.get(x, x): digest for x, digest in manifest["inputs"].items()}
        manifest["written"] = [typed.get(name, name) for name in manifest["written"]]
        write_manifest(draft, manifest)

    def _send(self, path: Path) -> Future:
        """A future of a file's bytes, which are sent once however many runs read them."""
        digest = inputs.file_digest(path)
        with self._sending:
            if digest not in self._sent:
                # Unlike scattered data, a task's argument outlives the worker that held it.
                warnings.filterwarnings("ignore", "Sending large graph")
                self._sent[digest] = self.client.submit(bytes, path.read_bytes(), pure=False)
            return self._sent[digest]


def _portable(job: Job) -> Job:
    """The job with its inputs named by relative paths, which hold in a copy of the folders."""

    def moved(value: object) -> object:
        if isinstance(value, dict):
            return {key: moved(part) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(moved, value))
        if isinstance(value, str) and any(inputs.named_in_values(value, job.cwd)):
            return _relative(value, job.cwd)
        return value

    changed = {key: new for key, value in job.parameters.items() if (new := moved(value)) != value}
    patterns = tuple(_relative(pattern, job.cwd) for pattern in job.patterns)
    return replace(job, given={**job.given, **changed}, patterns=patterns)


def _relative(name: str, cwd: Path) -> str:
    is_absolute = Path(name).is_absolute() or name.startswith("~")
    return inputs.relative_name(inputs.locate(name, cwd), cwd) if is_absolute else name


def _check_package(digest: str) -> None:
    if inputs.package_digest() != digest:
        raise RunFailed("The worker has another version of the workbench.")


def _make_on_worker(
    job: Job, files: dict[str, bytes], package_digest: str, jobs: int | None
) -> dict[str, bytes]:
    from distributed import get_worker
    from distributed.comm import get_address_host

    from workbench.batch.making import make

    _check_package(package_digest)
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    slots = sum(
        threads
        for address, threads in worker.client.nthreads().items()
        if get_address_host(address) == get_address_host(worker.address)
    )
    threads = max(1, thread_count() // max(1, min(slots, jobs or slots)))
    with TemporaryDirectory(prefix="run-", dir=worker.local_directory) as scratch:
        root, draft = Path(scratch).resolve() / "files", Path(scratch, "run")
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        source, cwd = copy(job.source), root / job.cwd.relative_to(job.cwd.anchor)
        source.path = root / source.path.relative_to(source.path.anchor)
        cwd.mkdir(parents=True, exist_ok=True)
        # Dask cancels a task whose client has gone, but cannot stop its thread.
        make(
            replace(job, source=source, cwd=cwd), draft, threads, lambda: task.state == "cancelled"
        )
        return {path.name: path.read_bytes() for path in draft.iterdir()}
