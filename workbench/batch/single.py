"""Runs one notebook into one folder."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.batch import folders
from workbench.batch.jobs import Job, Source
from workbench.batch.notebooks import find_notebook
from workbench.threads import thread_count


def run_notebook(
    notebook: str | Path,
    parameters: Mapping[str, object],
    out: str | os.PathLike[str],
    timeout: float | None = None,
    *,
    shown: Mapping[str, object] | None = None,
) -> Path:
    """Run a notebook, given by path or shipped name, and return the path of its report.html.

    `out` also gets the executed notebook, the tables, the figures and a manifest. If the run
    fails, RunFailed is raised and `out` is not touched. `shown` holds values that the page shows
    in place of some parameters, such as a file's name without its folder.
    """
    from workbench.batch.making import make

    is_path = Path(notebook).suffix == ".ipynb"
    source = Source(find_notebook(notebook, [Path.cwd()] if is_path else []))
    folder = Path(out).expanduser()
    job = Job(
        name=source.path.stem,
        source=source,
        given=source.declared.check(parameters, source.path.name),
        cwd=Path.cwd(),
        timeout=timeout,
        shown=source.declared.check(shown or {}, source.path.name),
    )
    folders.check_free(folder, job.fixed_files)
    with TemporaryDirectory() as scratch:
        make(job, Path(scratch, "run"), thread_count())
        with folders.locked(folder) as drafts:
            draft = Path(shutil.move(Path(scratch, "run"), drafts))
            try:
                folders.publish(draft, folder)
            except folders.FileInUse as error:
                spare = folders.unused_name(folder / "report", "new")
                draft.rename(spare)
                raise folders.FileInUse(f"{error} The new ones are in {spare}.") from None
    return folder / "report.html"
