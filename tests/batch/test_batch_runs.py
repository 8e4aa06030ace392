"""Batches in real kernels: what is kept, what is rerun, and what survives a kill."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest
from batches import batch, has_ended, kernel_pid, manifest, notebook, start, wait_for

import workbench as wb
from workbench.batch import RunFailed, inputs, run_notebook
from workbench.batch.refresh import refresh
from workbench.cli import main

OUT = Path("results/b")
# Holds the GIL for good, as a stuck extension would, if the test asks for it.
STALL = """
    import os
    if os.environ.get("STALL") == str(seed):
        with open(os.environ["PID_FILE"], "w") as file:
            file.write(str(os.getpid()))
        sum(range(10**18))
"""
DRAW = """
    import random
    from workbench import article
    words = list({"tea", "jam", "milk", "007", "NA"})
    article.table({"word": words, "draw": random.Random(seed).sample(range(99), 5)}, "draws")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PID_FILE", str(tmp_path / "pid"))


def planned(capsys):
    capsys.readouterr()
    assert main(["run", "b.yaml", "--dry-run"]) == 0
    return [line.split()[0] for line in capsys.readouterr().out.splitlines()]


def tables_in(out):
    return {path.relative_to(out): path.read_bytes() for path in Path(out).glob("*/*.csv")}


def test_values_reach_the_runners_own_python_with_its_share_of_the_cores(monkeypatch):
    spec = Path("jupyter/kernels/python3/kernel.json")
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["false"], "language": "python", "display_name": "Other"}))
    monkeypatch.setenv("JUPYTER_PATH", str(Path("jupyter").resolve()))
    monkeypatch.setenv("WORKBENCH_THREADS", "6")
    checks = rf"""
        import os, sys
        assert value == ["007", 0.001, 'it\'s "so"\n\\', float("inf"), {{"é": None}}]
        assert sys.executable == {sys.executable!r}
        assert os.environ["WORKBENCH_THREADS"] == os.environ["OPENBLAS_NUM_THREADS"] == "3"
    """
    notebook("n.ipynb", "value = None\nseed = 0", checks)
    batch(r"""
        runs:
        - notebook: n.ipynb
          parameters: {value: ["007", 1e-3, "it's \"so\"\n\\", .inf, {é: null}]}
          grid: {seed: [1, 2]}
    """)
    assert main(["run", "b.yaml", "--jobs", "2"]) == 0
    record = manifest("n_seed=2")
    assert (record["format"], record["seeds"]) == (1, {"seed": 2})
    assert record["versions"]["workbench"] == wb.__version__


def test_a_failure_a_dead_kernel_and_a_time_out_each_fail_alone():
    fates = """
        import os, signal, sys
        if fate == "raise": raise KeyError("<b>gone</b>")
        if fate == "exit": sys.exit(0)
        if fate == "die": os.kill(os.getpid(), signal.SIGKILL)
        if fate == "hang": sum(range(10**18))
    """
    notebook("n.ipynb", "fate = ''\nseed = 0", fates, DRAW)
    batch("""
        runs:
        - {notebook: n, name: slow, parameters: {fate: hang}, timeout: 3}
        - {notebook: n, grid: {fate: [raise, exit, die, live]}}
    """)
    assert main(["run", "b.yaml"]) == 1
    assert [path.parent.name for path in OUT.glob("*/report.html")] == ["n_fate=live"]
    assert not (OUT / "n_fate=raise").exists()
    index = (OUT / "index.html").read_text()
    for message in ("&lt;b&gt;gone", "SystemExit", "The kernel died", "Timed out after 3 seconds"):
        assert message in index
    with pytest.warns(UserWarning, match="Left out 4 unfinished"):
        assert len(wb.gather(OUT, "draws")) == 5


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_batch_leaves_no_kernel_and_resumes(ending, monkeypatch, capsys):
    notebook("n.ipynb", "seed = 0", DRAW, STALL)
    batch("runs: [{notebook: n, grid: {seed: [0, 1]}}]")
    with monkeypatch.context() as patch:
        patch.setenv("STALL", "1")
        runner = start("run", "b.yaml", "--jobs", "1")
    try:
        kernel = kernel_pid("pid")
        assert main(["run", "b.yaml"]) == 1
        assert "Another batch is writing" in capsys.readouterr().err
    finally:
        runner.send_signal(ending)
    assert "Traceback" not in runner.communicate()[1]
    assert runner.returncode == {signal.SIGKILL: -9, signal.SIGINT: 130}[ending]
    wait_for(lambda: has_ended(kernel))
    assert not (OUT / "n_seed=1").exists()
    assert planned(capsys) == ["skip", "run"]
    if ending == signal.SIGKILL:
        first = manifest("n_seed=0")
        assert main(["run", "b.yaml"]) == main(["run", "b.yaml", "--out", "calm"]) == 0
        assert manifest("n_seed=0") == first
        assert len(tables_in(OUT)) == 2
        assert tables_in(OUT) == tables_in("calm")
        frame = wb.gather(OUT, "draws")
        assert list(frame) == ["run", "seed", "word", "draw"]
        assert set(frame[frame.seed == 1].word) == {"tea", "jam", "milk", "007", "NA"}


