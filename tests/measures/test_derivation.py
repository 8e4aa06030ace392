from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.measures.derivation import cell_counts, itemset_name
from workbench.search.query import Query
from workbench.search.summarising import surely_more_than

baskets = st.lists(st.sets(st.integers(0, 4)), max_size=12).map(lambda b: [*b, set(range(5))])
itemsets = st.lists(st.integers(0, 4), min_size=1, unique=True)


def subsets(items):
    return [set(s) for size in range(len(items) + 1) for s in combinations(items, size)]


@given(baskets, itemsets)
def test_cell_counts(baskets, items):
    cells = cell_counts(wb.load(baskets), items)
    rows = [tuple(int(item in basket) for item in items) for basket in baskets]
    for cell in product((0, 1), repeat=len(items)):
        assert cells[cell] == rows.count(cell)


def test_an_absence_flips_its_axis():
    db = wb.load([["a"], ["a"], ["a", "b"], []])
    assert cell_counts(db, ["a", wb.Not("b")]).tolist() == [[0, 1], [1, 2]]


@given(baskets, itemsets)
def test_bounds_follow_equations_6_10_and_6_11(baskets, items):
    whole = set(items)
    rules = {}
    for start in subsets(items):
        terms = [
            (-1) ** (len(whole - j) + 1) * sum(j <= basket for basket in baskets)
            for j in subsets(items)
            if start <= j < whole
        ]
        rules[tuple(sorted(start))] = "upper" if len(whole - start) % 2 else "lower", sum(terms)
    found = wb.bounds(baskets, items)
    frame = found.to_frame()
    assert {r.start: (r.bound, r.value) for r in frame.itertuples()} == rules
    assert found.upper == min(value for kind, value in rules.values() if kind == "upper")
    assert found.lower == max(value for kind, value in rules.values() if kind == "lower")
    for rule in frame.itertuples():
        terms = rule.arithmetic.replace("− ", "-").replace("+ ", "").split()
        assert sum(map(int, terms)) == rule.value


def test_printing_keeps_labels_as_text():
    found = wb.bounds([["<b>", "salt, sea"], ["<b>"], []], ["<b>", "salt, sea"])
    assert repr(found) == 'sup(<b>, "salt, sea") is in [0, 1]: non-derivable, with count 1'
    assert "<b>" not in found._repr_html_() and "&lt;b&gt;" in found._repr_html_()


def test_itemset_names():
    names = map(itemset_name, [(), ("A", wb.Not("B")), (1, 2), ("tea", "j")])
    assert list(names) == ["∅", "A¬B", "1, 2", "tea, j"]


def test_limits():
    db = wb.load([list(range(30))])
    assert wb.bounds(db, range(16)).derivable
    with pytest.raises(ValueError, match="up to 12 items"):
        wb.bounds(db, range(16)).to_frame()
    with pytest.raises(ValueError, match="limit is 24 items"):
        wb.bounds(db, range(30))
    with pytest.raises(ValueError, match="at least one item"):
        wb.bounds(db, [])


@pytest.mark.parametrize("constraints", [{}, {"min_count": 6}, {"max_length": 5}])
def test_a_sample_shows_only_sizes_that_the_answer_passes(constraints):
    held = np.random.default_rng(0).random((600, 13)) < 0.5
    db = wb.load([np.flatnonzero(row).tolist() for row in held])
    size = len(wb.non_derivable(db, **{"min_count": 1} | constraints))
    query = Query.parse("non_derivable", db, {"min_count": 1}, {}).but(
        min_count=constraints.get("min_count", 1), longest=constraints.get("max_length", 13)
    )
    assert surely_more_than(size // 4, query, np.arange(13))
    assert not surely_more_than(size, query, np.arange(13))
