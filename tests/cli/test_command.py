"""The frame of the `workbench` command, and `workbench init`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from batches import batch, notebook, start

import workbench
from workbench.batch import notebooks
from workbench.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fly"], "invalid choice: 'fly'"),
        (["run"], "required: BATCH"),
        (["run", "x", "--jobs", "many"], "--jobs"),
        (["run", "x", "--jobs", "0"], "--jobs must be 1 or more"),
        (["run", "x", "--froce"], "Did you mean '--force'"),
        (["run", "gone.yaml"], "no batch file 'gone.yaml'"),
        (["init", "file/below"], "Not a directory"),
    ],
)
def test_an_error_is_one_line(arguments, message):
    Path("file").touch()
    command = start(*arguments)
    (line,) = command.communicate()[1].splitlines()
    assert message in line
    assert command.returncode in (1, 2)


def test_version():
    assert start("--version").communicate()[0] == f"workbench {workbench.__version__}\n"


def test_help_imports_no_heavy_library():
    code = "import sys, atexit, workbench.cli as c; atexit.register(lambda: print(*sys.modules))"
    command = [sys.executable, "-c", f"{code}; c.main(['--help'])"]
    said = subprocess.check_output(command, text=True, cwd=notebooks.PACKAGE.parent).split()
    assert "workbench.cli.run" in said
    assert not {"numpy", "numba", "pandas", "nbformat", "jinja2"} & set(said)


def test_a_closed_pipe_is_silent():
    notebook("n.ipynb", "")
    batch("runs: [notebook: n]")
    reader, writer = os.pipe()
    os.close(reader)
    command = start("run", "b.yaml", "--dry-run", stdout=writer)
    os.close(writer)
    assert (command.communicate()[1], command.returncode) == ("", 141)


def test_init_never_overwrites(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(notebooks, "PACKAGE", tmp_path / "package")
    shipped = notebook("package/notebooks/a.ipynb", "")
    notebook("package/notebooks/b.ipynb", "")
    Path("mine/notebooks").mkdir(parents=True)
    Path("mine/notebooks/b.ipynb").write_text("edited")
    assert main(["init", "mine"]) == 0
    assert Path("mine/notebooks/a.ipynb").read_bytes() == shipped.read_bytes()
    assert Path("mine/notebooks/b.ipynb").read_text() == "edited"
    assert "Kept your" in capsys.readouterr().out
