"""`dependencies` and `compare` against brute force in exact arithmetic."""

import re
from fractions import Fraction
from itertools import product
from math import comb, log

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench import Not
from workbench.search import dependency_passes


def non_redundant(baskets, consequent, items):
    """The p of each positive rule that beats every part of its antecedent."""
    n, right, found, least = len(baskets), naive.count(baskets, [consequent]), {}, {}
    for left_side in naive.subsets([i for i in items if consequent not in (i, Not(i))]):
        both, left = (naive.count(baskets, s) for s in ((*left_side, consequent), left_side))
        p = naive.fisher_tail(n, both, left, right)
        parts = [tuple(i for i in left_side if i != dropped) for dropped in left_side]
        bar = min((least[part] for part in parts if part), default=2)
        least[left_side] = min(p, bar)
        if both * n > left * right and p < bar:
            found[left_side] = p
    return found


def all_dependencies(baskets, negations=False, consequent=None):
    items = naive.items_of(baskets)
    allowed = list(items if consequent is None else consequent)
    allowed += [Not(item) for item in allowed if negations and not isinstance(item, Not)]
    found = {
        (left, (right,)): p
        for right in allowed
        for left, p in non_redundant(baskets, right, items).items()
    }

    def preference(rule):
        confidence = Fraction(naive.count(baskets, sum(rule, ())), naive.count(baskets, rule[0]))
        return -confidence, rule[0]

    def is_second_best(rule):
        (first, *more), (second,) = rule
        reverse = ((second.item,), (Not(first),)) if isinstance(second, Not) else rule[::-1]
        return not more and reverse in found and preference(reverse) < preference(rule)

    def order(rule):
        return found[rule], len(rule[0]), rule[0], naive.labels_key(rule[1])

    return {rule: found[rule] for rule in sorted(found, key=order) if not is_second_best(rule)}


def assert_listed(found, expected, top):
    assert list(found) == list(expected)[:top]
    assert found.columns["log_p"] == pytest.approx([log(p) for p in expected.values()][:top])


def planted(seed, n_baskets=150, n_items=8):
    """Baskets in which the first item follows from several others together."""
    random = np.random.default_rng(seed)
    holds = random.random((n_baskets, n_items)) < random.uniform(0.5, 0.9, n_items)
    holds[:, 0] = holds[:, 1:6].all(axis=1) ^ (random.random(n_baskets) < 0.05)
    return [np.flatnonzero(row).tolist() for row in holds]


def sparse(baskets):
    """The baskets with so many unused labels that the search reads rows, not whole bitsets."""
    db = wb.load(baskets)
    return wb.Transactions(db.indptr, db.indices, [*db.labels, *(f"~{n}" for n in range(80))])


@pytest.mark.parametrize("load", [wb.load, sparse])
@settings(max_examples=40)
@given(naive.databases(), st.booleans(), st.sampled_from([1, 3, 10, None]))
def test_dependencies_match_brute_force(load, baskets, negations, top):
    found = wb.dependencies(load(baskets), top=top, negations=negations)
    assert_listed(found, all_dependencies(baskets, negations), top)
    names = "count", "antecedent_count", "consequent_count"
    assert list(zip(*(found.columns[name] for name in names), strict=True)) == [
        tuple(naive.count(baskets, side) for side in (left + right, left, right))
        for left, right in found
    ]


@pytest.mark.parametrize(("seed", "n_baskets"), [(0, 60), (1, 150), (2, 530)])
def test_long_rules_are_found_with_any_top_and_threads(seed, n_baskets):
    baskets = planted(seed, n_baskets, 7)
    expected = all_dependencies(baskets, negations=True)
    assert max(len(left) for left, _ in expected) >= 5
    for db, (top, threads) in product(
        [baskets, sparse(baskets)], [(1, 1), (7, 3), (40, 2), (None, 1)]
    ):
        assert_listed(wb.dependencies(db, top, negations=True, threads=threads), expected, top)
    for item in 2, 6:
        holding = {rule: p for rule, p in expected.items() if item in sum(rule, ())}
        assert_listed(wb.dependencies(baskets, 15, negations=True, include=item), holding, 15)


