"""The long and table layouts, frames, lookups, attributes and the options."""

import argparse
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import workbench as wb
from workbench.cli.load_arguments import add_reading_arguments, reading_options
from workbench.read.bins import name_bins

FRAMES = [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table]
SALES = {"order": [7, 7, 9], "item": ["tea", "jam", "tea"], "customer_id": [1, 1, 2]}


def by_id(db):
    return dict(zip(db.ids, db.to_lists(), strict=True))


def counts(db):
    return dict(zip(db.labels, db.item_counts.tolist(), strict=True))


@given(st.lists(st.tuples(*[st.sampled_from(["a", "b", None])] * 3, st.integers(-1, 2))))
def test_long_rows_group_as_a_dict_would(lines):
    lines = [("a", "a", "a", 1)] * 2 + lines
    expected = {}
    for shop, till, item, quantity in lines:
        if None not in (shop, till, item) and quantity > 0:
            expected.setdefault((shop, till), set()).add(item)
    frame = pd.DataFrame(lines, columns=["shop", "till", "item", "qty"])
    db = wb.load(frame, basket=["shop", "till"], item="item")
    assert by_id(db) == {key: sorted(items) for key, items in expected.items()}


@pytest.mark.parametrize("gone", ["0", "-2", "0,0", "(3)", "3-", "−1", "-1.200,5", "0.0e0"])
def test_returns_and_zeros_are_dropped(read, gone):
    db = read(f"order;item;Qty (pcs)\n1;tea;0,5\n1;jam;{gone}\n2;jam;{gone}\n3;figs;\n")
    assert by_id(db) == {"1": ["tea"], "3": ["figs"]}
    assert db.labels == ("figs", "tea")
    assert "Lines dropped because 'Qty (pcs)' is 0 or less: 2." in db.notes


def test_the_quantity_is_named_turned_off_or_refused(read):
    assert len(read("order,item,n\n1,tea,1\n2,jam,0\n", quantity="N")) == 1
    assert len(read("order,item,qty\n1,tea,1\n2,jam,0\n", quantity=False)) == 2
    with pytest.raises(wb.InputError, match="'two'"):
        read("order,item,qty\n1,tea,two\n")


def test_ids_are_text_and_names_match_loosely(read):
    db = read(
        " ORDER ,Product Name\n007,tea\n7,jam\n007 ,NA\n", basket="order", item="product_name"
    )
    assert by_id(db) == {"007": ["NA", "tea"], "7": ["jam"]}


def test_lines_without_an_id(read):
    assert by_id(read("order,item\n1,tea\n,jam\n2,figs\n")) == {"1": ["jam", "tea"], "2": ["figs"]}
    assert by_id(read("order,item\n1,tea\n1,figs\n,jam\n")) == {"1": ["figs", "tea"]}


def test_a_word_among_numbered_ids_is_asked_about(ask):
    suggestions, baskets = ask("order,item\n" + "".join(f"{n},tea\nNULL,jam\n" for n in range(30)))
    assert (suggestions, baskets) == ([{"missing": ["NULL"]}, {"missing": []}], [["tea"]] * 30)


def test_ids_that_a_spreadsheet_rounded_are_refused(read):
    with pytest.raises(wb.InputError, match="rounded"):
        read("order,item\n3.11987E+10,tea\n3.11987E+10,jam\n")


def test_repeated_headers_and_totals_are_not_data(read):
    db = read("order,item,qty\n1,tea,1\norder,item,qty\n1,jam,2\nTotal,,3\n")
    assert by_id(db) == {"1": ["jam", "tea"]}


@pytest.mark.parametrize(
    "date", ["2015-07-21", "21/7/2015", "07/21/2015", "21 Jul 2015", "21.07.15", "2015-07-21 00:00"]
)
def test_spellings_of_a_date_are_one_basket(read, date):
    text = f"member,date,item\n4,21-07-2015,tea\n4,{date},jam\n4,22-07-2015,figs\n"
    db = read(text, basket=["member", "date"])
    assert by_id(db) == {("4", "21-07-2015"): ["jam", "tea"], ("4", "22-07-2015"): ["figs"]}


