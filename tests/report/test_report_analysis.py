import numpy as np
import pandas as pd
import pytest
from shops import load_sales, noise, planted, row_of, sales

import workbench as wb
from workbench import report
from workbench.generate import shuffle_baskets
from workbench.report.findings import headlines
from workbench.studies.noise import SIZE_MIXES, unrelated_baskets, with_planted_pair


@pytest.fixture(scope="module")
def shop():
    return report.analyse(load_sales())


def told(study):
    return [line.text for lines in headlines(study).values() for line in lines]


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


@pytest.mark.parametrize("seasons", [False, True])
@pytest.mark.parametrize("mix", SIZE_MIXES)
def test_noise_gives_nothing_and_a_planted_pair_is_found(mix, seasons):
    db = unrelated_baskets(mix, seasons, 10_000, seed=100)
    assert report.analyse(db).is_empty
    db, pair = with_planted_pair(db, seed=100)
    assert report.analyse(db).groups["itemset"].tolist() == [pair]


@pytest.mark.parametrize("sizes", [(1, 2, 3, 20), (2,), (2, 3), (1,), (*[1] * 30, 2), (2, 2, 25)])
def test_basket_size_alone_gives_nothing(sizes):
    rng = np.random.default_rng(1)
    orders = rng.random((20_000, 25)).argsort(axis=1).tolist()
    baskets = [order[:size] for order, size in zip(orders, rng.choice(sizes, 20_000), strict=True)]
    assert report.analyse(baskets).is_empty


def test_attributes_take_no_room_from_products():
    rng = np.random.default_rng(4)
    baskets = [
        [*rng.choice(list("abcdefgh"), 2, replace=False), *map("{}={}".format, "uvwxyz", values)]
        for values in rng.integers(4, size=(5000, 6))
    ]
    assert report.analyse(baskets).is_empty


def test_a_group_that_fills_its_baskets_is_not_put_down_to_their_size():
    study = report.analyse([["a", "b", "c"]] * 30 + [["x"]] * 70)
    assert study.groups["itemset"].tolist() == [("a", "b", "c")]


def test_a_few_baskets_with_every_item_give_nothing():
    assert report.analyse(noise(5, items=600, share=0.01) + noise(5, 3, 600, share=1)).is_empty


def test_a_season_neither_joins_nor_parts_items(shop):
    listed = {item for table in (shop.pairs, shop.avoiding) for p in table["itemset"] for item in p}
    assert listed.isdisjoint(["sun hat", "mittens"])
    undated = report.analyse(sales()[["order", "item"]])
    assert ("mittens", "sun hat") in undated.avoiding["itemset"].tolist()


def test_each_finding_says_in_which_halves_it_shows(shop):
    def halves(*items):
        return row_of(shop.groups, *items)[["time_halves", "customer_halves"]].tolist()

    assert halves("gin", "tonic") == ["both", "both"]
    assert halves("holly", "ivy") == ["later", "both"]
    assert halves("glue", "nails") == ["both", "one"]
    assert any("Only [1](" in line and "nails" in line for line in told(shop))


def test_customers_and_value_match_the_lines(shop):
    lines = sales()
    rules = shop.rules.assign(itemset=shop.rules["antecedent"] + shop.rules["consequent"])
    for row in pd.concat([shop.groups, shop.pairs, rules]).itertuples():
        own = lines[lines["item"].isin(row.itemset)]
        own = own[own.groupby("order")["item"].transform("size") == len(row.itemset)]
        assert (row.customers, row.value) == (own["customer"].nunique(), own["price"].sum())
    assert shop.by_value["itemset"][0] == ("gin", "tonic")


def test_the_order_of_the_baskets_changes_nothing():
    forwards, backwards = report.analyse(planted()), report.analyse(planted()[::-1])
    pd.testing.assert_frame_equal(forwards.all_rules, backwards.all_rules)


def test_a_charge_is_pointed_out_kept_from_the_headlines_and_can_be_excluded(shop):
    assert shop.suspects["item"].tolist() == ["postage"]
    assert ("brie", "postage") in shop.pairs["itemset"].tolist()
    assert not any("postage" in line for line in told(shop))

    without = report.analyse(shop.db, exclude="postage")
    assert set(shop.db.labels) - set(without.db.labels) == {"postage"}
    assert without.by_value["value"][0] == shop.by_value["value"][0]
    with pytest.raises(ValueError, match="Did you mean 'postage'"):
        report.analyse(shop.db, exclude=["postge"])


def test_suspects_by_shape():
    rng = np.random.default_rng(0)
    prices = dict.fromkeys(map(str, range(10_000, 10_080)), 2.0) | {"99998": 0.0, "M": 1, "?": 1}
    lines = [
        (order, item, price)
        for order in range(120)
        for item, price in (prices | {"99999": rng.uniform(1, 50)}).items()
    ]
    frame = pd.DataFrame(lines, columns=["order", "item", "price"])
    db = wb.load(frame, basket="order", item="item", price="price")
    assert set(map(str, report.analyse(db).suspects["item"])) == {"99998", "99999", "M", "?"}
    goods = ["vintage postage stamp", "carriage clock", "charger", "coffee", "total", "nan bread"]
    assert report.analyse([goods]).suspects.empty


