from fractions import Fraction
from math import inf

import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb

shares = st.sampled_from([0, 0, Fraction(1, 2), Fraction(2, 3), Fraction(3, 4), 1])


def rows(rules):
    names = "count", "antecedent_count", "consequent_count"
    counts = zip(*(rules.columns[name].tolist() for name in names), strict=True)
    return list(zip(rules, counts, strict=True))


def in_order(rules, by="count"):
    def key(rule):
        sides, (both, left, right) = rule
        score = {"count": both, "confidence": Fraction(both, left)}
        score["lift"] = Fraction(both, left * right)
        return -score[by], -both, len(sides[0] + sides[1]), *map(naive.labels_key, sides)

    return sorted(rules.items(), key=key)


@pytest.mark.parametrize("max_negations", [0, 1, 2])
@settings(max_examples=250)
@given(naive.databases(5, 10), st.integers(1, 3), shares, st.integers(1, 4), st.data())
def test_rules_match_the_definition(
    max_negations, baskets, min_count, min_confidence, max_consequent, data
):
    items = naive.items_of(baskets)
    literals = items + list(naive.mirror(items)) * bool(max_negations)
    side = st.lists(st.sampled_from(literals), min_size=1, max_size=3) if items else st.none()
    drawn = {
        "antecedent": side,
        "consequent": side,
        "min_lift": st.sampled_from([1, Fraction(3, 2)]),
        "min_improvement": st.sampled_from([0, Fraction(1, 6)]),
        "top": st.integers(1, 20),
        "by": st.sampled_from(["confidence", "lift"]),
    }
    options = {k: data.draw(v) for k, v in drawn.items() if data.draw(st.integers(0, 3)) == 0}
    constraints = naive.constraints(data, baskets, bool(max_negations))

    def is_wanted(sides, counts):
        lift = Fraction(counts[0] * len(baskets), counts[1] * counts[2])
        gain = naive.improvement(baskets, *sides) if "min_improvement" in options else inf
        allowed = [options.get(name) or literals for name in ("antecedent", "consequent")]
        return (
            all(set(side) <= set(items) for side, items in zip(sides, allowed, strict=True))
            and lift >= options.get("min_lift", 0)
            and gain > 0
            and gain >= options.get("min_improvement", 0)
        )

    itemsets = [
        signed
        for itemset in naive.subsets(items, 2)
        for signed in naive.signings(itemset)
        if naive.n_absent(signed) <= min(max_negations, len(signed) - 1)
        and naive.admits(signed, **constraints)
        and naive.count(baskets, signed) >= min_count
    ]
    expected = naive.rules(baskets, itemsets, min_confidence, max_consequent)
    expected = {sides: counts for sides, counts in expected.items() if is_wanted(sides, counts)}
    found = wb.rules(
        baskets,
        min_count=min_count,
        min_confidence=min_confidence,
        max_consequent=max_consequent,
        negations=bool(max_negations),
        max_negations=max_negations or 1,
        **options,
        **constraints,
    )
    assert rows(found) == in_order(expected, options.get("by", "count"))[: options.get("top")]
    assert bool(found.why_empty) == (not expected)


@pytest.mark.parametrize(
    "mine",
    [
        lambda db: wb.frequent(db, min_count=2),
        lambda db: wb.frequent(db, top=20),
        lambda db: wb.closed(db, min_count=1),
        lambda db: wb.maximal(db, min_count=1),
        lambda db: wb.non_derivable(db, min_count=2),
        lambda db: wb.collective(db, level=1.01),
        lambda db: wb.collective(db, level=1.01, verify=False),
    ],
)
@given(naive.databases(7), shares, st.integers(1, 3))
def test_rules_from_a_result_count_the_missing_subsets(mine, baskets, confidence, max_consequent):
    itemsets = mine(baskets)
    found = wb.rules(itemsets, min_confidence=confidence, max_consequent=max_consequent)
    assert rows(found) == in_order(naive.rules(baskets, itemsets, confidence, max_consequent))


def test_a_reloaded_result_gives_rules_if_it_is_lossless_or_given_its_data(tmp_path):
    baskets = [list(basket) for basket in ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]]
    closed, maximal = wb.closed(baskets, min_count=3), wb.maximal(baskets, min_count=3)
    closed.save(tmp_path / "closed.parquet")
    assert rows(wb.rules(wb.read_result(tmp_path / "closed.parquet"))) == rows(wb.rules(closed))
    maximal.save(tmp_path / "maximal.parquet")
    reloaded = wb.read_result(tmp_path / "maximal.parquet")
    assert rows(wb.rules(reloaded, data=baskets)) == rows(wb.rules(maximal))
    with pytest.raises(ValueError, match="data="):
        wb.rules(reloaded)
    with pytest.raises(ValueError, match="not the data"):
        wb.rules(reloaded, data=baskets[1:])


def test_three_quarters_meets_its_threshold_and_certainty_has_infinite_conviction():
    baskets = [["a", "b"]] * 3 + [["a"], []]
    found = wb.rules(baskets, min_count=1, min_confidence=0.75, measures="conviction").to_frame()
    assert found["confidence"].tolist() == [0.75, 1]
    assert found["conviction"].tolist() == [1.6, inf]
    assert len(wb.rules(baskets, min_count=1, min_confidence=0.7500000000000001)) == 1


def test_top_needs_no_threshold_among_ties():
    found = wb.rules([list(range(1000))], top=3)
    assert list(found) == [((0,), (1,)), ((0,), (2,)), ((0,), (3,))]