def test_dates_in_doubt_need_day_first(read):
    text = "date,item\n01/02/2024,tea\n2024-02-01,jam\n"
    with pytest.raises(wb.InputError, match="day_first"):
        read(text, basket="date")
    assert [len(read(text, basket="date", day_first=first)) for first in (True, False)] == [1, 2]
    assert len(read("date,item\n01/02/2024,tea\n1/2/2024,jam\n", basket="date")) == 1


@pytest.mark.parametrize(
    "cell",
    [
        "['tea', 'jam']",
        "['tea' 'jam']",
        "[tea, jam]",
        "frozenset({'tea', 'jam'})",
        "tea|jam",
        "tea; jam",
    ],
)
def test_a_cell_may_hold_a_basket(read, cell):
    last = (
        cell.replace("tea", "figs").replace("jam", "tea") if cell[0] == "t" else "['figs', 'tea']"
    )
    text = f'what,town\n"{cell}",York\n"{last}",Bath\n{"tea" if cell[0] == "t" else ["tea"]},Ely\n'
    assert read(text, item="what").to_lists() == [["jam", "tea"], ["figs", "tea"], ["tea"]]


def test_lists_of_one_customer_stay_apart():
    frame = pd.DataFrame({"customer": [1, 1], "date": [2, 3], "items": [["tea"], ["jam"]]})
    for options in ({}, {"item": "items"}):
        assert wb.load(frame, **options).to_lists() == [["tea"], ["jam"]]
    assert wb.load(frame, basket="customer").to_lists() == [["jam", "tea"]]


def test_commas_in_a_long_file_belong_to_the_label(read):
    assert read('order,item\n1,"salt, sea"\n1,"tin, wide"\n').labels == ("salt, sea", "tin, wide")


def test_a_few_ids_that_differ_do_not_make_a_label_a_list(read):
    assert read('order,item\n1,"salt, sea"\n2,tea\n').labels == ("salt, sea", "tea")


def test_the_commonest_spelling_wins_and_ties_go_by_code_point(read):
    db = read("Tea,jam\nTea\ntea,Jam\ntea\ntea \n", layout="baskets", header=False)
    assert db.labels == ("Jam", "tea")


@pytest.mark.parametrize("frame", FRAMES)
def test_frames_in_every_layout(frame):
    assert by_id(wb.load(frame(SALES))) == {7: ["jam", "tea"], 9: ["tea"]}
    onehot = {"tea": [True, False], "jam": [1, 0], "figs": [False, False]}
    db = wb.load(frame(onehot))
    assert (db.to_lists(), db.n_items) == ([["jam", "tea"], []], 3)
    assert by_id(wb.load(frame({"id": [4, 5], "bought": [["b", "B"], []]}))) == {
        4: ["B", "b"],
        5: [],
    }
    table = {"x": ["p", None], "y": [1.5, float("nan")]}
    assert wb.load(frame(table), layout="table").to_lists() == [["x=p", "y=1.5"], []]


def test_what_pandas_makes_of_sales():
    sales, expected = pd.DataFrame(SALES), {7: ["jam", "tea"], 9: ["tea"]}
    crossed = pd.crosstab(sales.order, sales.item)
    for source in (
        crossed,
        crossed.astype("Int64").replace(0, pd.NA),
        crossed.astype(pd.SparseDtype(bool, False)),
        sales.groupby("order").item.agg(list),
        sales.groupby("order").item.agg(frozenset),
        sales.set_index("order"),
        sales.set_index("order").item,
        sales.astype("category"),
        sales.iloc[::-1],
        sales.to_dict("records"),
        SALES,
    ):
        assert by_id(wb.load(source)) == expected
    assert wb.load(pd.DataFrame([["tea", "jam"], ["tea", None]])).to_lists() == list(
        expected.values()
    )
    assert by_id(wb.load([(7, "tea"), (7, "jam"), (9, "tea")], layout="long")) == expected


