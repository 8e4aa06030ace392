"""Results as sets of patterns, in other orders, and with the user's own measures and patterns."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb

BASKETS = [list(basket) for basket in ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]]
baskets = st.lists(st.sets(st.sampled_from("abcde"), min_size=1), min_size=1, max_size=8)
miners = st.sampled_from(
    [
        lambda db, count: wb.closed(db, min_count=count),
        lambda db, count: wb.rules(db, min_count=count, max_consequent=2, negations=True),
    ]
)


@settings(max_examples=40)
@given(baskets, baskets, miners)
def test_difference_and_intersection_match_by_label(first, second, mine):
    ours, theirs = mine(first, 1), mine(second, 1)
    listed = set(theirs)
    assert list(ours - theirs) == [pattern for pattern in ours if pattern not in listed]
    assert list(ours & theirs) == [pattern for pattern in ours if pattern in listed]


@settings(max_examples=40)
@given(baskets, miners, st.randoms(use_true_random=False))
def test_a_union_of_overlapping_parts_is_the_whole_in_its_order(data, mine, random):
    whole = mine(data, 1)
    draws = np.array([random.random() for _ in whole])
    united = whole[draws < 0.7][::-1] | whole[draws > 0.4]
    assert united == whole
    assert list(united) == list(whole)


def test_equal_results_have_the_same_patterns_and_counts():
    found = wb.frequent(BASKETS, min_count=3)
    assert found == wb.closed(BASKETS, min_count=3).expand() == found[::-1]
    assert found != wb.frequent(BASKETS * 2, min_count=6)
    assert found != found[1:]
    assert found != wb.rules(BASKETS, min_count=3)


def test_membership_ignores_order_and_unknown_items():
    found, rules = wb.closed(BASKETS, min_count=3), wb.rules(BASKETS, min_count=3)
    assert ("E", "B", "A") in found and {"B"} in found
    assert ("A", "B") not in found and ("A", "figs") not in found
    assert (("E", "D"), ("A",)) in rules and (("A",), ("E", "D")) not in rules


def test_a_union_needs_the_same_baskets():
    with pytest.raises(ValueError, match="evaluate"):
        wb.closed(BASKETS, top=3) | wb.closed(BASKETS[1:], top=3)


@pytest.mark.parametrize("by", ["lift", "p_value", "count"])
def test_sorting_gives_the_order_of_mining_by_that_measure(by):
    expected = wb.rules(BASKETS, min_count=2, by=by)
    assert list(wb.rules(BASKETS, min_count=2, by="confidence").sort(by)) == list(expected)


def gain(n, both, left, right):
    return n * both / (left * right)


def test_an_own_measure_ranks_as_the_built_in_one_does(tmp_path):
    expected = wb.rules(BASKETS, min_count=2, by="lift", top=9)
    found = wb.rules(BASKETS, min_count=2, by=gain, top=9)
    assert list(found) == list(expected) == list(wb.rules(BASKETS, min_count=2).sort(gain))[:9]
    found.with_measures(mine=gain).save(tmp_path / "rules.csv")
    frame = wb.read_result(tmp_path / "rules.csv").to_frame()
    assert frame["gain"].tolist() == frame["mine"].tolist() == frame["lift"].tolist()


def test_an_own_measure_of_itemsets_gets_each_items_count():
    found = wb.frequent(BASKETS, min_count=2).with_measures(
        "all_confidence", mine=lambda n, count, item_counts: count / item_counts.max(axis=1)
    )
    assert found.columns["mine"].tolist() == found.columns["all_confidence"].tolist()


def test_own_patterns_are_a_result_like_any_other(tmp_path):
    found = wb.itemsets([("E", "A"), ["C"], ("A", "E"), ("C", wb.Not("A"))], BASKETS)
    assert list(found) == [("C",), ("A", "E"), (wb.Not("A"), "C")]
    assert found.columns["count"].tolist() == [4, 4, 2]
    assert (("A",), ("E",)) in wb.rules(found)
    assert wb.explain(found, ["A", "E"]).position == 1
    assert "not among" in wb.explain(found, ["A", "B"]).why_absent
    found.save(tmp_path / "own.parquet")
    assert wb.read_result(tmp_path / "own.parquet") == found


@pytest.mark.parametrize("form", ["to_frame", "to_mlxtend"])
def test_a_frame_of_itemsets_becomes_a_result_again(form):
    found = wb.frequent(BASKETS, min_count=3)
    assert wb.itemsets(getattr(found, form)(), BASKETS) == found


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda found: found["count"], r"to_frame\(\)\['count'\]"),
        (lambda found: found[["A", "B"]], "position, slice or boolean mask"),
        (lambda found: found.with_measures(gain), "mine=f"),
        (lambda found: found.with_measures(mine=gain), r"f\(n, count, item_counts\)"),
        (lambda found: found.with_measures(mine=lambda n, count, items: 1), "for each pattern"),
        (lambda found: found.with_measures(lift=gain), "another name"),
        (lambda found: found - [("A",)], "wb.itemsets"),
        (lambda found: found.columns["count"].sort(), "read-only"),
        (lambda found: found.sets.items.sort(), "read-only"),
    ],
)
def test_a_mistake_says_what_to_pass(mistake, advice):
    with pytest.raises(ValueError, match=advice):
        mistake(wb.closed(BASKETS, min_count=3))


def test_editing_a_frame_leaves_the_result_as_it_was():
    found = wb.rules(BASKETS, min_count=3, by="lift")
    frame, before = found.to_frame(), found.to_frame().copy()
    frame.loc[0, ["count", "lift"]] = 0
    assert found.to_frame().equals(before)
