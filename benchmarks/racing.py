"""Runs every contestant on each cell of one data set."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import workbench as wb
from benchmarks.cells import Cell, cells_of
from benchmarks.contestants import Contestant, ours, peers
from benchmarks.timing import measure
from workbench.threads import thread_count

_LONGEST = 30.0


def races(args: argparse.Namespace, name: str, file: Path) -> list[dict[str, Any]]:
    cells = [cell for cell in cells_of(name, file, args.data) if re.search(args.only, str(cell))]
    if not cells:
        return []
    with open(file) as lines:
        starts = {"file": file, "lists": [list(map(int, line.split())) for line in lines]}
    contestants = ours(thread_count()), peers(vars(args))[0]
    return [row for cell in cells for row in race(cell, starts, *contestants)]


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
        outcome = f"{timing.seconds:.3f} s" if timing else f"no answer in {patience:.1f} s"
        wrong = f", but found {timing.patterns:,}" if timing and not agrees else ""
        print(f"{cell}: {contestant.name} ({kind}) {outcome}{wrong}", file=sys.stderr)
        names = {"cell": str(cell), "family": cell.family, "contestant": contestant.name}
        how = {"start": contestant.start, "full": contestant.full, "agrees": agrees}
        yield names | how | (timing._asdict() if timing else {})
