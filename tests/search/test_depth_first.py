"""How the depth-first search avoids work: on ties at a top search's cutoff, and past the limit."""

import naive
import numpy as np
import pytest

import workbench as wb
from workbench.search import collectors, depth_first


@pytest.fixture
def searches(monkeypatch):
    """The collector of each search that is run."""
    seen, run_search = [], depth_first.run_search.dispatch(wb.Transactions)

    def note(db, plan, collector, threads):
        seen.append(collector)
        run_search(db, plan, collector, threads)

    monkeypatch.setattr(depth_first, "run_search", note)
    monkeypatch.setattr("workbench.mine.searches.run_search", note)
    return seen


def with_full_baskets(n_items, n_baskets, seed=0):
    random = np.random.default_rng(seed)
    small = [random.choice(n_items, random.integers(1, 5), replace=False) for _ in range(n_baskets)]
    return [basket.tolist() for basket in small] + [list(range(n_items))] * 3


@pytest.mark.parametrize("family", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize("seed", range(4))
def test_ties_that_are_pruned_are_not_among_the_best(monkeypatch, family, seed):
    monkeypatch.setattr(depth_first, "SLICE_WORK", 1)  # The cutoff rises after every step.
    monkeypatch.setattr(depth_first, "_FIRST_SELECTIVE_WORK", 1)
    baskets, min_count = with_full_baskets(9, 25, seed), 4 if family == "maximal" else 1
    every = naive.in_order(getattr(naive, family)(list(map(set, baskets)), min_count))
    for top, shortest in (3, 1), (20, 1), (45, 2), (70, 1), (30, 3), (150, 1):
        found = getattr(wb, family)(baskets, min_count=min_count, top=top, min_length=shortest)
        assert list(found) == [items for items in every if len(items) >= shortest][:top]


def test_a_few_baskets_with_every_item_do_not_make_a_top_search_list_their_triples(searches):
    baskets = with_full_baskets(400, 400)
    found = wb.frequent(baskets, top=5000, max_length=3)
    assert list(found) == list(wb.frequent(baskets, min_count=3, max_length=3).head(5000))
    effort = searches[0].n_sets
    assert effort < 400 * 400 / 4  # There are twice as many pairs, and over 10 million triples.


@pytest.mark.parametrize("family", ["closed", "maximal"])
def test_the_limit_is_checked_on_parts_of_the_data(monkeypatch, searches, family):
    monkeypatch.setattr(collectors, "_SLOW_SECONDS", -1)
    monkeypatch.setattr(depth_first, "SLICE_WORK", 1000)
    all_but_one = [[item for item in range(130) if item != missing] for missing in range(130)]
    with pytest.raises(wb.TooManyPatterns):
        getattr(wb, family)(all_but_one, min_count=65, limit=20_000)
    whole, part = searches[:2]
    assert whole.n_sets < 1000 and part.n_sets > 20_000


@pytest.mark.parametrize("family", ["closed", "maximal"])
@pytest.mark.parametrize("density", [0.3, 0.8])
def test_an_answer_as_large_as_the_limit_passes_those_checks(
    monkeypatch, searches, family, density
):
    monkeypatch.setattr(collectors, "_SLOW_SECONDS", -1)
    monkeypatch.setattr(depth_first, "_PART_SIZES", (2, 4))
    holds = np.random.default_rng(0).random((12, 18)) < density
    baskets, miner = [np.flatnonzero(row).tolist() for row in holds], getattr(wb, family)
    size = len(miner(baskets, min_count=2))
    assert len(miner(baskets, min_count=2, limit=size)) == size
    assert 0 < max(part.n_sets for part in searches[1:3]) <= size
