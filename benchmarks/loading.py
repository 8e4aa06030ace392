"""The time that `load` takes, beside that of another checkout, such as the last release.

Each checkout loads every source in a process of its own, and the best of a few runs is kept.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PUBLIC_FILES = {
    "chess.dat.gz": {},
    "retail.dat.gz": {},
    "T40I10D100K-regen.dat.gz": {},
    "groceries.csv": {},
    "groceries_wide.csv": {},
    "Groceries_dataset.csv": {"basket": ["Member_number", "Date"]},
    "online_retail.csv.gz": {"basket": "InvoiceNo", "item": "Description"},
    "adult.csv.gz": {},
    "vote.arff": {},
}
WRITE_FILES = """
import sys, numpy as np, pyarrow as pa
from pyarrow import csv, parquet
random, n_lines = np.random.default_rng(0), int(sys.argv[1])
names = pa.array([f"product {number}" for number in range(50_000)])
items = names.take((50_000 * random.random(n_lines) ** 3).astype(int))
orders = np.sort(random.integers(10**6, 10**6 + n_lines // 10, n_lines))
lines, plain = pa.table({"order": orders, "item": items}), csv.WriteOptions(quoting_style="none")
csv.write_csv(lines, "sorted.csv", plain)
csv.write_csv(lines.take(random.permutation(n_lines)), "shuffled.csv", plain)
parquet.write_table(lines[:3_000_000], "lines.parquet")
flags = {f"p{n}": (random.random(20_000) < 0.05).astype(int) for n in range(300)}
csv.write_csv(pa.table(flags | {"tea": flags["p0"]}), "onehot.csv", plain)
"""
TIME_LOADS = """
import json, sys, time, workbench as wb
for source, options in json.loads(sys.argv[1]).items():
    times = []
    while len(times) < 2 or (len(times) < 7 and sum(times) < 2):
        started = time.perf_counter()
        wb.load(source, **options)
        times.append(time.perf_counter() - started)
    print(min(times))
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.loading", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("other", type=Path, help="the other checkout")
    parser.add_argument("--lines", type=int, default=30_000_000, help="lines in the large files")
    args = parser.parse_args()
    sources = {str(args.data.resolve() / name): own for name, own in PUBLIC_FILES.items()}
    sources |= dict.fromkeys(["onehot.csv", "lines.parquet", "sorted.csv", "shuffled.csv"], {})
    with TemporaryDirectory() as scratch:
        subprocess.run(
            [sys.executable, "-c", WRITE_FILES, str(args.lines)], cwd=scratch, check=True
        )
        ours, theirs = (
            seconds(checkout, sources, scratch)
            for checkout in (Path(__file__).parents[1], args.other.resolve())
        )
    print("| Source | This, ms | Other, ms | Speed-up |\n| --- | --- | --- | --- |")
    for source, own, other in zip(sources, ours, theirs, strict=True):
        print(
            f"| {Path(source).name} | {1e3 * own:,.1f} | {1e3 * other:,.1f} | {other / own:.2f}× |"
        )


def seconds(checkout: Path, sources: dict[str, dict[str, object]], folder: str) -> list[float]:
    command = [sys.executable, "-c", TIME_LOADS, json.dumps(sources)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return list(map(float, subprocess.check_output(command, cwd=folder, env=environment).split()))


if __name__ == "__main__":
    main()
