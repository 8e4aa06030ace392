"""`self_sufficient` against brute force in exact arithmetic, and against OPUS Miner's figures."""

from fractions import Fraction
from functools import cache
from itertools import combinations
from math import comb

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted_groups import noisy_groups

import workbench as wb
from workbench.counting import vertical
from workbench.search import productive_sets


def splits(itemset):
    for part in naive.subsets(itemset):
        if itemset[0] in part and len(part) < len(itemset):
            yield part, tuple(item for item in itemset if item not in part)


def brute_force(baskets, top, by, alpha, **constraints):
    """The listed sets with their scores, in order."""
    n, items = len(baskets), naive.items_of(baskets)

    @cache
    def holders(itemset):
        return {row for row, basket in enumerate(baskets) if set(itemset) <= set(basket)}

    def is_productive(itemset, rows):
        lengths = range(2, len(itemset) + 1)
        allowed = min(Fraction(str(alpha)) / (2 ** (j - 1) * comb(len(items), j)) for j in lengths)
        return all(
            naive.fisher_tail(len(rows), *(len(holders(s) & rows) for s in (itemset, left, right)))
            <= allowed
            for left, right in splits(itemset)
        )

    def is_redundant(itemset):
        return any(
            holders(subset) == holders(smaller)
            for subset in naive.subsets(itemset, 2)
            if subset != itemset
            for smaller in combinations(subset, len(subset) - 1)
        )

    def score(itemset):
        support = Fraction(len(holders(itemset)), n)
        chances = [Fraction(len(holders(a)) * len(holders(b)), n * n) for a, b in splits(itemset)]
        return min(support - chance if by == "leverage" else support / chance for chance in chances)

    first = {name: constraints[name] for name in ("include", "min_length") if name in constraints}
    scores = {
        itemset: score(itemset)
        for itemset in naive.subsets(items, 2)
        if naive.admits(itemset, **first)
        if is_productive(itemset, set(range(n))) and not is_redundant(itemset)
    }
    best, kept = sorted(scores, key=lambda s: (-scores[s], len(s), s))[:top], []
    for itemset in sorted(best, key=len, reverse=True):
        rows = set(range(n))
        for superset in kept:
            if set(itemset) < set(superset):
                rows -= holders(tuple(item for item in superset if item not in itemset))
        if is_productive(itemset, rows):
            kept.append(itemset)
    return [(s, scores[s]) for s in best if s in kept and naive.admits(s, **constraints)]


def check(baskets, top=100, by="leverage", alpha=0.05, threads=1, **constraints):
    db = wb.load(baskets, layout="baskets")
    found = wb.self_sufficient(db, top, by=by, alpha=alpha, threads=threads, **constraints)
    expected = brute_force(baskets, top, by, alpha, **constraints)
    assert list(found) == [itemset for itemset, _ in expected]
    assert found.columns[f"min_{by}"].tolist() == [float(score) for _, score in expected]
    assert found.columns["count"].tolist() == [naive.count(baskets, s) for s, _ in expected]
    return found


RANKINGS = st.sampled_from(["leverage", "lift"])
TOPS = st.sampled_from([1, 3, 10, 1000])


@settings(max_examples=30)
@given(st.integers(0, 10**6), TOPS, RANKINGS, st.sampled_from([0.001, 0.05, 1]), st.integers(1, 3))
def test_it_matches_brute_force(seed, top, by, alpha, threads):
    check(noisy_groups(seed), top, by, alpha, threads)


@settings(max_examples=25)
@given(st.integers(0, 10**6), TOPS, RANKINGS, st.data())
def test_constraints_match_brute_force(seed, top, by, data):
    baskets = noisy_groups(seed, n_items=6)
    check(baskets, top, by, 1, **naive.constraints(data, baskets))


def test_a_search_that_pauses_at_every_step_and_builds_bitsets_on_demand_agrees(monkeypatch):
    monkeypatch.setattr(productive_sets, "_SLICE_WORK", 1)
    monkeypatch.setattr(
        "workbench.measures.productivity.vertical_layout",
        lambda db: vertical.vertical_layout(db, np.array([0])),
    )
    longest = [max(map(len, check(noisy_groups(seed), alpha=1)), default=0) for seed in range(8)]
    assert max(longest) >= 5


def test_a_p_value_exactly_on_its_threshold_is_kept():
    baskets = [["a", "b"]] * 3 + [[]] * 3  # p is 1/20, and a pair of two items may have alpha/2.
    assert list(check(baskets, alpha=0.1)) == [("a", "b")]
    assert not len(check(baskets, alpha=0.09999999999999))


