"""Tests in strata, and `value`, against their definitions in exact arithmetic."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product
from math import comb, log, nan, prod

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.catalogue import Catalogue
from workbench.measures import Strata, chance_test, fisher_p, measure
from workbench.measures.chance import Chance
from workbench.patterns import Rows, Sets


def database(held, **extras):
    """Baskets from a matrix of flags."""
    indptr = np.append(0, np.cumsum(held.sum(axis=1)))
    return wb.Transactions(indptr, np.nonzero(held)[1], range(held.shape[1]), **extras)


def with_shops(baskets, shops):
    db = wb.load(baskets)
    details = pd.DataFrame({"shop": [shops[b % len(shops)] for b in range(len(db))]})
    return wb.Transactions(db.indptr, db.indices, db.labels, details=details)


def split(db, keys):
    baskets = db.to_lists()
    return [[b for b, k in zip(baskets, keys, strict=True) if k == key] for key in set(keys)]


def exact_tail(tables, count, avoidance=False):
    """The chance of `count` meetings or more (or fewer) in tables of (baskets, left, right)."""
    ways = np.array([1], object)
    for n, a, b in tables:
        own = [comb(a, k) * comb(n - a, b - k) for k in range(min(a, b) + 1)]
        ways = np.convolve(ways, np.array(own, object))
    return Fraction(sum(ways[: count + 1] if avoidance else ways[count:]), sum(ways))


def exact_p(strata, left, right):
    tables = [(len(s), naive.count(s, left), naive.count(s, right)) for s in strata]
    return exact_tail(tables, sum(naive.count(s, (*left, *right)) for s in strata))


def exact_expected(strata, factors):
    return sum(len(s) * prod(Fraction(naive.count(s, f), len(s)) for f in factors) for s in strata)


def close(ours, exact):
    np.testing.assert_allclose(ours, np.array(exact, float), rtol=1e-9)


def all_pairs(db):
    pairs = np.array(list(combinations(range(db.n_items), 2)))
    return Sets.from_matrix(pairs[:, :1]), Sets.from_matrix(pairs[:, 1:])


def drawn(sizes, seed, n_items=100):
    """Unrelated items with Zipf's weights: basket b is `sizes[b]` draws."""
    weights = 1 / np.arange(1, n_items + 1)
    draws = np.random.default_rng(seed).choice(n_items, sizes.sum(), p=weights / weights.sum())
    held = np.zeros((len(sizes), n_items), bool)
    held[np.repeat(np.arange(len(sizes)), sizes), draws] = True
    return held


shops = st.lists(st.sampled_from("xyz"), min_size=1, max_size=5)
baskets = naive.databases(n_items=4).map(lambda rows: [*rows, ["a", "b"], ["c"]])


@settings(max_examples=40)
@given(baskets, shops, st.sampled_from([["size"], ["shop"], ["size", "shop"]]))
def test_itemsets_in_strata(baskets, shops, within):
    db = with_shops(baskets, shops)
    columns = {"size": list(map(len, db.to_lists())), "shop": db.details["shop"]}
    strata = split(db, list(zip(*(columns[name] for name in within), strict=True)))
    found = wb.frequent(db, min_count=1)
    expected = [exact_expected(strata, [[item] for item in s]) for s in found]
    p = [max(exact_p(strata, [i], set(s) - {i}) for i in s) if s[1:] else nan for s in found]
    close(measure(found, "expected_count", within), expected)
    close(measure(found, "adjusted_lift", within), found.columns["count"] / np.array(expected))
    close(measure(found, "p_value", within), p)
    tests = [comb(db.n_items, len(s)) for s in found]
    close(measure(found, "p_bonferroni", within), np.minimum(np.array(p, float) * tests, 1))


@settings(max_examples=15)
@given(baskets, shops)
def test_rules_with_absences_in_strata(baskets, shops):
    db = with_shops(baskets, shops)
    strata = split(db, list(db.details["shop"]))
    rules = wb.rules(db, min_count=2, min_confidence=0.5, negations=True, max_negations=2)
    close(measure(rules, "expected_count", "shop"), [exact_expected(strata, r) for r in rules])
    close(measure(rules, "p_value", "shop"), [exact_p(strata, *rule) for rule in rules])


def test_without_strata_the_adjusted_lift_is_the_lift():
    db = database(drawn(np.full(300, 4), 0, n_items=8))
    for found in wb.frequent(db, min_count=5), wb.rules(db, min_count=5, min_confidence=0.2):
        lift = measure(found, "lift")
        np.testing.assert_array_equal(measure(found, "adjusted_lift"), lift)
        close(measure(found, "expected_count"), found.columns["count"] / lift)


