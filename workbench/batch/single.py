"""Runs one notebook into one folder."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.batch import folders
from workbench.batch.jobs import Job, Source
from workbench.batch.notebooks import find_notebook
from workbench.driver import thread_count


def run_notebook(
    notebook: str | Path,
    parameters: Mapping[str, Any],
    out: str | os.PathLike[str],
    timeout: float | None = None,
) -> Path:
    """Run a notebook, given by path or shipped name, and return the path of its report.html.

    `out` also gets the executed notebook, the tables, the figures and a manifest. If the run
    fails, RunFailed is raised and `out` keeps what it had.
    """
    from workbench.batch.making import make

    is_path = Path(notebook).suffix == ".ipynb"
    source = Source(find_notebook(notebook, [Path.cwd()] if is_path else []))
    folder = Path(out).expanduser()
    given = source.declared.check(parameters, source.path.name)
    job = Job(source.path.stem, source, given, Path.cwd(), timeout=timeout)
    folders.check_free(folder, job.fixed_files)
    with folders.locked(folder) as drafts:
        make(job, drafts / job.name, thread_count())
        folders.publish(drafts / job.name, folder)
    return folder / "report.html"
