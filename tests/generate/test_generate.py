"""The generators' distributions. Every draw is seeded, so no test passes or fails by luck."""

from collections import Counter
from hashlib import sha256
from itertools import combinations, pairwise
from math import ceil, floor

import numpy as np
import pytest
from scipy import stats

import workbench as wb
from workbench.generate import planted, shuffle_items
from workbench.generate.paper_data import draw_pool

NOISELESS = {"noise_mean": 0, "noise_variance": 0}
POOL = {
    "n_patterns": 20_000,
    "pattern_size": 6,
    "n_items": 10**6,
    "min_pattern_size": 0,
    "shared_fraction": 0.5,
    "round_shared": "down",
    "noise_mean": 0.5,
    "noise_variance": 0.1,
    "noise_outside": "redraw",
    "geometric": "successes",
    "noise_mode": "drop",
}


def sizes(db):
    return np.diff(db.indptr)


def fits(values, distribution, top):
    """Whether whole numbers, with all from `top` up pooled, pass a χ² test against a law."""
    expected = np.append(distribution.pmf(np.arange(top)), distribution.sf(top - 1)) * len(values)
    observed = np.bincount(np.minimum(values, top), minlength=top + 1)
    possible = expected > 0
    test = stats.chisquare(observed[possible], expected[possible])
    return not observed[~possible].any() and test.pvalue > 0.001


def test_pattern_sizes_weights_and_noise_levels():
    pool = draw_pool(0, **POOL)
    assert fits(np.diff(pool.indptr), stats.poisson(6), 14)
    weights = np.diff(pool.cumulative_weight, prepend=0) * POOL["n_patterns"]
    assert stats.kstest(weights, stats.expon.cdf).pvalue > 0.001
    sd = 0.1**0.5
    law = stats.truncnorm(-0.5 / sd, 0.5 / sd, 0.5, sd)
    assert stats.kstest(pool.pick_chance, law.cdf).pvalue > 0.001


def test_clipped_noise_piles_up_at_the_ends():
    noise = draw_pool(0, **POOL | {"noise_outside": "clip"}).pick_chance
    tail = stats.norm.cdf(0, 0.5, 0.1**0.5)
    assert [np.mean(noise == end) for end in (0, 1)] == pytest.approx([tail] * 2, abs=0.005)


@pytest.mark.parametrize(("rounding", "rounded"), [("down", floor), ("up", ceil)])
def test_each_pattern_takes_half_of_its_items_from_the_last(rounding, rounded):
    pool = draw_pool(0, **POOL | {"n_patterns": 500, "round_shared": rounding})
    patterns = [set(items) for items in np.split(pool.items, pool.indptr[1:-1])]
    assert list(map(len, patterns)) == np.diff(pool.indptr).tolist()
    for last, pattern in pairwise(patterns):
        assert len(last & pattern) == min(len(last), rounded(len(pattern) / 2))


def test_basket_sizes_are_poisson():
    # Patterns of one item each fill a basket exactly to its target.
    single = {"pattern_size": 0, "min_pattern_size": 1, "empty_baskets": True}
    assert fits(sizes(wb.quest(20_000, **single)), stats.poisson(10), 20)


def test_a_pattern_that_does_not_fit_goes_in_half_of_the_time():
    # One pattern of 50 items fits no basket. A basket of target size 0 does not look at it.
    one = {"n_patterns": 1, "min_pattern_size": 50, "empty_baskets": True, **NOISELESS}
    lengths = sizes(wb.quest(20_000, basket_size=2, **one))
    assert set(lengths) == {0, 50}
    assert np.mean(lengths == 50) == pytest.approx(0.5 * stats.poisson(2).sf(0), abs=0.01)


@pytest.mark.parametrize(
    ("geometric", "law"),
    [
        ("successes", stats.geom(0.7, loc=-1)),
        ("failures", stats.geom(0.3, loc=-1)),
        ("trials", stats.geom(0.3)),
    ],
)
def test_noise_drops_a_geometric_number_of_random_items(geometric, law):
    one = {"n_patterns": 1, "min_pattern_size": 60, "basket_size": 1, "overflow": 1}
    db = wb.quest(20_000, geometric=geometric, noise_mean=0.3, noise_variance=0, **one)
    assert fits(60 - sizes(db), law, 6)
    losses = len(db) - db.item_counts[db.item_counts > 0]
    assert stats.chisquare(losses).pvalue > 0.001


