"""Every itemset miner against its definition."""

from fractions import Fraction
from math import inf

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb

BY_SUPPORT = ["frequent", "closed", "maximal", "non_derivable", "generators"]
tops = st.none() | st.integers(1, 25)


def rows(result, column="count"):
    return list(zip(result, result.columns[column].tolist(), strict=True))


@pytest.mark.parametrize("family", BY_SUPPORT)
@settings(max_examples=250)
@given(naive.databases(), st.integers(1, 5), tops, st.integers(1, 3), st.data())
def test_matches_the_definition(family, baskets, min_count, top, threads, data):
    constraints = naive.constraints(data, baskets)
    expected = getattr(naive, family)(baskets, min_count)
    listed = [s for s in naive.in_order(expected) if naive.admits(s, **constraints)][:top]
    threshold = {} if top and min_count == 1 and family != "maximal" else {"min_count": min_count}
    found = getattr(wb, family)(baskets, top=top, threads=threads, **threshold, **constraints)
    assert len(found) == len(listed)
    assert list(found.head(2)) == listed[:2]
    assert rows(found) == [(s, expected[s]) for s in listed]
    assert bool(found.why_empty) == (not listed)


@given(naive.databases(), st.integers(1, 3), st.none() | st.integers(1, 4))
def test_bounds_follow_the_rules_of_the_given_depth(baskets, min_count, depth):
    counts = naive.frequent(baskets, min_count) | {(): len(baskets)}
    found = wb.non_derivable(baskets, min_count=min_count, depth=depth)
    assert set(found) == set(naive.non_derivable(baskets, min_count, depth or inf))
    for itemset, lower, upper in found.to_frame()[["itemset", "lower", "upper"]].to_numpy():
        assert (lower, upper) == naive.bounds(counts, itemset, depth or inf)


@given(naive.databases(), st.integers(1, 3))
def test_a_generator_names_its_closure(baskets, min_count):
    frame = wb.generators(baskets, min_count=min_count).to_frame()
    for itemset, closure in zip(frame["itemset"], frame["closure"], strict=True):
        holders = [set(basket) for basket in baskets if set(itemset) <= set(basket)]
        assert closure == tuple(sorted(set.intersection(*holders)))
    assert set(frame["closure"]) == set(naive.closed(baskets, min_count))


@pytest.mark.parametrize(
    ("family", "options"),
    [("closed", {}), *(("non_derivable", {"depth": depth}) for depth in (None, 1, 2, 3))],
)
@given(naive.databases(7), st.integers(1, 4))
def test_summaries_lose_nothing(family, options, baskets, min_count):
    expected = naive.frequent(baskets, min_count)
    summary = getattr(wb, family)(baskets, min_count=min_count, **options)
    assert rows(summary.expand()) == [(s, expected[s]) for s in naive.in_order(expected)]
    for itemset in naive.subsets(naive.items_of(baskets))[::-3]:
        assert summary.count(itemset) == expected.get(itemset)


@pytest.mark.parametrize("negations", [False, True])
@pytest.mark.parametrize("maximal", [False, True])
@settings(max_examples=200)
@given(naive.databases(5), st.booleans(), tops, st.data())
def test_collective_matches_the_definition(negations, maximal, baskets, verify, top, data):
    baskets = [basket + ["f"] * ("a" in basket) for basket in baskets]
    reached = set(naive.collective(baskets, None, verify, negations).values()) - {inf}
    levels = [Fraction("1.01"), *sorted(reached), *([None] if top and not maximal else [])]
    options = {
        "level": data.draw(st.sampled_from(levels[:1]) | st.sampled_from(levels)),
        "verify": verify,
        "negations": negations,
        "alpha": data.draw(st.sampled_from([None, None, None, 1])),
    }
    min_count = data.draw(st.none() | st.integers(1, 4)) if verify else None
    constraints = naive.constraints(data, baskets, negations)
    expected = naive.collective(baskets, **options)

    def is_listed(itemset):
        images = [itemset, naive.mirror(itemset)][: 1 + negations]
        is_common = max(naive.count(baskets, image) for image in images) >= (min_count or 0)
        is_admitted = any(naive.admits(image, **constraints) for image in images)
        return is_common and is_admitted and naive.is_listed_image(itemset)

    order = naive.in_order(naive.largest(expected) if maximal else expected)
    listed = list(filter(is_listed, order))[:top]
    found = wb.collective(
        baskets, top=top, maximal=maximal, min_count=min_count, **options, **constraints
    )
    assert len(found) == len(listed)
    assert rows(found, "level") == [(s, float(expected[s])) for s in listed]
    assert bool(found.why_empty) == (not listed)
    if verify:
        assert rows(found) == [(s, naive.count(baskets, s)) for s in listed]
        strengths = [float(naive.strength(baskets, s)) for s in listed]
        assert found.columns["strength"].tolist() == pytest.approx(strengths, rel=1e-13)
    else:
        assert list(found.to_frame()) == ["itemset", "level"]


