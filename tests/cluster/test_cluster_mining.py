"""Every miner gives on a cluster what it gives here."""

import os
import pickle
import signal
import threading
import time
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import workbench as wb

dask = pytest.importorskip("dask")
from dask import bag  # noqa: E402

from workbench import cluster  # noqa: E402
from workbench.cluster import blocks  # noqa: E402
from workbench.cluster import partition_counts as counting  # noqa: E402
from workbench.cluster import pfp as search  # noqa: E402
from workbench.search import collectors  # noqa: E402


def spread(client, baskets, cuts=(0, 1, 150)):
    """An empty partition, one of a single basket, and two of uneven sizes."""
    parts = [baskets[a:b] for a, b in pairwise([0, *cuts, len(baskets)])]
    lists = [dask.delayed(part, traverse=False) for part in parts]
    return wb.load(bag.from_delayed(lists), client=client)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame(), check_exact=True)


@pytest.fixture(scope="module")
def baskets():
    db = wb.quest(600, n_items=30, n_patterns=40, basket_size=6, pattern_size=4, seed=2)
    # The lone basket is long, so that a threshold scaled to its partition would give 2^30 sets.
    return [list(range(30)), [], *db.to_lists()]


@pytest.fixture(scope="module")
def here(baskets):
    return wb.load(baskets)


@pytest.fixture(scope="module")
def there(client, baskets):
    return spread(client, baskets)


def name_of(value):
    return "-".join(f"{k}={v}" for k, v in value.items()) if isinstance(value, dict) else None


def test_the_catalogue_and_counts_equal_local_ones(here, there):
    assert repr(there) == "<Partitioned: 602 baskets, 30 items, 4 partitions>"
    assert (there.labels, there.notes) == (here.labels, here.notes)
    assert there.item_counts.tolist() == here.item_counts.tolist()
    assert there.collect().to_lists() == here.to_lists()
    for items in [], [3], [3, 5], [wb.Not(3), wb.Not(5)], [3, wb.Not(5), 7]:
        assert there.count(items) == here.count(items)
    assert wb.strength(there, [3, 5, wb.Not(7)]) == wb.strength(here, [3, 5, wb.Not(7)])


@pytest.mark.parametrize("family", ["frequent", "closed", "maximal", "non_derivable", "generators"])
@pytest.mark.parametrize(
    "arguments",
    [
        {"min_count": 12},
        {"min_support": 0.02, "top": 25, "min_length": 2},
        {"min_count": 8, "include": [3], "exclude": [5], "max_length": 4},
    ],
    ids=name_of,
)
def test_each_family(here, there, family, arguments):
    miner = getattr(wb, family)
    assert len(expected := miner(here, **arguments)) > 5
    assert_same(miner(there, **arguments), expected)


@pytest.mark.parametrize("family", ["frequent", "closed", "non_derivable"])
@pytest.mark.parametrize("constraints", [{}, {"include": [3, 29]}], ids=name_of)
def test_top_needs_no_threshold(here, there, family, constraints):
    miner = getattr(wb, family)
    assert_same(miner(there, top=60, **constraints), miner(here, top=60, **constraints))


COLLECTIVE = [
    {"level": 1.1},
    {"level": 1.15, "negations": True},
    {"level": 1.1, "maximal": True},
    {"level": 1.05, "min_count": 20, "alpha": 0.5, "exclude": [5]},
    {"top": 80},
    {"top": 80, "negations": True},
]


@pytest.mark.parametrize("arguments", COLLECTIVE, ids=name_of)
def test_collective_takes_one_pass_after_loading(here, there, arguments):
    expected, before = wb.collective(here, **arguments), there.passes
    assert max(map(len, expected)) >= 3
    assert_same(wb.collective(there, **arguments), expected)
    assert there.passes == before + 1


