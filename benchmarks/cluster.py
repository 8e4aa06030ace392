"""The cluster's two benchmarks, on Parquet files of the paper's data with a basket a row.

memory: collective itemsets, by two workers capped at 1 GB each.
spark: frequent itemsets, against Spark MLlib's FPGrowth on the same files and cores.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from time import perf_counter
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
from distributed import Client, LocalCluster
from pyarrow import parquet

import workbench as wb

GB = 10**9
_FILE_BASKETS = 250_000
_WORKERS = 2
_CHECKED = 100
_WARM_UP_SUPPORT = 0.015


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cluster", description=__doc__)
    parser.add_argument("benchmark", choices=["memory", "spark"])
    parser.add_argument("--baskets", type=int, help="30 million for memory, a million for spark")
    parser.add_argument("--data", type=Path, help="a folder in which to keep the generated files")
    parser.add_argument("--level", type=float, default=1.05, help="for memory")
    parser.add_argument("--min-support", type=float, default=0.0025, help="for spark")
    parser.add_argument("--gigabytes", type=int, default=8, help="for spark: each side's memory")
    args = parser.parse_args()
    n_baskets = args.baskets or {"memory": 30_000_000, "spark": 1_000_000}[args.benchmark]
    with TemporaryDirectory() as scratch:
        files = generate(args.data or Path(scratch), n_baskets)
        if args.benchmark == "memory":
            return not within_memory(files, args.level)
        return not against_spark(files, args.min_support, args.gigabytes)


def generate(folder: Path, n_baskets: int) -> list[Path]:
    """The files, of which only the missing ones are written."""
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for number, start in enumerate(range(0, n_baskets, _FILE_BASKETS)):
        size = min(_FILE_BASKETS, n_baskets - start)
        files.append(path := folder / f"quest-{number:05}-{size}.parquet")
        if not path.exists():
            db = wb.quest(size, pattern_seed=0, seed=number)
            items = pa.ListArray.from_arrays(db.indptr.astype(np.int32), db.indices)
            parquet.write_table(pa.table({"items": items}), draft := path.with_suffix(".draft"))
            draft.replace(path)
    return files


@contextmanager
def workers(memory_each: int) -> Iterator[Client]:
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": memory_each}
    with (
        LocalCluster(n_workers=_WORKERS, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@contextmanager
def peak_memory(pids: list[int]) -> Iterator[list[int]]:
    """The most resident memory that each process has, as seen every 20 ms."""
    peaks, processes, stop = [0] * len(pids), list(map(psutil.Process, pids)), Event()

    def watch() -> None:
        while not stop.wait(0.02):
            peaks[:] = map(max, peaks, (process.memory_info().rss for process in processes))

    (watcher := Thread(target=watch)).start()
    try:
        yield peaks
    finally:
        stop.set()
        watcher.join()


def within_memory(files: list[Path], level: float) -> bool:
    with workers(GB) as client:
        pids = list(client.run(os.getpid).values())
        with peak_memory([os.getpid(), *pids]) as peaks:
            started = perf_counter()
            db = wb.load(files)
            loaded = perf_counter()
            found = wb.collective(db, level)
            frame = found.to_frame()
            mined = perf_counter()
        survived = set(client.run(os.getpid).values()) == set(pids)
    print(f"{db}: {len(found):,} collective itemsets at level {level}, in {db.passes} passes")
    print(f"Loading and pairs {loaded - started:.1f} s, verifying {mined - loaded:.1f} s")
    print(f"Peak memory in GB: client and scheduler {peaks[0] / GB:.2f}, workers", end=" ")
    print(*(f"{peak / GB:.2f}" for peak in peaks[1:]), "" if survived else "(one was restarted)")
    sample = frame.iloc[:: len(frame) // _CHECKED + 1]
    agree = recount(files, list(sample["itemset"])) == list(sample["count"])
    print(f"{len(sample)} counts, taken again with SciPy: {'equal' if agree else 'DIFFERENT'}")
    return agree and survived and max(peaks) < GB


def recount(files: list[Path], itemsets: list[tuple[int, ...]]) -> list[int]:
    """The itemsets' counts, by a matrix product that shares no code with the miners."""
    from scipy.sparse import csr_array

    def matrix(rows: Any) -> Any:
        parts = np.ones(len(rows.values), np.int8), rows.values.to_numpy(), rows.offsets.to_numpy()
        return csr_array(parts, shape=(len(rows), 1000))

    wanted, counts = matrix(pa.array(itemsets, pa.list_(pa.int32()))), np.zeros(len(itemsets), int)
    for path in files:
        shared = (matrix(parquet.read_table(path)["items"].combine_chunks()) @ wanted.T).tocoo()
        is_whole = shared.data == np.diff(wanted.indptr)[shared.col]
        counts += np.bincount(shared.col[is_whole], minlength=len(itemsets))
    return counts.tolist()


def against_spark(files: list[Path], min_support: float, gigabytes: int) -> bool:
    """Each side is timed from the files to a table on the client, after a short run on one file."""
    with workers(gigabytes * GB // _WORKERS):
        for some, support in (files[:1], _WARM_UP_SUPPORT), (files, min_support):
            started = perf_counter()
            frame = wb.frequent(db := wb.load(some), support).to_frame()
            our_seconds = perf_counter() - started
    ours = dict(zip(frame["itemset"], frame["count"], strict=True))
    print(f"{db} at support {min_support}")
    longer = sum(len(itemset) > 1 for itemset in ours)
    print(
        f"Dask: {len(ours):,} itemsets ({longer:,} not single) in {our_seconds:.1f} s", flush=True
    )
    theirs, their_seconds = spark_itemsets(files, min_support, gigabytes)
    print(f"Spark: {len(theirs):,} itemsets in {their_seconds:.1f} s")
    print(f"Itemsets and counts: {'equal' if ours == theirs else 'DIFFERENT'}")
    print(f"Dask is {their_seconds / our_seconds:.1f} times as fast")
    return ours == theirs


def spark_itemsets(files: list[Path], min_support: float, gigabytes: int) -> tuple[Any, float]:
    from pyspark.ml.fpm import FPGrowth
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": f"{gigabytes}g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
    }
    with (
        SparkSession.builder.master(f"local[{_WORKERS}]")
        .config(map=settings)
        .getOrCreate() as spark
    ):
        for some, support in (files[:1], _WARM_UP_SUPPORT), (files, min_support):
            started = perf_counter()
            miner = FPGrowth(minSupport=support)
            rows = miner.fit(spark.read.parquet(*map(str, some))).freqItemsets.collect()
            seconds = perf_counter() - started
    return {tuple(sorted(items)): count for items, count in rows}, seconds


if __name__ == "__main__":
    sys.exit(main())
