"""A batch's front page, index.html, and its list of runs, batch.json."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from workbench.article import table_formats
from workbench.article.elements import VERDICTS
from workbench.batch import folders
from workbench.batch.gathering import LISTING, read_listing, stacked, varying
from workbench.batch.inputs import digest
from workbench.batch.jobs import Job, RunFailed
from workbench.batch.notebooks import without_machine_paths
from workbench.batch.plan import Plan
from workbench.batch.rendering import render
from workbench.files import replacing

_INDEX = "index.html"
_COMPARED_ROWS = 200
_COMPARED_COLUMNS = 12


class Outcome(NamedTuple):
    """What became of a run. With neither a manifest nor an error, it has not run yet."""

    manifest: dict[str, Any] | None = None
    error: RunFailed | None = None
    skipped: bool = False

    @property
    def status(self) -> str:
        return "finished" if self.manifest else "failed" if self.error else "not run"

    def __str__(self) -> str:
        if self.manifest:
            return f"finished in {self.manifest['duration']:.1f} s"
        return f"FAILED. {self.error}" if self.error else self.status


def check_index_free(out: Path) -> None:
    for name in (_INDEX, LISTING):
        if (out / name).exists() and not read_listing(out):
            raise folders.in_the_way(out / name)


def write_index(plan: Plan, outcomes: dict[str, Outcome], out: Path) -> None:
    outcomes = dict(outcomes)  # Runs go on ending while this is written.
    runs = [
        {
            "name": job.name,
            "notebook": job.source.path.name,
            "fingerprint": job.fingerprint,
            "status": outcomes[job.name].status,
            "error": without_machine_paths(str(outcomes[job.name].error or "")),
        }
        for job in plan.jobs
    ]
    folders.write_record(out / LISTING, "workbench batch", {"title": plan.title, "runs": runs})
    by_notebook = defaultdict(list)
    for job in plan.jobs:
        by_notebook[job.source].append(job)
    claims = [claim for run in outcomes.values() for claim in _claims(run)]
    page = render(
        _INDEX,
        plan=plan,
        statuses=Counter(run.status for run in outcomes.values()),
        verdicts=Counter(claim["holds"] for claim in claims),
        verdict_names=VERDICTS,
        failures=[(name, run.error) for name, run in outcomes.items() if run.error],
        sections=[_section(jobs, outcomes, out) for jobs in by_notebook.values()],
        leftovers=sorted(
            path.name for path in out.iterdir() if path.name not in outcomes and _is_run(path)
        ),
        tidy=without_machine_paths,
    )
    with replacing(out / _INDEX) as file:
        file.write(page.encode(errors="replace"))


def _is_run(path: Path) -> bool:
    return folders.read_manifest(path) is not None


def _claims(run: Outcome) -> list[dict[str, Any]]:
    return run.manifest["claims"] if run.manifest else []


def _section(jobs: list[Job], outcomes: dict[str, Outcome], out: Path) -> dict[str, Any]:
    """What the index says of one notebook's runs."""
    finished = {job.name: run for job in jobs if (run := outcomes[job.name].manifest)}
    claims = defaultdict(list)
    for job in jobs:
        for claim in _claims(outcomes[job.name]):
            claims[claim["source"]].append({"run": job.name, **claim})
    differing = varying([job.parameters for job in jobs])
    figures, compared = _compare(finished, differing, out) if len(jobs) > 1 else ({}, [])
    return {
        "title": jobs[0].source.title,
        "runs": [(job, outcomes[job.name]) for job in jobs],
        "claims": claims,
        "differing": differing,
        "figures": figures,
        "compared": compared,
    }


def _compare(
    finished: dict[str, dict[str, Any]], differing: list[str], out: Path
) -> tuple[dict[str, dict[str, str]], list[tuple[str, str]]]:
    """The values in one-row tables, by heading and run; and the longer tables, stacked as HTML."""
    by_file = defaultdict(list)
    for name, manifest in finished.items():
        for table in manifest["tables"]:
            if digest(out / name / table["file"]) == manifest["files"][table["file"]]:
                by_file[table["file"]].append((name, manifest, table))
    figures: dict[str, dict[str, str]] = {}
    compared = []
    for file, found in by_file.items():
        name, each = file.removesuffix(".csv"), max(1, _COMPARED_ROWS // len(found))
        sizes = {table["rows"] for _, _, table in found}
        in_line = sizes == {1} and len(figures) + len(found[0][2]["kinds"]) <= _COMPARED_COLUMNS
        run, *columns = stacked(out, found, [] if in_line else differing, each)
        if in_line:
            for heading, cells in columns:
                taken = heading in figures or heading in differing
                by_run = dict(zip(run.cells, table_formats.shown(cells), strict=True))
                figures[f"{heading} ({name})" if taken else heading] = by_run
        else:
            note = f"The first {each:,} of each run's rows." if max(sizes) > each else ""
            compared.append(
                (name, table_formats.to_html(columns if differing else [run, *columns], note))
            )
    return figures, compared
