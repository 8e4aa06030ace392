"""Away from their defaults, the notebooks run to the end, and report claims that fail."""

import json
from pathlib import Path

import pytest
import yaml

from workbench.batch import run_notebook

ROOT = Path(__file__).parents[2]
FILE = "a file of four baskets"
SMALL = {"n_baskets": 300, "seeds": [7]}


def test_the_paper_batch_runs_the_numbered_notebooks():
    batch = yaml.safe_load((ROOT / "experiments" / "paper.yaml").read_text(encoding="utf-8"))
    listed = {run["notebook"] for run in batch["runs"]}
    assert listed >= {path.stem for path in ROOT.glob("notebooks/0*.ipynb")} | {"10-case-study"}


@pytest.mark.parametrize(
    ("number", "parameters", "verdicts"),
    [
        ("00", {"path": FILE}, []),
        ("01", SMALL | {"top": 50, "corruptions": [0.2]}, [None, True, None, None]),
        ("02", SMALL | {"sizes": [10, 20], "further": [40], "corruption": 0}, [False, True]),
        ("03", SMALL | {"levels": [50], "small_case": "a a"}, [True, True, None]),
        ("04", {"baskets": "XY XYZ Z"}, [None] * 4),
        ("05", {"do_both": 2900, "baskets": "X Y Z", "level": 5}, [False, False, True, False]),
        (
            "07",
            {"path": FILE, "n_baskets": 30, "n_trials": 5, "sizes": [9], "settle_size": 9},
            None,
        ),
        ("08", {"path": FILE, "supports": [1]}, [True]),
    ],
)
def test_other_parameters(tmp_path, number, parameters, verdicts):
    if "path" in parameters:
        (tmp_path / "shop.dat").write_text("1 2 3\n1 2\n3 4\n4\n")
        parameters = parameters | {"path": str(tmp_path / "shop.dat")}
    notebook = next(ROOT.glob(f"notebooks/{number}-*.ipynb"))
    page = run_notebook(notebook, parameters, tmp_path / "run")
    claims = json.loads((page.parent / "manifest.json").read_text(encoding="utf-8"))["claims"]
    assert verdicts is None or [claim["holds"] for claim in claims] == verdicts
