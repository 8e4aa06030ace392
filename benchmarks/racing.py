"""Runs every contestant on each cell of one data set."""

import argparse
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_features

import workbench as wb
from benchmarks.builds import CURRENT, WITHOUT_AVX512, Build
from benchmarks.cells import Cell, cells_of
from benchmarks.contestants import Contestant, ours, peers
from benchmarks.timing import measure

_LONGEST = 30.0


def races(args: argparse.Namespace, name: str, file: Path) -> list[dict[str, Any]]:
    """Every run on one data set: the peers and this build, and then the other builds."""
    cells = [cell for cell in cells_of(name, file, args.data) if re.search(args.only, str(cell))]
    if not cells:
        return []
    rows = _race_cells(cells, file, ours(os.cpu_count()), peers(vars(args))[0])
    rows = [row | {"build": CURRENT.name} for row in rows]
    has_avx512 = get_host_cpu_features().get("avx512f")
    for build in filter(None, [has_avx512 and WITHOUT_AVX512, args.released]):
        rows += [row | {"build": build.name} for row in _race_in(build, cells, file)]
    return rows


def _race_in(build: Build, cells: list[Cell], file: Path) -> list[dict[str, Any]]:
    command = build.python("from benchmarks.racing import race_alone; race_alone()")
    work = pickle.dumps((cells, file))
    return pickle.loads(subprocess.check_output(command, input=work, env=build.environment))


def race_alone() -> None:
    """What another build's process does: time itself on the cells that it is sent."""
    threads = os.cpu_count()
    own = [each for each in ours(threads) if each.name == f"workbench/{threads}" and not each.full]
    cells, file = pickle.load(sys.stdin.buffer)
    pickle.dump(_race_cells(cells, file, own, []), sys.stdout.buffer)


def _race_cells(
    cells: list[Cell], file: Path, own: list[Contestant], others: list[Contestant]
) -> list[dict[str, Any]]:
    with open(file) as lines:
        starts = {"file": file, "lists": [list(map(int, line.split())) for line in lines]}
    return [row for cell in cells for row in race(cell, starts, own, others)]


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
