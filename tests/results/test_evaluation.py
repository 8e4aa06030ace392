"""`evaluate` against counts made by brute force."""

from math import isnan

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb

CHAPTER = [list(basket) for basket in ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]]
OTHERS = [list(basket) for basket in ["AB", "ABE", "BE", "CE", "Z"]]
MINERS = {
    "frequent": lambda db: wb.frequent(db, min_count=1),
    "generators": lambda db: wb.generators(db, min_count=1),
    "non_derivable": lambda db: wb.non_derivable(db, min_count=1),
    "collective": lambda db: wb.collective(db, level=1.01, negations=True),
    "pairs only": lambda db: wb.collective(db, level=1.01, verify=False),
}
# The other baskets lack some items, and have new ones that shift the codes of the rest.
other_databases = st.lists(st.lists(st.sampled_from("0bcdeg"), unique=True), max_size=12)


@pytest.mark.parametrize("miner", MINERS)
@settings(max_examples=25)
@given(naive.databases(5), other_databases)
def test_itemsets_get_the_counts_of_the_other_baskets(miner, baskets, others):
    found = MINERS[miner](baskets)
    again = found.evaluate(others)
    assert list(again) == list(found)
    assert again.columns["count"].tolist() == [naive.count(others, items) for items in found]
    assert set(again.to_frame()) <= {"itemset", "count", "support", "strength", "level"}


@pytest.mark.parametrize("miner", ["collective", "pairs only"])
@settings(max_examples=25)
@given(naive.databases(5), other_databases.filter(len))
def test_the_level_is_the_weakest_subset_in_the_other_baskets(miner, baskets, others):
    again = MINERS[miner](baskets).evaluate(others)
    for items, level in zip(again, again.columns["level"], strict=True):
        parts = [s for s in naive.subsets(items, 2) if miner == "collective" or len(s) == 2]
        strengths = [float(naive.strength(others, part)) for part in parts]
        assert isnan(level) if any(map(isnan, strengths)) else level == min(strengths)


@settings(max_examples=30)
@given(naive.databases(4), other_databases)
def test_rules_get_all_three_counts(baskets, others):
    found = wb.rules(baskets, min_count=1, negations=True, max_consequent=2)
    again = found.evaluate(others)
    assert list(again) == list(found)
    names = "count", "antecedent_count", "consequent_count"
    assert list(zip(*(again.columns[name] for name in names), strict=True)) == [
        tuple(naive.count(others, side) for side in (left + right, left, right))
        for left, right in found
    ]


def test_the_same_baskets_give_the_same_figures():
    found = wb.rules(CHAPTER, min_count=2, by="conviction", measures=["p_holm", "jaccard"])
    pd.testing.assert_frame_equal(found.evaluate(CHAPTER).to_frame(), found.to_frame())


def test_measures_are_worked_out_anew():
    found = wb.frequent(CHAPTER, min_count=3, min_length=2, max_length=2).with_measures("lift")
    lifts = dict(zip(found, found.evaluate(OTHERS).columns["lift"], strict=True))
    assert lifts["A", "B"] == 5 / 3
    assert np.isnan(lifts["B", "D"])


def test_an_evaluated_summary_no_longer_stands_for_the_frequent_sets():
    with pytest.raises(ValueError, match="whole summary"):
        wb.closed(CHAPTER, min_count=3).evaluate(OTHERS).expand()


def test_a_saved_result_is_evaluated_and_saved_again(tmp_path):
    wb.closed(CHAPTER, min_count=3).save(tmp_path / "old.csv")
    again = wb.read_result(tmp_path / "old.csv").evaluate(OTHERS)
    assert again.catalogue.notes == ["No basket holds 1 of the patterns' 5 items, such as {D}."]
    again.save(tmp_path / "new.csv")
    reopened = wb.read_result(tmp_path / "new.csv")
    assert "evaluated" in repr(reopened)
    pd.testing.assert_frame_equal(reopened.to_frame(), again.to_frame())


def test_side_by_side_pairs_each_figure_with_the_new_one():
    found = wb.non_derivable(CHAPTER, min_count=5)
    frame = found.evaluate(OTHERS, side_by_side=True)
    assert list(frame)[:5] == ["itemset", "count", "count_new", "support", "support_new"]
    assert frame.iloc[0].tolist() == [("B",), 6, 3, 1, 3 / 5, 0, 6]
