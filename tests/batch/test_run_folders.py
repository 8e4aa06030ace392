"""A run's folder holds one whole run, whatever interrupts its replacement."""

import os
import shutil
from pathlib import Path

import pytest
from batches import batch, notebook

import workbench as wb
from workbench.batch import folders, inputs, making, run_notebook
from workbench.batch.manifests import read_manifest, write_manifest
from workbench.cli import main

NAMES = ("a.csv", "b.csv", "report.html")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def draft(path, content):
    path = Path(path)
    path.mkdir(parents=True)
    for name in NAMES:
        (path / name).write_text(content)
    files = {name: inputs.digest(path / name) for name in NAMES}
    write_manifest(path, {"fingerprint": content, "inputs": {}, "files": files})
    return path


def contents(path):
    return {file.name: file.read_bytes() for file in Path(path).iterdir() if file.is_file()}


def hold_open(path, monkeypatch):
    """Windows neither moves, replaces nor deletes a file that Excel has open."""

    def refusing(call):
        def checked(*paths, **options):
            if Path(path) in map(Path, paths):
                raise PermissionError(13, "The process cannot access the file", str(path))
            return call(*paths, **options)

        return checked

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


@pytest.mark.parametrize("moves", range(10))
def test_a_folder_is_never_half_of_one_run_and_half_of_another(moves, monkeypatch):
    def cut_short(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        os.replace(path, target)

    run, new, allowed = draft("run", "old"), draft("new", "new"), iter(range(moves))
    (run / "notes").write_text("mine")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", cut_short)
        folders.publish(new, run)
    assert (read_manifest(run) is not None) == (moves == 0)
    folders.publish(draft("again", "new"), run)
    assert sorted(os.listdir(run)) == sorted([*NAMES, "manifest.json", "notes"])


@pytest.mark.parametrize("name", [*NAMES, "manifest.json"])
def test_an_open_file_costs_neither_the_old_report_nor_the_new(name, monkeypatch):
    notebook("n.ipynb", "")
    monkeypatch.setattr(making, "make", lambda job, path, threads: draft(path, "new"))
    draft("out", "old")
    Path("out/a.csv").write_text("edited")
    before = contents("out")
    with monkeypatch.context() as patch:
        hold_open(f"out/{name}", patch)
        with pytest.raises(ValueError, match=rf"{name}: it is open in another .*report\.new-1"):
            run_notebook("n.ipynb", {}, "out")
    assert contents("out") == before
    assert contents("out/report.new-1") == contents(draft("expected", "new"))
    assert run_notebook("n.ipynb", {}, "out").read_text() == "new"
    assert Path("out/a.edited-1.csv").read_text() == "edited"


def test_in_a_batch_an_open_file_fails_its_run_and_keeps_it_whole(monkeypatch, capsys):
    notebook("n.ipynb", "")
    batch("runs: [notebook: n]")
    before = contents(draft("results/b/n", "old"))
    hold_open("results/b/n/b.csv", monkeypatch)
    assert main(["run", "b.yaml"]) == 1
    assert "b.csv: it is open in another program" in capsys.readouterr().err
    assert contents("results/b/n") == before


def test_line_endings_do_not_change_the_digest_of_the_package(monkeypatch):
    monkeypatch.setattr(inputs, "PACKAGE", Path.cwd())
    digests = []
    for content in (b"a = 1\nb = 2\n", b"a = 1\r\nb = 2\r\n", b"a = 1\nb = 3\n"):
        Path("module.py").write_bytes(content)
        digests.append(inputs.package_digest.__wrapped__())
    assert digests[0] == digests[1] != digests[2]


def test_a_batch_of_format_1_is_gathered_and_rerun():
    """Release 0.1.0 wrote the stored batch. Its pages are left out."""
    shutil.copytree(Path(__file__).with_name("format-1"), ".", dirs_exist_ok=True)
    expected = [["n_seed=1", 1, ("007", "=1+1"), 0.25], ["n_seed=2", 2, ("007", "=1+1"), 0.5]]
    assert wb.gather("out", "scores").values.tolist() == expected
    assert main(["run", "b.yaml", "--out", "out"]) == 0
    assert wb.gather("out", "scores").values.tolist() == expected
    assert "Does not hold" in Path("out/index.html").read_text()
    assert not list(Path("out").glob("*/*.edited*"))
