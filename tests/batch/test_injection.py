"""A run's values go into its one parameters cell."""

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from workbench.batch.injection import inject


def injected(source, **values):
    notebook = new_notebook(cells=[new_code_cell(source, metadata={"tags": ["parameters"]})])
    inject(notebook, values)
    (cell,) = notebook.cells
    return cell.source


def test_a_value_takes_the_place_of_its_default_and_comments_stay():
    source = "é: str | None = None  # a file\ntop = 30; sizes = [\n  1,\n]  # é\nrate = 0.5"
    assert injected(source, é="a\n'b", top=(1,), sizes=[float("inf")]) == (
        "é: str | None = \"a\\n'b\"  # a file\ntop = (1,); sizes = [float('inf')]  # é\nrate = 0.5"
    )


@pytest.mark.parametrize(
    "source",
    ["x, y = 1, 2", "x = y = 2", "x = 1\ny = x + 1", "y = 2\nx = 1\nx += 1", "y = 2\nx: int"],
)
def test_a_value_holds_after_any_cell_and_changes_no_other(source):
    names = {}
    exec(injected(source, x=7), names)
    assert (names["x"], names["y"]) == (7, 2)


def test_a_cell_with_magics_gets_its_values_at_the_end():
    assert injected("%matplotlib inline\nx = 1", x=7).endswith("x = 1\n\n# For this run:\nx = 7")
