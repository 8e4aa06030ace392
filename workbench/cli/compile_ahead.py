"""Compiles the report's last searches on a spare core, while the notebook is at its first.

The notebook then finds them in Numba's cache. If they were there already, the helper process only
loads them, and ends while the notebook is still starting.
"""

import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import workbench as wb
from workbench.threads import thread_count


@contextmanager
def compiling_ahead() -> Iterator[None]:
    if thread_count() == 1:
        yield
        return
    # -P keeps files in the user's folder from being imported in place of ours.
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as helper:
        try:
            yield
        finally:
            helper.kill()


def run_last_searches() -> None:
    """On made-up baskets, which are many enough to reach the steps that compile on demand."""
    draw = random.Random(0)
    weights = [1 / rank for rank in range(1, 301)]
    db = wb.load([draw.choices(range(300), weights, k=draw.randint(1, 12)) for _ in range(3000)])
    wb.dependencies(db, top=100, max_length=3)
    wb.compressing(db, top=2)
    wb.profile(db, limit=50_000)


if __name__ == "__main__":
    run_last_searches()
