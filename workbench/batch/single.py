"""Runs one notebook into one folder."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.batch import folders
from workbench.batch.jobs import Job, Source
from workbench.batch.notebooks import find_notebook
from workbench.threads import thread_count


def run_notebook(
    notebook: str | Path,
    parameters: Mapping[str, Any],
    out: str | os.PathLike[str],
    timeout: float | None = None,
) -> Path:
    """Run a notebook, given by path or shipped name, and return the path of its report.html.

    `out` also gets the executed notebook, the tables, the figures and a manifest. If the run
    fails, RunFailed is raised and `out` is not touched.
    """
    from workbench.batch.making import make

    is_path = Path(notebook).suffix == ".ipynb"
    source = Source(find_notebook(notebook, [Path.cwd()] if is_path else []))
    folder = Path(out).expanduser()
    given = source.declared.check(parameters, source.path.name)
    job = Job(source.path.stem, source, given, Path.cwd(), timeout=timeout)
    folders.check_free(folder, job.fixed_files)
    with TemporaryDirectory() as scratch:
        make(job, Path(scratch, "run"), thread_count())
        with folders.locked(folder) as drafts:
            shutil.move(Path(scratch, "run"), drafts)
            folders.publish(drafts / "run", folder)
    return folder / "report.html"