def test_a_run_is_skipped_only_while_all_that_it_used_is_unchanged(capsys, monkeypatch):
    for name in ("named.csv", "part7.csv", "helper.py"):
        Path(name).write_text("1")
    code = "import helper\nopen(f'part{seed}.csv').read()\nopen(log, 'a').write('ran ')"
    notebook("n.ipynb", "data = ''\nseed = 7\nlog = 'log.txt'", code)
    batch("runs: [{notebook: n, parameters: {data: named.csv}}]")
    assert main(["run", "b.yaml"]) == main(["run", "b.yaml"]) == 0
    assert Path("log.txt").read_text() == "ran "
    assert list(manifest("n")["inputs"]) == ["helper.py", "named.csv", "part7.csv"]
    changes = {
        "named.csv": ("1", "2"),
        "part7.csv": ("1", "2"),
        "helper.py": ("1", "2"),
        "n.ipynb": ("import helper", "import helper, os"),
        "b.yaml": ("named.csv", "named.csv, seed: 8"),
        "results/b/n/report.html": ("trial", "fake"),
    }
    for name, change in changes.items():
        content = Path(name).read_text()
        Path(name).write_text(content.replace(*change))
        assert planned(capsys) == ["run"], name
        Path(name).write_text(content)
        assert planned(capsys) == ["skip"], name
    with monkeypatch.context() as patch:
        patch.setattr(inputs, "package_digest", lambda: "another")
        assert planned(capsys) == ["run"]
    assert main(["run", "b.yaml", "--force"]) == 0
    assert Path("log.txt").read_text() == "ran ran "


@pytest.mark.parametrize(
    "listing", ['glob.glob("weeks/*.csv")', 'Path("weeks").glob("**/*.csv")', 'os.listdir("weeks")']
)
def test_a_new_file_among_those_that_the_code_lists_is_a_change(listing, capsys):
    notebook("n.ipynb", "", f"import glob, os; from pathlib import Path; list({listing})")
    batch("runs: [notebook: n]")
    Path("weeks").mkdir()
    Path("weeks/1.csv").write_text("tea")
    assert main(["run", "b.yaml"]) == 0
    for added, action in [("other.csv", "skip"), ("weeks/2.csv", "run")]:
        Path(added).write_text("jam")
        capsys.readouterr()
        main(["run", "b.yaml", "--dry-run"])
        assert capsys.readouterr().out.startswith(action)


def test_stale_results_are_hidden_but_not_lost_and_others_files_stay():
    notebook("n.ipynb", "seed = 0", "1 / seed")
    batch("runs: [{notebook: n, parameters: {seed: 1}}]")
    assert main(["run", "b.yaml"]) == 0
    first = manifest("n")
    (OUT / "n/notes.txt").write_text("mine")
    batch("runs: [notebook: n]")
    assert main(["run", "b.yaml"]) == 1
    assert os.listdir(OUT / "n") == ["notes.txt"]
    assert "report.html" not in (OUT / "index.html").read_text()
    batch("runs: [{notebook: n, parameters: {seed: 1}}]")
    assert main(["run", "b.yaml"]) == 0
    assert manifest("n") == first
    (OUT / "n/n.ipynb").write_text("carried on")
    assert main(["run", "b.yaml", "--force"]) == 0
    assert (OUT / "n/n.edited-1.ipynb").read_text() == "carried on"
    assert (OUT / "n/notes.txt").read_text() == "mine"
    assert not list(OUT.glob("index.edited*"))
    edited = (OUT / "index.html").read_bytes().replace(b"<h1>", b"<h1>My ")
    (OUT / "index.html").write_bytes(edited)
    assert main(["run", "b.yaml"]) == main(["run", "b.yaml"]) == 0
    assert [path.read_bytes() for path in OUT.glob("index.edited*")] == [edited]


@pytest.mark.parametrize("name", ["index.html", "batch.json", "n", "n/report.html", "n/n.ipynb"])
def test_a_file_in_the_way_is_refused(name, capsys):
    notebook("n.ipynb", "")
    batch("runs: [notebook: n]")
    (OUT / name).parent.mkdir(parents=True)
    (OUT / name).write_text("mine")
    assert main(["run", "b.yaml"]) == 1
    assert "was not written by the workbench" in capsys.readouterr().err
    assert (OUT / name).read_text() == "mine"


def test_one_notebook_takes_python_values_and_a_failure_keeps_the_last_report():
    notebook("n.ipynb", "pair = ()\ndata = ''", "assert pair == (1, 'a'), data")
    report = run_notebook("n.ipynb", {"pair": (1, "a"), "data": Path("x")}, "out")
    before = report.read_bytes()
    with pytest.raises(RunFailed, match="AssertionError: why") as failure:
        run_notebook("n.ipynb", {"data": "why"}, "out")
    assert failure.value.kind == "AssertionError"
    assert report.read_bytes() == before
    with pytest.raises(RunFailed):
        run_notebook("n.ipynb", {}, "new/folder")
    assert not Path("new").exists()


def test_refreshed_outputs_are_the_same_each_time_and_name_no_folder():
    code = "import warnings, ipywidgets\nwarnings.warn('hm')\nipywidgets.IntSlider(3)"
    path = notebook("n.ipynb", "", code)
    refresh(path)
    first = path.read_text()
    assert "IntSlider(value=3)" in first
    assert not any(word in first for word in ("papermill", "stderr", "model_id", "start_time"))
    refresh(path)
    assert path.read_text() == first
    with pytest.raises(ValueError, match="a folder of this machine"):
        refresh(notebook("m.ipynb", "", "import sys; sys.executable"))
