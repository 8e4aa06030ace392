"""`predict` and `hit_rate` against a loop over the rules."""

from collections import Counter
from fractions import Fraction

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.results.prediction import hide_one_item

CHAPTER = [list(basket) for basket in ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]]


def predicted(mined, rules, basket, top):
    scores = {}
    for left, right in rules:
        if naive.count([basket], left):
            confidence = Fraction(naive.count(mined, left + right), naive.count(mined, left))
            for item in right:
                if not isinstance(item, wb.Not) and item not in basket:
                    scores[item] = max(scores.get(item, 0), confidence)
    return sorted(scores, key=lambda i: (-scores[i], -naive.count(mined, [i]), i))[:top]


@settings(max_examples=40)
@given(
    naive.databases(5),
    st.lists(st.lists(st.sampled_from("0abcde"), unique=True), max_size=4),
    st.integers(1, 6),
    st.booleans(),
)
def test_predictions_match_a_loop_over_the_rules(mined, baskets, top, negations):
    rules = wb.rules(mined, min_count=2, min_confidence=0.4, negations=negations, max_consequent=2)
    assert rules.predict(baskets, top) == [predicted(mined, rules, b, top) for b in baskets]


def test_many_blocks_of_baskets_get_the_same_predictions():
    rules, kinds = wb.rules(CHAPTER, min_count=2), [["A"], ["C", "D"], [], ["B", "E"], ["Z"]]
    assert rules.predict(kinds * 700, 2) == [predicted(CHAPTER, rules, b, 2) for b in kinds] * 700


def test_each_suggestion_names_its_rule():
    rules, baskets = wb.rules(CHAPTER, min_count=2), [["A"], [], ["C", "D"]]
    frame, listed = rules.predict(baskets, 2, explain=True), list(rules)
    assert frame["basket"].tolist() == [0, 0, 2, 2]
    assert frame["rank"].tolist() == [1, 2, 1, 2]
    assert frame["item"].tolist() == sum(rules.predict(baskets, 2), [])
    for row in frame.itertuples():
        assert listed[row.rule] == (row.antecedent, (row.item,))
        assert set(row.antecedent) <= set(baskets[row.basket])
        assert row.confidence == rules.numbers()["confidence"][row.rule]


def test_hit_rates_match_a_loop_over_the_baskets():
    random = np.random.default_rng(0)
    baskets = [random.choice(list("abcdef"), random.integers(5)).tolist() for _ in range(120)]
    mined, held_out = baskets[:60], wb.load([*baskets[60:], ["new", "newer"]])
    rules = wb.rules(mined, min_count=3, min_confidence=0.3)
    shown, hidden = hide_one_item(held_out, seed=1)
    cases = list(zip(shown.to_lists(), held_out.decode(hidden), strict=True))
    assert [sorted([*rest, item]) for rest, item in cases] == [
        basket for basket in held_out.to_lists() if len(basket) > 1
    ]
    counts = Counter(item for basket in mined for item in set(basket))
    popular = sorted(counts, key=lambda item: (-counts[item], item))

    rate = rules.hit_rate(held_out, top=2, seed=1)
    assert rate.n_baskets == len(cases)
    assert rate.rules == np.mean([i in predicted(mined, rules, rest, 2) for rest, i in cases])
    assert rate.covered == np.mean([bool(predicted(mined, rules, rest, 2)) for rest, _ in cases])
    assert rate.popularity == np.mean(
        [item in [i for i in popular if i not in rest][:2] for rest, item in cases]
    )


def test_bad_arguments_are_named():
    rules = wb.rules(CHAPTER, min_count=2)
    with pytest.raises(ValueError, match="list of baskets"):
        rules.predict(["A", "B"])
    with pytest.raises(ValueError, match="top must be"):
        rules.predict([["A"]], top=0)
    with pytest.raises(ValueError, match="two or more items"):
        rules.hit_rate([["A"]])
