"""Aggarwal and Yu's tables, examples and theorems, and the answers to their open questions."""

from fractions import Fraction
from itertools import combinations
from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from notebook_cells import code_cells

import workbench as wb
from workbench.measures.derivation import cell_counts
from workbench.scoring import impurity
from workbench.studies import conjecture, examples, paper
from workbench.studies.examples import from_letters
from workbench.studies.final_pass import exact, with_and_without
from workbench.studies.tables import measured, measured_rules
from workbench.studies.verdicts import agrees

five_items = st.lists(st.sets(st.sampled_from("abcde")), max_size=10).map(
    lambda baskets: wb.load([*baskets, set("abcde")])
)


def test_table_2():
    rules = wb.rules(from_letters(examples.TABLE_1), min_count=1, min_confidence=0).to_frame()
    found = {(r.antecedent, r.consequent): (r.support, r.confidence) for r in rules.itertuples()}
    assert found[("X",), ("Y",)] == (0.25, 0.5)
    assert found[("X",), ("Z",)] == (0.375, 0.75)


def test_table_3():
    db = examples.basketball()
    sets = [("basketball", "cereal"), ("basketball", wb.Not("cereal"))]
    assert [exact(db, itemset) for itemset in sets] == [Fraction(81, 121), Fraction(121, 81)]
    table = measured(db, sets, "strength")
    assert table["support"].tolist() == [0.4, 0.2]
    assert table["strength"].round(2).tolist() == [0.67, 1.49]
    assert list(wb.collective(db, level=1.49, negations=True)) == sets[1:]


def test_table_4():
    db = from_letters(examples.TABLE_1)
    table = measured(db, ["XY", "XZ", "YZ"], "correlation", "strength")
    assert table["support"].tolist() == [0.25, 0.375, 0.125]
    assert table["correlation"].round(3).tolist() == [0.577, -0.378, -0.655]
    assert table["strength"].tolist() == [3, 3 / 5, 11 / 35]
    assert [wb.strength(db, list(pair)) for pair in ("XY", "XZ", "YZ")] == [3, 3 / 5, 11 / 35]


def test_the_misleading_rule_passes_the_papers_thresholds():
    db = examples.basketball()
    rules = wb.rules(db, min_support=0.4, min_confidence=0.6, negations=True)
    assert list(rules) == [(("basketball",), ("cereal",))]
    both = [("basketball", "cereal"), ("basketball", wb.Not("cereal"))]
    table = measured_rules(db, both, "confidence", "interest", "implication_strength")
    assert table.iloc[:, 1:].to_numpy().tolist() == [[2 / 3, 8 / 9, 3 / 4], [1 / 3, 4 / 3, 9 / 8]]


def test_interest_misses_a_perfect_correlation():
    row = measured(examples.always_together(90), ["PQ"], "interest", "strength").iloc[0]
    assert (round(row["interest"], 2), row["strength"]) == (1.11, inf)


@pytest.mark.parametrize(("both", "strength"), [(0, 0), (25, 1), (50, inf)])
def test_the_scale_of_strength(both, strength):
    assert wb.strength(examples.two_items(("a", "b"), 100, 50, 50, both), ["a", "b"]) == strength


def test_strength_is_the_agreement_ratio_over_the_violation_ratio():
    row = measured(from_letters(examples.TABLE_1), ["XY"], "violation_rate", *conjecture.RATIOS)
    assert row.iloc[0, 3:].tolist() == [0.25, 1.5, 0.5, 3]


def test_closure_keeps_unrelated_pairs_apart():
    db = examples.unrelated_pairs()
    assert wb.strength(db, ["milk", "beer"]) == 1
    assert wb.strength(db, db.labels) > 2
    assert set(wb.collective(db, level=2)) == {("beer", "diaper"), ("bread", "milk")}


def test_support_is_an_optional_constraint():
    db = from_letters("AB AB AB CD E E")
    assert set(wb.collective(db, level=2)) == {("A", "B"), ("C", "D")}
    assert set(wb.collective(db, level=2, min_count=2)) == {("A", "B")}


@given(five_items, st.sets(st.sampled_from("abcde"), min_size=2))
def test_theorem_1(db, items):
    np.testing.assert_equal(wb.strength(db, items), wb.strength(db, list(map(wb.Not, items))))


@pytest.mark.parametrize("statement", ["Theorem 2", "Theorem 3", "Conjecture"])
def test_what_holds_for_three_items(statement):
    trials = conjecture.random_trials(3, 1500, 12, seed=0).set_index("statement").loc[statement]
    assert trials["applies"] > 300 and trials["fails"] == 0


