"""What every family shares: thresholds, whole columns, and the table itself."""

import math
from fractions import Fraction
from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.mine import FAMILIES
from workbench.search.query import exact


@given(st.fractions(Fraction(1, 10**6), 1000), st.floats(1e-6, 1000), st.integers(-2, 2))
def test_a_float_is_met_by_just_the_values_that_round_to_it_or_above(value, threshold, halves):
    assert value >= exact("level", float(value))
    nearby = Fraction(threshold) + halves * Fraction(math.ulp(threshold)) / 4
    for tried in value, nearby:
        assert (tried >= exact("level", threshold)) == (float(tried) >= threshold)


@pytest.mark.parametrize(("count", "n"), [(1, 11), (5, 6), (7, 100), (2, 3), (9, 10), (5, 7)])
def test_a_value_on_a_threshold_is_kept_and_the_next_float_drops_it(count, n):
    db = wb.load([["a", "b"]] * count + [["a"]] * (n - count))
    rule, share = (("a",), ("b",)), count / n
    for threshold, is_kept in (share, True), (math.nextafter(share, 1), False):
        assert (("b",) in wb.frequent(db, threshold)) == is_kept
        assert (rule in wb.rules(db, min_count=1, min_confidence=threshold)) == is_kept


def test_a_reported_figure_works_as_a_threshold():
    db = wb.quest(300, n_items=12, n_patterns=6)
    for name, mine in [
        ("level", lambda **given: wb.collective(db, **({"level": 1.001} | given))),
        ("lift", lambda **given: wb.rules(db, min_count=5, max_length=2, by="lift", **given)),
    ]:
        values = mine().columns[name]
        for value in values[:12].tolist():
            argument = name if name == "level" else f"min_{name}"
            assert len(mine(**{argument: value})) == (values >= value).sum()


@pytest.fixture(scope="module")
def people():
    rows = list(product(["high", "low"], ["York", "Bath", "Ely"], ["cat", "dog"]))
    frame = pd.DataFrame(rows + rows[:5] * 3 + rows[9:] * 4, columns=["income", "town", "pet"])
    return wb.load(frame, layout="table")


def columns_in(pattern):
    return {item.partition("=")[0] for item in pattern}


@pytest.mark.parametrize("family", ["frequent", "closed", "maximal", "generators", "collective"])
def test_include_and_exclude_name_whole_columns(people, family):
    threshold = {"level": 1.01} if family == "collective" else {"min_count": 2}
    everything = list(getattr(wb, family)(people, **threshold))
    expected = [itemset for itemset in everything if {"income", "town"} <= columns_in(itemset)]
    for top in None, 2:
        found = getattr(wb, family)(people, **threshold, include=["income", "town"], top=top)
        assert list(found) == expected[:top] != []
    without = getattr(wb, family)(people, **threshold, exclude="pet")
    assert list(without) == [itemset for itemset in everything if "pet" not in columns_in(itemset)]


def test_the_sides_of_a_rule_name_whole_columns(people):
    everything = wb.rules(people, min_count=2, by="lift")
    found = wb.rules(people, min_count=2, by="lift", antecedent="town", consequent="income")
    sides = [{"town"}, {"income"}]
    assert list(found) == [rule for rule in everything if list(map(columns_in, rule)) == sides]
    assert len(found) == 6


def test_explain_names_the_column_that_a_pattern_lacks(people):
    found = wb.frequent(people, min_count=2, include="income")
    assert "no item of the column income" in wb.explain(found, "pet=cat").why_absent


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_is_public_and_describes_its_arguments(name):
    family = FAMILIES[name]
    assert getattr(wb, name) is family.miner
    assert [name for name, argument in family.arguments.items() if not argument.help] == []
