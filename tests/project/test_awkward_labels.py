"""Labels that look like markup, maths, an absence or a formula stay text wherever they go."""

import csv
import io
import re

import matplotlib
import pandas as pd
import pytest
from browser import browser, offline_page  # noqa: F401

import workbench as wb
from workbench import plots
from workbench.cli import main

LABELS = ["$5 off$", "<b>", "=1+1", "salt, sea", "¬x"]
AS_A_SET = '{$5 off$, <b>, =1+1, "salt, sea", "¬x"}'
BASKETS = [LABELS] * 40 + [["tea"]] * 50 + [[*LABELS, "tea"], ["jam", "=1+1"]]


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "shop.csv"
    lines = [(f"={number}", item) for number, basket in enumerate(BASKETS) for item in basket]
    pd.DataFrame(lines, columns=["order", "product"]).to_csv(path, index=False)
    return path


def assert_no_formula(text):
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == []


def test_in_saved_files_and_on_the_command_line(shop, capsys):
    found = wb.frequent(shop, min_count=40)
    for path in (shop.with_name("found.csv"), shop.with_name("found.parquet")):
        found.save(path)
        assert tuple(LABELS) in list(wb.read_result(path))
    assert LABELS in map(list, pd.read_parquet(shop.with_name("found.parquet"))["itemset"])
    assert frozenset(LABELS) in found.to_mlxtend()["itemsets"].tolist()
    assert {*LABELS} < {*re.findall(r"@ITEM=\d+=(.*)", found.to_spmf())}

    assert main(["mine", str(shop), "--min-count", "40"]) == 0
    for text in (capsys.readouterr().out, shop.with_name("found.csv").read_text("utf-8-sig")):
        assert_no_formula(text)
        assert {AS_A_SET, "{=1+1}"} <= set(pd.read_csv(io.StringIO(text))["itemset"])


def test_in_plots():
    db = wb.load(BASKETS)
    found = wb.closed(db, min_count=40)
    figures = [plot(db) for plot in (plots.item_frequencies, plots.pair_heatmap, plots.upset)]
    figures += [plot(found) for plot in (plots.network, plots.upset, plots.lattice)]
    for figure in figures:
        drawing = io.StringIO()
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            figure.savefig(drawing, format="svg")
        written = "\n".join(re.findall(r">([^<]*)</text>", drawing.getvalue()))
        assert [label for label in LABELS if label not in written.replace("&lt;b&gt;", "<b>")] == []


def test_in_notebook_displays(offline_page):  # noqa: F811
    explorer = wb.explore(BASKETS, "closed")
    found = explorer.result
    explorer.search.value = "<b>"
    assert "include=" in (explorer.result and explorer.status.value)
    pages = [found._repr_html_(), wb.explain(BASKETS, LABELS)._repr_html_(), explorer.table.value]
    for page, text in [*((page, AS_A_SET) for page in pages), (explorer.status.value, "'<b>'")]:
        offline_page.set_content(page)
        assert text in offline_page.locator(".mathjax_ignore").first.inner_text()


def test_in_the_report(shop, offline_page):  # noqa: F811
    out = shop.with_name("out")
    assert main(["report", str(shop), "--out", str(out)]) == 0
    offline_page.goto((out / "report.html").as_uri())
    assert offline_page.locator("main li").first.locator("strong").all_inner_texts() == LABELS
    assert offline_page.locator("td").first.inner_text() == AS_A_SET
    assert offline_page.locator("main b, math").count() == 0
    for table in out.glob("*.csv"):
        assert_no_formula(table.read_text("utf-8-sig"))
    assert pd.read_csv(out / "groups.csv")["itemset"][0] == AS_A_SET

    pairs = offline_page.locator("#table-pairs")
    pairs.get_by_role("button", name="Plain lift").click()
    lifts = list(map(float, pairs.locator("td:nth-child(5)").all_inner_texts()))
    assert lifts == sorted(lifts) and lifts[0] < lifts[-1]