@given(five_items)
def test_a_triple_has_half_the_violations_of_its_pairs(db):
    rates = measured(db, ["abc", "ab", "ac", "bc"], "violation_rate")["violation_rate"]
    assert rates[0] == pytest.approx(rates[1:].sum() / 2)


@given(five_items)
def test_the_steps_in_the_proof_of_theorem_2(db):
    p, q, r = (Fraction(db.count([item]), len(db)) for item in "abc")
    expected = 1 - p - q - r + p * q + p * r + q * r
    cells = cell_counts(db, list("abc"))
    all_agree = Fraction(int(cells[0, 0, 0] + cells[1, 1, 1]), len(db))
    ratios = measured(db, ["abc", "ab", "ac", "bc"], "agreement_ratio")["agreement_ratio"]
    assert ratios[0] == float(all_agree / expected)
    alpha = ratios[1:].min()
    assert all_agree >= (alpha - 1) / 2 + alpha * expected - 1e-12


def test_the_conjecture_fails_for_four_items():
    db = from_letters(examples.FAILS_FOR_FOUR)
    assert min(exact(db, pair) for pair in combinations("abcd", 2)) == Fraction(50, 41)
    assert exact(db, "abcd") == Fraction(1481, 1274)
    assert with_and_without(db, [1.2]).iloc[0].tolist() == [1.2, 10, 11, 1]


def test_both_theorems_fail_for_four_items():
    worst = conjecture.weakest_by_length(from_letters(examples.THEOREMS_FAIL_FOR_FOUR))
    assert worst["least agreement ratio"][[0, 2]].tolist() == [45 / 41, 729 / 881]
    assert worst["greatest violation ratio"][[0, 2]].tolist() == [9 / 10, 729 / 710]


def test_the_conjecture_and_both_theorems_fail_for_five_items():
    worst = conjecture.weakest_by_length(from_letters(examples.FAILS_FOR_FIVE))
    assert worst["least strength"].tolist() == [3 / 2, 2, 7 / 4, 0]
    pairs, whole = worst.iloc[0], worst.iloc[-1]
    assert whole["least agreement ratio"] < 1 < pairs["least agreement ratio"]
    assert pairs["greatest violation ratio"] < 1 < whole["greatest violation ratio"]


@pytest.fixture(scope="module")
def figure_1():
    """The functions on the page of notebook 03."""
    names = {"wb": wb, "combinations": combinations}
    exec(next(cell.source for cell in code_cells("03") if "def join" in cell.source), names)
    return names["one_pass"], names["final_pass"]


@given(five_items, st.sampled_from([1.1, 1.5, 2]))
def test_figure_1_gives_what_the_miner_gives(figure_1, db, level):
    one_pass, final_pass = figure_1
    reported = one_pass(db, level)
    assert set(reported) == set(wb.collective(db, level=level, verify=False))
    assert set(final_pass(db, level, reported)) == set(wb.collective(db, level=level))


@given(five_items)
def test_the_chapters_bounds_bound_the_strength(db):
    for row in conjecture.settle(db, 1.1).itertuples():
        assert row.low <= row.strength == wb.strength(db, row.itemset) <= row.high
        assert len(row.itemset) % 2 == 0 or row.low == row.high
        passes = {"even: accepted": True, "even: rejected": False}.get(row.verdict, nan)
        assert passes != (row.strength < 1.1)


def test_bounds_reject_the_counter_example_without_counting_it():
    settled = conjecture.settle(from_letters(examples.FAILS_FOR_FOUR), 1.2).set_index("verdict")
    assert settled.loc["even: rejected", "itemset"] == tuple("abcd")


def test_figures_2_and_3_in_small():
    clean = wb.quest(30_000)
    noisy = [wb.corrupt(clean, corruption) for corruption in (0, 0.2, 0.5)]
    none, some, most = (impurity(wb.frequent(db, top=2000, min_length=2)) for db in noisy)
    assert 0 == none < some < most
    assert impurity(wb.collective(noisy[-1], top=2000)) == 0


def test_the_closest_reading_gives_the_two_numbers_of_figure_3():
    clean = wb.quest(noise_mode="keep", noise_variance=0.01)
    for corruption, reported in paper.IMPURITY.items():
        found = wb.frequent(wb.corrupt(clean, corruption), top=paper.TOP, min_length=2)
        assert agrees(impurity(found), reported)


def test_table_5_in_small():
    counts = with_and_without(wb.corrupt(wb.quest(20_000)), [1.3, 1.19])
    assert counts["with final pass"].min() > 1000
    assert (counts["removed"] / counts["without"]).between(0, 0.001).all()
