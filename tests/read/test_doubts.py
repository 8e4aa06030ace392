"""A row is judged by its shape and not its wording, and two readings make a question."""

import pytest

import workbench as wb
from workbench import cli

TEXT = "milk,bread,eggs\ntea,jam\nmilk,tea\nbread\njam,bread,milk,tea\neggs,milk\ntea,bread\n"
ROWS = [line.split(",") for line in TEXT.split()]
BASKETS = list(map(sorted, ROWS))
ITEMS = ["bread", "eggs", "jam", "milk", "tea"]
LINES = [f"{100 + n},{item},1\n" for n, row in enumerate(ROWS) for item in row]
LONG = "Receipt,Product,Qty\n" + "".join(LINES)
NAMES = ",".join(ITEMS) + "\n"
FLAGS = [",".join(str(int(item in row)) for item in ITEMS) + "\n" for row in ROWS]
NUMBERED = "Order," + NAMES + "".join(f"{n},{flags}" for n, flags in enumerate(FLAGS))
PADDED = "".join(",".join([*row, "NA", "NA", "NA"][:4]) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "text",
    [
        f"```csv\n{TEXT}```\n",
        "".join(f"T{n}00,{','.join(row)}\n" for n, row in enumerate(ROWS, 1)),
        "".join(f"T{n}: {', '.join(row)}\n" for n, row in enumerate(ROWS, 1)),
        "".join(f"T{n},2024-03-0{n},{','.join(row)}\n" for n, row in enumerate(ROWS, 1)),
        LONG + "Yhteensä,kaikki,16\n",
        LONG + "\n(16 rows affected)\nPage 1 of 1\n",
        "Till 1\n" + LONG.replace("103,", "Till 1\nRECEIPT,PRODUCT,QTY\n103,", 1),
        NAMES + "".join(FLAGS) + "4,2,2,4,4\n",
        NAMES + "".join(FLAGS).replace("1", "-1"),
        NAMES + "".join(FLAGS).replace("1", "sim").replace("0", "não"),
        NUMBERED + "All,4,2,2,4,4\n",
        NUMBERED + "Source: till system\nPage 1 of 1\n",
        NUMBERED.replace("\n", "\n-,-,-,-,-,-\n", 1),
        PADDED,
        "V1,V2,V3,V4\n" + PADDED,
    ],
)
def test_shape_shows_what_is_no_basket(read, text):
    assert read(text).to_lists() == BASKETS


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Corner shop till export\n" + TEXT, {"skip_rows": 1}),
        ("Shop:,Leeds\nDate:,2024-03-01\n\n" + TEXT, {"skip_rows": 2}),
        (TEXT + "Total,7\n", {"skip_footer": 1}),
        (TEXT + "\nSpring sales\nAcme\n", {"skip_footer": 2}),
        (LONG + "Average,per line,1\n", {"skip_footer": 1}),
        (TEXT.replace(",", " "), {"separator": " "}),
    ],
)
def test_a_row_that_may_be_a_basket_is_asked_about(ask, text, first):
    suggestions, baskets = ask(text, "data.txt")
    assert (suggestions[0], baskets) == (first, BASKETS)


@pytest.mark.parametrize("label", ["Total", "Source: till 2", "Page 1 of 3", "# tea", "(blank)"])
def test_wording_drops_nothing(read, label):
    assert read(f"{TEXT}{label}\n{TEXT}{label}\n").count([label]) == 2
    assert read(LONG + "".join(f"{100 + n},{label},1\n" for n in range(7))).count([label]) == 7


def test_what_the_user_states_is_not_overridden(read):
    db = read("Sales\n\n" + PADDED + "Total,7\n", layout="baskets", header=False)
    assert (len(db), db.count(["NA"]), db.count(["Total", "7"])) == (9, 6, 1)
    db = read("id,total,date\n0,2,1\n3,0,1\n0,2,0\n", layout="onehot")
    assert db.to_lists() == [["date", "total"], ["date", "id"], ["total"]]


