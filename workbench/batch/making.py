"""Makes one run: executes the notebook, and writes its page and its manifest."""

import platform
from collections.abc import Callable
from copy import deepcopy
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from time import monotonic

from workbench import __version__
from workbench.article.run_records import FOLDER_VARIABLE
from workbench.batch import inputs
from workbench.batch.execution import execute
from workbench.batch.injection import inject
from workbench.batch.jobs import PAGE, Job
from workbench.batch.manifests import Manifest, write_manifest
from workbench.batch.notebooks import notebook_bytes, outputs_of, records_in, without_machine_paths
from workbench.batch.page import report_page
from workbench.batch.parameters import is_seed
from workbench.threads import THREADS_VARIABLE

_LIBRARIES = ("matplotlib", "numba", "numpy", "pandas", "papermill", "pyarrow", "scipy")
_THREAD_VARIABLES = (
    THREADS_VARIABLE,
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)

Digests = dict[str, str | None]


def make(job: Job, draft: Path, threads: int, stopped: Callable[[], bool] = lambda: False) -> None:
    """Fill the new folder `draft` with a finished run, or raise RunFailed."""
    draft.mkdir()
    started, clock = datetime.now(UTC), monotonic()
    source = job.source
    digests_before = job.input_digests()
    notebook = deepcopy(source.notebook)
    inject(notebook, job.given)
    variables = dict.fromkeys(_THREAD_VARIABLES, str(threads))
    variables[FOLDER_VARIABLE] = str(draft.resolve())
    opened = execute(notebook, job.cwd, source.path.parent, variables, job.timeout, stopped)
    for output in outputs_of(notebook):
        if output.get("name") == "stderr":
            output.text = without_machine_paths(output.text)
    read, written = _dependencies(job, digests_before, opened)
    manifest = Manifest(
        name=job.name,
        notebook=source.path.name,
        title=next(iter(records_in(notebook, "title")), source.title),
        parameters=job.parameters,
        seeds={name: value for name, value in job.parameters.items() if is_seed(name)},
        inputs=read,
        written=written,
        fingerprint=job.fingerprint,
        notebook_digest=source.digest,
        package_digest=inputs.package_digest(),
        versions=_versions(),
        started=started.isoformat(timespec="seconds"),
        duration=round(monotonic() - clock, 2),
        threads=threads,
        tables=records_in(notebook, "table"),
        figures=records_in(notebook, "figure"),
        claims=records_in(notebook, "claim"),
        conclusions=records_in(notebook, "conclusion"),
        files={},
    )
    (draft / f"{source.path.stem}.ipynb").write_bytes(notebook_bytes(notebook))
    page = report_page(job, notebook, manifest, draft)
    (draft / PAGE).write_bytes(page.encode(errors="replace"))
    manifest["files"] = {path.name: inputs.file_digest(path) for path in sorted(draft.iterdir())}
    write_manifest(draft, manifest)


def _dependencies(job: Job, before: Digests, opened: dict[Path, bool]) -> tuple[Digests, list[str]]:
    """The digests of the inputs, and the named paths that the run itself wrote, such as a log."""
    writes = [path for path, wrote in opened.items() if wrote and "__pycache__" not in path.parts]
    written = [
        name
        for name in job.named_inputs()
        if any(path.is_relative_to(inputs.locate(name, job.cwd)) for path in writes)
    ]
    digests = {name: digest for name, digest in before.items() if name not in written}
    covered = [inputs.locate(name, job.cwd) for name in digests]
    for name in inputs.seen_reading(opened, job.cwd, job.source.path.parent):
        path = inputs.locate(name, job.cwd)
        # A listed folder counts whole, unless the run writes there or names its part of it.
        is_shared = any(other.is_relative_to(path) for other in (*covered, *writes))
        if not is_shared and not any(map(path.is_relative_to, covered)):
            digests[name] = inputs.digest(path)
    return dict(sorted(digests.items())), written


@cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"workbench": __version__, "python": platform.python_version(), **libraries}
