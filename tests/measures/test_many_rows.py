"""The kernels that take over for many rows must give just what exact arithmetic gives for few."""

from fractions import Fraction
from itertools import combinations
from math import prod

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.counting import count_rests, merged_baskets
from workbench.counting.merged_baskets import MergedBaskets
from workbench.kernels.double_double import AGREEING, MIXED, TOGETHER, WHOLE
from workbench.measures import MEASURES, measure, quotients
from workbench.measures.quotients import quotient, ratio_to_chance
from workbench.patterns import Sets

SHARES = [WHOLE, TOGETHER, AGREEING, MIXED]


@pytest.mark.parametrize("n", [1, 8, 12, 3196, 2**31 - 1])
def test_ratios_to_chance_are_correctly_rounded(n, monkeypatch):
    rng = np.random.default_rng(n)
    count_of = np.concatenate([[0, 1, n // 2, n - 1, n], rng.integers(n + 1, size=25)])
    lengths = [*rng.integers(1, 7, 290), *rng.integers(40, 1200, 3)]
    sets = Sets.from_lists([rng.integers(length > 6, 30, length) for length in lengths])
    above, below, offset = rng.choice(count_of, (3, len(sets)))

    def every_ratio():
        plain = [((above, a), (below, b)) for a in SHARES for b in SHARES]
        difference = (-n, TOGETHER), (n, WHOLE), offset
        return [ratio_to_chance(n, count_of, sets, *form) for form in [*plain, difference]]

    compiled = every_ratio()
    monkeypatch.setattr(quotients, "_FEW_ROWS", len(sets) + 1)
    np.testing.assert_array_equal(compiled, every_ratio())


def test_quotients_of_large_products_are_correctly_rounded():
    rng = np.random.default_rng(0)
    factors = (rng.integers(1, 2**62, (5, 3000)) >> rng.integers(0, 62, (5, 3000))) + 1
    factors[0, ::2] *= -1
    factors[:, :2] = [[2**53 + 1, 2**53 + 3]] + [[1, 1]] * 4  # Halfway between two floats.
    exact = [float(Fraction(prod(row[:3]), prod(row[3:]))) for row in factors.T.tolist()]
    assert quotient(list(factors[:3]), list(factors[3:])).tolist() == exact


@settings(max_examples=30)
@given(naive.databases(n_items=5), st.integers(1, 70), st.data())
def test_counts_in_merged_baskets(baskets, repeats, data):
    baskets = [*baskets, *[list("ab")] * repeats, list("cde")]
    db = wb.load(baskets)
    signed = st.dictionaries(st.integers(0, 3), st.booleans(), min_size=1)
    drawn = data.draw(st.lists(signed, min_size=1, max_size=8))
    sets = Sets.from_lists([[~c if absent else c for c, absent in s.items()] for s in drawn])
    named = sets.to_tuples(db.labels)
    rests = [naive.count(baskets, set(s) - {item}) for s in named for item in s]
    merged = MergedBaskets(db, np.arange(4))
    assert merged.count(sets).tolist() == [naive.count(baskets, s) for s in named]
    assert merged.count_rests(sets).tolist() == rests == count_rests(db, sets).tolist()


def test_merging_baskets_changes_no_measure(monkeypatch):
    held = np.random.default_rng(0).random((700, 12)) < np.linspace(0.05, 1, 12)
    db = wb.load([np.flatnonzero(row).tolist() for row in held])
    found = wb.itemsets([s for k in (1, 2, 3, 5) for s in combinations(range(12), k)], db)
    names = [name for name, each in MEASURES.items() if each.of_itemsets]
    plain = [measure(found, name) for name in names]
    monkeypatch.setattr(merged_baskets, "_FEWEST_SETS", 1)
    assert MergedBaskets.if_worthwhile(db, found.sides["itemset"])
    np.testing.assert_array_equal([measure(found, name) for name in names], plain)
