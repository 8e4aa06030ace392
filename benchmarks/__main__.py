"""Times the workbench and its peers in one run, and checks that their counts agree."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.builds import Build
from benchmarks.cells import prepare
from benchmarks.contestants import PROGRAMS, peers
from benchmarks.racing import races
from benchmarks.summary import summarise


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="FIMI files; generated if left out")
    parser.add_argument("--out", type=Path, default=Path("results/benchmark"))
    parser.add_argument("--only", default="", help="a regular expression, such as 'chess closed'")
    parser.add_argument(
        "--released",
        type=lambda path: Build("released", Path(path)),
        metavar="CHECKOUT",
        help="an earlier version to time too",
    )
    for option, (name, family) in PROGRAMS.items():
        parser.add_argument(
            f"--{option}", dest=option, type=Path, help=f"{name}, for {family} sets"
        )
    args = parser.parse_args()
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")
    if absent := peers(vars(args))[1]:
        print("Absent:", ", ".join(absent))

    # A new process for each data set, so that none runs in the memory that another has left.
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        files = prepare(args.data, Path(scratch))
        rows = list(chain(*pool.map(partial(races, args), files, files.values())))
    if not rows:
        parser.error(f"no cell matches {args.only!r}")
    args.out.mkdir(parents=True, exist_ok=True)
    runs = pd.DataFrame(rows)
    runs.to_csv(args.out / "runs.csv", index=False)
    print(summarise(runs, args.out))
    return int(not runs[runs["contestant"].str.startswith("workbench")]["agrees"].all())


if __name__ == "__main__":
    sys.exit(main())
