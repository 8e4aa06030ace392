"""The time that `load` takes, beside that of another checkout, such as the last release.

Each checkout loads every source in a process of its own, and the best of a few runs is kept.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.builds import CURRENT, Build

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
import numpy as np, pyarrow as pa
from pyarrow import csv, parquet
random, n_lines = np.random.default_rng(0), 3_000_000
names = pa.array([f"product {number}" for number in range(50_000)])
items = names.take((50_000 * random.random(n_lines) ** 3).astype(int))
orders = np.sort(random.integers(10**6, 10**6 + n_lines // 10, n_lines))
lines, plain = pa.table({"order": orders, "item": items}), csv.WriteOptions(quoting_style="none")
csv.write_csv(lines, "sorted.csv", plain)
csv.write_csv(lines.take(random.permutation(n_lines)), "shuffled.csv", plain)
parquet.write_table(lines, "lines.parquet")
flags = {f"p{n}": (random.random(20_000) < 0.05).astype(int) for n in range(300)}
csv.write_csv(pa.table(flags | {"tea": flags["p0"]}), "onehot.csv", plain)
"""
TIME_LOADS = """
import json, time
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
    parser.add_argument("--released", type=Path, required=True, help="a checkout to compare with")
    args = parser.parse_args()
    sources = {str(args.data.resolve() / name): own for name, own in PUBLIC_FILES.items()}
    sources |= dict.fromkeys(["onehot.csv", "lines.parquet", "sorted.csv", "shuffled.csv"], {})
    with TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, "-c", WRITE_FILES], cwd=scratch, check=True)
        ours = seconds(CURRENT, sources, scratch)
        theirs = seconds(Build("released", args.released), sources, scratch)
    print("| Source | Milliseconds | Released | Ratio |\n| --- | --- | --- | --- |")
    for source, own, other in zip(sources, ours, theirs, strict=True):
        times = f"{1e3 * own:,.1f} | {1e3 * other:,.1f}"
        print(f"| {Path(source).name} | {times} | {other / own:.2f}× |")


def seconds(build: Build, sources: dict[str, dict[str, object]], folder: str) -> list[float]:
    command = [*build.python(TIME_LOADS), json.dumps(sources)]
    printed = subprocess.check_output(command, cwd=folder, env=build.environment)
    return list(map(float, printed.split()))


if __name__ == "__main__":
    main()
