"""Blow-ups, ties, bad arguments and the advice that comes with them."""

import _thread
import threading
from fractions import Fraction
from itertools import combinations

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.search import collectors

CHAPTER = [list(basket) for basket in ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]]


def all_but_one(n):
    """Every subset of k of these items is closed, with count n - k."""
    return [[item for item in range(n) if item != missing] for missing in range(n)]


def test_one_long_basket_overflows_frequent_but_not_its_summaries():
    with pytest.raises(wb.TooManyPatterns, match="20,000,000.*closed or maximal"):
        wb.frequent([list(range(40))], min_count=1)
    for miner in wb.closed, wb.maximal:
        assert list(miner([list(range(3000))], min_count=1)) == [tuple(range(3000))]


def test_identical_items_have_no_non_derivable_triples():
    assert len(wb.non_derivable([list(range(1000)), []], min_count=1)) == 1000 + 499_500


def test_rules_of_a_long_set_are_listed_or_refused_without_its_subsets():
    baskets = [list(range(200))] * 3 + [[0], []]
    assert len(wb.rules(baskets, min_count=1, min_length=200)) == 200
    with pytest.raises(wb.TooManyPatterns):
        wb.rules(wb.closed(baskets, min_count=1), min_improvement=0)


def test_a_result_is_not_taken_for_baskets():
    with pytest.raises(ValueError, match="mining result"):
        wb.closed(wb.frequent(CHAPTER, 0.5), 0.5)


def test_one_pass_maximal_sets_need_no_subsets():
    baskets = [list(range(200)), []]
    assert list(wb.collective(baskets, 2, maximal=True, verify=False)) == [tuple(range(200))]
    with pytest.raises(wb.TooManyPatterns, match="subsets that it must check"):
        wb.collective(baskets, 2, maximal=True, top=5000, limit=1000)


def test_top_is_exact_among_astronomically_many_ties():
    one, pairs = [list(range(500))], list(combinations(range(500), 2))
    assert list(wb.frequent(one, top=1500))[500:] == pairs[:1000]
    assert list(wb.frequent(one, top=2, min_length=30)) == [(*range(29), i) for i in (29, 30)]
    assert list(wb.collective([*one, []], top=1000)) == pairs[:1000]
    for miner in wb.frequent, wb.closed, wb.generators:
        assert list(miner(all_but_one(500), top=1500))[500:] == pairs[:1000]


@pytest.mark.parametrize(
    "family", ["frequent", "closed", "maximal", "non_derivable", "generators", "rules"]
)
@pytest.mark.parametrize("threshold", [{"min_count": 9}, {"min_support": 0.045}])
def test_a_refusal_suggests_a_threshold_that_fits(family, threshold):
    db = wb.load(np.random.default_rng(0).random((200, 14)) < 0.5)
    miner = getattr(wb, family)
    size = len(miner(db, **threshold))
    assert len(miner(db, **threshold, limit=size)) == size
    with pytest.raises(wb.TooManyPatterns) as refusal:
        miner(db, **threshold, limit=size - 1)
    assert refusal.value.suggestion.keys() == threshold.keys()
    assert 0 < len(miner(db, **refusal.value.suggestion)) < size


@pytest.mark.parametrize("options", [{}, {"negations": True}, {"maximal": True}])
def test_a_refusal_suggests_a_level_that_fits(options):
    db = wb.quest(2000, n_items=50, n_patterns=20)
    with pytest.raises(wb.TooManyPatterns, match="level=") as refusal:
        wb.collective(db, 1.01, limit=100, **options)
    assert len(wb.collective(db, limit=100, **options, **refusal.value.suggestion))


def test_an_answer_too_large_to_hold_on_trust_is_found_again(monkeypatch):
    monkeypatch.setattr(collectors, "_SAFE_BYTES", 8)
    assert set(wb.closed(CHAPTER, min_count=1)) == set(naive.closed(CHAPTER, 1))


