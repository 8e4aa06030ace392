"""`wb.dependencies` against kingfisher-bnb at equal length caps, and by itself with no cap.

Each contestant starts from baskets in its own form, and may use every core.
"""

import argparse
import multiprocessing
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import workbench as wb
from benchmarks.applying import best_seconds

PATIENCE = 6.0  # Seconds that the peer gets. Past them, the ratio is a lower bound.


class Case(NamedTuple):
    file: str
    negations: bool
    max_length: int | None = None
    top: int = 100

    def cells(self) -> str:
        signs = "both" if self.negations else "positive"
        return f"| {self.file.partition('.')[0]} | {signs} | {self.top:,} |"


CAPPED = [
    Case("groceries.csv", False, 3),
    Case("mushroom.dat.gz", True, 2),
    Case("mushroom.dat.gz", True, 4),
    Case("chess.dat.gz", False, 2),
    Case("chess.dat.gz", True, 3),
    Case("connect.dat.gz", True, 3),
    Case("T10I4D100K.dat.gz", False, 3),
    Case("online_retail.dat.gz", False, 3),
    # The search was not tuned on these.
    Case("vote.arff", True, 4, top=50),
    Case("vote.arff", False, 3, top=500),
    Case("Groceries_dataset.csv", True, 3, top=20),
    Case("mushroom.dat.gz", False, 3, top=1000),
    Case("chess.dat.gz", False, 4, top=10),
    Case("BMS-WebView-1.dat.gz", False, 2, top=300),
]
UNCAPPED = [
    Case("chess.dat.gz", True),
    Case("retail.dat.gz", False),
    Case("online_retail.dat.gz", False),
    Case("connect.dat.gz", True),
    Case("T40I10D100K-regen.dat.gz", False),
]
READING = {"Groceries_dataset.csv": {"basket": ["Member_number", "Date"]}}


def run(folder: Path) -> None:
    print("| Data | Signs | Top | Seconds, with no cap |\n| --- | --- | --- | --- |")
    for case in UNCAPPED:
        print(f"{case.cells()} {our_seconds(load(folder, case), case):.3f} |", flush=True)
    if not find_spec("kingfisher_bnb"):
        print("\nkingfisher-bnb is not installed, so there is nothing to race.")
        return

    print(
        "\n| Data | Signs | Top | Length | Ours | kingfisher-bnb | Ratio |\n" + "| --- " * 7 + "|"
    )
    ratios = []
    for case in CAPPED:
        db = load(folder, case)
        ours, theirs = our_seconds(db, case), peer_seconds(db, case)
        over = "over " if theirs is None else ""
        theirs = theirs or PATIENCE
        ratios.append(theirs / ours)
        times = f"{ours:.4f} | {over}{theirs:.3f} | {over}{ratios[-1]:.0f}×"
        print(f"{case.cells()} {case.max_length} | {times} |", flush=True)
    print(f"\nGeometric mean {geometric_mean(ratios):.0f}×, least {min(ratios):.1f}×.")


def load(folder: Path, case: Case) -> wb.Transactions:
    return wb.load(folder / case.file, **READING.get(case.file, {}))


def our_seconds(db: wb.Transactions, case: Case) -> float:
    options = {"negations": case.negations, "max_length": case.max_length}
    return best_seconds(lambda: wb.dependencies(db, case.top, **options))


def peer_seconds(db: wb.Transactions, case: Case) -> float | None:
    """Timed in a process of its own, which can be cut short."""
    baskets = [db.encode(basket) for basket in db.to_lists()]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        timing = pool.apply_async(_time_peer, (baskets, db.n_items, case))
        timing.wait(PATIENCE + 1)
        return timing.get() if timing.ready() else None


def _time_peer(baskets: list[list[int]], n_items: int, case: Case) -> float:
    from kingfisher_bnb import find_rules_from_data

    def mine() -> None:
        signs = 3 if case.negations else 1
        find_rules_from_data(baskets, n_items - 1, case.top, case.max_length, signs, 1.0)

    first = best_seconds(mine, repeats=1)
    return first if first > PATIENCE / 6 else best_seconds(mine)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dependencies", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    run(parser.parse_args().data)
