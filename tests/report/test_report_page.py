import html
import re

import pandas as pd
import pytest
from browser import browser, offline_page  # noqa: F401
from shops import sales

import workbench as wb
from workbench.article import table_csv, table_formats
from workbench.batch.folders import is_intact
from workbench.batch.manifests import read_manifest
from workbench.cli import main


def page_text(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    page = re.sub(r'<pre class="code.*?</pre>', "", page, flags=re.S)
    return html.unescape(re.sub("<[^>]*>", "", page))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    data = tmp_path_factory.mktemp("shop") / "it's $5.csv"
    sales().to_csv(data, index=False)
    options = ["--basket", "order", "--item", "item", "--by", "country", "--noun", "orders"]
    options += ["--top", "3", "--exclude", "item 0", "--out", str(data.with_name("out"))]
    assert main(["report", str(data), *options]) == 0
    return data.with_name("out")


def test_the_printed_calls_rebuild_the_saved_tables(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder.parent)
    made = {}
    exec(
        re.search(r"import workbench as wb.*?mined_rules = .*?\n", page_text(folder), re.S)[0], made
    )
    study = made["study"]
    assert (made["mined_pairs"], made["mined_rules"]) == (study.mined_pairs, study.mined_rules)
    tables = {
        "groups": study.groups,
        "pairs": study.pairs,
        "rules": study.all_rules,
        "by_value": study.by_value,
        "differences": study.comparison.differences,
        "by_support": study.by_support,
    }
    for name, table in tables.items():
        table_csv.write_csv(table_formats.columns_of(table), tmp_path / "again.csv")
        assert (tmp_path / "again.csv").read_bytes() == (folder / f"{name}.csv").read_bytes()


def test_each_figure_of_a_headline_is_in_the_row_that_it_links_to(folder, offline_page):  # noqa: F811
    offline_page.goto((folder / "report.html").as_uri())
    links = offline_page.locator("main li a").all()
    assert len(links) > 10
    for link in links:
        link.click()
        row = offline_page.locator("tr.linked")
        assert link.inner_text() in row.locator("td").all_inner_texts()


def test_the_page_is_in_plain_words_and_says_what_it_cuts(folder, offline_page):  # noqa: F811
    offline_page.goto((folder / "report.html").as_uri())
    assert offline_page.title() == "What goes with what in it's $5.csv"
    assert not any("_" in heading for heading in offline_page.locator("th").all_inner_texts())
    text = offline_page.inner_text("main")
    assert f"The best 3 of {len(pd.read_csv(folder / 'rules.csv'))} rows" in text
    assert re.search(r"gin and tonic are together in \d+ orders", text)
    assert "postage may be a placeholder or a charge" in text


def test_an_unreadable_file_gives_the_readers_error(tmp_path, capsys):
    path = tmp_path / "shop.csv"
    path.write_text("order,product\n1,tea\n")
    with pytest.raises(wb.InputError) as raised:
        wb.load(str(path), basket="order", item="prodcut")
    arguments = ["--basket", "order", "--item", "prodcut", "--out", str(tmp_path / "out")]
    assert main(["report", str(path), *arguments]) == 1
    assert capsys.readouterr().err == f"workbench: {raised.value}\n"
    assert not (tmp_path / "out").exists()


def test_a_tiny_file_gets_an_honest_page_that_names_no_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    data, out = tmp_path / 'Zoë\'s "R&D" \\ client', tmp_path / "tiny-report"
    data.mkdir()
    (data / "tiny.dat").write_text("1 2\n2 3\n")
    (data / "names.csv").write_text("sku,name\n1,tea\n2,jam\n3,ham\n")
    assert main(["report", str(data / "tiny.dat"), "--lookup", str(data / "names.csv")]) == 0
    assert capsys.readouterr().out == "tiny-report/report.html\n"
    assert "Nothing here is beyond chance" in page_text(out)
    assert "wb.load('tiny.dat', keep=True, price=True, lookup='names.csv')" in page_text(out)
    assert tmp_path.name not in (out / "report.html").read_text(encoding="utf-8")
    assert is_intact(out, read_manifest(out))
