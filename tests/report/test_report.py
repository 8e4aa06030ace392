import html
import re

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import report
from workbench.article import table_formats
from workbench.batch.folders import is_intact, read_manifest
from workbench.cli import main
from workbench.report.background import Background


def noise(seed, n=3000, items=30, share=0.1):
    held = np.random.default_rng(seed).random((n, items)) < share
    return [[f"item {item}" for item in np.flatnonzero(row)] for row in held]


def planted():
    """A group of four, two substitutes, a pair seen twice, and a rule that needs both its items."""
    rng, baskets = np.random.default_rng(0), noise(0)
    for basket in baskets:
        if rng.random() < 0.1:
            basket += [item for item in ("flour", "eggs", "milk", "sugar") if rng.random() < 0.9]
        basket += [["tea"], ["coffee"], []][rng.integers(3)]
        if {"item 1", "item 2"} <= set(basket) or rng.random() < 0.03:
            basket.append("bag")
    baskets[0] += ["rare a", "rare b"]
    baskets[1] += ["rare a", "rare b"]
    return baskets


def is_empty(study):
    return not (len(study.groups) or len(study.avoiding) or len(study.rules))


def test_planted_patterns_lead_and_are_listed_once():
    study = report.analyse(planted())
    group = ("eggs", "flour", "milk", "sugar")
    assert study.groups["itemset"][0] == group
    assert not any({*group, "rare a"} & set(other) for other in study.groups["itemset"][1:])
    assert study.groups["strength"][0] == pytest.approx(wb.strength(study.db, group))
    assert study.avoiding["itemset"].tolist() == [("coffee", "tea")]
    assert study.avoiding["strength"][0] == wb.strength(study.db, ["coffee", wb.Not("tea")])
    rules = list(zip(study.rules["antecedent"], study.rules["consequent"], strict=True))
    assert (("item 1", "item 2"), ("bag",)) in rules
    assert not any(set(left) & set(group) and set(left) - set(group) for left, _ in rules)


def test_independent_items_give_nothing():
    assert sum(is_empty(report.analyse(noise(seed, n=1000))) for seed in range(12)) >= 10


@pytest.mark.parametrize("sizes", [(1, 2, 3, 20), (2,), (2, 3), (1,), (*[1] * 30, 2)])
def test_basket_size_alone_gives_nothing(sizes):
    rng = np.random.default_rng(1)
    baskets = [rng.choice(25, rng.choice(sizes), replace=False).tolist() for _ in range(20_000)]
    assert is_empty(report.analyse(baskets))


def test_a_group_that_fills_its_baskets_is_not_put_down_to_their_size():
    study = report.analyse([["a", "b", "c"]] * 30 + [["x"]] * 70)
    assert study.groups["itemset"].tolist() == [("a", "b", "c")]


@pytest.mark.parametrize("name", ["{}={}", "{}{}"])
def test_values_of_one_column_do_not_avoid_each_other(name):
    rng = np.random.default_rng(2)
    rows = rng.integers(3, size=(3000, 6))
    rows[(rows[:, 0] == 0) & (rows[:, 1] == 0) & (rng.random(3000) < 0.8), 1] = 1
    study = report.analyse([list(map(name.format, "abcdef", row)) for row in rows])
    assert study.avoiding["itemset"][0] == (name.format("a", 0), name.format("b", 0))
    assert all(a[0] != b[0] for a, b in study.avoiding["itemset"])