@pytest.mark.parametrize("noise_from", ["pattern", "basket"])
def test_noise_can_keep_a_geometric_number_of_random_items_instead(noise_from):
    one = {"n_patterns": 1, "min_pattern_size": 60, "basket_size": 0, "noise_from": noise_from}
    noise = {"noise_mode": "keep", "geometric": "trials", "noise_mean": 0.3, "noise_variance": 0}
    db = wb.quest(20_000, **one, **noise)
    assert fits(sizes(db), stats.geom(0.3), 9)
    assert stats.chisquare(db.item_counts[list(db.patterns[0])]).pvalue > 0.001


def test_the_default_data_does_not_change():
    db = wb.corrupt(wb.quest(2000))
    digest = sha256(db.indptr.tobytes() + db.indices.tobytes()).hexdigest()
    assert digest.startswith("e4850cc5a780")


def test_the_data_shows_its_patterns_with_the_commonest_first():
    clean = wb.quest(20_000, n_patterns=4, basket_size=0, n_items=10**5, **NOISELESS)
    seen = Counter(map(tuple, clean.to_lists()))
    assert [basket for basket, _ in seen.most_common()] == list(clean.patterns)
    assert wb.corrupt(clean).patterns == clean.patterns


@pytest.mark.parametrize(("noise_from", "share"), [("pattern", 1), ("basket", 10 / 19)])
def test_noise_from_the_basket_reaches_earlier_patterns(noise_from, share):
    # Each pattern costs one item, so a basket of 18 is two patterns of 10.
    one_drop = {"geometric": "trials", "noise_mean": 1, "noise_variance": 0}
    settings = {"pattern_size": 0, "min_pattern_size": 10, "shared_fraction": 0, **one_drop}
    settings = POOL | settings | {"n_patterns": 500}
    pattern_of = np.zeros(POOL["n_items"], int)
    pattern_of[draw_pool(0, **settings).items] = np.arange(5000) // 10
    db = wb.quest(4000, basket_size=18, noise_from=noise_from, **settings)
    pairs = [pattern_of[basket] for basket in db.to_lists() if len(basket) == 18]
    even = [np.count_nonzero(pair == pair[0]) == 9 for pair in pairs]
    # From the basket, the second loss falls on the second pattern 10 times in 19.
    assert np.mean(even) == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize("noise_from", ["pattern", "basket"])
@pytest.mark.parametrize(("fit", "needed"), [("after_noise", 4), ("before_noise", 5)])
def test_fit_is_judged_after_noise_or_before(noise_from, fit, needed):
    one = {"n_patterns": 1, "pattern_size": 0, "min_pattern_size": 5, "empty_baskets": True}
    one |= {"geometric": "trials", "noise_mean": 1, "noise_variance": 0, "overflow": 0}
    db = wb.quest(20_000, basket_size=4, fit=fit, noise_from=noise_from, **one)
    assert np.mean(sizes(db) > 0) == pytest.approx(stats.poisson(4).sf(needed - 1), abs=0.01)


def test_patterns_are_chosen_by_weight():
    settings = {"n_patterns": 30, "min_pattern_size": 20, "shared_fraction": 0, **NOISELESS}
    pool = draw_pool(0, **POOL | settings)
    db = wb.quest(20_000, basket_size=1, overflow=1, **POOL | settings)
    chosen = db.item_counts[pool.items[pool.indptr[:-1]]]
    expected = np.diff(pool.cumulative_weight, prepend=0) * len(db)
    assert stats.chisquare(chosen, expected).pvalue > 0.001


def test_the_defaults_give_baskets_of_about_ten_items():
    db = wb.quest()
    assert (len(db), db.labels) == (100_000, tuple(range(1000)))
    assert sizes(db).mean() == pytest.approx(10, rel=0.06) and sizes(db).min() == 1


def test_counting_repeats_leaves_baskets_smaller():
    few = {"n_items": 20, "n_baskets": 2000}
    assert sizes(wb.quest(count_repeats=True, **few)).mean() < sizes(wb.quest(**few)).mean() - 1


def test_a_pool_that_cannot_fill_a_basket_ends():
    assert not sizes(wb.quest(50, noise_mean=1, noise_variance=0)).any()
    churning = wb.quest(50, n_items=60, basket_size=60, noise_mean=0.9, noise_from="basket")
    assert 0 < sizes(churning).max() < 60


def test_data_depends_on_the_seed_and_not_on_threads():
    one, two = (wb.corrupt(wb.quest(70_000, threads=t), threads=t) for t in (1, 2))
    assert np.array_equal(one.indices, two.indices) and np.array_equal(one.indptr, two.indptr)
    assert wb.quest(50, seed=1).to_lists() != wb.quest(50, seed=2).to_lists()


