"""A batch's front page, index.html, and its list of runs, batch.json."""

import hashlib
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.article.run_records import ClaimRecord
from workbench.batch import folders
from workbench.batch.jobs import INDEX, Job, RunFailed, jobs_by_notebook
from workbench.batch.manifests import (
    LISTING,
    ListedRun,
    Listing,
    Manifest,
    read_listing,
    read_manifest,
    write_listing,
)
from workbench.batch.notebooks import without_machine_paths
from workbench.batch.plan import Plan
from workbench.batch.rendering import render
from workbench.batch.sweep_charts import Chart, draw_charts
from workbench.batch.sweep_tables import Sweep, compare_runs
from workbench.files import replacing

_SEAL = b"<!-- SHA-256 of the above: "


class Outcome(NamedTuple):
    """What became of a run. With neither a manifest nor an error, it has not run yet."""

    manifest: Manifest | None = None
    error: RunFailed | None = None
    skipped: bool = False

    @property
    def status(self) -> str:
        if self.manifest:
            return "finished"
        return "failed" if self.error else "not run"

    def __str__(self) -> str:
        if self.manifest:
            return f"finished in {self.manifest['duration']:.1f} s"
        return f"FAILED. {self.error}" if self.error else self.status


class Section(NamedTuple):
    """What the index says of one notebook's runs."""

    runs: list[tuple[Job, Outcome]]
    # By a claim's wording, the name and the verdict of each run that tested it.
    claims: dict[str, list[tuple[str, ClaimRecord]]]
    sweep: Sweep | None
    charts: list[Chart]


def check_index_free(out: Path) -> None:
    for name in (INDEX, LISTING):
        if (out / name).exists() and not read_listing(out):
            raise folders.in_the_way(out / name)


def write_index(plan: Plan, outcomes: dict[str, Outcome], out: Path, charts: bool = True) -> None:
    """Write both files. Charts are slow to draw, so they can be left out while runs go on."""
    outcomes = dict(outcomes)  # Runs go on ending while this is written.
    runs = [_listed(job, outcomes[job.name]) for job in plan.jobs]
    write_listing(out, Listing(title=plan.title, runs=runs))
    groups = jobs_by_notebook(plan.jobs).values()
    # The runs of a sweep would each repeat their notebook's conclusions.
    lone_runs = [
        run for jobs in groups if len(jobs) == 1 and (run := outcomes[jobs[0].name].manifest)
    ]
    page = render(
        INDEX,
        plan=plan,
        statuses=Counter(run.status for run in outcomes.values()),
        failures=[(name, run.error) for name, run in outcomes.items() if run.error],
        main_figures=_main_figures(lone_runs, out),
        conclusions=[(run, text) for run in lone_runs for text in run.get("conclusions", [])],
        sections=[_section(jobs, outcomes, out, charts) for jobs in groups],
        leftovers=sorted(
            path.name for path in out.iterdir() if path.name not in outcomes and read_manifest(path)
        ),
    )
    _save(page.encode(errors="replace"), out / INDEX)


def _listed(job: Job, outcome: Outcome) -> ListedRun:
    return ListedRun(
        name=job.name,
        notebook=job.source.path.name,
        fingerprint=job.fingerprint,
        status=outcome.status,
        error=without_machine_paths(str(outcome.error or "")),
    )


def _main_figures(runs: Sequence[Manifest], out: Path) -> list[tuple[str, Chart]]:
    """Each figure that is marked as the main one, with the name of its run."""
    found = []
    for run in runs:
        for figure in run["figures"]:
            if figure.get("main"):
                png = (out / run["name"] / figure["file"]).read_bytes()
                found.append((run["name"], Chart(figure["caption"], b64encode(png).decode())))
    return found


def _section(jobs: list[Job], outcomes: dict[str, Outcome], out: Path, charts: bool) -> Section:
    finished = [run for job in jobs if (run := outcomes[job.name].manifest)]
    claims = defaultdict(list)
    for run in finished:
        for claim in run["claims"]:
            claims[claim["source"]].append((run["name"], claim))
    sweep = compare_runs(jobs, finished, out) if len(jobs) > 1 else None
    return Section(
        runs=[(job, outcomes[job.name]) for job in jobs],
        claims=claims,
        sweep=sweep,
        charts=draw_charts(jobs, sweep) if sweep and charts else [],
    )


def _save(page: bytes, path: Path) -> None:
    """The page ends in its own digest. One that no longer matches was edited, and is kept."""
    if path.exists():
        earlier = path.read_bytes().replace(b"\r\n", b"\n")
        if earlier != _sealed(earlier.rpartition(_SEAL)[0]):
            path.rename(folders.unused_name(path, "edited"))
    with replacing(path) as file:
        file.write(_sealed(page.replace(b"\r", b"")))


def _sealed(page: bytes) -> bytes:
    return page + _SEAL + hashlib.sha256(page).hexdigest().encode() + b" -->\n"
