"""`compressing` against a scorer written from the definition, and against Slimmer's figures."""

from collections import Counter
from math import log2

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted_groups import noisy_groups

import workbench as wb
from workbench.patterns import Rows
from workbench.search import code_table


def cover(baskets, sets):
    """The codes that each basket takes."""
    table = sorted(sets, key=lambda s: (-len(s), -naive.count(baskets, s), s))
    covers = []
    for basket in baskets:
        uncovered, taken = set(basket), []
        for itemset in table:
            if uncovered.issuperset(itemset):
                uncovered -= set(itemset)
                taken.append(itemset)
        covers.append(taken + [(item,) for item in uncovered])
    return covers


def bits(baskets, sets):
    usage = Counter(code for codes in cover(baskets, sets) for code in codes)
    counts = Counter(item for basket in baskets for item in basket)
    return sum(
        (used + 1) * log2(usage.total() / used)
        + sum(log2(counts.total() / counts[item]) for item in code)
        for code, used in usage.items()
    )


def check(baskets, top=None):
    found = wb.compressing(wb.load(baskets, layout="baskets"), top)
    sets, columns = list(found), found.columns
    covers, total, plain = cover(baskets, sets), bits(baskets, sets), bits(baskets, [])
    used = [[code for code in codes if len(code) > 1] for codes in covers]
    assert found.summary == pytest.approx(
        {
            "bits": total,
            "bits_with_single_items": plain,
            "compression_ratio": total / plain if plain else 1,
            "baskets_covered": sum(map(bool, used)) / len(baskets),
            "entries_covered": sum(len(s) for u in used for s in u) / sum(map(len, baskets)),
        }
    )
    assert total <= plain
    assert len(sets) <= (top or len(sets))
    assert columns["count"].tolist() == [naive.count(baskets, s) for s in sets]
    assert columns["usage"].tolist() == [sum(s in codes for codes in used) for s in sets]
    saved = [bits(baskets, set(sets) - {itemset}) - total for itemset in sets]
    assert columns["bits_saved"] == pytest.approx(saved, abs=1e-5)
    assert all(np.diff([*columns["bits_saved"], 0]) <= 0)
    return found


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([None, 1, 3]))
def test_its_figures_match_the_scorer(seed, top):
    check([[0], *noisy_groups(seed, n_items=10)], top)


@settings(max_examples=30)
@given(st.lists(st.sets(st.integers(0, 5)).map(sorted), max_size=10))
def test_its_figures_match_the_scorer_on_tiny_data(baskets):
    check([[0], *baskets])


def test_sets_that_many_baskets_take_are_scored_in_several_batches():
    found = check(noisy_groups(5) * 20 + [[0, 1, 2]] * 1100)
    assert found.columns["usage"].max() > 1024


@pytest.mark.parametrize("top", [None, 4])
def test_the_table_depends_on_neither_basket_order_nor_threads_nor_pauses(top, monkeypatch):
    baskets = [basket for seed in range(4) for basket in noisy_groups(seed, n_items=20)]
    expected = wb.compressing(wb.load(baskets, layout="baskets"), top, threads=1)
    monkeypatch.setattr(code_table, "_TASK_PAIRS", 2000)
    monkeypatch.setattr(code_table, "_SLICE_WORK", 1)
    reordered = wb.load([basket[::-1] for basket in baskets[::-1]], layout="baskets")
    found = wb.compressing(reordered, top, threads=3)
    assert found.to_frame().equals(expected.to_frame())
    assert found.summary == expected.summary


MEALS = [("a", "b", "c", "d"), ("e", "f", "g"), ("h", "i")]


@pytest.fixture(scope="module")
def meals():
    random = np.random.default_rng(0)
    baskets = [
        [item for meal in MEALS if random.random() < 0.2 for item in meal]
        + [f"x{number}" for number in random.choice(30, 3, replace=False)]
        for _ in range(500)
    ]
    return wb.load(baskets, layout="baskets")