def test_partitions_can_share_one_pool():
    first, second, other = (
        wb.quest(20_000, seed=seed, pattern_seed=pool) for seed, pool in [(1, 0), (2, 0), (2, 1)]
    )
    assert first.to_lists()[:50] != second.to_lists()[:50]
    assert np.corrcoef(first.item_counts, second.item_counts)[0, 1] > 0.98
    assert abs(np.corrcoef(first.item_counts, other.item_counts)[0, 1]) < 0.15


def test_corrupt_items_are_independent_of_everything_under_one_seed():
    clean = wb.quest(40_000, seed=3)
    db = wb.corrupt(wb.corrupt(clean, 0.2, seed=3), 0.2, seed=3)
    assert len(db.corrupt_items) == 20
    present = np.array([db.matches([item]) for item in db.corrupt_items])
    assert fits(present.sum(axis=0), stats.binom(20, 0.2), 10)
    correlations = np.corrcoef([*present, sizes(clean), np.roll(present[0], 1 << 15)])
    assert np.abs(correlations - np.eye(22)).max() < 4 / len(db) ** 0.5


def test_corrupt_keeps_the_baskets_and_avoids_their_labels():
    baskets = [["Corrupt-0", "tea"], [], [7, "corrupt-2"]]
    source = wb.load(baskets)
    db = wb.corrupt(source, 1, n_corrupt=2)
    assert db.corrupt_items == ("corrupt-1", "corrupt-3")
    assert list(map(set, db.to_lists())) == [{*b, *db.corrupt_items} for b in baskets]
    assert wb.corrupt(source, 0).to_lists() == source.to_lists() == baskets


def test_no_baskets():
    assert len(shuffle_items(wb.corrupt(wb.quest(0)))) == len(planted(0)) == 0


@pytest.mark.parametrize("density", [0.05, 0.5, 0.9])
def test_planted_patterns_and_nothing_else_are_related(density):
    db = planted(40_000, density=density, n_items=10, n_positive=1, n_negative=1, pattern_size=3)
    assert (db.positive, db.negative) == (((0, 1, 2),), ((3, 4, wb.Not(5)),))
    assert db.item_counts / len(db) == pytest.approx(density, abs=0.01)
    z = np.corrcoef(db.to_sparse().toarray().T) * len(db) ** 0.5
    signs = {pair: np.sign(z[pair]) for pair in combinations(range(10), 2) if abs(z[pair]) > 3.5}
    assert signs == {(0, 1): 1, (0, 2): 1, (1, 2): 1, (3, 4): 1, (3, 5): -1, (4, 5): -1}


def test_overlapping_patterns_of_mixed_sizes_relate_their_own_items_only():
    db = planted(40_000, n_items=12, n_positive=3, n_negative=1, pattern_size=(2, 4), overlap=1)
    assert db.patterns == ((0, 1), (1, 2, 3), (3, 4, 5, 6), (7, wb.Not(8)))
    z = np.corrcoef(db.to_sparse().toarray().T) * len(db) ** 0.5
    related = {pair for pair in combinations(range(12), 2) if abs(z[pair]) > 3.5}
    assert related == {(7, 8), *(pair for each in db.positive for pair in combinations(each, 2))}
    assert db.item_counts[:3] / len(db) == pytest.approx([0.1, 0.19, 0.1], abs=0.01)


def test_planted_densities_can_vary():
    shares = planted(density=(0.1, 0.8), n_items=200).item_counts / 10_000
    assert 0.08 < shares.min() < 0.15 and 0.75 < shares.max() < 0.82


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (wb.quest, {"n_baskets": -1}),
        (wb.quest, {"n_baskets": 1.5}),
        (wb.quest, {"seed": None}),
        (wb.quest, {"basket_size": 2000}),
        (wb.quest, {"noise_mean": float("nan")}),
        (wb.quest, {"geometric": "other"}),
        (wb.quest, {"noise_from": "other"}),
        (wb.quest, {"fit": "other"}),
        (planted, {"density": 2}),
        (planted, {"density": (0.1, 0.2, 0.3)}),
        (planted, {"n_items": 3}),
        (planted, {"pattern_size": (1, 3)}),
        (planted, {"overlap": 2}),
        (wb.quest, {"noise_mode": "other"}),
        (lambda **settings: wb.corrupt([[1]], **settings), {"probability": 15}),
    ],
)
def test_a_bad_setting_is_named(make, settings):
    with pytest.raises(ValueError, match=f"^{next(iter(settings))} must be"):
        make(**settings)


def test_too_much_for_one_call_is_refused():
    with pytest.raises(ValueError, match="partitions"):
        wb.quest(10**10)