def test_a_column_that_restates_another_is_set_aside():
    rng = np.random.default_rng(3)
    rows = [(town, town // 2, rng.integers(2)) for town in rng.integers(6, size=900)]
    baskets = [[f"town={t}", f"land={land}", f"coin={coin}"] for t, land, coin in rows]
    study = report.analyse(baskets)
    background = Background(study.db)
    assert [[background.column_names[c] for c in two] for two in background.restatements] == [
        ["town", "land"]
    ]
    assert is_empty(study)


def test_a_large_bundle_does_not_hide_the_rest():
    baskets = [list(range(220))] * 50 + noise(4) + [["p", "q"]] * 30 + [["p"]] * 9
    groups = report.analyse(baskets).groups
    assert [len(group) for group in groups["itemset"]] == [12, 2]
    assert (len(groups["also_linked"][0]), groups["itemset"][1]) == (208, ("p", "q"))


def test_a_near_copy_is_folded_into_its_group():
    baskets = [["a", "b", "c"]] * 40 + [["a", "b", "d"]] * 39 + [[n] for n in range(20)] * 100
    groups = report.analyse(baskets + [["a"], ["b"]] * 40).groups
    assert groups[["itemset", "also_linked"]].values.tolist() == [[("a", "b", "c"), ("d",)]]


@pytest.mark.parametrize("baskets", [[[]], [["a"]], [["a", "b"]] * 5, [list(range(60))] * 3 + [[]]])
def test_tiny_data(baskets):
    assert is_empty(report.analyse(baskets))


def page_text(folder):
    page = re.sub(
        r'<pre class="code.*?</pre>', "", (folder / "report.html").read_text(), flags=re.S
    )
    return html.unescape(re.sub("<[^>]*>", "", page))


def test_the_printed_calls_rebuild_the_saved_tables(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lines = [(number, item) for number, basket in enumerate(planted()) for item in basket]
    pd.DataFrame(lines, columns=["no", "what"]).to_csv("it's $5.csv", index=False)
    assert main(["report", "it's $5.csv", "--basket", "no", "--item", "what"]) == 0
    folder = tmp_path / "it's $5-report"
    assert capsys.readouterr().out == "it's $5-report/report.html\n"
    text = page_text(folder)
    assert "eggs, flour, milk and sugar are together" in text
    assert (folder / "report.ipynb").exists()

    made = {}
    exec(re.search(r"import workbench as wb.*?wb.profile.*?\n", text, re.S)[0], made)
    for name in ("pairs", "groups", "avoiding", "rules", "by_support"):
        table_formats.write_csv(table_formats.columns_of(made[name]), tmp_path / "again.csv")
        assert (tmp_path / "again.csv").read_text() == (folder / f"{name}.csv").read_text()


def test_a_tiny_file_gets_an_honest_page(tmp_path):
    (tmp_path / "tiny.dat").write_text("1 2\n2 3\n")
    assert main(["report", str(tmp_path / "tiny.dat"), "--out", str(tmp_path / "out")]) == 0
    assert "Nothing here is beyond chance" in page_text(tmp_path / "out")


def test_an_unreadable_file_gives_the_readers_error(tmp_path, capsys):
    path = tmp_path / "shop.csv"
    path.write_text("order,product\n1,tea\n")
    with pytest.raises(wb.InputError) as raised:
        wb.load(str(path), basket="order", item="prodcut")
    arguments = ["--basket", "order", "--item", "prodcut", "--out", str(tmp_path / "out")]
    assert main(["report", str(path), *arguments]) == 1
    assert capsys.readouterr().err == f"workbench: {raised.value}\n"
    assert not (tmp_path / "out").exists()


def test_retail_is_not_led_by_rare_pairs(shared):
    study = report.analyse(shared / "data/retail.dat.gz")
    assert min(study.groups["count"].min(), study.rules["count"].min()) >= 30


def test_groceries(shared):
    study = report.analyse(shared / "data/groceries.csv")
    assert {"other vegetables", "root vegetables"} <= set(study.groups["itemset"][0])
    assert ("canned beer", "whole milk") in study.avoiding["itemset"].tolist()


def test_the_page_names_its_files_but_not_their_folder(tmp_path):
    folder, out = tmp_path / 'Zoë\'s "R&D" \\ client', tmp_path / "out"
    folder.mkdir()
    (folder / "tiny.dat").write_text("1 2\n2 3\n")
    (folder / "names.csv").write_text("sku,name\n1,tea\n2,jam\n3,ham\n")
    files = [str(folder / "tiny.dat"), "--lookup", str(folder / "names.csv")]
    assert main(["report", *files, "--out", str(out)]) == 0
    assert "wb.load('tiny.dat', lookup='names.csv')" in page_text(out)
    assert tmp_path.name not in (out / "report.html").read_text()
    assert is_intact(out, read_manifest(out))