@pytest.mark.parametrize("avoidance", [False, True])
@pytest.mark.parametrize("n_strata", [1, 2, 7, 300])
def test_both_tails_are_exact_however_far_out(n_strata, avoidance):
    rng = np.random.default_rng(n_strata)
    stratum = rng.integers(n_strata, size=1500)
    first = rng.random(1500) < rng.uniform(0.1, 0.9, n_strata)[stratum]
    flips = rng.random((1500, 7)) < [0, 0.02, 0.4, 0.5, 0.6, 0.98, 1]
    held = np.column_stack([first, first[:, None] ^ flips])
    left, right = Sets.from_lists([[0]] * 7), Sets.from_lists([[i] for i in range(1, 8)])
    outcome = chance_test(database(held), left, right, Strata(stratum), avoidance)
    for other, count, expected, log_p in zip(held.T[1:], *outcome, strict=True):
        margins = [np.bincount(stratum, flags).astype(int) for flags in (None, first, other)]
        tables = [table for table in np.transpose(margins).tolist() if table[0]]
        p = exact_tail(tables, count, avoidance)
        assert count == (first & other).sum()
        assert expected == pytest.approx(sum(a * b / n for n, a, b in tables))
        assert log_p == pytest.approx(log(p.numerator) - log(p.denominator), abs=1e-8)


def test_a_large_stratum_gives_fishers_value():
    n = 400_000
    held = np.random.default_rng(0).random((n + 1, 2)) < 0.5
    held[:3000, 1] = held[:3000, 0]
    held[n] = False
    db = database(held)
    outcome = chance_test(db, *all_pairs(db), Strata(np.arange(n + 1) == n))
    theirs = fisher_p(n, outcome.count, *db.item_counts)
    np.testing.assert_allclose(np.exp(outcome.log_p), theirs, rtol=1e-7)


@pytest.mark.parametrize("avoidance", [False, True])
@pytest.mark.parametrize("by_size", [False, True])
def test_bounds_decide_as_the_exact_test_does(avoidance, by_size):
    rng = np.random.default_rng(1)
    db = database(drawn(rng.geometric(0.15, 3000), 1, n_items=50))
    strata, (left, right) = Strata(rng.integers(40, size=len(db)), by_size), all_pairs(db)
    count, _, log_p = chance_test(db, left, right, strata, avoidance)
    chance = Chance(db, strata)
    for cutoff in 0.99, 0.4, 0.05, 1e-4, 1e-13:
        passes = chance.are_significant(left.items, right.items, count, cutoff, avoidance)
        bounds = chance_test(db, left, right, strata, avoidance, cutoff).log_p
        np.testing.assert_array_equal(passes, log_p <= log(cutoff))
        np.testing.assert_array_equal(passes, bounds <= log(cutoff))


@pytest.mark.parametrize("within", ["size", "size:class"])
@pytest.mark.parametrize("mix", ["two sizes", "fixed", "log-normal"])
def test_unrelated_items_neither_attract_nor_avoid_within_size(mix, within):
    rng, n = np.random.default_rng(2), 20_000
    sizes = {
        "two sizes": np.where(rng.random(n) < 0.9, 2, 40),
        "fixed": np.full(n, 3),
        "log-normal": np.ceil(rng.lognormal(1.2, 0.9, n)).astype(int),
    }
    db = database(drawn(sizes[mix], 2, n_items=40))
    for avoidance in False, True:
        outcome = chance_test(db, *all_pairs(db), Strata.of(db, within), avoidance)
        assert outcome.log_p.min() > log(0.05 / comb(40, 2))


def test_size_classes_show_a_pair_that_made_its_baskets_large():
    held = drawn(np.full(20_000, 2), 3)
    held[:200, [9, 19]] = True
    db = database(held)
    pair = Sets.from_lists([[9]]), Sets.from_lists([[19]])
    assert chance_test(db, *pair, Strata.of(db, "size:class")).log_p < -30
    assert chance_test(db, *pair, Strata.of(db, "size")).log_p > -5


def test_items_that_never_meet_are_found_within_size():
    held = drawn(np.full(5000, 6), 4)
    held[:, 2] &= ~held[:, 3]
    db = database(held)
    pair = Sets.from_lists([[2]]), Sets.from_lists([[3]])
    apart = chance_test(db, *pair, Strata.of(db, "size"), avoidance=True)
    negated = chance_test(db, pair[0], Sets.from_lists([[~3]]), Strata.of(db, "size"))
    assert apart.log_p < -50
    close(negated.log_p, apart.log_p)


def test_the_allowance_for_room_covers_exact_models_of_fixed_size():
    """Under any item weights, the odds ratio of two items among baskets of one size."""
    rng = np.random.default_rng(5)
    for n_items, size, spread in product([6, 10, 14], [2, 3, 5], [0, 0.5, 1, 3]):
        held = np.array([np.isin(range(n_items), s) for s in combinations(range(n_items), size)])
        chance = np.exp(held @ rng.normal(0, spread, n_items))
        chance /= chance.sum()
        shares = chance @ held
        allowed = 1 - 1 / max(shares @ (1 - shares) - 1 / 2, 1)
        for a, b in combinations(held.T, 2):
            cells = np.bincount(2 * a + b, chance, 4)
            assert cells[0] * cells[3] >= allowed * cells[1] * cells[2]