def test_an_interrupt_stops_an_endless_search():
    endless = wb.load(all_but_one(80))
    wb.frequent(endless, top=1)
    threads = threading.active_count()
    timer = threading.Timer(0.2, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        wb.frequent(endless, min_count=41, min_length=40)
    timer.join()
    assert threading.active_count() <= threads


@pytest.mark.parametrize("family", ["frequent", "closed", "maximal", "non_derivable", "collective"])
@given(naive.databases(), st.integers(1, 40))
def test_a_profile_gives_each_thresholds_size(family, baskets, limit):
    profile, miner = wb.profile(baskets, family, limit=limit), getattr(wb, family)
    for threshold, n in zip(profile.thresholds.tolist(), profile.patterns, strict=True):
        name = "level" if family == "collective" else "min_count"
        threshold = min(threshold * (1 - 1e-12), 1e9) if name == "level" else threshold
        assert len(miner(baskets, **{name: threshold})) == n <= limit
    if len(profile):
        assert len(miner(baskets, **profile.threshold_for(limit))) == profile.patterns[-1]


@pytest.mark.parametrize("support", [0.07, np.float32(0.07), Fraction(7, 100)])
def test_a_support_is_the_decimal_that_was_typed(support):
    assert list(wb.frequent([["a"]] * 7 + [["b"]] * 6 + [[]] * 87, support)) == [("a",)]


def test_a_level_is_compared_exactly_on_data_too_large_for_floats():
    baskets = [list(basket) for basket in ["XY", "XYZ", "XZ", "XZ", "Z", "Z", "Z", "Z"]] * 30_011
    assert list(wb.collective(baskets, 3)) == [("X", "Y")]
    assert not wb.collective(baskets, 3 + Fraction(1, 10**30))


def test_an_empty_result_says_what_would_work():
    baskets = [["a", "b"], ["a", "b"], ["a"], ["c"]]
    assert "commonest pair is in 2 of 4 baskets" in wb.rules(baskets, min_count=3).why_empty
    assert "min_count=3" in repr(wb.closed(baskets, min_count=4))
    assert "{a, b}, has level 3" in wb.collective(baskets, 4).why_empty
    assert "chance" in wb.collective(baskets, 2, alpha=0.05).why_empty
    assert "no baskets" in wb.frequent([], 0.5).why_empty


def test_a_filtered_or_lossy_result_does_not_expand():
    closed = wb.closed(CHAPTER, min_count=3)
    for partial in closed.head(3), wb.closed(CHAPTER, min_count=3, max_length=2):
        with pytest.raises(ValueError, match="filtered"):
            partial.expand()
    with pytest.raises(ValueError, match="lose counts"):
        wb.maximal(CHAPTER, min_count=3).expand()
    with pytest.raises(wb.TooManyPatterns):
        closed.expand(limit=18)


@pytest.mark.parametrize(
    ("miner", "arguments", "cause"),
    [
        ("frequent", {}, "needs min_support, min_count or top"),
        ("frequent", {"min_support": 3}, "use min_count"),
        ("frequent", {"min_support": 0}, "above 0"),
        ("frequent", {"min_support": "0.1"}, "finite number"),
        ("frequent", {"min_support": float("nan")}, "finite number"),
        ("collective", {"level": 10**400}, "finite number"),
        ("frequent", {"min_count": 0.5}, "whole number"),
        ("frequent", {"min_count": 1, "min_support": 0.5}, "not both"),
        ("frequent", {"top": 0}, "top must be"),
        ("frequent", {"top": 1, "max_len": 2}, "Did you mean 'max_length'"),
        ("frequent", {"top": 1, "min_length": 3, "max_length": 2}, "above max_length"),
        ("frequent", {"top": 1, "include": "a"}, "Did you mean 'A'"),
        ("frequent", {"top": 1, "include": [["A"]]}, "No item is called"),
        ("frequent", {"top": 1, "include": [wb.Not("A")]}, "negations"),
        ("frequent", {"top": 1, "include": "A", "exclude": "A"}, "both include and exclude"),
        ("frequent", {"top": 1, "threads": 0}, "threads"),
        ("maximal", {"top": 1}, "maximal needs"),
        ("non_derivable", {"top": 1, "depth": 0}, "depth"),
        ("collective", {"level": 1}, "above 1"),
        ("collective", {"level": 2, "verify": "no"}, "True or False"),
        ("collective", {"level": 2, "verify": False, "min_count": 2}, "final pass"),
        ("collective", {"level": 2, "alpha": 0}, "alpha"),
        ("rules", {"min_count": 1, "min_confidence": 80}, "share from 0 to 1"),
        ("rules", {"min_count": 1, "by": "lfit"}, "Did you mean 'lift'"),
        ("rules", {"top": 5, "by": "lift"}, "needs min_support or min_count"),
        ("profile", {"family": "closd"}, "Did you mean 'closed'"),
    ],
)
def test_a_bad_argument_names_its_cause_in_one_line(miner, arguments, cause):
    with pytest.raises(ValueError, match=cause) as error:
        getattr(wb, miner)(CHAPTER, **arguments)
    assert "\n" not in str(error.value)
