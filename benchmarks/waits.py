"""What a user waits for besides the search: starting, compiling, loading and reporting.

Each line is a new process, timed from its start to its exit. Linux only.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

WORKBENCH = str(Path(sys.executable).with_name("workbench"))
FIRST_CALLS = {
    **dict.fromkeys(["frequent", "closed", "maximal", "non_derivable", "rules"], "min_count=1"),
    "collective": "level=1.1",
}
# Run in a process of its own: a child's peak memory starts from its parent's.
WRITE_FILES = """
import numpy as np, pyarrow as pa
from pyarrow import csv
random, n_lines = np.random.default_rng(0), 30_000_000
names = pa.array([f"product {number}" for number in range(50_000)])
items = names.take((50_000 * random.random(n_lines) ** 3).astype(int))
lines = pa.table({"order": np.sort(random.integers(10**6, 4 * 10**6, n_lines)), "item": items})
plain = csv.WriteOptions(quoting_style="none")
csv.write_csv(lines, "sorted.csv", plain)
csv.write_csv(lines.take(random.permutation(n_lines)), "shuffled.csv", plain)
csv.write_csv(lines[:50_000], "small.csv", plain)
"""
MINE_MANY_ITEMS = """
db = wb.quest(200_000, n_items=200_000, n_patterns=100_000)
for miner in wb.frequent, wb.closed, wb.maximal, wb.non_derivable, wb.rules:
    miner(db, min_count=15)
wb.collective(db, level=1.5)
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.waits", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files to mine and report on")
    files = [file.resolve() for file in parser.parse_args().files]
    print("| Task | Seconds | Peak MB |\n| --- | --- | --- |")
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        subprocess.run([sys.executable, "-c", WRITE_FILES], check=True)
        show("`import workbench`", python(""))
        show("`workbench --help`", [WORKBENCH, "--help"])
        for miner, threshold in FIRST_CALLS.items():
            call = python(f"wb.{miner}([[1, 2, 3], [1, 2, 3], [1], []], {threshold}).to_frame()")
            show(f"First call of `{miner}`, compiling", call, runs=1, NUMBA_CACHE_DIR=miner)
        for name in "sorted", "shuffled":
            show(f"Load 30 million lines, {name}", python(f"wb.load('{name}.csv')"))
        show("Six miners on 200,000 baskets of 200,000 items", python(MINE_MANY_ITEMS))
        for file in files or [Path("small.csv")]:
            mine = [WORKBENCH, "mine", str(file), "--family", "collective", "--top", "1000"]
            show(f"`workbench mine {file.name}`", mine)
            show(f"`workbench report {file.name}`", [WORKBENCH, "report", str(file), "--out", "r"])
            shutil.rmtree("r")


def python(code: str) -> list[str]:
    return [sys.executable, "-c", f"import workbench as wb\n{code}"]


def show(task: str, command: list[str], runs: int = 2, **variables: str) -> None:
    """Prints the last run's figures: an earlier one fills the cache of compiled code."""
    for _ in range(runs):
        started, quiet = perf_counter(), subprocess.DEVNULL
        process = subprocess.Popen(command, stdout=quiet, stderr=quiet, env=os.environ | variables)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"This failed: {task}")
    print(f"| {task} | {perf_counter() - started:.2f} | {usage.ru_maxrss >> 10:,} |", flush=True)


if __name__ == "__main__":
    main()