def counts_by_transform(matrix):
    """The count of every subset of the columns, indexed by its bit mask."""
    n_items = matrix.shape[1]
    counts = np.bincount(matrix @ (1 << np.arange(n_items)), minlength=1 << n_items)
    for item in range(n_items):
        halves = counts.reshape(-1, 2, 1 << item)
        halves[:, 0] += halves[:, 1]
    return counts


@pytest.mark.parametrize("seed", range(12))
def test_wide_tables_and_merged_rows_agree_with_a_full_transform(seed):
    """Thousands of baskets reach the vector, merging and row-list paths, as few do not."""
    random, n_items = np.random.default_rng(seed), 15
    density = random.uniform(0, [0.15, 0.6, 1][seed % 3], n_items)
    matrix = random.random((int(random.choice([600, 5000, 40_000])), n_items)) < density
    matrix[:, 3] |= matrix[:, 9]
    db, min_count = wb.load([np.flatnonzero(row).tolist() for row in matrix]), 1 + seed
    counts, masks = counts_by_transform(matrix), np.arange(1 << n_items)
    larger = [np.where(masks >> item & 1, 0, counts[masks | 1 << item]) for item in range(n_items)]
    is_frequent, next_count = (counts >= min_count) & (masks > 0), np.max(larger, axis=0)
    for miner, kept in [
        (wb.frequent, is_frequent),
        (wb.closed, is_frequent & (next_count < counts)),
        (wb.maximal, is_frequent & (next_count < min_count)),
        (lambda *args, **given: wb.non_derivable(*args, **given).expand(), is_frequent),
    ]:
        found = rows(miner(db, min_count=min_count))
        as_masks = sorted((sum(1 << item for item in itemset), n) for itemset, n in found)
        assert as_masks == list(zip(masks[kept], counts[kept], strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_many_sparse_items_agree_with_counting_each_basket(seed):
    random = np.random.default_rng(seed)
    baskets = [sorted(set(random.zipf(1.25, 7) % 3000)) for _ in range(4000)]
    baskets = [[int(item) for item in basket] for basket in baskets]
    counts = {}
    for basket in baskets:
        for itemset in naive.subsets(basket):
            counts[itemset] = counts.get(itemset, 0) + 1
    counts = {itemset: n for itemset, n in counts.items() if n >= 2}
    next_count = dict.fromkeys(counts, 0)
    for itemset, n in counts.items():
        for subset in naive.subsets(itemset, len(itemset) - 1)[:-1]:
            next_count[subset] = max(next_count.get(subset, 0), n)
    closed = {itemset: n for itemset, n in counts.items() if next_count[itemset] < n}
    for miner, expected in [
        (wb.frequent, counts),
        (wb.closed, closed),
        (wb.maximal, {itemset: n for itemset, n in counts.items() if not next_count[itemset]}),
    ]:
        in_order = [(itemset, expected[itemset]) for itemset in naive.in_order(expected)]
        assert rows(miner(baskets, min_count=2)) == in_order
        assert rows(miner(baskets, min_count=2, top=5000)) == in_order[:5000]
    assert dict(rows(wb.non_derivable(baskets, min_count=2).expand())) == counts
