import json

import pytest

import workbench as wb


@pytest.mark.parametrize("folder", ["cases", "cases/misread"])
def test_every_case_gives_its_baskets_or_asks_where_it_may(shared, folder):
    cases = json.loads((shared / folder / "expected.json").read_text(encoding="utf-8"))
    assert cases
    for name, case in cases.items():
        path = shared / folder / name
        try:
            assert wb.load(path, **case["options"]).to_lists() == case["baskets"], name
        except wb.InputError as error:
            if "error" in case:
                assert case["error"] in str(error)
            else:
                readings = [wb.load(path, **own).to_lists() for own in error.suggestions[:3]]
                assert case.get("may_ask") and case["baskets"] in readings, name


@pytest.mark.parametrize(
    ("name", "options", "n_baskets", "n_items"),
    [
        ("groceries.csv", {}, 9_835, 169),
        ("groceries_wide.csv", {}, 9_835, 169),
        ("adult.csv.gz", {}, 32_561, 121),
        ("vote.arff", {}, 435, 34),
        ("chess.dat.gz", {}, 3_196, 75),
        ("mushroom.dat.gz", {}, 8_124, 119),
        ("connect.dat.gz", {}, 67_557, 129),
        ("retail.dat.gz", {}, 88_162, 16_470),
        ("T10I4D100K.dat.gz", {}, 100_000, 870),
        ("BMS-WebView-1.dat.gz", {}, 59_602, 497),
        ("Groceries_dataset.csv", {"basket": ["Member_number", "Date"]}, 14_963, 167),
        ("online_retail.csv.gz", {"item": "StockCode", "exact_labels": True}, 20_728, 3_941),
    ],
)
def test_public_data_has_its_published_size(shared, name, options, n_baskets, n_items):
    db = wb.load(shared / "data" / name, **options)
    assert (len(db), db.n_items) == (n_baskets, n_items)
