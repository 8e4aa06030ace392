"""Titles, totals, remarks and ids are never items, and short items are never flags."""

import openpyxl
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
PIVOTED = "".join(f"{n},{flags.replace('0', '')[:-1]},\n" for n, flags in enumerate(FLAGS))
PADDED = "".join(",".join([*row, "NA", "NA", "NA"][:4]) + "\n" for row in ROWS)
TABLE = "Age,Town,Spend\n" + "".join(f"{20 + n * n},{row[0]},{n}.5\n" for n, row in enumerate(ROWS))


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
        f"```\n,{NAMES}{NUMBERED}```\n",
        f",{NAMES}{NUMBERED}\nSummary\nBaskets,7\n",
        f"Count of Item,Column Labels\nRow Labels,{NAMES[:-1]},(blank)\n{PIVOTED}(blank),,,,,,\n",
        "Receipt,Date,Product\n"
        + "".join(line.replace(",", ",2024-03-01,", 1)[:-3] + "\n" for line in LINES)
        + "\nProduct,Sold\ntea,4\n",
        "".join(f"{n}. {', '.join(row)}\n" for n, row in enumerate(ROWS, 1)),
        "".join(f"T{n},2024-03-0{n},{','.join(row)}\n" for n, row in enumerate(ROWS, 1)),
        "V1,V2,V3,V4\n" + PADDED,
        SLOTS + PADDED.replace("NA", "NULL"),
        "Receipt,Product\n"
        + "".join(f"{n}," + "\n,".join([*row, "Total"]) + "\n" for n, row in enumerate(ROWS)),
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
        ("Sum,Columns\n(blank),tea,jam,egg\n7,2,,3\n8,,4,4\n9,,,5\n6,,2,2\n(blank)\n", "layout"),
        ("<html><table><tr><td>tea</td></tr></table></html>\n", "HTML or XML"),
        (
            "Age,Town,Job\n31,York,cook,ask Jo\n45,Bath,vet\n" + "52,Ely,vet\n" * 20,
            "above 'ask Jo'",
        ),
    ],
)
def test_a_file_in_doubt_names_the_cause(read, text, cause):
    with pytest.raises(wb.InputError, match=cause):
        read(text)


def test_a_respondents_number_is_no_item(read):
    db = read("Respondent,Town\n1,York\n2,Bath\n3,York\n", layout="table")
    assert db.to_lists() == [["Town=York"], ["Town=Bath"], ["Town=York"]]


@pytest.mark.parametrize("text", [TEXT, SLOTS + TEXT, LONG, f"Order,{NAMES}{NUMBERED}", TABLE])
@pytest.mark.parametrize(
    "footer",
    [
        "\n(7 rows affected)\n\nCompletion time: 2024-03-01T10:00:00\n",
        "Source: till system\nPage 1 of 1\n",
        '\n"Applied filters:\nYear is 2024"\n',
        "\nSpring sales\nCopyright (c) Acme\nConfidential\nGenerated By: Jo\nAcme\n",
        "\x1a",
    ],
)
def test_a_footer_is_left_out(read, text, footer):
    assert read(text + footer).to_lists() == read(text).to_lists()


@pytest.mark.parametrize("text", [LONG, f"Order,{NAMES}{NUMBERED}", TABLE])
def test_a_line_under_the_header_is_left_out(read, text):
    header, body = text.split("\n", 1)
    line = ",".join("---" for _ in header.split(","))
    assert read(f"{header}\n{line}\n{body}").to_lists() == read(text).to_lists()


@pytest.mark.parametrize("row", [",,24.5\n", "Average,,3.5\n", "\nQuelle Kasse\nStand heute\n"])
def test_a_last_row_that_sums_up_a_table_is_left_out(read, row):
    assert read(TABLE + row).to_lists() == read(TABLE).to_lists()


def test_last_rows_that_only_resemble_a_footer_are_kept(read):
    assert len(read(TABLE + ",,24\n")) == 8
    assert len(read(TEXT + "Mission: Impossible\nMinority Report\n")) == 9
    assert len(read(SLOTS + TEXT + "Mission: Impossible\ntea\n")) == 9
    assert len(read(f"Order,{NAMES}{NUMBERED.replace(',0', ',')}7\n8\n")) == 9


def test_na_is_an_item_unless_it_fills_out_rows(read):
    assert read(PADDED, layout="baskets").to_lists() == BASKETS
    assert read(PADDED + "NA,tea,jam,milk\n", layout="baskets").count(["NA"]) == 7


@pytest.mark.parametrize(
    ("yes", "no"),
    [("-1", "0"), ("Checked", "Unchecked"), ("☑", "☐"), ("✅", "❌"), ("✔\ufe0f", "")],
)
def test_other_marks_of_presence(read, yes, no):
    rows = [",".join(yes if item in row else no for item in ITEMS) + "\n" for row in ROWS]
    assert read(NAMES + "".join(rows)).to_lists() == BASKETS


@pytest.mark.parametrize("name", ["Sold Qty", "Sum of Quantity", "Lineitem quantity"])
def test_other_names_of_a_quantity(read, name):
    assert read(LONG.replace("Qty", name) + "106,salt,-1\n").to_lists() == BASKETS


def test_a_customer_written_once_for_several_dates(read):
    text = "Customer,Day,Item\nAl,Mon,tea\n,,jam\n,Tue,tea\nBo,Mon,jam\n,Tue,egg\n,,tea\n"
    db = read(text, basket=["Customer", "Day"])
    assert db.ids == [("Al", "Mon"), ("Al", "Tue"), ("Bo", "Mon"), ("Bo", "Tue")]
    assert db.to_lists() == [["jam", "tea"], ["tea"], ["jam"], ["egg", "tea"]]


def test_a_table_merges_the_spellings_of_a_date(read):
    db = read("Town,Joined\nYork,2024-03-15\nBath,15/03/2024\n", layout="table")
    assert db.count(["Joined=2024-03-15"]) == 2


def test_a_yes_or_no_called_member_is_no_id(read):
    rows = [f"{20 + n * n},{row[0]},{'Yes' if n % 2 else 'No'}\n" for n, row in enumerate(ROWS)]
    assert read("Age,Town,Member\n" + "".join(rows)).count(["Member=Yes"]) == 3


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    hidden = book.create_sheet("Lists")
    hidden.append(["salt", "rice"])
    hidden.sheet_state = "hidden"
    book.save(path := tmp_path / "book.xlsx")
    assert wb.load(path).to_lists() == BASKETS
    assert wb.load(path, sheet="Lists").to_lists() == [["rice", "salt"]]


@pytest.mark.parametrize("remark", ["Page 1 of 3", "# Exported: 2024-03-01", "Source: till 2"])
def test_remarks_between_baskets(read, remark):
    lines = [",".join(row) for row in ROWS]
    db = read("\n".join([*lines, remark, *lines, remark, "copyright poster", *lines]))
    assert db.to_lists() == list(map(sorted, [*ROWS, *ROWS, ["copyright poster"], *ROWS]))
    assert f"Remarks skipped between baskets: 2 ({remark!r})." in db.notes
