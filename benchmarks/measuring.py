"""Times `with_measures` on millions of itemsets, and a slow refusal, against another checkout.

Each checkout runs in a process of its own, on results that are already sorted, after a small run
that compiles the kernels.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RESULTS = {"chess": 1550, "connect": 50_000, "retail": 6}  # The min_count of each data set.
MEASURES = ["lift", "strength", "p_value", "chi_squared"]

# These run under both checkouts, so they use the public interface alone.
_MEASURE = """
import json, sys, time
import workbench as wb

path, min_count, *names = sys.argv[1:]
found = wb.frequent(wb.load(path), min_count=int(min_count))
found.with_measures().head(50_000).with_measures(*names)
seconds = {}
for name in names:
    started = time.perf_counter()
    found.with_measures(name)
    seconds[f"`{name}` of {len(found):,} sets"] = time.perf_counter() - started
print(json.dumps(seconds))
"""
_REFUSE = """
import json, time
import numpy as np
import workbench as wb

held = np.random.default_rng(0).random((100_000, 26)) < 0.5
db = wb.load([np.flatnonzero(row).tolist() for row in held])
wb.non_derivable(db, top=10_000, max_length=4)
started = time.perf_counter()
try:
    wb.non_derivable(db, min_count=1)
except wb.TooManyPatterns:
    print(json.dumps({"Refusal of `non_derivable`": time.perf_counter() - started}))
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.measuring", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with chess.dat.gz and the like")
    parser.add_argument("other", type=Path, help="the checkout to compare with")
    cases = [*RESULTS, "random"]
    parser.add_argument("--only", nargs="+", choices=cases, default=["chess", "random"])
    args = parser.parse_args()
    print("| Data | Task | Other, s | This, s | Ratio |\n|---|---|---|---|---|")
    for case in args.only:
        program = [_REFUSE]
        if case in RESULTS:
            path = args.data.resolve() / f"{case}.dat.gz"
            program = [_MEASURE, str(path), str(RESULTS[case]), *MEASURES]
        theirs, ours = (run(checkout, program) for checkout in (args.other, ROOT))
        for task, seconds in ours.items():
            other = theirs[task]
            print(f"| {case} | {task} | {other:.2f} | {seconds:.2f} | {other / seconds:.1f}× |")


def run(checkout: Path, program: list[str]) -> dict[str, float]:
    """The seconds that a program reports for each of its tasks."""
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve()), "WORKBENCH_PROGRESS": "0"}
    command = [sys.executable, "-c", *program]
    return json.loads(subprocess.check_output(command, cwd=checkout, env=environment))


if __name__ == "__main__":
    main()
