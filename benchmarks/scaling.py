"""Each miner's time and memory as the paper's data grows tenfold, at a fixed support."""

import argparse
from functools import partial
from typing import Any

import workbench as wb
from benchmarks.cells import Cell
from benchmarks.contestants import Contestant
from benchmarks.timing import measure

SUPPORT = 0.001
FAMILIES = "frequent", "closed", "maximal", "non_derivable", "collective", "rules"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10**5, 10**6, 10**7])
    sizes = parser.parse_args().sizes
    rows: dict[str, list[str]] = {family: [] for family in FAMILIES}
    for size in sizes:
        db = wb.quest(size, seed=0)
        for family in FAMILIES:
            mine = partial(_mine, family)
            mine(db.take(slice(20_000)), None)  # Loads the kernels.
            timing = measure(Contestant("", "", (), mine), db, Cell("", family), 600, enough=60)
            rows[family].append(f"{timing.seconds:.3f} s, {timing.megabytes:,.0f} MB")
    print("| Miner |", " | ".join(f"{size:,} baskets" for size in sizes), "|")
    print("| --- " * (len(sizes) + 1) + "|")
    for family, cells in rows.items():
        print(f"| {family} |", " | ".join(cells), "|")


def _mine(family: str, db: wb.Transactions, cell: Cell | None) -> Any:
    if family == "collective":
        return wb.collective(db, level=1.1)
    confidence = {"min_confidence": 0.5} if family == "rules" else {}
    return getattr(wb, family)(db, min_support=SUPPORT, **confidence)


if __name__ == "__main__":
    main()
