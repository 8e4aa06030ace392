"""Small notebooks and batch files, and ways to run them."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import nbformat
import psutil
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import workbench


def notebook(path, parameters, *code, prose="# A trial"):
    cells = [new_markdown_cell(prose), new_code_cell(parameters, metadata={"tags": ["parameters"]})]
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells + [new_code_cell(dedent(x)) for x in code]), path)
    return path


def batch(text):
    Path("b.yaml").write_text(dedent(text), encoding="utf-8")
    return Path("b.yaml")


def manifest(run, out="results/b"):
    return json.loads(Path(out, run, "manifest.json").read_bytes())


def start(*arguments, **options):
    """The command, in a process of its own."""
    variables = os.environ | {"PYTHONPATH": str(Path(workbench.__file__).parents[1])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", "workbench", *arguments]
    return subprocess.Popen(command, env=variables, **pipes | options)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (met := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return met


def kernel_pid(path):
    """The process id that a notebook writes to `path`, once it has."""
    return int(wait_for(lambda: Path(path).exists() and Path(path).read_text()))


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
