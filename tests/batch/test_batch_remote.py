"""Batches on a cluster of worker processes on loopback."""

import os
import signal
import socket
from pathlib import Path

import pytest
from batches import batch, has_ended, kernel_pid, manifest, notebook, start, wait_for
from clusters import local_cluster

import workbench as wb
from workbench.batch import remote
from workbench.cli import main

pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    with local_cluster() as started:
        yield started


@pytest.fixture
def address(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return cluster.scheduler_address


def test_inputs_travel_and_the_tables_equal_local_ones(address, tmp_path, capsys):
    code = """
        from pathlib import Path
        import helper
        from workbench import article
        texts = [Path(path).read_text() for path in (near, far, f"{parts}/1.txt")]
        article.table({"text": texts, "share": helper.TOTAL / seed}, "read")
        print("Inputs at", Path(far).resolve(), Path(near).resolve(), helper.__file__)
    """
    notebook("books/n.ipynb", "near = far = parts = ''\nseed = 1", code)
    Path("books/helper.py").write_text("TOTAL = 1")
    Path("parts").mkdir()
    for name in ("near.txt", "far.txt", "parts/1.txt"):
        Path(name).write_text(name)
    batch(f"""
        runs:
        - notebook: books/n.ipynb
          parameters: {{near: near.txt, far: {tmp_path}/far.txt, parts: parts}}
          grid: {{seed: [0, 3]}}
    """)
    assert main(["run", "b.yaml", "--scheduler", address]) == 1
    assert "ZeroDivisionError" in Path("results/b/index.html").read_text()
    page = Path("results/b/n_seed=3/report.html").read_text()
    used = page.rpartition("Inputs at")[2].partition("<")[0].split()
    assert len(used) == 3
    assert not any(Path(path).is_relative_to(tmp_path) for path in used)
    assert main(["run", "b.yaml", "--out", "here"]) == 1
    for key in ("parameters", "inputs", "fingerprint"):
        assert manifest("n_seed=3")[key] == manifest("n_seed=3", "here")[key]
    table = "n_seed=3/read.csv"
    assert Path("results/b", table).read_bytes() == Path("here", table).read_bytes()
    capsys.readouterr()
    main(["run", "b.yaml", "--dry-run"])
    assert capsys.readouterr().out.splitlines()[1].startswith("skip")


def stalling(tmp_path):
    """A notebook that stalls the first time that it runs."""
    code = f"""
        import os, pathlib, time
        from workbench import article
        note = pathlib.Path({str(tmp_path)!r}, "p" + "id")
        if not note.exists():
            note.write_text(str(os.getpid()))
            time.sleep(600)
        article.table({{"text": [open(data).read()]}}, "read")
    """
    Path("data.txt").write_text("tea")
    notebook("n.ipynb", "data = 'data.txt'", code)
    batch("runs: [notebook: n]")


def test_a_killed_runner_leaves_no_kernel_on_a_worker(address, tmp_path):
    stalling(tmp_path)
    with start("run", "b.yaml", "--scheduler", address) as runner:
        try:
            kernel = kernel_pid("pid")
        finally:
            runner.kill()
    assert wait_for(lambda: has_ended(kernel))


def test_a_run_outlives_its_worker(address, tmp_path):
    import psutil

    stalling(tmp_path)
    with start("run", "b.yaml", "--scheduler", address) as runner:
        os.kill(psutil.Process(kernel_pid("pid")).ppid(), signal.SIGKILL)
        said = runner.communicate()[1]
    assert runner.returncode == 0, said
    assert wb.gather("results/b", "read").text.tolist() == ["tea"]


def test_another_version_or_no_scheduler_is_one_line(address, monkeypatch, capsys):
    notebook("n.ipynb", "")
    batch("runs: [notebook: n]")
    monkeypatch.setattr(remote.inputs, "package_digest", lambda: "another")
    assert main(["run", "b.yaml", "--scheduler", address]) == 1
    assert "Install this version" in capsys.readouterr().err
    monkeypatch.setattr(remote, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert main(["run", "b.yaml", "--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}"]) == 1
    assert "No Dask scheduler answers" in capsys.readouterr().err


def test_a_cluster_without_workers_says_why_nothing_happens(capsys):
    with local_cluster(n_workers=0) as empty:
        remote.Cluster(empty.scheduler_address, None).client.close()
    assert "no workers yet" in capsys.readouterr().err