def test_segments_are_compared_with_the_rest(shop):
    segments, differences = report.analyse(shop.db, by="country").comparison
    baskets = sales().groupby("country")["order"].nunique()
    assert dict(zip(segments["segment"], segments["baskets"], strict=True)) == baskets.to_dict()
    brie = row_of(differences, "brie")
    assert brie["segment"] == "Wales"
    buyers = sales().query("country == 'Wales' and item == 'brie'")["customer"]
    assert brie["customers"] == buyers.nunique()
    assert brie["support_elsewhere"] == shop.db.where("country == 'France'").count("brie") / min(
        baskets
    )

    by_quarter = report.analyse(shop.db, by="date:quarter").comparison.differences
    holly = by_quarter[by_quarter["itemset"] == ("ivy",)].set_index("segment")
    assert holly["support"]["2025-10-01 to 2025-12-31"] > 0.1
    with pytest.raises(ValueError, match="Did you mean 'country'"):
        _ = report.analyse(shop.db, by="contry").comparison


def test_where_picks_the_baskets(shop):
    study = report.analyse(shop.db, where="country == 'France'")
    assert len(study.db) == sales().query("country == 'France'")["order"].nunique()
    assert ("brie", "postage") not in study.pairs["itemset"].tolist()
    with pytest.raises(ValueError, match="No basket meets"):
        report.analyse(shop.db, where="country == 'Mars'")


def people(n=2000):
    """Women save more often, and a town fixes its land."""
    rng = np.random.default_rng(3)
    is_woman, town = rng.random(n) < 0.5, rng.integers(6, size=n)
    columns = {
        "sex": np.where(is_woman, "female", "male"),
        "saved": np.where(rng.random(n) < np.where(is_woman, 0.75, 0.2), "yes", "no"),
        "town": np.array(list("ABCDEF"))[town],
        "land": np.array(list("XYZ"))[town // 2],
    }
    return wb.load(pd.DataFrame(columns), layout="table")


def test_one_table_of_two_columns_gets_one_headline():
    study = report.analyse(people())
    finding, restatement = told(study)
    assert "sex" in finding and "saved" in finding and " rows" in finding
    assert restatement.startswith("<strong>town</strong> fixes <strong>land</strong>")


def test_a_column_that_restates_another_is_in_no_list():
    study = report.analyse(people(), exclude="sex")
    assert not any(label.startswith("sex=") for label in study.db.labels)
    assert study.is_empty and study.groups.empty


def test_a_table_is_compared_by_one_of_its_columns():
    differences = report.analyse(people(), by="sex").comparison.differences
    assert {item for (item,) in differences["itemset"]} <= {"saved=no", "saved=yes"}
    assert len(differences)
    assert report.analyse(people(), by="town").comparison.differences.empty


@pytest.mark.parametrize("name", ["{}={}", "{}{}"])
def test_values_of_one_column_do_not_avoid_each_other(name):
    rng = np.random.default_rng(2)
    rows = rng.integers(3, size=(3000, 6))
    rows[(rows[:, 0] == 0) & (rows[:, 1] == 0) & (rng.random(3000) < 0.8), 1] = 1
    study = report.analyse([list(map(name.format, "abcdef", row)) for row in rows])
    assert study.avoiding["itemset"][0] == (name.format("a", 0), name.format("b", 0))
    assert all(a[0] != b[0] for a, b in study.avoiding["itemset"])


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
    study = report.analyse(baskets)
    assert study.is_empty and told(study) == []


def test_retail_is_not_led_by_rare_pairs(shared):
    study = report.analyse(shared / "data/retail.dat.gz")
    assert min(study.groups["count"].min(), study.rules["count"].min()) >= 30


def test_groceries_and_its_shuffle(shared):
    study = report.analyse(shared / "data/groceries.csv")
    pairs = set(study.pairs["itemset"])
    assert {("flour", "sugar"), ("ham", "processed cheese")} <= pairs and len(pairs) < 40
    assert ("UHT-milk", "whole milk") in study.avoiding["itemset"].tolist()
    assert report.analyse(shuffle_baskets(study.db, seed=0)).is_empty


def test_no_pair_of_online_retail_keeps_apart_only_by_season(shared):
    path = shared / "data/online_retail.csv.gz"
    study = report.analyse(wb.load(path, basket="InvoiceNo", item="Description", keep=True))
    month = study.db.detail("InvoiceDate").dt.to_period("M")
    assert len(study.all_avoiding)
    for pair in study.all_avoiding.itertuples():
        first, second = (pd.Series(study.db.matches(x)).groupby(month) for x in pair.itemset)
        assert pair.count < 0.75 * (first.sum() * second.mean()).sum()
