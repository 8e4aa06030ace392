"""Titles, totals, remarks and ids are never items, and short items are never flags."""

import pytest

import workbench as wb

TEXT = "milk,bread,eggs\ntea,jam\nmilk,tea\nbread\njam,bread,milk,tea\neggs,milk\ntea,bread\n"
ROWS = [line.split(",") for line in TEXT.split()]
BASKETS = list(map(sorted, ROWS))
ITEMS = ["bread", "eggs", "jam", "milk", "tea"]
SLOTS = "Item 1,Item 2,Item 3,Item 4\n"
LINES = [f"{100 + n},{item},1\n" for n, row in enumerate(ROWS) for item in row]
LONG = "Receipt,Product,Qty\n" + "".join(LINES)
FLAGS = [",".join(str(int(item in row)) for item in ITEMS) + "\n" for row in ROWS]
NAMES = ",".join(ITEMS) + "\n"
NUMBERED = "".join(f"{n},{flags}" for n, flags in enumerate(FLAGS))


@pytest.mark.parametrize(
    "text",
    [
        "Corner shop till export\n" + TEXT,
        "Shop:,Leeds\nDate:,2024-03-01\n" + TEXT,
        f"```csv\n{TEXT}```\n",
        TEXT + "Total,7\n",
        TEXT + "\n7 rows exported\n",
        TEXT + "Total baskets: 7\n",
        "".join(f"T{n}00,{','.join(row)}\n" for n, row in enumerate(ROWS, 1)),
        "".join(f"T{n}: {', '.join(row)}\n" for n, row in enumerate(ROWS, 1)),
        LONG + "Total,All products,16\nAverage,Per line,1\n",
        LONG + "".join(f"{100 + n},Total,{len(row)}\n" for n, row in enumerate(ROWS)),
        "Till 1\n" + LONG.replace("103,", "Till 1\nReceipt,Product,Qty\n103,"),
        LONG.replace("103,", "RECEIPT,PRODUCT,QTY\n103,"),
        NAMES + "".join(FLAGS) + "4,2,2,4,4\n",
        f",{NAMES}{NUMBERED},4,2,2,4,4\n",
        f",{NAMES}{NUMBERED}All,4,2,2,4,4\n",
        f",{NAMES}{NUMBERED}Total,4,2,2,4,4\nShare,57%,29%,29%,57%,57%\n",
        f",{NAMES}-,-,-,-,-,-\n{NUMBERED}",
    ],
)
def test_what_is_no_basket_is_left_out(read, text):
    assert read(text).to_lists() == BASKETS


@pytest.mark.parametrize(
    "top", ["Groceries\n", "Corner shop,Leeds\n\n", "A,B,C,D\n", SLOTS + "one,two,three,four\n"]
)
def test_a_first_row_of_new_items_is_queried(read, top):
    n_rows = len(top.strip().split("\n"))
    with pytest.raises(wb.InputError, match=f"title or a header. Give skip_rows={n_rows} "):
        read(top + TEXT)
    assert read(top + TEXT, skip_rows=n_rows).to_lists() == BASKETS
    assert len(read(top + TEXT, skip_rows=0)) == len(BASKETS) + 1


def test_a_rare_first_item_among_many_rare_items_is_a_basket(read):
    assert read("figs\n" + TEXT + "ham,oil\nrice,salt\n").to_lists()[0] == ["figs"]


def test_a_title_above_numbers(read):
    text = "My data\n1 2 3\n2 3\n1 3\n1\n"
    with pytest.raises(wb.InputError, match="skip_rows=1"):
        read(text, "data.dat")
    assert read(text, "data.dat", skip_rows=1).to_lists()[:2] == [["1", "2", "3"], ["2", "3"]]


def test_a_column_of_remarks_is_queried(read):
    text = "".join(",".join(row + [""] * (4 - len(row))) + ",paid\n" for row in ROWS)
    with pytest.raises(wb.InputError, match="Column 5 .* remarks"):
        read(text)
    assert read(text, header=False, layout="baskets", ignore="5").to_lists() == BASKETS


@pytest.mark.parametrize(
    "text",
    [
        "t,n,y,f\nn,f,,\nn,f,,\nn,f,x,\n",
        "A,B,N\nN,,\nN,Y,\n",
        "2,5,4,1\n5,1,,\n5,,,\n2,5,1,\n",
        "3,4,\n4,1,2\n4,1,\n",
        "salt; sea,tea\nsalt; sea\nsalt; sea,jam\n",
    ],
)
def test_tiny_files_of_odd_items_are_baskets(read, text):
    rows = [sorted(filter(None, line.split(","))) for line in text.splitlines()]
    assert read(text).to_lists() == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tea\nsalt; sea\njam\n", "belong to a label"),
        ("Order,EAN\n1,5.01235E+12\n1,4.00123E+12\n", "rounded, so different items"),
        ("TID,Items\n" + "".join(f"{n},{' '.join(r)}\n" for n, r in enumerate(ROWS)), "several"),
        (f"```\n,{NAMES}{NUMBERED}```\n", "layout"),
    ],
)
def test_a_file_in_doubt_names_the_cause(read, text, cause):
    with pytest.raises(wb.InputError, match=cause):
        read(text)


def test_a_respondents_number_is_no_item(read):
    db = read("Respondent,Town\n1,York\n2,Bath\n3,York\n", layout="table")
    assert db.to_lists() == [["Town=York"], ["Town=Bath"], ["Town=York"]]
