"""Every measure against its definition in fractions, and against SciPy or mlxtend."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product
from math import comb, inf, nan, prod

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import workbench as wb
from workbench.catalogue import Catalogue
from workbench.generate import planted, shuffle_items
from workbench.measures import CORRECTIONS, MEASURES, fisher_p, measure, rule_measure, search_space
from workbench.measures.derivation import cell_counts
from workbench.patterns import Rows
from workbench.studies.tables import measured

small_baskets = st.lists(st.lists(st.integers(0, 4), max_size=5), max_size=14).map(
    lambda baskets: [*baskets, [0, 1, 2], [3, 4]]
)


def over(top, bottom):
    return float(Fraction(top) / bottom) if bottom else inf if top > 0 else -inf if top else nan


def same(ours, theirs):
    np.testing.assert_array_equal(ours, theirs)


def close(ours, theirs):
    np.testing.assert_allclose(ours, np.asarray(theirs, float), rtol=1e-9, atol=1e-11)


@pytest.fixture(scope="module")
def db():
    return planted(400, density=(0.2, 0.7), n_items=9, n_positive=1, n_negative=1, pattern_size=3)


def defined(a, b, c, d):
    """The measures of the table [[a, b], [c, d]], written in shares as the literature has them."""
    n = a + b + c + d
    both, x, y, v = (Fraction(count, n) for count in (a, a + b, a + c, b + c))
    e = 1 - x * y - (1 - x) * (1 - y)
    return {
        "support": over(a, n),
        "antecedent_support": float(x),
        "consequent_support": float(y),
        "confidence": over(both, x),
        "lift": over(both, x * y),
        "leverage": float(both - x * y),
        "conviction": over(x * (1 - y), x - both),
        "certainty": over(both - x * y, x * (1 - y)),
        "zhangs_metric": over(both - x * y, max(both * (1 - x), x * (y - both))),
        "jaccard": over(both, x + y - both),
        "all_confidence": over(both, max(x, y)),
        "kulczynski": over(both * y + both * x, 2 * x * y),
        "cosine": np.sqrt(over(both**2, x * y)),
        "odds_ratio": over(a * d, b * c),
        "chi_squared": over(n * (both - x * y) ** 2, x * y * (1 - x) * (1 - y)),
        "strength": over((1 - v) * e, (1 - e) * v),
        "violation_rate": float(v),
        "violation_ratio": over(v, e),
        "agreement_ratio": over(1 - v, 1 - e),
    }


@given(st.lists(st.integers(0, 4) | st.integers(0, 2**29 - 1), min_size=4, max_size=4).filter(any))
def test_rule_measures_are_correctly_rounded_at_any_size(cells):
    a, b, c, d = cells
    counts = np.array([[a], [a + b], [a + c]], np.int32)
    for name, value in defined(a, b, c, d).items():
        same(rule_measure(name, a + b + c + d, *counts), [value])


@pytest.mark.parametrize(
    "name", sorted(set(MEASURES) - {"chi_squared", "expected_count", "p_value"})
)
def test_tables_in_proportion_tie_exactly(name):
    values = {rule_measure(name, 97 * k, 13 * k, 31 * k, 29 * k)[0] for k in (1, 7, 20_000_003)}
    assert len(values) == 1


def test_division_by_zero():
    same(rule_measure("conviction", 8, [4, 4], [4, 4], [6, 8]), [inf, nan])
    same(rule_measure("odds_ratio", 8, [2, 0], [2, 0], [2, 3]), [inf, nan])


def test_rule_measures_match_mlxtend(db):
    from mlxtend.frequent_patterns import apriori, association_rules

    onehot = pd.DataFrame(db.to_sparse().toarray().astype(bool))
    theirs = association_rules(apriori(onehot, 0.1), len(db), min_threshold=0)
    names = list(theirs.columns[2:])
    sides = [theirs[name] for name in ("support", "antecedent support", "consequent support")]
    counts = [(side * len(db)).round().astype(int) for side in sides]
    assert len(theirs) > 100 and len(names) >= 12
    for name in names:
        close(rule_measure(name, len(db), *counts), theirs[name])


@given(st.lists(st.integers(1, 300), min_size=4, max_size=4))
def test_rule_measures_match_scipy(cells):
    a, b, c, d = cells
    table = [[a, b], [c, d]]
    x, y = np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 1, 0], cells)
    fisher = stats.fisher_exact(table, alternative="greater")
    theirs = {
        "p_value": fisher.pvalue,
        "odds_ratio": fisher.statistic,
        "chi_squared": stats.chi2_contingency(table, correction=False).statistic,
        "correlation": stats.pearsonr(x, y).statistic,
        "cosine": x @ y / np.linalg.norm(x) / np.linalg.norm(y),
    }
    for name, value in theirs.items():
        close(rule_measure(name, sum(cells), a, a + b, a + c), [value])


def test_fisher_on_every_small_table():
    n = 9
    cases = [
        (both, left, right)
        for left, right in product(range(n + 1), repeat=2)
        for both in range(max(0, left + right - n), min(left, right) + 1)
    ]
    exact = [
        sum(comb(left, k) * comb(n - left, right - k) for k in range(both, right + 1))
        / comb(n, right)
        for both, left, right in cases
    ]
    close(fisher_p(n, *np.transpose(cases)), exact)


def test_fisher_on_large_tables_and_in_the_far_tail():
    both = np.array([9_000, 9_900, 10_000, 10_100, 13_000])
    theirs = stats.hypergeom.sf(both - 1, 10**6, 10**5, 10**5)
    np.testing.assert_allclose(fisher_p(10**6, both, 10**5, 10**5), theirs, rtol=1e-7)


@given(small_baskets, st.sets(st.integers(0, 4), min_size=1), st.sets(st.integers(0, 4)))
def test_itemset_measures_match_their_definitions(baskets, items, negated):
    n = len(baskets)
    rows = [tuple((item in basket) != (item in negated) for item in items) for basket in baskets]
    shares = [Fraction(sum(column), n) for column in zip(*rows, strict=True)]
    support = Fraction(sum(map(all, rows)), n)
    v = Fraction(sum(any(row) and not all(row) for row in rows), n)
    e = 1 - prod(shares) - prod(1 - share for share in shares)
    expected = {
        "lift": over(support, prod(shares)),
        "leverage": float(support - prod(shares)),
        "all_confidence": over(support, max(shares)),
        "jaccard": over(support, support + v),
        "violation_rate": float(v),
        "violation_ratio": over(v, e),
        "agreement_ratio": over(1 - v, 1 - e),
        "strength": over((1 - v) * e, (1 - e) * v),
    }
    itemset = [wb.Not(item) if item in negated else item for item in items]
    found = measured(wb.load(baskets), [itemset], *expected, "chi_squared").iloc[0]
    same(found[list(expected)].astype(float), list(expected.values()))

    chi_squared = 0
    for cell in product([False, True], repeat=len(items)):
        chance = n * prod(p if holds else 1 - p for p, holds in zip(shares, cell, strict=True))
        chi_squared += over((rows.count(cell) - chance) ** 2, chance)
    close(found["chi_squared"], chi_squared if len(items) > 1 else nan)


def test_brins_statistic_matches_scipy_whatever_the_basket_order(db):
    sets = [s for length in (2, 3, 5) for s in combinations(db.labels, length)]
    theirs = [stats.chi2_contingency(cell_counts(db, s), correction=False)[0] for s in sets]
    ours = measured(db, sets, "chi_squared")["chi_squared"]
    close(ours, theirs)
    same(measured(db.take(slice(None, None, -1)), sets, "chi_squared")["chi_squared"], ours)


@given(small_baskets, st.lists(st.sets(st.integers(0, 4), min_size=3), min_size=2, max_size=12))
def test_brins_statistic_of_a_set_does_not_depend_on_the_sets_beside_it(baskets, sets):
    db = wb.load(baskets)
    alone = [measured(db, [s], "chi_squared")["chi_squared"].item() for s in sets]
    same(measured(db, sets, "chi_squared")["chi_squared"], alone)


def test_long_itemsets():
    db = wb.load([list(range(3000)), []])
    found = measured(db, [range(200), range(3000)], "chi_squared", "lift", "strength")
    close(found["chi_squared"], [2.0**200 - 2, inf])
    same(found["lift"], [2.0**199, inf])
    same(found["strength"], [inf, inf])


def test_an_itemsets_p_value_is_its_weakest_item_against_the_rest(db):
    sets = [(0,), (0, 1), (0, 1, 2), (3, 4, wb.Not(5)), (0, 1, 2, 8)]
    expected = [nan] + [
        max(
            stats.hypergeom.sf(db.count(s) - 1, len(db), db.count([i]), db.count(set(s) - {i}))
            for i in s
        )
        for s in sets[1:]
    ]
    np.testing.assert_allclose(measured(db, sets, "p_value")["p_value"], expected, rtol=1e-9)


def test_pair_measures_are_nan_for_other_lengths(db):
    found = measured(db, [(0,), (0, 1), (0, 1, 2)], "correlation")["correlation"]
    same(found, [nan, *rule_measure("phi", len(db), db.count([0, 1]), *db.item_counts[:2]), nan])


@pytest.mark.parametrize("length", [2, 3])
def test_corrections_count_the_patterns_that_were_not_kept(db, length):
    found = wb.frequent(db, min_support=0.12).to_frame(["p_value", *CORRECTIONS])
    found = found[found["itemset"].map(len) == length]
    tests = comb(db.n_items, length)
    assert 3 < len(found) < tests
    p = np.concatenate([found["p_value"], np.ones(tests - len(found))])
    holm = [max((tests - (p < q).sum()) * q for q in p[p <= each]) for each in found["p_value"]]
    close(found["p_bonferroni"], np.minimum(1, tests * found["p_value"]))
    close(found["p_holm"], np.minimum(1, holm))
    close(found["p_benjamini_hochberg"], stats.false_discovery_control(p)[: len(found)])


@pytest.mark.parametrize(
    "settings",
    [{}, {"max_consequent": 2}, {"negations": True}, {"negations": True, "max_negations": 3}],
)
def test_the_search_space_is_every_rule_that_could_be_returned(settings):
    every_basket = [list(s) for length in range(5) for s in combinations("abcd", length)]
    rules = wb.rules(every_basket, min_count=1, min_confidence=0, **settings)
    lengths = [len(left) + len(right) for left, right in rules]
    assert [search_space(rules, k) for k in (2, 3, 4)] == [lengths.count(k) for k in (2, 3, 4)]


def test_the_search_space_of_pairs_is_that_of_alpha(db):
    assert search_space(wb.collective(db, level=1.2), 2) == 36
    assert search_space(wb.collective(db, level=1.2, negations=True), 2) == 72


def test_corrections_survive_a_search_space_beyond_floats():
    baskets = [list(range(400))] * 2000 + [[]] * 2000 + [list(range(400, 3000))]
    found = wb.closed(baskets, min_count=2)
    assert search_space(found, 400) > 10**400
    assert [measure(found, name).tolist() for name in CORRECTIONS] == [[0.0]] * 3


def test_alpha_reports_nothing_on_independent_items():
    related = planted(1000, density=(0.02, 0.6), n_items=40)
    assert len(wb.collective(related, level=1.001, alpha=0.05)) >= 5
    shuffled = [shuffle_items(related, seed=seed) for seed in range(100)]
    assert len(wb.collective(shuffled[0], level=1.001, max_length=2)) > 100
    assert sum(not wb.collective(db, level=1.001, alpha=0.05) for db in shuffled) >= 90


@pytest.mark.parametrize("name", [*MEASURES, *CORRECTIONS])
def test_every_measure_can_be_added_to_full_and_empty_results(db, name):
    results = [wb.rules(db, min_support=s, min_confidence=0.5) for s in (0.2, 1)]
    if name in CORRECTIONS or MEASURES[name].of_itemsets:
        results += [wb.frequent(db, min_support=s) for s in (0.2, 1)]
        results += [wb.collective(db, level=1.1, verify=False), wb.generators(db, min_support=0.2)]
    for result in results:
        values = measure(result, name)
        assert values.shape == (len(result),) and values.dtype == np.float64
        assert not len(result) or not np.isnan(values).all()


def test_a_result_without_baskets_gives_what_its_counts_allow(db):
    found = wb.frequent(db, min_support=0.1)
    origin = replace(found.origin, catalogue=Catalogue(db.labels, db.item_counts, len(db)))
    bare = wb.Itemsets.from_rows(origin, Rows(found.sides, found.columns))
    same(measure(bare, "lift"), measure(found, "lift"))
    with pytest.raises(ValueError, match="needs the baskets"):
        measure(bare, "chi_squared")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("lyft", 8, 1, 2, 2), "Did you mean 'lift'.*conviction"),
        (("lift", 8, 3, 2, 4), "impossible"),
        (("lift", 8, 0.5, 2, 4), "integers"),
        (("lift", 2**31, 1, 2, 4), "n must be"),
        (("p_holm", 8, 1, 2, 4), "whole result"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        rule_measure(*arguments)


def test_a_rule_measure_is_refused_for_itemsets(db):
    with pytest.raises(ValueError, match="only to rules.*lift"):
        measured(db, [(0, 1)], "confidence")


def test_measures_import_neither_pandas_nor_scipy_stats():
    code = (
        "import sys; from workbench.measures import fisher_p; fisher_p(8, 4, 4, 4); "
        "assert not {'pandas', 'scipy.stats'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