def test_items_that_no_basket_holds_do_not_make_the_test_stricter():
    db = wb.load([["a", "b"]] * 3 + [[]] * 3 + [["c", "d", "e"]], layout="baskets")
    assert list(wb.self_sufficient(db.take(slice(6)), alpha=0.1)) == [("a", "b")]


@pytest.fixture(scope="module")
def shop():
    """Fuel, oxygen and heat go together only as three. Every ring comes in a box."""
    baskets = [["fuel", "oxygen", "heat"]] * 60 + [["ring", "box"]] * 40 + [["box"]] * 10
    baskets += [["ring", "box", "card"]] * 30 + [["card"]] * 10 + [["milk"]] * 300
    baskets += [list(some) for some in naive.subsets(["fuel", "oxygen", "heat"])]
    return wb.load(baskets + [["milk", "heat"], ["fuel"], ["oxygen"]] * 10, layout="baskets")


@pytest.mark.parametrize(
    ("items", "top", "reason"),
    [
        (["milk"], 100, "from 2 to 24 items"),
        (["milk", "heat"], 100, "not productive: {heat} and {milk} could meet by chance"),
        (["ring", "box", "card"], 100, "redundant: every basket with {"),
        (["fuel", "oxygen"], 100, "explained by the longer {fuel, heat, oxygen}"),
        (["ring", "card"], 1, "and the top 1 have"),
    ],
)
def test_explain_gives_the_condition_that_a_set_fails(shop, items, top, reason):
    assert reason in str(wb.explain(shop, items, result=wb.self_sufficient(shop, top)))


def test_a_result_is_saved_whole_and_evaluated_afresh(shop, tmp_path):
    found = wb.self_sufficient(shop, by="lift")
    found.save(tmp_path / "found.csv")
    reread = wb.read_result(tmp_path / "found.csv")
    assert reread.summary == found.summary
    assert reread.to_frame().equals(found.to_frame())
    assert found.evaluate(shop).to_frame().equals(found.to_frame())
    elsewhere = found.evaluate(wb.load([["ring", "box"], ["milk"]], layout="baskets"))
    assert elsewhere.columns["min_lift"][found.position(["ring", "box"])] == 2


def test_a_search_that_would_not_end_is_refused_with_advice(monkeypatch):
    monkeypatch.setattr(productive_sets, "_WORK_PER_SET", 0.1)
    holds = np.random.default_rng(0).random((2000, 60)) < 0.7
    noise = wb.load([np.flatnonzero(row).tolist() for row in holds], layout="baskets")
    with pytest.raises(wb.TooManyPatterns, match="too many itemsets to rule out"):
        wb.self_sufficient(noise)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "count"}, "by is 'leverage' or 'lift'"),
        ({"alpha": 0}, "alpha must be above 0"),
        ({"alpha": None}, "alpha must be a finite number"),
        ({"top": None}, "needs top"),
        ({"min_support": 0.1}, "min_support"),
        ({"limit": 1}, "top=100 is above the limit"),
    ],
)
def test_bad_arguments_are_named(shop, arguments, message):
    with pytest.raises(ValueError, match=message):
        wb.self_sufficient(shop, **arguments)


def test_an_empty_answer_says_why(shop):
    assert "meets the constraints" in wb.self_sufficient(shop, include="milk").why_empty
    assert "stands out from chance" in wb.self_sufficient([["a", "b"], ["a"]]).why_empty
    assert "no baskets" in wb.self_sufficient(shop.take(slice(0))).why_empty


@pytest.mark.parametrize(
    ("name", "taken", "listed", "lowest"),
    [
        ("groceries.csv", 584, 409, 0.000490296),
        ("mushroom.dat.gz", 1000, 681, 0.0390615),
        ("chess.dat.gz", 1000, 344, 0.0181908),
        ("retail.dat.gz", 1000, 873, 0.00050614),
        ("T10I4D100K.dat.gz", 1000, 471, 0.00396743),
        ("BMS-WebView-1.dat.gz", 1000, 803, 0.00133522),
        ("online_retail.dat.gz", 1000, 955, 0.00844281),
    ],
)
def test_it_matches_opus_miner_on_public_data(shared, name, taken, listed, lowest):
    found = wb.self_sufficient(wb.load(shared / "data" / name), top=1000)
    assert (found.summary["productive_sets_taken"], len(found)) == (taken, listed)
    assert found.summary["lowest_leverage_taken"] == pytest.approx(lowest, rel=5e-6)
