"""The pages on the texts, measures and generators name all that they should, and no more."""

import inspect
import re
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

import workbench as wb
from workbench.measures.by_name import CORRECTIONS, MEASURES, SYNONYMS

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


LINES = [line.strip("| ").split(" | ") for line in page("texts").splitlines()]
ROWS = [cells for cells in LINES if len(cells) == 4 and cells[1] != "Function"]


def resolve(name):
    module, _, attribute = name.rpartition(".")
    if module[:1].islower():
        return getattr(import_module(f"workbench.{module}"), attribute)
    return reduce(getattr, name.split("."), wb)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0][:24])
def test_what_a_row_names_exists(row):
    functions, notebooks, tests = (cell.replace("`", "").split(", ") for cell in row[1:])
    assert all(resolve(name) for name in functions)
    for number in notebooks:
        assert list(ROOT.glob(f"notebooks/{number}-*.ipynb")), number
    for file, test in (name.split("::") for name in tests):
        path = next(ROOT.glob(f"tests/**/{file}.py"))
        assert f"\ndef {test}(" in path.read_text(encoding="utf-8")


def test_the_map_has_no_gap():
    paper = {"Definition": 1, "Theorem": 3, "Equation": 9, "Table": 5, "Figure": 3}
    chapter = {"Equation 6.": 12, "Figure 6.": 4, "Figure 5.": 2}
    last = {f"{kind} ": n for kind, n in paper.items()} | chapter
    expected = {f"{kind}{number}" for kind, n in last.items() for number in range(1, n + 1)}
    assert expected <= {name for row in ROWS for name in re.findall(r"\w+ [\d.]+", row[0])}


def test_every_measure_and_setting_is_documented():
    assert all(f"`{name}`" in page("measures") for name in [*MEASURES, *CORRECTIONS, *SYNONYMS])
    settings = set(inspect.signature(wb.quest).parameters) - {"threads"}
    assert all(f"`{name}`" in page("generator") for name in settings)