@settings(max_examples=60)
@given(naive.databases(5).filter(naive.items_of), st.booleans(), st.data())
def test_constraints_filter_the_full_answer(baskets, negations, data):
    constraints = naive.constraints(data, baskets, negations)
    if constraints.get("max_length") == 1:
        constraints["max_length"] = 2
    some_items = st.lists(st.sampled_from(naive.items_of(baskets)), unique=True, min_size=1)
    consequent = data.draw(st.none() | some_items)
    min_count, top = data.draw(st.integers(1, 3)), data.draw(st.integers(1, 6))
    expected = {
        rule: p
        for rule, p in all_dependencies(baskets, negations, consequent).items()
        if naive.admits(sum(rule, ()), **constraints)
        and naive.count(baskets, sum(rule, ())) >= min_count
        and log(p) <= -0.5
    }
    options = {"negations": negations, "consequent": consequent, "min_count": min_count}
    found = wb.dependencies(baskets, top, max_log_p=-0.5, **options, **constraints)
    assert_listed(found, expected, top)


@settings(max_examples=60)
@given(naive.databases(5, 8).filter(len), naive.databases(4, 8).filter(len), st.data())
def test_compare_matches_brute_force(first, second, data):
    items, marked = naive.items_of(first + second), [[*basket, "z"] for basket in first] + second
    found = non_redundant(marked, "z", items) | non_redundant(marked, Not("z"), items)
    constraints = naive.constraints(data, first + second)
    min_count, top = data.draw(st.integers(1, 3)), data.draw(st.sampled_from([2, 20]))
    expected = {
        itemset: found[itemset]
        for itemset in sorted(found, key=lambda s: (found[s], len(s), s))
        if naive.admits(itemset, **constraints) and naive.count(marked, itemset) >= min_count
    }
    compared = wb.compare(first, second, top, min_count=min_count, **constraints)
    assert_listed(compared, expected, top)
    for row in compared.to_frame().itertuples():
        counts = naive.count(first, row.itemset), naive.count(second, row.itemset)
        assert (row.count_first, row.count_second) == counts
        assert (row.support_first, row.support_second) == (
            counts[0] / len(first),
            counts[1] / len(second),
        )
        n_tests = 2 * 2 ** len(row.itemset) * comb(len(items), len(row.itemset))
        assert row.p_corrected == pytest.approx(min(1, float(expected[row.itemset] * n_tests)))


@pytest.fixture(scope="module")
def shop():
    return wb.load(
        [["tea", "jam", "scone"]] * 6 + [["tea", "jam"], ["tea"], ["scone"]] + [["beer"]] * 7
    )


def test_a_consequent_may_be_an_absence_or_a_column(shop):
    found = wb.dependencies(shop, consequent=Not("beer"), negations=True)
    assert {right for _, right in found} == {(Not("beer"),)}
    table = wb.Transactions(
        shop.indptr, shop.indices, shop.labels, table_columns={"drink": ["beer", "tea"]}
    )
    assert wb.dependencies(table, consequent="drink") == wb.dependencies(
        shop, consequent=["beer", "tea"]
    )


def test_antecedent_limits_the_left_side_and_picks_a_pairs_direction(shop):
    assert list(wb.dependencies(shop, antecedent="tea")) == [
        (("tea",), ("jam",)),
        (("tea",), ("scone",)),
    ]


@pytest.mark.parametrize(
    ("left", "right", "options", "reason"),
    [
        (["jam", "scone"], ["tea"], {}, "redundant: its log p is .*, and with {jam} alone"),
        (["tea"], ["jam"], {}, "one direction only, and for this one that is {jam} ⇒ {tea}"),
        (["beer"], ["tea"], {}, "do not attract each other"),
        (["tea"], ["jam", "scone"], {}, "single item as its consequent"),
        (["jam"], ["tea"], {"consequent": "scone"}, "consequent= does not allow {tea}"),
        (["scone"], ["tea"], {"max_log_p": -6}, "above max_log_p=-6"),
        (["scone"], ["tea"], {"top": 1}, "outside the top 1"),
    ],
)
def test_explain_says_why_a_rule_is_missing(shop, left, right, options, reason):
    found = wb.dependencies(shop, **options)
    assert re.search(reason, wb.explain(found, left, right).why_absent)


