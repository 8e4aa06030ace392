import os
import signal
from contextlib import contextmanager

import pytest
from clusters import local_cluster


@pytest.fixture(scope="module")
def client():
    """Two worker processes on loopback. The client is never the default, unless a test says so."""
    distributed = pytest.importorskip("distributed")
    with local_cluster() as cluster, distributed.Client(cluster, set_as_default=False) as connected:
        yield connected


@pytest.fixture
def killing(client, tmp_path_factory):
    """Within it, the first worker to start a task of the given kind kills its own process."""
    from dask.utils import key_split
    from distributed import WorkerPlugin

    @contextmanager
    def killing(kind):
        unspent = tmp_path_factory.mktemp("kill") / "unspent"
        unspent.touch()

        class Kill(WorkerPlugin):
            def transition(self, key, start, finish, **_):
                if finish == "executing" and key_split(key) == kind:
                    try:
                        unspent.unlink()
                    except FileNotFoundError:
                        return
                    os.kill(os.getpid(), signal.SIGKILL)

        client.register_plugin(Kill(), name="kill")
        yield
        assert not unspent.exists(), "No worker was killed."
        client.wait_for_workers(2)
        client.unregister_worker_plugin("kill")

    return killing
