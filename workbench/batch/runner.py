"""Runs a batch: skips what is up to date, makes the rest, and keeps the index true."""

import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from time import monotonic

from workbench.batch import folders
from workbench.batch.index import Outcome, check_index_free, write_index
from workbench.batch.inputs import STATE_FOLDER
from workbench.batch.jobs import Job, RunFailed
from workbench.batch.manifests import read_manifest
from workbench.batch.plan import Plan
from workbench.threads import thread_count

# Each run holds its own data, so more than a few at once must be asked for.
_USUAL_JOBS = 4
# The index is rewritten as runs end, but may take only this share of the time.
_INDEX_SHARE = 0.02

Maker = Callable[[Job, Path, Callable[[], bool]], None]


def is_up_to_date(job: Job, out: Path) -> bool:
    return _is_current(job, out / job.name) or _is_current(job, _aside(job, out))


def _is_current(job: Job, folder: Path) -> bool:
    manifest = read_manifest(folder)
    return bool(manifest and job.matches(manifest) and folders.is_intact(folder, manifest))


def run_batch(
    plan: Plan,
    out: Path,
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
) -> dict[str, Outcome]:
    """Bring `out` up to date, and return what became of each run."""
    check_index_free(out)
    with ExitStack() as stack:
        drafts = stack.enter_context(folders.locked(out))
        for job in plan.jobs:
            folders.check_free(out / job.name, job.fixed_files)
        if scheduler:
            from workbench.batch.remote import Cluster

            cluster = stack.enter_context(Cluster(scheduler, jobs))
        outcomes = {job.name: _kept(job, out, force) for job in plan.jobs}
        waiting = [job for job in plan.jobs if outcomes[job.name].status == "not run"]
        write_index(plan, outcomes, out, charts=not waiting)
        if waiting:
            stack.callback(write_index, plan, outcomes, out)
            maker, at_once = (cluster.make, cluster.at_once) if scheduler else _local(jobs, waiting)
            _make_all(plan, waiting, outcomes, maker, at_once, out, drafts)
    return outcomes


def _kept(job: Job, out: Path, force: bool) -> Outcome:
    """Keep a run that is up to date. Set any other aside, until a new one has taken its place."""
    folder, aside = out / job.name, _aside(job, out)
    try:
        if force or not _is_current(job, folder):
            folders.withdraw(folder, keep_in=aside)
            if force or not _is_current(job, aside):
                return Outcome()
            folders.publish(aside, folder)
    except folders.FileInUse as error:
        print(f"{job.name}: FAILED. {error}", file=sys.stderr)
        return Outcome(error=RunFailed(str(error)))
    return Outcome(read_manifest(folder), skipped=True)


def _aside(job: Job, out: Path) -> Path:
    return out / STATE_FOLDER / "previous" / job.name


def _local(jobs: int | None, waiting: list[Job]) -> tuple[Maker, int]:
    from workbench.batch.making import make

    cores = thread_count()
    at_once = min(jobs or min(cores, _USUAL_JOBS), len(waiting))
    threads = max(1, cores // at_once)
    return (lambda job, draft, stopped: make(job, draft, threads, stopped)), at_once


def _make_all(
    plan: Plan,
    waiting: list[Job],
    outcomes: dict[str, Outcome],
    maker: Maker,
    at_once: int,
    out: Path,
    drafts: Path,
) -> None:
    from tqdm import tqdm

    stop = Event()

    def attempt(job: Job) -> Job:
        draft, folder = drafts / job.name, out / job.name
        try:
            maker(job, draft, stop.is_set)
            folders.publish(draft, folder)
            outcomes[job.name] = Outcome(read_manifest(folder))
            shutil.rmtree(_aside(job, out), ignore_errors=True)
        except Exception as error:  # Whatever went wrong, the other runs go on.
            shutil.rmtree(draft, ignore_errors=True)
            if not stop.is_set():
                outcomes[job.name] = Outcome(error=_as_failure(error))
        return job

    pool = ThreadPoolExecutor(at_once)
    index_due = 0.0
    skipped = len(plan.jobs) - len(waiting)
    with tqdm(total=len(plan.jobs), initial=skipped, unit="run", leave=False, disable=None) as bar:
        try:
            ended = as_completed([pool.submit(attempt, job) for job in waiting])
            for number, future in enumerate(ended, skipped + 1):
                name = future.result().name
                bar.update()
                bar.write(f"[{number}/{len(plan.jobs)}] {name}: {outcomes[name]}", sys.stderr)
                if (started := monotonic()) > index_due:
                    write_index(plan, outcomes, out, charts=False)
                    index_due = monotonic() + (monotonic() - started) / _INDEX_SHARE
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _as_failure(error: Exception) -> RunFailed:
    return error if isinstance(error, RunFailed) else RunFailed(f"{type(error).__name__}: {error}")
