"""Giving up work costs the client nothing else that it holds."""

from operator import neg

import pytest

import workbench as wb

dask = pytest.importorskip("dask")
from distributed import Event  # noqa: E402

from workbench.cluster.tasks import dropped_on_error, start  # noqa: E402


def held_up(value, gate):
    gate.wait(60)
    return value


def test_a_future_is_dropped_while_a_task_in_mid_graph_needs_it(client):
    kept, gate = client.scatter(7, hash=False), Event(client=client)
    futures = start(client, [dask.delayed(neg)(1)])
    (last,) = start(client, [dask.delayed(neg)(dask.delayed(held_up)(futures[0], gate))])
    assert futures[0].result() == -1
    with pytest.raises(wb.InputError), dropped_on_error(futures):
        raise wb.InputError
    gate.set()
    assert (last.result(), kept.result()) == (1, 7)


def test_refused_loads_leave_a_loaded_database_whole(client, tmp_path):
    for number in range(6):
        (tmp_path / f"{number}.csv").write_text(f"order,item\n{number},tea\n{number},jam\n")
    db = wb.load(tmp_path, client=client)
    (tmp_path / "6.csv").write_text("order,x\n9,bun\n")
    for _ in range(10):
        with pytest.raises(wb.InputError, match="6.csv"):
            wb.load(tmp_path, client=client)
    assert db.count(["tea", "jam"]) == 6