@pytest.mark.parametrize("maximal", [False, True])
def test_unverified_sets_need_only_the_loading_pass(here, there, maximal):
    before, arguments = there.passes, {"level": 1.1, "verify": False, "maximal": maximal}
    assert_same(wb.collective(there, **arguments), wb.collective(here, **arguments))
    assert there.passes == before


def test_the_passes_that_are_counted_are_those_that_workers_make(client, baskets):
    client.run(lambda dask_worker: dask_worker.state.log.clear())
    wb.collective(db := spread(client, baskets), 1.1)
    logs = client.run(lambda dask_worker: list(dask_worker.state.log))
    ran = [
        entry[0] for log in logs.values() for entry in log if entry[1:3] == ("ready", "executing")
    ]
    kinds = [dask.utils.key_split(key) for key in ran]
    assert db.passes == 2
    assert [kinds.count(kind) for kind in ("read_block", "count_block", "scan")] == [4, 4, 4]


@pytest.mark.parametrize("room", [0, 1000])
def test_a_lattice_too_large_to_look_ahead_takes_more_passes(here, there, monkeypatch, room):
    monkeypatch.setattr(counting, "MOST_AHEAD", room)
    before = there.passes
    assert_same(wb.collective(there, 1.05), wb.collective(here, 1.05))
    assert there.passes > before + 1


def test_collective_with_constraints_that_hide_the_best(here, there):
    for arguments in {"top": 5, "min_length": 3}, {"top": 5, "include": [3], "negations": True}:
        assert_same(wb.collective(there, **arguments), wb.collective(here, **arguments))


def test_pairs_of_many_items_take_a_pass_of_their_own(client, baskets, monkeypatch):
    monkeypatch.setattr(counting, "_BAND_PAIRS", 10)
    monkeypatch.setattr(counting, "_BATCH_PAIRS", 50)
    baskets = baskets + [[item] for item in range(100, 100 + blocks.MOST_PAIRED_ITEMS)]
    db = spread(client, baskets)
    assert_same(wb.collective(db, 1.3), wb.collective(baskets, 1.3))
    assert db.passes == 3
    for miner, arguments in [
        (wb.collective, {"top": 40, "negations": True}),
        (wb.non_derivable, {"min_count": 30}),
    ]:
        assert_same(miner(db, **arguments), miner(baskets, **arguments))


@pytest.mark.parametrize(
    "arguments",
    [
        {"min_count": 15, "min_confidence": 0.6, "max_consequent": 2},
        {"top": 30},
        {"min_count": 10, "top": 30, "by": "lift", "consequent": [3, 5]},
        {"min_count": 60, "negations": True, "min_improvement": 0, "max_length": 3},
    ],
    ids=name_of,
)
def test_rules(here, there, arguments):
    assert len(expected := wb.rules(here, **arguments)) > 5
    assert_same(wb.rules(there, **arguments), expected)


def test_rules_and_measures_of_a_result(here, there):
    found, expected = (wb.closed(db, min_count=40) for db in (there, here))
    assert_same(wb.rules(found), wb.rules(expected))
    assert_same(found.with_measures("strength"), expected.with_measures("strength"))


@pytest.mark.parametrize(
    ("family", "limit"), [("frequent", 500), ("closed", 10**6), ("maximal", 8), ("collective", 50)]
)
def test_profiles(here, there, family, limit):
    found, expected = (wb.profile(db, family, limit=limit) for db in (there, here))
    assert_same(found, expected)
    assert found.beyond == expected.beyond


@pytest.mark.parametrize(
    "arguments", [{"min_count": 1}, {"min_count": 12, "limit": 300}], ids=name_of
)
def test_the_limit_gives_the_same_advice(here, there, arguments):
    messages = []
    for db in here, there:
        with pytest.raises(wb.TooManyPatterns) as refusal:
            wb.frequent(db, **arguments)
        messages.append(str(refusal.value))
    assert messages[0] == messages[1]


