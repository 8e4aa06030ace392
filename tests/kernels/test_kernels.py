"""Counting against its twin, and what only another process can show about compiled code."""

import os
import subprocess
import sys

import naive
import numpy as np
import pytest

import workbench as wb
from workbench.counting import Counter, count_sets, count_violations
from workbench.patterns import Sets

EVERY_KERNEL = """
import os, sys, numpy as np, workbench as wb
random = np.random.default_rng(0)
themes = random.random((10, 40)) < 0.2
holds = themes[random.integers(10, size=3000)] & (random.random((3000, 40)) < 0.8)
db = wb.load([np.flatnonzero(row).tolist() for row in holds])
results = [miner(db, 0.02) for miner in (wb.frequent, wb.closed, wb.maximal)]
if not SEARCH_ONLY:
    results += [wb.non_derivable(db, 0.05).expand(), wb.closed(db, 0.05).expand()]
    results += [wb.generators(db, 0.05), wb.rules(db, 0.05, min_improvement=0)]
    results += [wb.collective(db, 1.2, negations=True, alpha=0.05)]
    results += [wb.collective(db, 1.2, maximal=True, verify=False)]
    if "FROM_CACHE" in os.environ:
        assert "numba.np.linalg" not in sys.modules, "Numba set up its compiler"
    # Last, since it starts Numba's runtime, which the other kernels must do without.
    results += [wb.closed(wb.quest(3000, n_items=40, n_patterns=10), 0.02)]
print([hash(tuple(result)) for result in results])
"""


def run(search_only, **environment):
    command = [sys.executable, "-c", f"SEARCH_ONLY = {search_only}{EVERY_KERNEL}"]
    environment = os.environ | {"WORKBENCH_PROGRESS": "1"} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def test_a_second_process_loads_every_kernel_from_the_cache():
    first, second = run(False), run(False, FROM_CACHE="1")
    assert (second.stdout, second.stderr) == (first.stdout, "")


def test_a_processor_without_vector_instructions_gives_the_same_sets(tmp_path):
    plain = run(True, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=str(tmp_path))
    assert "Compiling" in plain.stderr
    assert plain.stdout == run(True).stdout


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, workbench; print({'numba', 'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(("n_items", "density"), [(12, 0.5), (3000, 0.0005)])
def test_counts_of_signed_sets_match_a_scan(n_items, density):
    """Dense data is counted in whole bitsets, and sparse data in each first item's baskets."""
    random = np.random.default_rng(n_items)
    matrix = random.random((20_000, n_items), np.float32) < density
    matrix[:, :6] = random.random((20_000, 6)) < 0.6
    db = wb.Transactions(np.cumsum([0, *matrix.sum(axis=1)]), matrix.nonzero()[1], range(n_items))
    sets = [random.choice(12, random.integers(1, 6), replace=False) for _ in range(200)]
    sets = [np.where(random.random(len(codes)) < 0.4, ~codes, codes) for codes in sets]
    holds = [matrix[:, np.maximum(codes, ~codes)] ^ (codes < 0) for codes in sets]
    assert count_sets(db, Sets.from_lists(sets)).tolist() == [h.all(axis=1).sum() for h in holds]
    mixed = [(h.any(axis=1) & ~h.all(axis=1)).sum() for h in holds]
    assert count_violations(db, Sets.from_lists(sets)).tolist() == mixed


@pytest.mark.parametrize("threads", [1, 2])
def test_matrices_kept_from_earlier_counts_give_the_same_counts(threads):
    """Later counts need the same columns, then others, until there is no more room to keep any."""
    random = np.random.default_rng(0)
    matrix = random.random((4000, 3000), np.float32) < 0.0002
    matrix[:, :60] = random.random((4000, 60)) < np.linspace(0.005, 0.2, 60)
    db = wb.Transactions(np.cumsum([0, *matrix.sum(axis=1)]), matrix.nonzero()[1], range(3000))
    counter = Counter(db, threads)
    for n_used in 20, 20, 10, 40, 60, 60, 3000, 20:
        sets = random.integers(0, [min(n_used, 60), n_used, n_used], (3000, 3), np.int32)
        sets[:, 2] ^= -(random.random(len(sets)) < 0.3).astype(np.int32)
        sets = np.unique(sets, axis=0)
        first, *rest = (matrix.T[np.maximum(c, ~c)] ^ (c < 0)[:, None] for c in sets.T)
        counted = counter.tally(sets, none=True, example=True)
        assert counted.every.tolist() == (first & rest[0] & rest[1]).sum(axis=1).tolist()
        assert counted.none.tolist() == (first & ~rest[0] & ~rest[1]).sum(axis=1).tolist()


def test_sparse_collective_sets_have_their_true_strengths():
    common = wb.quest(6000, n_items=3000, n_patterns=600).to_lists()
    common = [basket + [-1 - number % 3] for number, basket in enumerate(common)]
    frame = wb.collective(common, 1.3, negations=True, max_length=4).to_frame()
    baskets = list(map(set, common))
    assert (-3, wb.Not(-2)) in set(frame["itemset"])
    for row in frame.iloc[:: len(frame) // 25].itertuples():
        assert row.count == naive.count(baskets, row.itemset)
        assert row.strength == pytest.approx(float(naive.strength(baskets, row.itemset)))


def test_pairs_never_seen_together_are_screened_for_chance():
    random = np.random.default_rng(0)
    kinds = random.integers(4, size=300)
    holds = (random.random((300, 24)) < np.linspace(0.02, 1, 24)) & (
        kinds[:, None] == np.arange(24) % 4
    )
    baskets = [set(np.flatnonzero(row).tolist()) for row in holds]
    n_items = len(set().union(*baskets))
    every = list(wb.collective(baskets, 1.01, negations=True, max_length=2))
    sure = [pair for pair in every if naive.fisher(baskets, pair) * n_items * (n_items - 1) <= 0.05]
    assert 0 < sum(isinstance(pair[1], wb.Not) for pair in sure) < len(every) / 4
    assert list(wb.collective(baskets, 1.01, negations=True, max_length=2, alpha=0.05)) == sure


def test_data_too_large_for_the_cache_gives_multiples_of_the_same_counts():
    """Past some millions of entries, baskets are counted in runs, and rows are copied near."""
    db, times = wb.quest(5000, n_items=1500), 90
    large = db.take(np.tile(np.arange(len(db)), times))
    for miner in wb.frequent, wb.closed, wb.non_derivable, wb.generators:
        expected = miner(db, min_count=8, max_length=3).to_frame()
        found = miner(large, min_count=8 * times, max_length=3).to_frame()
        assert found["count"].equals(expected["count"] * times)
        same = [name for name in ("itemset", "closure") if name in expected]
        assert found[same].equals(expected[same])
    expected, found = (wb.collective(data, 1.5, max_length=4).to_frame() for data in (db, large))
    assert found[["itemset", "level"]].equals(expected[["itemset", "level"]])
