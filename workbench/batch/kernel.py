"""The script that a run's kernel starts with. It is started by path, with the runner's Python."""

import ctypes
import json
import os
import signal
import sys
from pathlib import Path
from typing import Any

LOG_VARIABLE = "WORKBENCH_OPENED_LOG"
_PR_SET_PDEATHSIG = 1
_USES = {"open", "os.listdir", "os.scandir"}


def _die_with_runner() -> None:
    """ipykernel watches its parent from a thread, which a cell that holds the GIL can starve."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != int(os.environ["JPY_PARENT_PID"]):
            sys.exit()


def _log_opened_files(log_path: str) -> None:
    """Note the first use of each file or folder, so that the runner learns what is read."""
    log = os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    seen = set()

    def note(event: str, details: tuple[Any, ...]) -> None:
        if event in _USES and isinstance(details[0], str | bytes | Path):
            path = os.path.abspath(os.fsdecode(details[0]))
            if path not in seen:
                seen.add(path)
                writes = event == "open" and bool(details[2] & (os.O_WRONLY | os.O_CREAT))
                os.write(log, json.dumps([path, writes]).encode() + b"\n")

    sys.addaudithook(note)


def _start() -> None:
    _die_with_runner()
    # The kernel must import the runner's own copy of the package, installed or not.
    home = str(Path(__file__).parents[2])
    if home not in sys.path:
        sys.path.insert(0, home)
    from ipykernel.kernelapp import IPKernelApp

    app = IPKernelApp.instance()
    app.initialize()
    sys.path.insert(0, os.environ["WORKBENCH_NOTEBOOK_FOLDER"])
    _log_opened_files(os.environ[LOG_VARIABLE])
    app.start()


if __name__ == "__main__":
    _start()