def test_explain_says_why_a_difference_is_missing():
    found = wb.compare([["a", "b", "c"], ["a", "b"], ["a"]], [["b", "c"], [], []])
    assert "with {a} alone" in wb.explain(found, ["a", "b"]).why_absent
    assert "same support in both" in wb.explain(found, ["c"]).why_absent


def test_an_empty_answer_says_why(shop):
    assert "there is one with log p" in wb.dependencies(shop, max_log_p=-50).why_empty
    assert "No item makes" in wb.dependencies([["a"], ["b"]]).why_empty
    assert "No item has a higher support" in wb.compare(shop, shop).why_empty


def test_results_are_saved_and_evaluated(shop, tmp_path):
    half = shop.take(slice(None, None, 2))
    for found in wb.dependencies(shop, negations=True), wb.compare(shop, [["beer"], ["figs"]]):
        found.save(tmp_path / "found.csv")
        assert wb.read_result(tmp_path / "found.csv").to_frame().equals(found.to_frame())
    assert list(found.evaluate(half).to_frame()) == ["itemset", "count", "support"]
    again = wb.dependencies(shop).evaluate(half)
    assert np.exp(again.columns["log_p"]) == pytest.approx(again.to_frame("p_value")["p_value"])


def test_a_search_that_takes_too_long_suggests_a_length_that_ends(monkeypatch):
    monkeypatch.setattr(dependency_passes, "_WORK_PER_SET", 0)
    monkeypatch.setattr(dependency_passes, "_PASSES_OVER_DATA", 30)
    baskets = planted(0)
    with pytest.raises(wb.TooManyPatterns, match="would take very long") as refusal:
        wb.dependencies(baskets, threads=1)
    assert len(wb.dependencies(baskets, threads=1, **refusal.value.suggestion))


def test_bad_arguments_are_named(shop):
    with pytest.raises(wb.TooManyPatterns, match="limit of 2 patterns"):
        wb.dependencies(shop, top=None, limit=2)
    with pytest.raises(ValueError, match="natural log"):
        wb.dependencies(shop, max_log_p=0.05)
    with pytest.raises(ValueError, match="only the consequent"):
        wb.dependencies(shop, antecedent=Not("tea"), negations=True)
    with pytest.raises(ValueError, match="second database has no baskets"):
        wb.compare(shop, [])


@pytest.mark.parametrize(
    ("name", "negations", "ceiling", "n_rules", "best", "last"),
    [
        ("groceries.csv", False, -10, 100, -190.609, -28.652),
        ("mushroom.dat.gz", True, -1000, 100, -5621, -3712),
        ("chess.dat.gz", True, -1000, 41, -2208, -1011),
        ("BMS-WebView-1.dat.gz", True, -500, 69, -1690, -500.4),
    ],
)
def test_public_data_gives_kingfishers_figures(
    shared, name, negations, ceiling, n_rules, best, last
):
    options = {"negations": negations, "max_log_p": ceiling, "min_count": 5}
    log_p = wb.dependencies(shared / "data" / name, **options).columns["log_p"]
    assert len(log_p) == n_rules
    assert log_p[[0, -1]] == pytest.approx([best, last], rel=5e-4)


def test_tables_with_different_bins_are_refused():
    def table(ages):
        return wb.Transactions([0, 1, 2], [0, 1], ages, table_columns={"age": ages})

    first = table(["age=17 to 28", "age=29 to 40"])
    with pytest.raises(
        ValueError, match="different bins, such as 'age=17 to 28' and 'age=17 to 30'"
    ):
        wb.compare(first, table(["age=17 to 30", "age=31 to 40"]))
    assert len(wb.compare(first, table(["age=29 to 40", "age=41 to 60"]))) == 2