def test_dates_are_grouped_by_month_unless_told_otherwise():
    days = ["2020-01-06 09:00", "2020-01-13 09:30", "2020-02-01 10:00", "2021-01-06 09:00", None]
    details = pd.DataFrame({"day": pd.to_datetime(days, utc=True), "size": list("SSMM") + [None]})
    db = database(np.ones((5, 1), bool), details=details)
    groupings = {
        "day": [1, 1, 2, 3, 0],
        "day:year": [1, 1, 1, 2, 0],
        "day:week": [1, 2, 3, 4, 0],
        "day:weekday": [1, 1, 3, 2, 0],
        "day:hour": [1, 1, 2, 1, 0],
        "size": [0, 0, 0, 0, 0],
        "size:value": [2, 2, 1, 1, 0],
    }
    assert {name: Strata.of(db, name).of_basket.tolist() for name in groupings} == groupings


@pytest.mark.parametrize(
    ("within", "message"),
    [("shpo", "Did you mean 'shop'"), ("shop:week", "holds no dates"), (3, "a list of them")],
)
def test_bad_strata(within, message):
    with pytest.raises(ValueError, match=message):
        measure(wb.frequent(with_shops([["a", "b"]], "x"), min_count=1), "p_value", within)


@pytest.mark.parametrize("name", ["expected_count", "value"])
def test_a_result_without_baskets_says_so(name):
    found = wb.frequent([["a", "b"]], min_count=1)
    origin = replace(found.origin, catalogue=Catalogue("ab", np.ones(2, int), 1))
    with pytest.raises(ValueError, match="needs the baskets"):
        measure(wb.Itemsets.from_rows(origin, Rows(found.sides, found.columns)), name, "size")


@settings(max_examples=25)
@given(baskets, st.integers(0, 99))
def test_value_is_the_money_on_a_patterns_own_lines(baskets, seed):
    plain = wb.load(baskets)
    money = np.random.default_rng(seed).choice([0.1, 2.35, -7.0, 1e12, -1e12], len(plain.indices))
    db = wb.Transactions(plain.indptr, plain.indices, plain.labels, values=money)
    lines = [
        dict(zip(db.decode(db.indices[a:b]), map(Fraction, db.values[a:b]), strict=True))
        for a, b in zip(db.indptr, db.indptr[1:], strict=False)
    ]

    def value(items):
        return sum(b.get(item, 0) for b in lines if naive.count([b], items) for item in items)

    found = wb.frequent(db, min_count=1)
    rules = wb.rules(db, min_count=1, min_confidence=0.5, negations=True, max_negations=3)
    close(measure(found, "value"), [value(itemset) for itemset in found])
    close(measure(rules, "value"), [value(left + right) for left, right in rules])


def test_value_asks_for_prices():
    with pytest.raises(ValueError, match="price="):
        measure(wb.frequent([["a"]], min_count=1), "value")


@settings(max_examples=25)
@given(baskets, shops, st.booleans(), st.sampled_from([0.3, 1]))
def test_alpha_in_strata_keeps_the_sets_whose_pairs_all_pass(baskets, shops, negations, alpha):
    db = with_shops(baskets * 4, shops)
    strata = split(db, list(db.details["shop"]))
    n_tests = comb(db.n_items, 2) * (2 if negations else 1)

    def passes(itemset):
        return all(
            exact_p(strata, [a], [b]) * n_tests <= alpha for a, b in combinations(itemset, 2)
        )

    untested = wb.collective(db, level=1.01, negations=negations)
    tested = wb.collective(db, level=1.01, negations=negations, alpha=alpha, within="shop")
    assert list(tested) == list(filter(passes, untested))


def test_a_result_remembers_its_strata():
    held = drawn(np.random.default_rng(6).choice([2, 12], 3000), 6, n_items=20)
    held[:1500, 7] = held[:1500, 9]
    found = wb.collective(database(held), level=1.01, alpha=0.05, within="size")
    assert list(found) == [(7, 9)]
    close(measure(found, "p_value"), measure(found, "p_value", "size"))
    close(measure(found, "adjusted_lift", []), measure(found, "lift"))
    assert 1 < measure(found, "adjusted_lift") < measure(found, "lift")


@pytest.mark.parametrize("within", ["size", "size:class"])
@pytest.mark.parametrize("baskets", [[], [[]], [["a"]], [["a", "b"], []]])
def test_strata_of_next_to_nothing(baskets, within):
    assert not wb.collective(baskets, top=5, alpha=0.05, within=within)
    found = wb.frequent(baskets, min_count=1)
    close(measure(found, "adjusted_lift", within), np.ones(len(found)))
