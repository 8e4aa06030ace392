"""A report and an index, in a browser with no network."""

import sys
from contextlib import chdir

import pytest
from batches import batch, notebook
from browser import browser, offline_page  # noqa: F401

import workbench as wb
from workbench.batch.notebooks import PACKAGE
from workbench.cli import main

TEXT = "<b>$5 off$</b> *x* =1+1"
CODE = """
    import warnings
    import matplotlib.pyplot as plt
    from workbench import article
    warnings.warn("mind")
    article.say("Said {text} of `{text}`.", text=text)
    counts = [9, 100_000, 10, -2, 20, 3, 1, 0]
    p = [0.5, 1e-9, float("inf"), None, 2e-10, 0.25, 0.75, 1]
    sets = [(text,), ("salt, sea", "tea")] + [("jam",)] * 6
    article.table({"itemset": sets, "count": counts, "p": p}, "sets", caption=text)
    article.table({"score": [seed / 4], "seed": [7]}, "summary")
    article.figure(plt.subplots()[1], "empty", caption=text)
    article.claim(source="It is odd.", finding=text, holds=seed % 2)
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    prose = "# A trial\n\nIf $a<b$:\n\n\\begin{align} x &= \\frac{1}{2} \\end{align}"
    with chdir(folder):
        notebook("n.ipynb", f"seed = 0\ntext = {TEXT!r}", CODE, prose=prose)
        batch(f"title: '{TEXT}'\nruns: [{{notebook: n, grid: {{seed: [1, 2]}}}}]")
        assert main(["run", "b.yaml"]) == 0
    return folder / "results/b"


@pytest.fixture
def report(out, offline_page):  # noqa: F811
    offline_page.goto((out / "n_seed=1/report.html").as_uri())
    return offline_page


def test_tables_sort_numbers_as_numbers_and_filter(report):
    table = report.locator(".wb-table").first

    def column(number):
        return table.locator(f"tbody tr:visible td:nth-child({number})").all_inner_texts()

    table.get_by_role("button", name="count").click()
    assert column(2) == ["-2", "0", "1", "3", "9", "10", "20", "100,000"]
    table.get_by_role("button", name="p").click(click_count=2)
    assert column(3) == ["∞", "1.00", "0.75", "0.50", "0.25", "1.00e-09", "2.00e-10", ""]
    table.get_by_role("searchbox").fill("SALT")
    assert column(1) == ['{"salt, sea", tea}']


def test_a_report_sets_formulas_folds_code_and_keeps_text_as_text(report):
    assert report.locator("math").all_text_contents() == ["a<b", "x=12"]
    assert report.locator("b").count() == 0
    assert report.inner_text("main").count(TEXT) == 6
    assert report.inner_text("p > code") == TEXT
    assert report.locator("img").evaluate("image => image.naturalWidth") > 0
    assert report.locator("pre:visible").count() == 0
    report.get_by_label("Show the code").check()
    assert report.locator("pre:visible").count() == 3


def test_the_index_compares_runs_and_their_claims(out, offline_page):  # noqa: F811
    page = offline_page
    page.goto((out / "index.html").as_uri())
    assert page.inner_text("h1") == TEXT
    rows = [row.split("\t") for row in page.locator("tbody tr:visible").all_inner_texts()]
    assert rows[1][:5] == ["n_seed=2", "2", "0.50", "7", "finished"]
    assert rows[3] == ["It is odd.", "n_seed=2", TEXT, "Does not hold"]
    page.get_by_role("link", name="n_seed=2").first.click()
    assert page.inner_text("h1") == "A trial"


def test_gathering_keeps_types_and_tells_a_parameter_from_a_column(out):
    assert wb.gather(out, "sets").itemset[:2].tolist() == [(TEXT,), ("salt, sea", "tea")]
    summary = wb.gather(out, "summary.csv")[["seed_parameter", "seed", "score"]]
    assert summary.values.tolist() == [[1, 7, 0.25], [2, 7, 0.5]]
    with pytest.raises(ValueError, match="Did you mean 'sets'"):
        wb.gather(out, "set")


def test_results_name_no_folder_of_this_machine(out):
    for path in filter(lambda path: path.is_file(), out.rglob("*")):
        for folder in (out.parents[1], PACKAGE, sys.prefix, "ipykernel_"):
            assert str(folder).encode() not in path.read_bytes(), path
