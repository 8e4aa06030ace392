"""Makes one run: executes the notebook, and writes its page and its manifest."""

import platform
from collections.abc import Callable
from copy import deepcopy
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from time import monotonic
from typing import Any

from workbench import __version__
from workbench.article.elements import FOLDER_VARIABLE, RECORD_KEY
from workbench.batch import inputs
from workbench.batch.execution import execute
from workbench.batch.folders import MANIFEST, write_record
from workbench.batch.jobs import Job
from workbench.batch.notebooks import notebook_bytes, without_machine_paths
from workbench.batch.page import report_page
from workbench.batch.parameters import inject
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


def make(job: Job, draft: Path, threads: int, stopped: Callable[[], bool] = lambda: False) -> None:
    """Fill the new folder `draft` with a finished run, or raise RunFailed."""
    draft.mkdir()
    source, started, clock = job.source, datetime.now(UTC), monotonic()
    before = job.input_digests()
    notebook = deepcopy(source.notebook)
    inject(notebook, job.given)
    variables = dict.fromkeys(_THREAD_VARIABLES, str(threads))
    variables[FOLDER_VARIABLE] = str(draft.resolve())
    opened = execute(notebook, job.cwd, source.path.parent, variables, job.timeout, stopped)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    for output in outputs:
        if output.get("name") == "stderr":
            output.text = without_machine_paths(output.text)
    manifest = {
        "name": job.name,
        "notebook": source.path.name,
        "title": source.title,
        "parameters": job.parameters,
        "seeds": {name: value for name, value in job.parameters.items() if "seed" in name.lower()},
        **_dependencies(job, before, opened),
        "fingerprint": job.fingerprint,
        "notebook_digest": source.digest,
        "package_digest": inputs.package_digest(),
        "versions": _versions(),
        "started": started.isoformat(timespec="seconds"),
        "duration": round(monotonic() - clock, 2),
        "threads": threads,
        "tables": _records(outputs, "table"),
        "figures": _records(outputs, "figure"),
        "claims": _records(outputs, "claim"),
    }
    (draft / f"{source.path.stem}.ipynb").write_bytes(notebook_bytes(notebook))
    page = report_page(notebook, manifest, source.path.parent)
    (draft / "report.html").write_bytes(page.encode(errors="replace"))
    manifest["files"] = {path.name: inputs.digest(path) for path in sorted(draft.iterdir())}
    write_record(draft / MANIFEST, "workbench run", manifest)


def _dependencies(
    job: Job, before: dict[str, str | None], opened: dict[Path, bool]
) -> dict[str, Any]:
    """The inputs' digests. A named path that the run itself wrote, such as a log, is no input."""
    writes = [path for path, wrote in opened.items() if wrote and "__pycache__" not in path.parts]
    places = {name: inputs.locate(name, job.cwd) for name in job.named_inputs()}
    written = [x for x in places if any(path.is_relative_to(places[x]) for path in writes)]
    digests = {name: digest for name, digest in before.items() if name not in written}
    covered = [inputs.locate(name, job.cwd) for name in digests]
    for name in inputs.seen_reading(opened, job.cwd, job.source.path.parent):
        path = inputs.locate(name, job.cwd)
        # A listed folder counts whole, unless the run writes there or names its part of it.
        is_shared = any(other.is_relative_to(path) for other in (*covered, *writes))
        if not is_shared and not any(map(path.is_relative_to, covered)):
            digests[name] = inputs.digest(path)
    return {"inputs": dict(sorted(digests.items())), "written": written}


def _records(outputs: list[Any], kind: str) -> list[dict[str, Any]]:
    left = (output.get("metadata", {}).get(RECORD_KEY, {}) for output in outputs)
    return [record[kind] for record in left if kind in record]


@cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"workbench": __version__, "python": platform.python_version(), **libraries}