@pytest.mark.parametrize(
    "text", ["Aa,x\naa\n", "x7Q,a\nX7q\n", "tea,Tea\ntea\n", "Tea,tea\n1,0\n0,1\n"]
)
def test_spellings_that_may_be_different_items_are_asked_about(ask, read, text):
    assert ask(text)[0] == [{"exact_labels": True}, {"exact_labels": False}]
    assert read(text, exact_labels=True).n_items == read(text, exact_labels=False).n_items + 1


def test_suggestions_keep_the_given_options_and_show_the_first_basket(save, capsys):
    path = save("member,date,item\n1,2024-01-01,tea\n1,2024-01-01,jam\n1,2024-01-02,figs\n")
    with pytest.raises(wb.InputError) as caught:
        wb.load(path, quantity=False)
    first = {"quantity": False, "basket": ["member", "date"], "item": "item"}
    assert caught.value.suggestions[0] == first
    assert "basket=['member', 'date'], item='item'\n      first basket: {jam, tea}" in str(
        caught.value
    )
    assert cli.main(["mine", str(path), "--min-count", "1"]) == 1
    assert "--basket member date --item item\n" in capsys.readouterr().err


@pytest.mark.parametrize("form", ["to_frame", "to_mlxtend"])
@pytest.mark.parametrize("miner", ["frequent", "rules"])
def test_a_frame_of_results_is_not_taken_for_baskets(miner, form):
    found = getattr(wb, miner)(ROWS, min_count=1)
    with pytest.raises(wb.InputError, match="mined patterns, not of baskets"):
        wb.rules(getattr(found, form)(), min_count=1)


def test_rows_in_which_nothing_recurs_are_offered_as_baskets(ask):
    suggestions, _ = ask("tea,jam\nfigs,bun\nmilk,eggs\n")
    assert {"header": False, "layout": "baskets"} in suggestions[:3]


def test_cells_beyond_an_empty_column_are_not_the_tables(read):
    lines = [f"{line},," for line in LONG.splitlines()]
    lines[2] += "ask about returns"
    db = read("\n".join(lines))
    assert db.to_lists() == BASKETS
    assert "Cells skipped beside the table: 1 ('ask about returns')." in db.notes
    with pytest.raises(wb.InputError, match="more cells than the header"):
        read(LONG.replace("102,milk,1", "102,milk,1,,fresh"))


def test_a_footer_may_be_longer_than_the_header(read):
    assert read(LONG + "a,b,c,d,e\n", skip_footer=1).to_lists() == BASKETS


def test_scattered_lines_with_a_stand_in_for_an_id_are_asked_about(ask):
    suggestions, baskets = ask(LONG.replace("101,", "n/a,rice,1\n101,"))
    assert (suggestions, baskets) == ([{"missing": ["n/a"]}, {"missing": []}], BASKETS)


def test_a_table_of_spaces_may_be_called_csv(ask):
    suggestions, baskets = ask((NAMES + "".join(FLAGS)).replace(",", " "))
    assert (suggestions[0], baskets) == ({"separator": " "}, BASKETS)


def test_an_id_with_a_number_format_is_offered_as_the_basket(ask):
    lines = [f"1.{100 + n},00;{item};2,5\n" for n, row in enumerate(ROWS) for item in row]
    suggestions, baskets = ask("InvoiceId;Είδος;Τιμή\n" + "".join(lines))
    assert (suggestions[0]["basket"], baskets) == ("InvoiceId", BASKETS)


@pytest.mark.parametrize(
    "names",
    ["Kode Transaksi,Nama Barang", "sipariş_no,ürün_adı", "订单号,商品名称", "Номер заказа,Товар"],
)
def test_usual_names_in_other_languages_pick_the_roles(read, names):
    assert read(LONG.replace("Receipt,Product,Qty", f"{names},n")).to_lists() == BASKETS
