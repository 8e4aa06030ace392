"""Kept columns, prices, weights and joins; and the sources that need care."""

import gzip
import inspect
import io
import sqlite3
import tracemalloc
from datetime import datetime
from uuid import UUID

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import workbench as wb

SALES = (
    "Order;Date;Country;Age;Item;Qty;Unit price\n"
    "1;21/03/2024 10:05;France;30;tea;2;1,50\n"
    "1;21/03/2024 09:55;France;30;jam;1;4,00\n"
    "1;21/03/2024 10:06;;30;tea;1;1,00\n"
    "2;01/04/2024 12:00;Chile;;tea;1;1,50\n"
    "2;01/04/2024 12:00;Chile;;jam;-1;4,00\n"
)


def test_kept_columns_have_a_row_for_each_basket_and_the_earliest_time(read):
    db = read(SALES, keep=["date", "Country", "Age"])
    assert db.details["Date"].tolist() == [datetime(2024, 3, 21, 9, 55), datetime(2024, 4, 1, 12)]
    assert db.where("Country == 'Chile'").to_lists() == [["tea"]]
    assert db.where("Age > 20").ids == ["1"]
    assert list(read(SALES, keep=True).details) == ["Date", "Country", "Age"]
    with pytest.raises(wb.InputError, match="'Unit price' has several values in basket '1'"):
        read(SALES, keep="Unit price")


def test_a_kept_date_that_could_be_either_is_asked_about(ask):
    suggestions, _ = ask("order,item,day\n1,tea,01/02/2024\n1,jam,01/02/2024\n", keep="day")
    assert [own["day_first"] for own in suggestions] == [True, False]


@pytest.mark.parametrize("price", ["unit price", True])
def test_a_value_is_the_price_times_the_quantity(read, price):
    db = read(SALES, price=price, attributes="Country")
    worth = dict(zip(db.decode(db.indices[:3]), db.values.tolist(), strict=False))
    assert worth == {"tea": 4.0, "jam": 4.0, "Country=France": 0.0}
    assert wb.load([["tea"]], price=True, keep=True).values is None


def test_a_row_stands_for_its_weight(read):
    db = read("class,sex,n\nupper,f,2\ncrew,m,0\nlower,m,1\n", layout="table", weight="n")
    assert db.to_lists() == [["class=upper", "sex=f"]] * 2 + [["class=lower", "sex=m"]]
    assert db.table_columns == {"class": ("class=upper", "class=lower"), "sex": ("sex=f", "sex=m")}
    long = read("order,item,n\n1,tea,2\n2,jam,1\n1,jam,2\n", weight="n")
    assert (long.ids, long.to_lists()) == (["1", "1", "2"], [["jam", "tea"]] * 2 + [["jam"]])


@pytest.mark.parametrize(
    ("weight", "cause"),
    [("1.5", "whole"), ("-1", "whole"), ("", "whole"), ("a", "not a number"), ("1e12", "limit")],
)
def test_a_bad_weight_is_refused(read, weight, cause):
    with pytest.raises(wb.InputError, match=cause):
        read(f"a,b,n\nx,y,1\nx,z,{weight}\n", layout="table", header=True, weight="n")


def test_a_join_that_lacks_some_baskets_asks_what_to_do():
    sales = pd.DataFrame({"order": [1, 1, 2], "item": ["tea", "jam", "figs"], "user": [7, 7, 8]})
    join = {"join": pd.DataFrame({"user": [7], "pet": ["cat"]}), "on": "user"}
    with pytest.raises(wb.InputError, match="lacks the 'user' of 1 of 2") as caught:
        wb.load(sales, **join)
    assert [own["unmatched"] for own in caught.value.suggestions] == ["drop", "keep"]
    db = wb.load(sales, **join, unmatched="drop")
    assert (db.ids, db.labels) == ([1], ("jam", "pet=cat", "tea"))


def test_a_cursor_and_what_groupby_unique_gives():
    sales = pd.DataFrame({"order": [7, 7, 9], "item": ["tea", "jam", "tea"]})
    database = sqlite3.connect(":memory:")
    sales.to_sql("sales", database, index=False)
    for source in database.execute("select * from sales"), sales.groupby("order")["item"].unique():
        db = wb.load(source)
        assert (db.ids, db.to_lists()) == ([7, 9], [["jam", "tea"], ["tea"]])
    database.close()


@pytest.mark.skipif(not hasattr(pa, "uuid"), reason="This Arrow has no UUID type.")
def test_a_parquet_column_of_uuids(tmp_path):
    ids = pa.array([UUID(int=n).bytes for n in (1, 1, 2)], pa.uuid())
    parquet.write_table(pa.table({"order": ids, "item": ["a", "b", "a"]}), tmp_path / "x.parquet")
    assert wb.load(tmp_path / "x.parquet").to_lists() == [["a", "b"], ["a"]]


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_a_workbook_is_read_as_it_is_shown(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in ["day", "item"], [datetime(2024, 3, 1, 9), 7], [datetime(2024, 3, 1, 17), "tea"]:
        book.active.append(row)
    for cell, style in {"A2": "dd/mm/yyyy", "A3": "mm-dd-yy", "B2": "000"}.items():
        book.active[cell].number_format = style
    book.save(content)
    db = read(content.getvalue(), basket="day")
    assert (db.ids, db.to_lists()) == (["2024-03-01"], [["007", "tea"]])


def test_a_blank_beside_zeros_is_noted(read):
    assert "Blank or unknown cells counted as absences: 1." in read("a,b\n1,0\n,1\n0,1\n").notes


def test_arff_as_weka_reads_it(read):
    top = "@relation r\n@attribute note string\n@attribute b {p q}\n@data\n"
    assert read(top + "'a\\tb' p {2}\n", "x.arff").to_lists() == [["b=p", "note=a\tb"]] * 2
    words = (
        "@relation r\n@attribute film numeric\n@attribute class {neg,pos}\n@data\n{0 2}\n{1 pos}"
    )
    assert read(words, "x.arff").to_lists() == [["class=neg", "film"], ["class=pos"]]
    for text, cause in [
        (top + "a,p,{0.5}\n", "instance weight.*not a whole number"),
        (top + "a,z\n", "not among the values declared"),
        (top.replace("string", "relational"), "relational attribute"),
    ]:
        with pytest.raises(wb.InputError, match=cause):
            read(text, "x.arff")


def test_one_very_wide_line_costs_little_memory(read):
    text = "order,item\n1,tea" + "," * 16_384 + "\n" + "1,jam\n2,tea\n" * 10_000
    read("order,item\n1,tea\n1,jam\n")
    tracemalloc.start()
    try:
        assert read(text).to_lists() == [["jam", "tea"], ["tea"]]
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


def test_limits_name_the_option_that_raises_them(read):
    text = b"tea\n" + b"tea," * 500 + b"jam\ntea,jam\n"
    with pytest.raises(wb.InputError, match="limit of 1,000 bytes. Raise max_bytes="):
        read(gzip.compress(text), max_bytes=1000)
    with pytest.raises(wb.InputError, match="limit of 1,000 bytes. Raise max_line="):
        read(text, max_line=1000)
    assert len(read(gzip.compress(text), max_line=2010, max_bytes=3000)) == 3


def test_a_url_is_refused_by_name():
    with pytest.raises(wb.InputError, match="'s3://bucket/sales.csv' is a URL"):
        wb.load("s3://bucket/sales.csv")


def test_the_signature_lists_the_options():
    signature = inspect.signature(wb.load)
    assert {"source", "layout", "keep", "unmatched"} <= set(signature.parameters)
    assert signature.return_annotation is wb.Transactions
