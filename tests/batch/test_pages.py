"""A report and an index, in a browser with no network."""

import csv
import shutil
import subprocess
import sys
from contextlib import chdir

import pytest
from batches import batch, notebook
from browser import browser, offline_page  # noqa: F401
from playwright.sync_api import expect

import workbench as wb
from workbench.batch.notebooks import PACKAGE
from workbench.cli import main

TEXT = "<b>$5 off$</b> *x* =1+1"
SWEPT = """
    import warnings
    from workbench import article
    warnings.warn("mind")
    article.say("Said {text} of `{text}`.", text=text)
    counts = [9, 100_000, 10, -2, 20, 3, 1, 0]
    p = [0.5, 1e-9, float("inf"), None, 2e-10, 0.25, 0.75, 1]
    sets = [(text,), ("salt, sea", "tea")] + [("jam",)] * 6
    article.table({"itemset": sets, "count": counts, "p": p}, "sets", caption=text)
    article.table({"score": [size * seed / 8], "seed": [7]}, "summary", formats={"score": ".1%"})
    article.claim(source="It is odd.", finding=text, holds=True if size * seed == 1 else None)
"""
LONE = """
    import matplotlib.pyplot as plt
    from workbench import article
    article.title(text)
    article.say("Of {n:,} baskets", n=article.link(1545, "rules", row=700))
    article.say(r"$$" + " + ".join(["x^2"] * 12) + "$$")
    rules = {
        "rule": [("wholemeal bread", f"item{n:03}") for n in range(958)],
        "then": [("strawberry jam",)] * 958,
        "note": ["=1+1", "</script>"] * 479,
        "pair_lift": [n / 7 for n in range(958)],
        **{f"measurement_{k}": range(958) for k in range(6)},
    }
    headings = {"pair_lift": "Times chance"}
    article.table(rules, "rules", "", 30, {"pair_lift": ".0f"}, headings=headings, ranked=True)
    article.figure(plt.subplots()[1], "empty", caption=text, main=True)
    article.conclusion(text)
    article.claim("It is even.", "Half are.", "in part", by="Euclid")
"""
RUNS = "[notebook: lone, {notebook: n, grid: {size: [1, 2], seed: [1, 2]}}]"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    prose = "# A trial\n\nIf $a<b$:\n\n\\begin{align} x &= \\frac{1}{2} \\end{align}\n\n"
    links = "See [the other](lone.ipynb), [the sweep](n.ipynb) and [none](gone.ipynb)."
    with chdir(folder):
        notebook("n.ipynb", f"size = 0\nseed = 0\ntext = {TEXT!r}", SWEPT, prose=prose + links)
        notebook("lone.ipynb", f"text = {TEXT!r}", LONE, prose=links)
        batch(f"title: '{TEXT}'\nruns: {RUNS}")
        assert main(["run", "b.yaml"]) == 0
    return folder / "results/b"


@pytest.fixture
def swept(out, offline_page):  # noqa: F811
    offline_page.goto((out / "n_size=1_seed=1/report.html").as_uri())
    return offline_page


@pytest.fixture
def mailed(out, tmp_path, offline_page):  # noqa: F811
    """A page with none of its files beside it."""
    shutil.copy(out / "lone/report.html", tmp_path)
    offline_page.goto((tmp_path / "report.html").as_uri())
    return offline_page


def column(page, number):
    return page.locator("table").first.locator(f"td:nth-child({number})").all_inner_texts()


def test_tables_sort_numbers_as_numbers_and_filter(swept):
    swept.get_by_role("button", name="count").click()
    assert column(swept, 2) == ["-2", "0", "1", "3", "9", "10", "20", "100,000"]
    swept.locator("th button").nth(2).click(click_count=2)
    assert column(swept, 3) == ["∞", "1.00", "0.75", "0.50", "0.25", "1.00e-09", "2.00e-10", ""]
    swept.get_by_role("searchbox").fill("SALT")
    assert column(swept, 1) == ['{"salt, sea", tea}']


def test_a_report_sets_formulas_folds_code_and_keeps_text_as_text(swept):
    assert swept.locator("math").all_text_contents() == ["a<b", "x=12"]
    assert swept.locator("b").count() == 0
    assert swept.inner_text("main").count(TEXT) == 6
    assert swept.inner_text("p:has-text('Said') > code") == TEXT
    assert swept.locator("pre:visible").count() == 0
    swept.get_by_label("Show the code").check()
    assert swept.locator("pre:visible").count() == 2


