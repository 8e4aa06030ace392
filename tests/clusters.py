"""A Dask cluster for tests, some of which kill its workers."""

from contextlib import contextmanager

import pytest


@contextmanager
def local_cluster(n_workers=2):
    """Worker processes on loopback. One that is killed always comes back."""
    dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
    # This long after a worker dies, Dask retires it for good if it is down, even by a later kill.
    patience = dask.config.set({"distributed.deploy.lost-worker-timeout": "1 hour"})
    size = {"n_workers": n_workers, "threads_per_worker": 1}
    free_ports = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with (
        patience,
        distributed.LocalCluster(**size, **free_ports) as cluster,
    ):
        yield cluster
