import sqlite3

import openpyxl
import pytest

import workbench as wb

BASKETS = [["=1+1", "salt, sea"], ["=1+1", "salt, sea", "007"], ["=1+1"], ["007"]]


def test_a_workbook_holds_text_as_text_and_numbers_with_formats(tmp_path):
    wb.rules(BASKETS, min_count=2, measures="conviction").to_excel(tmp_path / "rules.xlsx")
    book = openpyxl.load_workbook(tmp_path / "rules.xlsx")
    assert list(book["Patterns"].values) == [
        ("If", "Then", "Baskets", "Support", "Confidence", "Lift", "Conviction"),
        ("=1+1", '"salt, sea"', 2, 0.5, pytest.approx(2 / 3), pytest.approx(4 / 3), 1.5),
        ('"salt, sea"', "=1+1", 2, 0.5, 1, pytest.approx(4 / 3), "∞"),
    ]
    assert book["Patterns"]["A2"].data_type == "s"
    assert book["Patterns"]["E2"].number_format == "0.00%"
    assert book["About"]["A1"].value == "2 rules from rules(min_count=2) on 4 baskets"


def test_tables_join_in_a_database():
    found = wb.itemsets([["=1+1", wb.Not("007")], ["007"]], BASKETS)
    with sqlite3.connect(":memory:") as database:
        for name, frame in found.to_tables().items():
            frame.to_sql(name, database, index=False)
        query = "select itemset, count, absent from patterns join items using (pattern_id)"
        rows = database.execute(f"{query} where item = '007' order by pattern_id").fetchall()
    assert rows == [("007", 2, 0), ("¬007, =1+1", 2, 1)]


def test_an_empty_result_gives_headings_alone(tmp_path):
    found = wb.frequent(BASKETS, min_count=9)
    found.to_excel(tmp_path / "none.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "none.xlsx")["Patterns"]
    assert list(sheet.values) == [("Items", "Baskets", "Support")]
    assert [len(frame) for frame in found.to_tables().values()] == [0, 0]