def test_arrow_lists_with_gaps_chunks_and_returns():
    lists = pa.chunked_array([pa.array([["x"], ["b", "a"], None])[1:], [[], ["c"]]])
    table = pa.table({"order": [1, 2, 3, 4], "items": lists, "qty": [1, 1, 1, 0]})
    assert by_id(wb.load(table)) == {1: ["a", "b"], 3: [], 4: ["c"]}
    assert wb.load(table, basket="order", item="items").labels == ("a", "b")
    with pytest.raises(wb.InputError, match=r"'items' holds \['a', None"):
        wb.load(pa.array([["a", None]]))


def test_matrices():
    dense = np.array([[1, 0, 2], [0, 0, 0], [0, -1, 1]])
    for matrix in (sparse.coo_array(dense), sparse.csc_matrix(dense), dense > 0):
        assert wb.load(matrix).to_lists() == [[0, 2], [], [2]]
        assert wb.load(matrix, labels="abc").to_lists() == [["a", "c"], [], ["c"]]
    rows = sparse.csr_array(dense)
    wb.load(rows, labels="cba")
    assert (rows.toarray() == dense).all()
    with pytest.raises(ValueError, match="labels must"):
        wb.load(rows, labels="aab")


def test_three_kinds_of_bins():
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 7, 30]})
    assert counts(wb.load(frame, bins=2)) == {"x=1 to 4": 4, "x=5 to 30": 4}
    assert counts(wb.load(frame, bins=2, binning="width")) == {"x=1 to 7": 7, "x=30": 1}
    given = {"x=under 3": 2, "x=3 to under 7": 4, "x=7 or more": 2}
    assert counts(wb.load(frame, bins={"X": [3, 7]})) == given


def test_a_dominant_number_has_a_bin_to_itself():
    db = wb.load(pd.DataFrame({"gain": [0] * 90 + list(range(1, 11))}), layout="table")
    assert counts(db) == {"gain=0": 90, "gain=1 to 10": 10}


@given(
    st.dictionaries(st.floats(-9, 9) | st.just(np.inf), st.integers(1, 50), min_size=1),
    st.integers(1, 6),
    st.sampled_from(["quantile", "width"]),
)
def test_bins_are_few_and_unbroken(weights, bins, binning):
    numbers = sorted(weights)
    names = name_bins(np.array(numbers), np.array([weights[n] for n in numbers]), bins, binning)
    assert len(names) == len(numbers)
    assert len(set(names)) <= bins
    assert names == sorted(names, key=names.index)


@pytest.mark.parametrize(
    "cells",
    [
        ("1200.5", "30", "-4"),
        ("1.200,5", "30", "-4"),
        ("$1,200.50", "$30", "($4)"),
        ("1 200,5 €", "30 €", "4-"),
    ],
)
def test_numbers_however_they_are_spelled(read, cells):
    text = "pay;town\n" + "".join(f"{cell};York\n" for cell in [*cells, "n/a", "?"])
    db = read(text, layout="table")
    assert counts(db) == {"pay=-4": 1, "pay=1200.5": 1, "pay=30": 1, "town=York": 5}


def test_a_decimal_mark_in_doubt(read):
    text = "pay;town\n1,200;York\n30;Bath\n"
    with pytest.raises(wb.InputError, match="decimal="):
        read(text, layout="table")
    assert "pay=1.2" in read(text, layout="table", decimal=",").labels


def test_a_table_is_inferred_without_its_ids_or_units(read):
    rows = "".join(f"{n},Person {n},{20 + n % 2},00{n % 2},NA\n" for n in range(30))
    db = read("row,name,age,zone,region\n,,(years),,\n" + rows + "Source: census\n")
    assert db.labels == ("age=20", "age=21", "region=NA", "zone=000", "zone=001")
    assert (len(db), db.ids[0]) == (30, "Person 0")


