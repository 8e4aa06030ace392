"""Times the workbench and its peers in one run, and checks that their counts agree."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import workbench as wb
from benchmarks.cells import Cell, cells_of, prepare
from benchmarks.contestants import PROGRAMS, Contestant, ours, peers
from benchmarks.summary import summarise
from benchmarks.timing import measure
from workbench.driver import thread_count

_LONGEST = 30.0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="FIMI files; generated if left out")
    parser.add_argument("--out", type=Path, default=Path("results/benchmark"))
    parser.add_argument("--only", default="", help="a regular expression, such as 'chess closed'")
    for option, (name, family) in PROGRAMS.items():
        parser.add_argument(
            f"--{option}", dest=option, type=Path, help=f"{name}, for {family} sets"
        )
    args = parser.parse_args()
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")
    others, absent = peers(vars(args))
    if absent:
        print("Absent:", ", ".join(absent))

    rows = []
    with TemporaryDirectory() as scratch:
        for name, file in prepare(args.data, Path(scratch)).items():
            cells = [
                cell for cell in cells_of(name, file, args.data) if re.search(args.only, str(cell))
            ]
            lines = file.read_text().splitlines() if cells else []
            starts = {"file": file, "lists": [list(map(int, line.split())) for line in lines]}
            for cell in cells:
                rows += race(cell, starts, ours(thread_count()), others)
    args.out.mkdir(parents=True, exist_ok=True)
    runs = pd.DataFrame(rows)
    runs.to_csv(args.out / "runs.csv", index=False)
    print(summarise(runs, args.out))
    return int(not runs[runs["contestant"].str.startswith("workbench")]["agrees"].all())


def race(
    cell: Cell, starts: dict[str, Any], own: list[Contestant], others: list[Contestant]
) -> Iterator[dict[str, Any]]:
    """A peer is cut short at twice the best time from its starting point: first runs are slower."""
    found = getattr(wb, cell.family)(starts["file"], **cell.thresholds)  # Also loads the kernels.
    found.head(2).to_frame()
    db, expected = found.data, cell.expected or len(found)
    # pyfim leaves out the sets that are in every basket, as LCM counts the empty one among them.
    n_everywhere = int((db.item_counts == len(db)).sum())
    omitted = {"frequent": 2**n_everywhere - 1, "closed": min(n_everywhere, 1)}.get(cell.family, 0)
    accepted = {expected, expected - omitted}
    if cell.family == "collective":
        accepted = {len(wb.collective(db, level=cell.level, verify=False))}
    del found
    wb.load(starts["lists"])
    best: dict[tuple[str, bool], float] = {}
    for contestant in [*others, *own]:
        if cell.family not in contestant.families:
            continue
        is_ours, group = contestant in own, (contestant.start, contestant.full)
        patience = _LONGEST if is_ours else min(2 * best.get(group, _LONGEST) + 0.1, _LONGEST)
        timing = measure(contestant, starts[contestant.start], cell, patience)
        agrees = bool(timing and timing.patterns in ({expected} if is_ours else accepted))
        if timing and agrees and not is_ours:
            best[group] = min(timing.seconds, best.get(group, _LONGEST))
        kind = f"{contestant.start}{', full' if contestant.full else ''}"
        outcome = f"{timing.seconds:.3f} s" if timing else f"cut at {patience:.1f} s"
        wrong = f", but found {timing.patterns:,}" if timing and not agrees else ""
        print(f"{cell}: {contestant.name} ({kind}) {outcome}{wrong}", file=sys.stderr)
        names = {"cell": str(cell), "family": cell.family, "contestant": contestant.name}
        how = {"start": contestant.start, "full": contestant.full, "agrees": agrees}
        yield names | how | (timing._asdict() if timing else {})


if __name__ == "__main__":
    sys.exit(main())