def test_filter_sort_and_download_reach_every_row_from_the_page_alone(mailed):
    assert mailed.title() == TEXT
    assert mailed.inner_text("output") == "The best 30 of 958 rows."
    mailed.get_by_role("button", name="Times chance").click(click_count=2)
    assert mailed.inner_text("output") == "The first 30 of 958 rows."
    assert column(mailed, 1)[0] == "{wholemeal bread, item957}"
    mailed.get_by_role("searchbox").fill("{item9, bread}")
    assert mailed.inner_text("output") == "58 of 958 rows match. The first 30 are shown."
    with mailed.expect_download() as download:
        mailed.get_by_role("button", name="Download 58 rows").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        heading, *rows = csv.reader(file)
    assert heading[:4] == ["rule", "then", "note", "Times chance"]
    assert [float(row[3]) for row in rows] == [n / 7 for n in range(957, 899, -1)]
    assert [row[2] for row in rows[:2]] == ["</script>", "'=1+1"]
    mailed.get_by_role("button", name="Show all 58").click()
    assert len(column(mailed, 1)) == 58


def test_a_link_reveals_its_row_whatever_the_filter(mailed):
    for _ in range(2):
        mailed.get_by_role("searchbox").fill("nothing")
        mailed.get_by_role("link", name="1,545").click()
        expect(mailed.locator("tr.linked")).to_contain_text("item700")
        expect(mailed.locator("tr.linked")).to_be_in_viewport()
    assert mailed.inner_text("output") == "The best 30 of 958 rows. Row 701 follows them."


def test_on_a_phone_what_is_cut_says_so_and_rows_keep_their_names(mailed):
    mailed.set_viewport_size({"width": 390, "height": 800})
    expect(mailed.locator(".hint:visible")).to_have_count(2)
    assert mailed.evaluate("document.documentElement.scrollWidth") == 390
    mailed.locator(".wb-scroll").evaluate("box => box.scrollLeft = box.scrollWidth")
    first, second, last = (mailed.locator("td").nth(n).bounding_box() for n in (0, 1, -1))
    assert 0 <= first["x"] < second["x"] < 150
    assert second["x"] + second["width"] + 100 < last["x"] + last["width"] <= 390


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_on_paper_every_sheet_has_every_column_and_its_heading(mailed):
    mailed.get_by_role("searchbox").fill("item1")
    mailed.get_by_role("button", name="Show all 100").click()
    text = subprocess.check_output(["pdftotext", "-", "-"], input=mailed.pdf(format="A4")).decode()
    assert "100 of 958 rows match." in text
    sheets = [sheet for sheet in text.split("\f") if "item1" in sheet]
    assert len(sheets) > 1
    assert all("measurement_5" in sheet for sheet in sheets)


def test_pages_name_their_run_and_link_to_each_other(swept):
    assert swept.title() == "size=1_seed=1 · A trial"
    assert swept.inner_text(".settings") == "Run with size = 1 seed = 1"
    assert swept.get_by_role("link", name="none").count() == 0
    swept.get_by_role("link", name="the other").click()
    assert swept.inner_text(".verdicts").startswith("Holds in part\n\nIt is even. Euclid")
    swept.get_by_role("link", name="the sweep").click()
    assert swept.inner_text("h2:target") == "A trial"
    swept.get_by_role("link", name="n_size=2_seed=1").first.click()
    swept.get_by_role("link", name="Index").click()
    assert swept.inner_text("h1") == TEXT


def test_the_index_opens_with_conclusions_and_compares_runs(out, offline_page):  # noqa: F811
    page = offline_page
    page.goto((out / "index.html").as_uri())
    assert page.inner_text(".conclusions") == f"{TEXT} lone"
    pictures = page.locator("img").evaluate_all("all => all.map(x => x.naturalWidth && x.alt)")
    spread = "A point is the mean over the seeds, and the band is their range."
    assert pictures == [TEXT, f"score against size. {spread}"]
    row = page.locator("tbody tr").nth(1).inner_text().split("\t")
    assert row[:6] == ["n_size=1_seed=2", "1", "2", "25.0%", "7", "finished"]
    tallies = page.locator(".tallies .verdict").all_inner_texts()
    assert tallies == ["Holds in 1 of 4", "Undecided in 3 of 4"]
    assert page.locator(".fails").count() == 0


def test_gathering_keeps_types_and_tells_a_parameter_from_a_column(out):
    assert wb.gather(out, "sets").itemset[:2].tolist() == [(TEXT,), ("salt, sea", "tea")]
    summary = wb.gather(out, "summary.csv")[["seed_parameter", "seed", "score"]]
    assert summary.values.tolist()[:2] == [[1, 7, 0.125], [2, 7, 0.25]]
    with pytest.raises(ValueError, match="Did you mean 'sets'"):
        wb.gather(out, "set")


def test_results_name_no_folder_of_this_machine(out):
    for path in filter(lambda path: path.is_file(), out.rglob("*")):
        for folder in (out.parents[1], PACKAGE, sys.prefix, "ipykernel_"):
            assert str(folder).encode() not in path.read_bytes(), path
