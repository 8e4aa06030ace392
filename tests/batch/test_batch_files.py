"""A batch file is checked as a whole, and its values are what was typed."""

from pathlib import Path

import pytest
from batches import batch, notebook

from workbench.batch.page_markdown import formula
from workbench.batch.plan import find_batch, read_plan
from workbench.cli import main

PARAMETERS = """
%load_ext autoreload
seed = 0
rate = 0.5
code = "x"
flag = False
levels = (1.5, 2)
anything = None
limit: int | None = 5
low, high = 1, 2
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook("n.ipynb", PARAMETERS)


def jobs(*runs):
    return read_plan(batch("runs:\n" + "".join(f"- {{{run}}}\n" for run in runs))).jobs


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("code", '"007"', "007"),
        ("anything", "010", "010"),
        ("anything", "NO", "NO"),
        ("anything", "1:30", "1:30"),
        ("anything", "2024-01-02", "2024-01-02"),
        ("anything", "1e-3", 0.001),
        ("anything", "{a: [1, null]}", {"a": [1, None]}),
        ("code", "'say \"hi\"'", 'say "hi"'),
        ("rate", "1", 1),
        ("rate", ".inf", float("inf")),
        ("seed", "1e5", 100_000),
        ("seed", "20_000", 20_000),
        ("high", "-3", -3),
        ("levels", "[1, 1.25]", [1, 1.25]),
        ("limit", "null", None),
        ("flag", "True", True),
    ],
)
def test_values_are_as_typed(name, typed, value):
    (job,) = jobs(f"notebook: n.ipynb, parameters: {{{name}: {typed}}}")
    assert repr(job.given[name]) == repr(value)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("notebook: n, params: {}", "Unknown key 'params'. Did you mean 'parameters'?"),
        ("notebook: n, parameters: {sede: 1}", "no parameter 'sede'. Did you mean 'seed'?"),
        ("notebook: n, parameters: {seed: 0.5}", "'seed' of n.ipynb must be a whole number"),
        ("notebook: n, parameters: {seed: true}", "must be a whole number, not True"),
        ("notebook: n, parameters: {code: 7}", "must be text, not 7. Put it in quotes."),
        ("notebook: n, parameters: {limit: x}", "must be a whole number or null"),
        ("notebook: n, parameters: {levels: [a]}", "each element of 'levels'"),
        ("notebook: n, parameters: {seed: 1, seed: 2}", "line 3: 'seed' is given twice"),
        ("notebook: n, parameters: [1]", "'parameters' must be a mapping"),
        ("notebook: n, grid: {seed: [1, x]}", "run 2: 'seed' of n.ipynb must be"),
        ("notebook: n, grid: {seed: 1}", "'seed' in 'grid' must be a list"),
        ("notebook: n, grid: {seed: []}", "'seed' in 'grid' must be a list"),
        ("notebook: n, grid: {seed: [1, 1]}", "listed twice"),
        ("notebook: n, grid: {seed: [1]}, parameters: {seed: 1}", "in both"),
        (f"notebook: n, grid: {{seed: &a {list(range(50))}, low: *a, high: *a}}", "at most"),
        ("notebook: n, chart: {x: sede}", "no parameter 'sede' to chart. Did you mean 'seed'?"),
        ("notebook: n, timeout: 0", "'timeout' must be above 0"),
        ("notebook: n, inputs: [gone.csv]", "No file matches 'gone.csv'"),
        ("notebook: n, name: ../up", "cannot name a folder"),
        ("notebook: nn.ipynb", "no notebook 'nn.ipynb'. Did you mean 'n.ipynb'"),
        ("notebook: b.yaml", "not a Jupyter notebook"),
        ("name: x", "'notebook' is missing"),
        ("notebook: [", "b.yaml, line 3"),
    ],
)
def test_a_fault_is_named_before_anything_runs(run, message, capsys):
    batch(f"runs:\n- {{notebook: n, name: fine}}\n- {{{run}}}\n")
    assert main(["run", "b.yaml"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Expected 'runs"),
        ("runs: []", "empty"),
        ("format: 2\nnew: 1", "reads format 1"),
        ("runs:\n  - notebook: n\n  name: x", "line 3: Check the indentation"),
        ("runs:\n\t- notebook: n", "line 2: Check the indentation"),
        ("runs:\n- notebook: n\n  inputs: [a, b\n\n\n", "line 3: A bracket is not closed"),
    ],
)
def test_a_file_that_is_no_batch(text, message):
    with pytest.raises(ValueError, match=message):
        read_plan(batch(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(encoding):
    text = "runs:\r\n- notebook: n\r\n  parameters: {code: café}\r\n"
    Path("b.yaml").write_bytes(text.encode(encoding))
    assert read_plan(Path("b.yaml")).jobs[0].given == {"code": "café"}


def test_a_dry_run_lists_the_grid_and_writes_nothing(capsys):
    batch("runs: [{notebook: n, grid: {seed: [0, -1], rate: [0.5, 1e-3]}}]")
    assert main(["run", "b.yaml", "--dry-run"]) == 0
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == [
        "n_seed=0_rate=0.5",
        "n_seed=0_rate=0.001",
        "n_seed=-1_rate=0.5",
        "n_seed=-1_rate=0.001",
    ]
    assert not Path("results").exists()


def test_runs_get_folders_of_their_own_whatever_their_order():
    runs = ["notebook: n, grid: {code: [a, A, a/b, a b, ../..]}", "notebook: n"]
    runs.append("notebook: n, parameters: {seed: 1}")
    names = {job.name: job.given for job in jobs(*runs)}
    assert len({name.casefold() for name in names}) == 7
    assert all(Path(name).name == name for name in names)
    assert {job.name: job.given for job in jobs(*reversed(runs))} == names


def test_inputs_are_found_in_parameters_code_imports_and_patterns():
    for name in [
        "a.csv",
        "parts/1.csv",
        "fixed.txt",
        "extra/x.bin",
        "deep.py",
        "default.csv",
        "unused.csv",
    ]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("")
    Path("helper.py").write_text("import deep")
    notebook("m.ipynb", "data = None\nb = 'default.csv'", "import helper\nopen('fixed.txt')")
    (job,) = jobs("notebook: m, parameters: {data: [a.csv, parts, /, .]}, inputs: [extra/*.bin]")
    expected = "a.csv deep.py default.csv extra/x.bin fixed.txt helper.py parts"
    assert " ".join(job.named_inputs()) == expected


def test_edited_copies_come_before_the_shipped_ones():
    edited = notebook("notebooks/01-first.ipynb", "")
    Path("experiments").mkdir()
    Path("experiments/paper.yaml").write_text("runs: [notebook: first]")
    assert read_plan(find_batch("paper")).jobs[0].source.path == edited.resolve()


def test_a_set_difference_uses_the_sign_that_fonts_have():
    assert "<mo>\N{SET MINUS}</mo>" in formula(r"I \setminus X", "inline")