def test_little_memory_means_more_groups_and_the_same_answer(here, there, monkeypatch):
    monkeypatch.setattr(search, "_BYTES_PER_ENTRY", search._capacity(there)[1] // 1500)
    monkeypatch.setattr(collectors, "_SAFE_BYTES", 2000)
    before = there.passes
    assert_same(wb.closed(there, min_count=12), wb.closed(here, min_count=12))
    assert there.passes > before + 10


@pytest.mark.parametrize("baskets", [[], [[], []]])
def test_no_baskets_or_no_items(client, baskets):
    db = spread(client, baskets, cuts=[0])
    for found in wb.frequent(db, top=3), wb.collective(db, 2), wb.non_derivable(db, top=3):
        assert found.why_empty == f"The data has no {'items' if baskets else 'baskets'}."


def test_results_are_saved_and_pickled_without_the_cluster(here, there, tmp_path):
    found = wb.collective(there, 1.1)
    found.save(tmp_path / "found.parquet")
    for copy in wb.read_result(tmp_path / "found.parquet"), pickle.loads(pickle.dumps(found)):
        assert copy.data is None
        assert_same(copy, wb.collective(here, 1.1))


def test_what_needs_the_baskets_in_one_place_says_so(there):
    for call in [
        lambda: there.to_lists(),
        lambda: wb.bounds(there, [3, 5]),
        lambda: wb.collective(there, top=5, alpha=0.05, within="size"),
        lambda: wb.self_sufficient(there),
        lambda: wb.dependencies(there),
        lambda: wb.compare(there, there),
        lambda: wb.compressing(there),
    ]:
        with pytest.raises(ValueError, match=r"db\.collect\(\)"):
            call()


def test_the_papers_data_is_generated_in_partitions(client):
    db = cluster.quest(250, partition_size=100, seed=3, n_items=50, client=client)
    sizes = enumerate([100, 100, 50])
    parts = [wb.quest(n, pattern_seed=3, seed=(3 << 32) + p, n_items=50) for p, n in sizes]
    assert db.collect().to_lists() == [basket for part in parts for basket in part.to_lists()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def running(client):
    tasks = client.run(lambda dask_worker: [task.key for task in dask_worker.state.executing])
    return [dask.utils.key_split(key) for keys in tasks.values() for key in keys]


def test_ctrl_c_stops_the_workers(client):
    dense = np.random.default_rng(0).random((300, 120)) < 0.8
    db = spread(client, [np.flatnonzero(row).tolist() for row in dense])

    def interrupt():
        wait_until(lambda: "search" in running(client))
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):  # No set is that long, and the search takes years.
        wb.maximal(db, min_count=10, min_length=45)
    assert wait_until(lambda: not running(client))


@pytest.mark.parametrize(
    ("family", "arguments", "task"),
    [
        ("collective", {"level": 1.1}, "scan"),
        ("non_derivable", {"min_count": 12}, "add_up"),
        ("generators", {"min_count": 12}, "scan"),
        ("frequent", {"min_count": 12}, "search"),
        ("maximal", {"min_count": 12}, "shard"),
        ("closed", {"min_count": 12}, "search"),
        ("rules", {"min_count": 30}, "shard"),
    ],
)
def test_a_worker_is_killed_in_mid_run(here, there, killing, family, arguments, task):
    with killing(task):
        found = getattr(wb, family)(there, **arguments)
    assert_same(found, getattr(wb, family)(here, **arguments))


def test_explain_says_to_collect_the_baskets(client, baskets):
    found = wb.frequent(db := spread(client, baskets), top=1)
    with pytest.raises(ValueError, match=r"on a cluster.*db\.collect\(\)"):
        wb.explain(found, [0, 1])
    with pytest.raises(ValueError, match=r"explain\(db\.collect\(\), items\)"):
        wb.explain(db, [0, 1])
    assert wb.explain(db.collect(), [0, 1], result=found).count == wb.load(baskets).count([0, 1])
