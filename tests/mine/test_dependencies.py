"""`dependencies` and `compare` against brute force in exact arithmetic."""

from fractions import Fraction
from functools import cache
from math import comb, log

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench import Not


@cache
def fisher(n, both, left, right):
    tail = range(both, min(left, right) + 1)
    return Fraction(sum(comb(left, k) * comb(n - left, right - k) for k in tail), comb(n, right))


def non_redundant(baskets, consequent, items):
    """The p of each positive rule that beats every part of its antecedent."""
    n, right, found, least = len(baskets), naive.count(baskets, [consequent]), {}, {}
    for left_side in naive.subsets([i for i in items if consequent not in (i, Not(i))]):
        both, left = (naive.count(baskets, s) for s in ((*left_side, consequent), left_side))
        p = fisher(n, both, left, right)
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


@settings(max_examples=80)
@given(naive.databases(), st.booleans(), st.sampled_from([1, 3, 10, None]))
def test_dependencies_match_brute_force(baskets, negations, top):
    found = wb.dependencies(baskets, top=top, negations=negations)
    assert_listed(found, all_dependencies(baskets, negations), top)
    names = "count", "antecedent_count", "consequent_count"
    assert list(zip(*(found.columns[name] for name in names), strict=True)) == [
        tuple(naive.count(baskets, side) for side in (left + right, left, right))
        for left, right in found
    ]


@pytest.mark.parametrize(("seed", "n_baskets"), [(0, 60), (1, 150), (2, 700)])
def test_long_rules_are_found_with_any_top_and_threads(seed, n_baskets):
    baskets = planted(seed, n_baskets, 7)
    expected = all_dependencies(baskets, negations=True)
    assert max(len(left) for left, _ in expected) >= 5
    for top, threads in (1, 1), (7, 3), (40, 2), (None, 1):
        assert_listed(wb.dependencies(baskets, top, negations=True, threads=threads), expected, top)


@settings(max_examples=80)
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
