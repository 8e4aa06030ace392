"""Each layout, in each format and as people save it, gives the same baskets."""

import csv
import gzip
import io
import json
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

import workbench as wb
from workbench.kernels import csv_cells

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

ITEMS = ["café", "jam", "salt, sea", "tea"]
BASKETS = [["jam", "tea"], ["café"], ["café", "salt, sea", "tea"], ["jam"]] * 6
LAYOUTS = {
    "baskets": BASKETS,
    "padded": [basket + [""] * (3 - len(basket)) for basket in BASKETS],
    "slots": [["Item(s)", "Item 1", "Item 2", "Item 3"]]
    + [[len(basket), *basket] + [""] * (3 - len(basket)) for basket in BASKETS],
    "long": [["Order ID", "Product", "Qty"]]
    + [[n, item, 2] for n, basket in enumerate(BASKETS) for item in basket],
    "lists": [["TID", "Items"]] + [[f"T{n}", str(basket)] for n, basket in enumerate(BASKETS)],
    "onehot": [["id", *ITEMS]]
    + [[n, *(int(item in basket) for item in ITEMS)] for n, basket in enumerate(BASKETS)],
    "marks": [ITEMS] + [["x" * (item in basket) for item in ITEMS] for basket in BASKETS],
}


def text_of(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


SAVED = {
    "plain": text_of,
    "semicolons": lambda rows: text_of(rows, delimiter=";"),
    "tabs": lambda rows: text_of(rows, delimiter="\t"),
    "bars": lambda rows: text_of(rows, delimiter="|"),
    "declared separator": lambda rows: "sep=;\n" + text_of(rows, delimiter=";"),
    "all quoted": lambda rows: text_of(rows, quoting=csv.QUOTE_ALL),
    "old Mac": lambda rows: text_of(rows, lineterminator="\r"),
    "Windows": lambda rows: text_of(rows, lineterminator="\r\n").encode("cp1252"),
    "byte-order mark": lambda rows: text_of(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: text_of(rows, delimiter="\t").encode("utf-16"),
    "gzip": lambda rows: gzip.compress(text_of(rows).encode()),
    "title": lambda rows: "Sales report\nExported: 1 March\n\n" + text_of(rows),
    "comment": lambda rows: "# from the till\n" + text_of(rows),
    "empty rows": lambda rows: text_of([[], *rows[:3], ["", " "], [], *rows[3:], ["", ""]]),
    "trailing separator": lambda rows: text_of([*row, ""] for row in rows),
    "spaces": lambda rows: text_of([f" {cell} " for cell in row] for row in rows),
    "unsplit lines": lambda rows: text_of([line] for line in text_of(rows).splitlines()),
    "workbook": lambda rows: workbook(Sales=rows),
    "workbook with a cover": lambda rows: workbook(About=[["Read me"]], Sales=[[], *rows]),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_as_it_is_saved(read, ask, layout, way):
    content = SAVED[way](LAYOUTS[layout])
    # Without a header below it, a title could be a basket.
    is_in_doubt = layout in ("baskets", "padded") and way in ("title", "comment")
    assert (ask(content)[1] if is_in_doubt else read(content).to_lists()) == BASKETS


@pytest.mark.parametrize("layout", ["slots", "long", "lists", "onehot"])
def test_the_reader_of_large_files_agrees(read, monkeypatch, layout):
    monkeypatch.setattr(csv_cells, "PIECE_BYTES", 100)
    for way in SAVED.values():
        assert read(way(LAYOUTS[layout])).to_lists() == BASKETS


@pytest.mark.parametrize("layout", ["slots", "long", "lists", "onehot"])
def test_parquet_and_json(read, layout):
    names, *rows = LAYOUTS[layout]
    frame = pd.DataFrame(rows, columns=names)
    assert read(frame.to_parquet(), "x.parquet").to_lists() == BASKETS
    assert read(frame.to_json(orient="records", lines=True), "x.jsonl").to_lists() == BASKETS
    assert read(frame.to_json(orient="records", indent=1), "x.json").to_lists() == BASKETS
    if layout == "long":
        assert read(frame.to_json(), "x.json").to_lists() == BASKETS


def test_json_arrays_are_baskets_and_numbers_are_text(read):
    assert read('[7, "007"]\n[]\n\n["7"]\n', "x.jsonl").to_lists() == [["007", "7"], [], ["7"]]
    lines = [json.dumps({"id": n, "items": items}) for n, items in enumerate([["tea"], []])]
    assert read("\n".join(lines), "x.jsonl").to_lists() == [["tea"], []]


@pytest.mark.parametrize("size", [100, 10**6])
@pytest.mark.parametrize("tail", ['2,"jam\n3,figs\n', '2,"jam\n3,"figs"\n4,tea\n', '2,"jam\n'])
def test_a_stray_quote_swallows_no_lines(read, monkeypatch, size, tail):
    monkeypatch.setattr(csv_cells, "PIECE_BYTES", size)
    with pytest.raises(wb.InputError, match="Line 2,002 opens a quote"):
        read("order,item\n" + "1,tea\n" * 2000 + tail)


def test_quotes_and_line_breaks_that_belong_to_a_label(read):
    db = read('order,item\n1,7" tin\n1, "salt, sea" \n2,"two\nlines"\n')
    assert db.to_lists() == [['7" tin', "salt, sea"], ["two\nlines"]]


def test_labels_are_trimmed_normalised_and_merged(read):
    text = "Tea,cafe\u0301\ntea ,café\ntea,kid’s\nJAM,jam,NA,kid's\n"
    db = read(text, layout="baskets", exact_labels=False)
    assert db.labels == ("JAM", "NA", "café", "kid's", "tea")
    assert any("merged" in note and "'Tea'" in note for note in db.notes)
    assert read(text, layout="baskets", exact_labels=True).n_items == 8


@pytest.mark.parametrize("label", ["£5", "½", "茶", "=1+1", "<b>", "¬x", "007", "#1 tea"])
def test_odd_labels_stay_as_they_are(read, label):
    assert read(f"{label},tea\ntea\n").to_lists() == [sorted([label, "tea"]), ["tea"]]


def test_other_encodings_are_named(read):
    db = read("чай,сыр\nчай\n".encode("cp1251"), encoding="cp1251")
    assert db.labels == ("сыр", "чай")


@pytest.mark.parametrize(
    "text",
    [
        "1,tea,jam\n2,tea\n3,figs,jam\n",
        "T01,tea,jam\nT02,tea\nT03,figs,jam\n",
        "2,tea,jam\n1,tea\n2,figs,jam\n",
        "1/2/2024,tea,jam\n1/2/2024,tea\n3/2/2024,figs,jam\n",
        "id,items\n7,tea,jam\n9,tea\n4,figs,jam\n",
        'TID,Items\n7,"tea, jam"\n9,tea\n4,"figs, jam"\n',
        '"","items"\n"1","{tea,jam}"\n"2","{tea}"\n"3","{figs,jam}"\n',
        ",0,1\n0,tea,jam\n1,tea,\n2,figs,jam\n",
        "['tea', 'jam']\n['tea']\n['figs', 'jam']\n",
        "Report,March\n\norder,item\n1,tea\n1,jam\n2,tea\n3,figs\n3,jam\n",
        "0,1\ntea,jam\ntea,\nfigs,jam\n",
        "tea,jam,figs\n1,TRUE,TRUE,FALSE\n2,TRUE,FALSE,FALSE\n3,FALSE,TRUE,TRUE\n",
        "who,tea,jam,figs\nAnn,2,1,\nBo,1,,\nCy,,3,1\nTotal,3,4,1\n",
        "tea,jam,figs,Total\n1,1,0,2\n1,0,0,1\n0,1,1,2\n",
        "tea,jam,figs\ntea,jam,\ntea,,\n,jam,figs\n",
        "date,tea,jam,figs\n2024-01-01,t,t,?\n2024-01-01,t,?,?\n2024-01-02,?,t,t\n",
    ],
)
def test_an_index_id_or_count_is_never_an_item(read, text):
    assert read(text).to_lists() == [["jam", "tea"], ["tea"], ["figs", "jam"]]


@pytest.mark.parametrize(
    "text",
    [
        "007,tea\n7,jam,tea\n",
        "0,1,2\n1,2\n3\n",
        "1,2,3\n",
        "d,b\nd,f\nb,a\n",
        "date\ntea,jam\ntea\n",
        "A,N,D\nN,Y,A\n",
        "tea,salt; sea\n",
        "item1,item2\nitem2\n",
        "oat milk\n\ntea,jam\n",
    ],
)
def test_a_first_row_or_column_of_items_is_kept(read, text):
    assert read(text).to_lists() == [sorted(line.split(",")) for line in text.split("\n") if line]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("1,tea\n1,jam\n2,tea\n", "basket='1', item='2'"),
        ("first,second\np,q\nr,s\n", "layout='table'"),
        ("Beleg,Ware,Preis\n11,Tee,2\n11,Brot,3\n12,Tee,2\n", "basket='Beleg', item='Ware'"),
        ("0,1\n1,1\n1,0\n", "header=|layout="),
        ("0,1,2\n5,6,\n7,,\n", "header=True"),
        ("a b\na c\nb c\na b c\n", "separator=' '"),
        ("0 1 1\n1 0 0\n", "layout='onehot'"),
        ("tea,jam,town\n1,0,York\n0,1,York\n1,1,Bath\n", "layout='onehot'"),
        ("member,date,item\n1,2024-01-01,tea\n1,2024-01-02,jam\n", r"basket=\['member', 'date'\]"),
        ("order,sku,description\n1,A,tea\n1,B,jam\n", "(?s)item='description'.*item='sku'"),
        ("store,receipt,item\nA,1,tea\nB,1,jam\n", r"basket=\['store', 'receipt'\]"),
    ],
)
def test_doubt_names_the_call_to_type(read, text, advice):
    with pytest.raises(wb.InputError, match=advice):
        read(text)


def test_options_settle_the_doubt(read):
    both = [["jam", "tea"], ["tea"]]
    assert read("1,tea\n1,jam\n2,tea\n", layout="long").to_lists() == both
    assert read("tea,1\njam,1\ntea,2\n", basket=2, item=1, header=False).to_lists() == both
    assert read("1 tea\n1 jam\n2 tea\n", layout="long", separator=" ").to_lists() == both
    assert read("tea jam\ntea\n", separator=" ").to_lists() == both
    assert read("a,b\ntea,jam\ntea,\n", layout="baskets", header=True).to_lists() == both
    assert read("Receipt,First,Then\n5,tea,jam\n8,tea,\n", layout="baskets").to_lists() == both
    assert read("March\ntea,jam\ntea\n", skip_rows=1).to_lists() == both
    assert read("tea+jam\ntea\n", item_separator="+").to_lists() == both
    assert read("tea,jam,town\n1,1,York\n1,0,York\n", ignore="town").to_lists() == both
    assert read("1 0\n0 1\n", layout="onehot").to_lists() == [["1"], ["2"]]


def test_a_single_column_holds_whole_labels(read):
    assert read('oat milk\n"salt, sea"\ntea\n').to_lists() == [["oat milk"], ["salt, sea"], ["tea"]]


def test_workbook_cells_read_as_their_text(read):
    rows = [["member", "date", "item"], [7, datetime(2024, 3, 1), 12], [7.0, "2024-03-01", "007"]]
    db = read(workbook(Sales=rows), basket=["member", "date"])
    assert (db.ids, db.to_lists()) == ([("7", "2024-03-01")], [["007", "12"]])


def test_two_sheets_of_data_need_a_choice(read):
    book = workbook(May=[["order", "item"], [1, "tea"]], June=[["order", "item"], [2, "jam"]])
    with pytest.raises(wb.InputError, match="sheet='May'"):
        read(book)
    assert read(book, sheet="june").labels == read(book, sheet=1).labels == ("jam",)


ARFF = (
    "% shop\n@RELATION r\n@attribute 'oat milk' {0,1}\n"
    "@attribute size {small, 'very, big'}\n@data\n"
)


def test_dense_arff(read):
    db = read(ARFF + "1, 'very, big' % first\n?,small,{2}\n", "x.arff")
    assert db.to_lists() == [["oat milk=1", "size=very, big"], ["size=small"], ["size=small"]]


def test_sparse_arff_omits_absences_and_first_values(read):
    db = read(ARFF + "{0 1, 1 'very, big'}\n{}\n{0 0,1 ?}\n", "x.arff")
    assert db.to_lists() == [["oat milk=1", "size=very, big"], ["size=small"], []]
    counts = "@relation r\n@attribute tea numeric\n@attribute jam real\n@data\n{1 3}\n{}\n"
    assert read(counts, "x.arff").to_lists() == [["jam"], []]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "x.csv", "no data"),
        (b" \n\n", "x.dat", "no data"),
        (b"order,item\n", "x.csv", "no data"),
        (b"order,item\n,\n \n", "x.csv", "no data"),
        (gzip.compress(b"1 2\n" * 99)[:-9], "x.gz", "damaged"),
        (b"PAR1\0\0", "x.parquet", "damaged"),
        (b"PK\x03\x04 cut", "x.xlsx", "not a workbook"),
        (b"\x89PNG\0\0", "x.csv", "not text"),
        (b"caf\x81\xe9,tea\n", "x.csv", "encoding="),
        (b'{"a": 1}\n{"a": \n', "x.jsonl", "not valid JSON"),
        (b'["tea", null]\n', "x.jsonl", "cannot be an item"),
        (b'{"id": 1, "items": [{"sku": 2}]}\n', "x.jsonl", "'items' holds"),
        (ARFF + "1\n", "x.arff", "Line 6"),
        (ARFF + "{2 1}\n", "x.arff", "Line 6"),
        ("order,item\n1,tea\n1,salt, sea\n", "x.csv", "more cells than the header"),
    ],
)
def test_a_bad_file_names_its_cause(read, content, name, cause):
    with pytest.raises(wb.InputError, match=cause) as caught:
        read(content, name)
    assert "\n" not in str(caught.value) or caught.value.suggestions


def test_a_missing_file_names_its_path(tmp_path):
    with pytest.raises(wb.InputError, match="absent.csv"):
        wb.load(tmp_path / "absent.csv")


def test_a_value_far_out_in_a_sheet_is_refused_but_a_format_is_not(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Sales=[["order", "item"], [1, "tea"]])))
    book.active["XFD1048576"].number_format = "0.00"
    book.save(out := io.BytesIO())
    assert read(out.getvalue(), "far.xlsx").to_lists() == [["tea"]]
    book.active["XFD1048576"] = "x"
    book.save(out := io.BytesIO())
    with pytest.raises(wb.InputError, match="farthest cell.*max_bytes="):
        read(out.getvalue(), "far.xlsx")
