"""Executes one notebook through papermill, in a kernel of its own."""

import json
import logging
import os
import re
import signal
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop, run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager

from workbench.batch import kernel
from workbench.batch.jobs import RunFailed

_POLL_SECONDS = 0.1
_START_SECONDS = 300
_LONGEST_SOCKET_FOLDER = 95
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}
# A failure is reported once, by the exception.
_SILENT = logging.Logger(__name__, logging.CRITICAL)


class _OwnKernel(AsyncKernelManager):
    """Starts this very Python, whatever kernelspecs are installed."""

    @property
    def kernel_spec(self) -> KernelSpec:
        command = [sys.executable, "-P", kernel.__file__, "-f", "{connection_file}"]
        return KernelSpec(argv=[*command, "--HistoryManager.enabled=False"], language="python")


def execute(
    notebook: NotebookNode,
    cwd: Path,
    home: Path,
    variables: Mapping[str, str],
    timeout: float | None = None,
    stopped: Callable[[], bool] = lambda: False,
) -> dict[Path, bool]:
    """Fill in the notebook's outputs, or raise RunFailed. It can import the modules in `home`.

    Returns the files and folders that it opened, each with whether it wrote before it read.
    """
    deadline = monotonic() + (timeout or float("inf"))
    with TemporaryDirectory(prefix="workbench-") as name, ThreadPoolExecutor(1) as thread:
        scratch = Path(name)
        manager = _OwnKernel(connection_file=str(scratch / "kernel.json"), log=_SILENT)
        if os.name == "posix" and len(os.fsencode(scratch)) <= _LONGEST_SOCKET_FOLDER:
            # Unlike ports, socket files cannot be taken by a kernel that starts at the same time.
            manager.transport, manager.ip = "ipc", str(scratch / "k")
        environment = {
            **os.environ,
            **variables,
            "IPYTHONDIR": name,
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "PYTHONHASHSEED": "0",
            "WORKBENCH_NOTEBOOK_FOLDER": str(home),
            "WORKBENCH_PROGRESS": "0",
            kernel.LOG_VARIABLE: str(scratch / "opened"),
        }
        running = thread.submit(_run_cells, notebook, manager, cwd, environment, scratch / "log")
        try:
            while not wait([running], _POLL_SECONDS).done:
                if stopped():
                    raise RunFailed("The run was stopped.")
                if monotonic() > deadline:
                    raise RunFailed(f"Timed out after {timeout:g} seconds.")
        finally:
            while not running.done():
                _kill(manager)
                wait([running], _POLL_SECONDS)
        running.result()
        _raise_first_error(notebook)
        _tidy(notebook)
        opened = map(json.loads, (scratch / "opened").read_bytes().splitlines())
        return {Path(path): writes for path, writes in opened}


def _run_cells(
    notebook: NotebookNode, manager: _OwnKernel, cwd: Path, environment: dict[str, str], log: Path
) -> None:
    progress = NotebookExecutionManager(notebook, progress_bar=False, autosave_cell_every=0)
    client = PapermillNotebookClient(
        progress,
        km=manager,
        log=_SILENT,
        startup_timeout=_START_SECONDS,
        iopub_timeout=_START_SECONDS,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
    )
    for part in (notebook, *notebook.cells):
        part.metadata["papermill"] = {}
    progress.notebook_start()
    try:
        with log.open("wb") as file:
            client.execute(cwd=str(cwd), env=environment, stdout=file, stderr=file)
    except (DeadKernelError, RuntimeError) as error:
        raise RunFailed(
            "The kernel died. It may have run out of memory.",
            f"{error}\n{log.read_text('utf-8', 'replace')[-4000:]}".strip(),
        ) from None
    finally:
        if client.kc is not None:
            client.kc.stop_channels()
        if manager.has_kernel:
            # An orderly exit flushes the files that the notebook left open.
            run_sync(manager.shutdown_kernel)()
        # The loop is this thread's own. Left open, it would cost a long batch three files a run.
        ensure_event_loop().close()


def _kill(manager: _OwnKernel) -> None:
    """End the kernel and the processes that it started."""
    process = getattr(manager.provisioner, "process", None)
    if process is None:
        return
    with suppress(ProcessLookupError, PermissionError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()


def _raise_first_error(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        if cell.metadata.papermill["exception"]:
            errors = (output for output in cell.outputs if output.output_type == "error")
            error = next(errors, NotebookNode())
            kind, message = error.get("ename", "Error"), error.get("evalue", "")
            trace = _COLOUR_CODE.sub("", "\n".join(error.get("traceback", [])))
            message = " ".join(message.split()) or f"in cell {cell.execution_count}"
            raise RunFailed(f"{kind}: {message}", trace, kind)


def _tidy(notebook: NotebookNode) -> None:
    """Drop what differs from run to run: timings, widget state, and the details of this Python."""
    for part in (notebook, *notebook.cells):
        for key in ("papermill", "execution", "widgets"):
            part.metadata.pop(key, None)
        if not part.metadata.get("tags", True):
            del part.metadata["tags"]
        for output in part.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    notebook.metadata.update(kernelspec=_KERNELSPEC, language_info={"name": "python"})
