"""The chart that the index draws of a sweep."""

from pathlib import Path

from batches import batch, notebook

from workbench.cli import main
from workbench.plots import curves

TABLES = """
    from workbench import article
    article.table({"n": range(50)}, "long")
    names = {"data": ["a", "a", "b"], "k": [1, 2, 1]}
    article.table(names | {"rows": [9, 9, 9], "sets": [size, 2, 7]}, "short")
"""


def test_each_row_of_a_short_table_is_a_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drawn, draw = [], curves.curves

    def recording(points, *arguments, **options):
        drawn.append(points)
        return draw(points, *arguments, **options)

    monkeypatch.setattr(curves, "curves", recording)
    notebook("n.ipynb", "size = 0", TABLES)
    batch("runs: [{notebook: n, grid: {size: [4, 5]}}]")
    assert main(["run", "b.yaml"]) == 0
    assert "sets against size." in Path("results/b/index.html").read_text("utf-8")
    assert drawn[-1].groupby("line")["y"].agg(list).to_dict() == {
        "data = a, k = 1": [4, 5],
        "data = a, k = 2": [2, 2],
        "data = b, k = 1": [7, 7],
    }

    batch("runs: [{notebook: n, grid: {size: [4, 5]}, chart: {y: n}}]")
    assert main(["run", "b.yaml"]) == 0
    assert "up to 12 rows are: rows, sets." in Path("results/b/index.html").read_text("utf-8")
