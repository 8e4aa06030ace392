"""What a user waits for besides the search: starting, compiling, loading, refusing and reporting.

Each figure is a new process, timed from its start to its exit unless it prints a time of its own.
Linux only.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter
from typing import NamedTuple

from benchmarks.builds import CURRENT, Build

_MOST_ROUNDS = 3
_ENOUGH_SECONDS = 40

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

def write(name, baskets):
    with open(name, "w") as file:
        file.writelines(" ".join(map(str, basket)) + "\\n" for basket in baskets)

for m in 1_200, 5_000:
    small = [random.choice(m, 5, replace=False) for _ in range(5_000)]
    write(f"three-full-{m}.dat", [*small, *[range(m)] * 3])
write("each-lacks-one.dat", [np.delete(np.arange(300), item) for item in range(300)])
write("coins.dat", map(np.flatnonzero, random.random((100_000, 26)) < 0.5))
"""
THREE_BASKETS = "[[1, 2, 3], [1, 2, 3], [1]]"
MINE_MANY_ITEMS = """
db = wb.quest(200_000, n_items=200_000, n_patterns=100_000)
for miner in wb.frequent, wb.closed, wb.maximal, wb.non_derivable, wb.rules:
    miner(db, min_count=15)
wb.collective(db, level=1.5)
"""
TIMED_CALL = """
import time
{before}
started = time.perf_counter()
try:
    {call}
except wb.TooManyPatterns:
    assert {refuses}
else:
    assert not {refuses}
print("seconds", time.perf_counter() - started)
"""


class Wait(NamedTuple):
    """`task` is Python code, or the arguments of the command.

    A `cold` one starts with no compiled code. Others follow an untimed run of `warm_up`, or else
    of the task itself.
    """

    name: str
    task: str | list[str]
    cold: bool = False
    warm_up: str | list[str] | None = None
    on_released: bool = True


def waits(data: Path | None) -> list[Wait]:
    files = [data / name for name in ("groceries.csv", "retail.dat.gz")] if data else []
    example = str(files[0] if files else "small.csv")
    listed = [Wait("`import workbench`", ""), Wait("`workbench --help`", ["--help"])]
    for miner in "frequent", "closed", "non_derivable", "rules", "collective":
        threshold = "level=1.1" if miner == "collective" else "min_count=1"
        call = f"wb.{miner}({THREE_BASKETS}, {threshold}).to_frame()"
        listed.append(Wait(f"First call of `{miner}`, on three baskets", call, cold=True))
    report = ["report", example, "--out", "report"]
    listed.append(Wait(f"First `workbench report {Path(example).name}`", report, cold=True))
    for file in files or [Path(example)]:
        mine = ["mine", str(file), "--family", "collective", "--top", "1000"]
        listed.append(Wait(f"`workbench mine {file.name}`", mine))
    for order in "sorted", "shuffled":
        load = f"wb.load('{order}.csv')"
        listed.append(Wait(f"Load 30 million lines, {order}", load, warm_up="wb.load('small.csv')"))
    listed.append(Wait("Six miners on 200,000 baskets of 200,000 items", MINE_MANY_ITEMS))
    return listed + _awkward_inputs(data)


def _awkward_inputs(data: Path | None) -> list[Wait]:
    def call(name: str, file: object, miner: str, arguments: str, refuses: bool = False) -> Wait:
        before = (
            f"db = wb.load({str(file)!r}); wb.{miner}(db, 0.05, top=9, max_length=3).to_frame()"
        )
        task = TIMED_CALL.format(
            before=before, call=f"wb.{miner}(db, {arguments})", refuses=refuses
        )
        return Wait(name, task, warm_up=before, on_released=not refuses)

    listed = [
        call(
            "`frequent(top=100_000, max_length=3)`, where three baskets hold all 1,200 items",
            "three-full-1200.dat",
            "frequent",
            "top=100_000, max_length=3",
        ),
        Wait(
            "`workbench report`, where three baskets hold all 5,000 items",
            ["report", "three-full-5000.dat", "--out", "report"],
            on_released=False,
        ),
    ]
    refusals = [
        ("maximal", "each-lacks-one.dat", "300 baskets that each lack one item", 150),
        ("non_derivable", "coins.dat", "100,000 baskets of 26 independent items", 1),
    ]
    if data:
        refusals.append(("closed", data / "online_retail.dat.gz", "Online Retail", 2))
    for miner, file, what, count in refusals:
        name = f"Refusing `{miner}(min_count={count})` on {what}"
        listed.append(call(name, file, miner, f"min_count={count}", refuses=True))
    return listed


def run(data: Path | None, released: Build | None, only: str = "") -> None:
    print("| Task | Seconds | Peak MB | Released, seconds | Ratio |\n" + "| --- " * 5 + "|")
    with TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, "-c", WRITE_FILES], check=True, cwd=scratch)
        for wait in waits(data and data.resolve()):
            if only not in wait.name:
                continue
            builds = [CURRENT, released] if released and wait.on_released else [CURRENT]
            (seconds, megabytes), *earlier = time_wait(builds, wait, scratch)
            comparison = " | "
            if earlier:
                before, _ = earlier[0]
                comparison = f"{before:.2f} | {before / seconds:.1f}×"
            print(f"| {wait.name} | {seconds:.2f} | {megabytes:,} | {comparison} |", flush=True)


def time_wait(builds: list[Build], wait: Wait, folder: str) -> list[tuple[float, int]]:
    """Each build's best run. They take turns, so that a slow spell of the machine hits them all."""

    def run_once(build: Build) -> tuple[float, int]:
        variables = {"NUMBA_CACHE_DIR": mkdtemp(dir=folder)} if wait.cold else {}
        return _run(build, wait.task, folder, **variables)

    if not wait.cold:
        for build in builds:
            _run(build, wait.warm_up or wait.task, folder)
    started = perf_counter()
    rounds: list[list[tuple[float, int]]] = []
    while len(rounds) < _MOST_ROUNDS and perf_counter() - started < _ENOUGH_SECONDS:
        rounds.append([run_once(build) for build in builds])
    return [min(runs) for runs in zip(*rounds, strict=True)]


def _run(build: Build, task: str | list[str], folder: str, **variables: str) -> tuple[float, int]:
    """The seconds, and the peak memory of the largest process in megabytes."""
    if isinstance(task, str):
        command = build.python(task)
    else:  # Each report goes into a new folder.
        command = build.command(*task[:-1], mkdtemp(dir=folder) if "--out" in task else task[-1])
    environment = build.environment | variables
    with open(Path(folder, "printed.txt"), "w+") as printed:
        started = perf_counter()
        process = subprocess.Popen(
            command, stdout=printed, stderr=printed, env=environment, cwd=folder
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - started
        printed.seek(0)
        said = printed.read()
    if status:
        sys.exit(f"This failed in the {build.name} build: {task}\n{said}")
    own_time = [line.split()[1] for line in said.splitlines() if line.startswith("seconds ")]
    return float(own_time[0]) if own_time else seconds, usage.ru_maxrss >> 10


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.waits", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder of the public data sets")
    parser.add_argument("--released", type=Path, help="a checkout to compare with")
    parser.add_argument("--only", default="", help="part of a task's name")
    args = parser.parse_args()
    run(args.data, args.released and Build("released", args.released), args.only)
