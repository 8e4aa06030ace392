"""The scores of a list of patterns, against their definitions."""

from math import isnan

import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.generate import planted, shuffle_baskets
from workbench.scoring import impurity, is_impure, recovery, redundancy, survival

lists = st.lists(st.frozensets(st.integers(0, 6), min_size=1), min_size=1, max_size=8)
similarities = st.sampled_from([0.2, 0.5, 2 / 3, 1])


def jaccard(a, b):
    return len(a & b) / len(a | b)


def test_impure_itemsets():
    db = wb.corrupt([["a", "b"], ["a", "b"]], 1, n_corrupt=1)
    found = wb.frequent(db, min_count=1, min_length=2)
    assert is_impure(found).tolist() == ["corrupt-0" in itemset for itemset in found]
    assert impurity(found) == impurity(wb.rules(db, min_count=1)) == 3 / 4
    assert impurity(wb.itemsets([("a", wb.Not("corrupt-0"))], db)) == 1
    assert isnan(impurity(found.head(0)))


@given(lists, lists, similarities)
def test_recovery(found, truth, similarity):
    hits = [any(jaccard(pattern, other) >= similarity for other in found) for pattern in truth]
    assert recovery(found, truth, similarity) == sum(hits) / len(truth)


@given(lists, similarities)
def test_redundancy(found, similarity):
    repeats = [
        any(jaccard(itemset, other) >= similarity for other in found[:position])
        for position, itemset in enumerate(found)
    ]
    assert redundancy(found, similarity) == sum(repeats) / len(found)


def test_a_rule_and_its_reverse_are_one_set():
    rules = wb.rules([["a", "b"]], min_count=1)
    assert (len(rules), redundancy(rules), recovery(rules, [("b", "a")])) == (2, 0, 1)


def test_planted_patterns_survive_in_new_baskets_and_others_do_not():
    first, second = (planted(2000, n_negative=0, pattern_size=(2, 3), seed=s) for s in (0, 1))
    strangers = [(40 + offset, 50 + offset) for offset in range(5)]
    found = wb.itemsets([*first.patterns, *strangers], first)
    assert survival(found, second) == survival(found, second, within=None) == 0.5
    assert survival(found, shuffle_baskets(second)) == 0


def test_wrong_arguments_say_what_to_pass():
    with pytest.raises(ValueError, match="wb.corrupt"):
        impurity(wb.frequent([["a"]], top=1))
    with pytest.raises(ValueError, match="wb.itemsets"):
        impurity([("a",)])
    with pytest.raises(ValueError, match="similarity must"):
        redundancy([], similarity=0)