@pytest.mark.parametrize("top", [1, 2, 3])
def test_it_finds_planted_sets_whole_and_best_first(meals, top):
    assert list(wb.compressing(meals, top)) == MEALS[:top]


def test_a_top_that_the_table_never_nears_changes_nothing(meals):
    assert wb.compressing(meals, 10**6).to_frame().equals(wb.compressing(meals).to_frame())


def test_constraints_choose_rows_of_the_same_table(meals):
    found = wb.compressing(meals, 3, max_length=3, exclude="h")
    assert list(found) == [MEALS[1]]
    assert found.summary == wb.compressing(meals, 3).summary
    assert "meets the constraints" in wb.compressing(meals, 3, include="x1").why_empty


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_summary_survives_saving(meals, tmp_path, suffix):
    found = wb.compressing(meals)
    found.save(tmp_path / f"table.{suffix}")
    reread = wb.read_result(tmp_path / f"table.{suffix}")
    assert reread.summary == found.summary
    assert reread.to_frame().equals(found.to_frame())


@pytest.mark.parametrize("seed", range(5))
def test_evaluate_covers_other_baskets_with_the_same_sets(seed):
    mined, other = noisy_groups(seed), noisy_groups(seed + 1, n_items=6)
    found = wb.compressing(wb.load(mined, layout="baskets"))
    columns, sets = found.evaluate(wb.load(other, layout="baskets")).columns, list(found)
    covers = cover(other, sets)
    assert columns["usage"].tolist() == [sum(s in codes for codes in covers) for s in sets]
    saved = [bits(other, set(sets) - {itemset}) - bits(other, sets) for itemset in sets]
    assert columns["bits_saved"] == pytest.approx(saved, abs=1e-5)


@pytest.mark.parametrize("name", ["usage", "bits_saved", "min_leverage"])
def test_evaluate_drops_a_column_of_the_same_name_on_other_kinds_of_pattern(meals, name):
    for found in (wb.frequent(meals, top=3), wb.rules(meals, min_count=90)):
        rows = Rows(found.sides, found.columns | {name: np.zeros(len(found))})
        assert name not in found.from_rows(found.origin, rows).evaluate(meals).columns


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        (["a"], "only the longer sets are listed"),
        (["a", "b"], "No basket would use it"),
        (["x1", "x2"], "It does not pay"),
        (["h", "i"], "outside the top 2"),
    ],
)
def test_explain_prices_a_set_that_is_not_listed(meals, items, reason):
    assert reason in str(wb.explain(meals, items, result=wb.compressing(meals, 2)))


def test_an_answer_past_the_limit_is_refused_with_advice(meals):
    with pytest.raises(wb.TooManyPatterns, match="top=2 would stop sooner") as refusal:
        wb.compressing(meals, limit=2)
    assert len(wb.compressing(meals, limit=2, **refusal.value.suggestion)) == 2


def test_a_basket_with_billions_of_pairs_is_refused_before_they_are_counted():
    with pytest.raises(wb.TooManyPatterns, match="top=100 would stop sooner"):
        wb.compressing(wb.load([list(range(100_000))] * 2, layout="baskets"))


def test_an_empty_answer_says_why(meals):
    assert "fewer bits" in wb.compressing([["a"], ["b"]]).why_empty
    assert "no baskets" in wb.compressing(meals.take(slice(0))).why_empty


@pytest.mark.parametrize(
    ("name", "plain", "slimmer"),
    [
        ("chess.dat.gz", 688_180, 102_730),
        ("mushroom.dat.gz", 1_113_312, 209_110),
        ("groceries.csv", 278_393, 265_332),
        ("BMS-WebView-1.dat.gz", 1_184_484, 995_194),
    ],
)
def test_it_is_within_a_hundredth_of_slimmer_on_public_data(shared, name, plain, slimmer):
    summary = wb.compressing(wb.load(shared / "data" / name)).summary
    assert round(summary["bits_with_single_items"]) == plain
    assert summary["bits"] <= 1.01 * slimmer