def test_a_lookup_names_items_or_rolls_them_up(read, save):
    text = "order,sku\n1,10\n1,11\n2,12\n"
    shelves = {10: "drinks", 11: "drinks"}
    frame = pd.DataFrame({"name": ["tea", "cola"], "SKU": [10, 11], "shelf": "drinks"})
    for options in (
        {"lookup": shelves},
        {"lookup": pd.Series(shelves)},
        {"lookup": frame, "lookup_label": "shelf", "item": "sku"},
        {"lookup": save("code;shelf\n10;Drinks\n11;drinks\n9;x\n", "a.csv"), "lookup_key": "code"},
        {"lookup": save("10,drinks\n11,drinks\n", "b.csv")},
    ):
        db = read(text, **options)
        assert [[item.lower() for item in basket] for basket in db.to_lists()] == [
            ["drinks"],
            ["12"],
        ]
    assert wb.load(read(text), lookup=shelves).labels == ("12", "drinks")
    assert wb.load([["A", "B"]], lookup=save("A,tea\nB,jam\n", "c.csv")).labels == ("jam", "tea")


@pytest.mark.parametrize(
    ("lookup", "cause"),
    [
        ({"item": ["tea", "tea"], "shelf": ["a", "b"]}, "more than one 'shelf'"),
        ({"item": ["oats"], "shelf": ["a"]}, "lookup_key="),
        ({"item": ["tea"], "shelf": ["a"], "name": ["b"]}, "lookup_label="),
    ],
)
def test_a_lookup_in_doubt(lookup, cause):
    with pytest.raises(wb.InputError, match=cause):
        wb.load([["tea"]], lookup=pd.DataFrame(lookup))


def test_attributes_of_baskets_and_customers():
    sales = pd.DataFrame(SALES | {"town": ["York", None, "Bath"]})
    db = wb.load(sales, attributes="town")
    assert by_id(db) == {7: ["jam", "tea", "town=York"], 9: ["tea", "town=Bath"]}
    people = pd.DataFrame({"customer_id": ["1", "5"], "age": [30, 70], "pet": ["cat", "dog"]})
    db = wb.load(sales, join=people, bins={"age": [65]}, unmatched="keep")
    assert by_id(db) == {7: ["age=under 65", "jam", "pet=cat", "tea"], 9: ["tea"]}
    assert any("without attributes" in note for note in db.notes)
    people = people.rename(columns={"customer_id": "who"})
    db = wb.load(
        sales, join=people, on="customer_id", join_key="who", attributes="pet", unmatched="keep"
    )
    assert db.labels == ("jam", "pet=cat", "tea")
    assert wb.load({5: ["tea"]}, join=people, on="who", attributes="pet").labels == (
        "pet=dog",
        "tea",
    )
    with pytest.raises(wb.InputError, match="several values in basket 7"):
        wb.load(sales.assign(price=[1, 2, 3]), attributes="price")


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ([["tea"]], {"baskets": "x"}, "Did you mean 'basket'"),
        ([["tea"]], {"layout": "wide"}, "layout must be one of"),
        ([["tea"]], {"item": "x"}, "No column is called"),
        ([["tea"]], {"separator": ";"}, "not a file"),
        ([["tea"]], {"lookup_key": "x"}, "needs lookup="),
        (7, {}, "Cannot read baskets"),
        (pd.DataFrame(SALES), {"item": "itme"}, "Did you mean 'item'"),
        (pd.DataFrame(SALES), {"basket": "item", "item": "item"}, "both"),
        (pd.DataFrame({"x": [1, 2]}), {"bins": [3, 1]}, "rising edges"),
        (pd.DataFrame({"x": [1, 2]}), {"bins": 0}, "count of 1 or more"),
        (pd.DataFrame({"x": ["a", "b"]}), {"bins": {"x": 2}}, "no numbers"),
        (pd.DataFrame({"x": ["a", "a"]}), {"layout": "onehot"}, "neither true"),
    ],
)
def test_a_bad_option_names_its_cause(source, options, cause):
    with pytest.raises(ValueError, match=cause):
        wb.load(source, **options)


def test_the_command_line_gives_options_that_load_takes(read):
    parser = argparse.ArgumentParser()
    add_reading_arguments(parser)
    assert reading_options(parser.parse_args([])) == {}
    words = r"--basket a b --item c --no-quantity --attributes age --bins age=18,65 --separator \t"
    options = json.loads(json.dumps(reading_options(parser.parse_args(words.split()))))
    db = read("a\tb\tc\tqty\tage\n1\t2\ttea\t0\t70\n", **options)
    assert by_id(db) == {("1", "2"): ["age=65 or more", "tea"]}
