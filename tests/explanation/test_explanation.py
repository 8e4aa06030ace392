from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench import Not

CHAPTER = [list(basket) for basket in ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]]
FOUR = [list(basket) for basket in ["d", "d", "c", "c", "b", "b", "bcd", "bcd", "abcd"]]


@pytest.fixture
def shop():
    lines = [("007", "tea"), ("007", "jam"), ("b", "tea"), ("c", "jam"), ("d", "egg")]
    lines += [("e", "tea"), ("e", "jam")]
    return wb.load(pd.DataFrame(lines, columns=["order", "item"]), basket="order", item="item")


def test_an_itemset(shop):
    found = wb.explain(shop, ["tea", "jam"])
    assert (found.baskets, found.counter_examples) == (["007", "e"], ["b", "c"])
    assert found.strength == wb.strength(shop, ["tea", "jam"])
    assert found.to_frame().to_dict("list") == {
        "holds": ["jam, tea", "jam, ¬tea", "¬jam, tea", "¬jam, ¬tea"],
        "baskets": [2, 1, 1, 1],
        "expected": pytest.approx([1.8, 1.2, 1.2, 0.8]),
    }
    assert "v = 2 / 5 = 0.4" in repr(found)
    assert "E = 1 − 0.6 × 0.6 − 0.4 × 0.4 = 0.48" in found._repr_html_()


def test_a_rule(shop):
    found = wb.explain(shop, "tea", Not("jam"))
    assert (found.baskets, found.counter_examples) == (["b"], ["007", "e"])
    assert found.to_frame()["baskets"].tolist() == [1, 2, 1, 1]
    assert "confidence is 0.3333" in repr(found)


def test_a_long_itemset_is_pooled():
    baskets = [list(range(40)), [0, 1], []]
    found = wb.explain(baskets, range(40), result=wb.non_derivable(baskets, min_count=1))
    table = found.to_frame().set_index("holds")
    assert table["baskets"][["40 of the 40 items", "2 of the 40 items"]].tolist() == [1, 1]
    assert table["expected"].sum() == pytest.approx(3)
    assert "derivable" in found.why_absent


@pytest.mark.parametrize(
    ("miner", "options", "pattern", "reason"),
    [
        (
            wb.frequent,
            {"min_support": 0.5},
            ["CD"],
            "too rare: its count is 2, and the threshold is 3",
        ),
        (
            wb.closed,
            {"min_count": 3},
            ["AB"],
            "not closed: every basket that holds it also holds E",
        ),
        (wb.maximal, {"min_count": 3}, ["BC"], "with E added it is still frequent, with count 3"),
        (wb.generators, {"min_count": 3}, ["AE"], "its subset {A} has the same count"),
        (wb.non_derivable, {"min_count": 3}, ["AB"], "fix its own at 4"),
        (wb.frequent, {"top": 2}, ["A"], "outside the top 2"),
        (wb.frequent, {"min_count": 1, "max_length": 1}, ["AB"], "longer than max_length=1"),
        (wb.frequent, {"min_count": 1, "include": ["C"]}, ["AB"], "lacks {C}"),
        (wb.frequent, {"min_count": 1, "exclude": ["A"]}, ["AB"], "holds {A}"),
        (wb.collective, {"level": 1.1}, ["ACE"], "its subset {A, C}"),
        (wb.collective, {"level": 1.1, "alpha": 0.05}, ["AE"], "could be chance"),
        (wb.rules, {"min_count": 1, "min_confidence": 0.9}, ["E", "A"], "confidence is 0.8,"),
        (wb.rules, {"min_count": 1, "min_improvement": 0}, ["AD", "E"], "{A} ⇒ {E} has 1"),
        (wb.rules, {"min_count": 1, "consequent": ["B"]}, ["A", "E"], "consequent= does not"),
    ],
)
def test_reasons_for_absence(miner, options, pattern, reason):
    assert reason in wb.explain(miner(CHAPTER, **options), *map(list, pattern)).why_absent


def test_a_set_whose_pairs_are_all_strong():
    assert (
        "its strength is 1.16248"
        in wb.explain(wb.collective(FOUR, level=1.2), list("abcd")).why_absent
    )
    assert wb.explain(wb.collective(FOUR, level=1.2, verify=False), list("abcd")).why_absent is None


def test_a_mirror_image_is_found():
    found = wb.collective(CHAPTER, level=1.1, negations=True)
    assert list(found)[wb.explain(found, [Not("A"), "C"]).position] == ("A", Not("C"))


def test_a_selection_says_so():
    assert "selected" in wb.explain(wb.frequent(CHAPTER, min_count=3).head(1), "A").why_absent


@settings(max_examples=20)
@given(st.lists(st.sets(st.sampled_from("abcd")), max_size=9))
def test_every_absent_pattern_breaks_a_definition(baskets):
    db = wb.load([*map(list, baskets), list("abcd")])
    itemsets = [s for size in range(1, 5) for s in combinations("abcd", size)]
    miners = (wb.frequent, wb.closed, wb.maximal, wb.generators, wb.non_derivable)
    results = [miner(db, min_count=2) for miner in miners]
    results += [wb.collective(db, level=1.5), wb.collective(db, level=1.2, maximal=True)]
    questions = [
        (found, (itemset,), itemset in list(found)) for found in results for itemset in itemsets
    ]
    rules = wb.rules(db, min_count=1, min_confidence=0.5, min_lift=1, min_improvement=0.1)
    sides = [(s, (item,)) for s in itemsets for item in "abcd" if item not in s]
    questions += [(rules, rule, rule in list(rules)) for rule in sides]
    for found, pattern, is_listed in questions:
        why = wb.explain(found, *pattern).why_absent
        assert (why is None) == is_listed
        assert is_listed or not why.startswith("It meets every")


def test_mistakes(shop, tmp_path):
    wb.closed(shop, min_count=1).save(tmp_path / "found.csv")
    reloaded = wb.read_result(tmp_path / "found.csv")
    assert wb.explain(shop, "tea", result=reloaded).position == 1
    for call, message in [
        (lambda: wb.explain(reloaded, "tea"), "result=found"),
        (lambda: wb.explain(CHAPTER, "A", result=reloaded), "other baskets"),
        (lambda: wb.explain(shop, "tea", "jam", result=reloaded), "holds itemsets"),
        (lambda: wb.explain(shop, "tea", "tea"), "only once"),
        (lambda: wb.explain(shop, []), "at least one item"),
        (lambda: wb.explain(shop, "teas"), "Did you mean 'tea'"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
