"""Shuffled copies keep what they promise, and are otherwise random."""

from collections import Counter
from itertools import chain, combinations, product

import numpy as np
import pytest
from scipy import stats

import workbench as wb
from workbench.generate import planted, shuffle_baskets, shuffle_items
from workbench.generate.shuffling import trading_turns
from workbench.kernels.curveball import trade_pairs


def test_shuffled_items_keep_their_counts_and_lose_their_ties():
    db = planted(density=0.3, noise=0)
    shuffled = shuffle_items(db, seed=1)
    assert shuffled.labels == db.labels and np.array_equal(shuffled.item_counts, db.item_counts)
    assert wb.strength(db, [0, 1]) == np.inf
    assert wb.strength(shuffled, [0, 1]) == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_baskets_keep_both_margins(seed):
    db = planted(300, density=(0.01, 0.9), n_items=4 + 3 * seed, n_positive=1, n_negative=1)
    before = db.to_lists()
    shuffled = shuffle_baskets(db, seed)
    assert shuffled.labels == db.labels
    assert np.array_equal(shuffled.item_counts, db.item_counts)
    assert np.array_equal(shuffled.indptr, db.indptr)
    assert db.to_lists() == before != shuffled.to_lists()


def test_the_seed_decides_the_shuffle():
    db = planted(100)
    first, again, other = (shuffle_baskets(db, seed).to_lists() for seed in (1, 1, 2))
    assert first == again != other


def test_every_table_with_the_margins_is_equally_likely():
    baskets = [["a", "b", "c"], ["a", "b"], [], ["a"], ["d"]]
    counts = Counter(chain(*baskets))
    fillings = product(*(combinations("abcd", len(basket)) for basket in baskets))
    tables = [table for table in fillings if Counter(chain(*table)) == counts]
    db = wb.load(baskets)
    shuffles = (shuffle_baskets(db, seed, rounds=20).to_lists() for seed in range(600))
    seen = Counter(tuple(map(tuple, shuffle)) for shuffle in shuffles)
    assert set(seen) == set(tables)
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_a_trade_deals_the_unshared_items_in_every_way_equally_often():
    spans = np.array([[0, 4], [4, 7]], np.int32)
    occurrences, pool = np.zeros(6, np.uint8), np.empty(8, np.int32)
    seen = Counter()
    for seed in range(3000):
        indices = np.array([1, 2, 0, 3, 4, 0, 5], np.int32)
        trade_pairs(spans, indices, seed, occurrences, pool)
        seen[tuple(sorted(indices[4:]))] += 1
    assert set(seen) == {(0, *pair) for pair in combinations(range(1, 6), 2)}
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_a_huge_basket_among_tiny_ones_loses_its_items():
    # Every item is seen once, so the huge basket should keep a sixth of its own.
    db = wb.load([list(range(1000))] + [[item] for item in range(1000, 6000)])
    assert len(trading_turns(db)) < 2 * len(db)
    kept = sum(item < 1000 for item in shuffle_baskets(db).to_lists()[0])
    assert kept == pytest.approx(1000 / 6, abs=40)


@pytest.mark.parametrize("baskets", [wb.quest(0), wb.load([["a"], []]), wb.load([["a", "b"]] * 3)])
def test_baskets_that_cannot_change(baskets):
    assert shuffle_baskets(baskets).to_lists() == baskets.to_lists()
