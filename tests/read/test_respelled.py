"""What spreadsheets and data frames do to numbered ids and items, undone."""

import pytest

BASKETS = {str(1000 + n): sorted({f"{70 + n % 7}", f"{80 + n % 5}", "90"}) for n in range(30)}
LINES = [(order, item) for order, items in BASKETS.items() for item in items]


def long(write_line, header="Order,Item"):
    return "\n".join([header, *(write_line(n, *line) for n, line in enumerate(LINES))]) + "\n"


def by_id(db):
    return dict(zip(db.ids, db.to_lists(), strict=True))


@pytest.mark.parametrize("guard", ['="{}"', '"=""{}"""'])
def test_cells_guarded_as_text_for_a_spreadsheet(read, guard):
    def line(_, *cells):
        return ",".join(map(guard.format, [*cells, 1]))

    dropped = ",".join(map(guard.format, ["1000", "99", 0]))
    assert by_id(read(long(line, "Order,Item,Qty") + dropped)) == BASKETS
    rows = [["007", "7"], ["007"], ["7", "007", "8"]]
    text = "\n".join(",".join(map(guard.format, row)) for row in rows)
    assert read(text).to_lists() == list(map(sorted, rows))


def test_other_formulas_stay_as_they_are(read):
    db = read('Order,Item\n1,=1+1\n1,"=""a""&""b"""\n')
    assert db.to_lists() == [['="a"&"b"', "=1+1"]]


@pytest.mark.parametrize("line", ["{}.0,{}", "{},{}.0", "{}.0,{}.0"])
def test_numbers_that_one_export_wrote_as_decimals(read, line):
    db = read(long(lambda n, *cells: (line if n % 2 else "{},{}").format(*cells)))
    assert by_id(db) == BASKETS
    assert any(".0'" in note for note in db.notes)


def test_decimals_that_may_be_meant_stay_apart(read):
    assert read("Order,Item\n7,1\n7.0,1.0\n").to_lists() == [["1"], ["1.0"]]
    versions = ["1", "1.0", "2", "2.0", "3", "3.0", "3.1"]
    text = "Order,Item\n" + "".join(f"1,{version}\n" for version in versions)
    assert read(text).to_lists() == [versions]
    assert len(read(text.replace("3.1", "4"), exact_labels=True).labels) == 7


def test_a_customer_may_be_called_total(read):
    db = read("Customer,Item\nShell,tea\nTotal,jam\nTotal,tea\nEsso,tea\n")
    assert by_id(db) == {"Shell": ["tea"], "Total": ["jam", "tea"], "Esso": ["tea"]}
    stations = ["Shell 1", "Shell 2", "Total 1", "Stock count"]
    assert read("Customer,Item\n" + "".join(f"{x},tea\n" * 2 for x in stations)).ids == stations
