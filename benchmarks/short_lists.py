"""Times `self_sufficient`, `compressing` and `dependencies` against their authors' programs.

For the first two, each contestant has one thread, and starts from a file of the same baskets.
"""

import argparse
import multiprocessing
import re
import resource
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter

import workbench as wb
from benchmarks import dependencies
from benchmarks.applying import best_seconds

PATIENCE = 10.0  # Seconds that a peer gets. Past them, the ratio is a lower bound.

SELF_SUFFICIENT = [
    ("groceries.csv", 1000, "leverage"),
    ("mushroom.dat.gz", 1000, "leverage"),
    ("chess.dat.gz", 1000, "leverage"),
    ("retail.dat.gz", 1000, "leverage"),
    ("T10I4D100K.dat.gz", 1000, "leverage"),
    ("BMS-WebView-1.dat.gz", 1000, "leverage"),
    ("online_retail.dat.gz", 1000, "leverage"),
    # The search was not tuned on these.
    ("vote.arff", 200, "leverage"),
    ("adult.csv.gz", 500, "leverage"),
    ("Groceries_dataset.csv", 100, "leverage"),
    ("connect.dat.gz", 20, "leverage"),
    ("T40I10D100K-regen.dat.gz", 50, "leverage"),
    ("BMS-WebView-1.dat.gz", 20, "leverage"),
    ("mushroom.dat.gz", 5000, "leverage"),
    ("groceries.csv", 50, "lift"),
    ("chess.dat.gz", 300, "lift"),
    ("retail.dat.gz", 500, "lift"),
]
# A file, and the step at which its baskets are taken.
COMPRESSING = [
    ("chess.dat.gz", 1),
    ("mushroom.dat.gz", 1),
    ("groceries.csv", 1),
    ("BMS-WebView-1.dat.gz", 1),
    # The search was not tuned on these.
    ("vote.arff", 1),
    ("Groceries_dataset.csv", 1),
    ("adult.csv.gz", 4),
    ("connect.dat.gz", 20),
    ("mushroom.dat.gz", 3),
]
SLIMMER_CONVERSION = {
    "taskClass": "datatrans",
    "command": "convertdb",
    "dbName": "baskets",
    "dbInEncoding": "fimi",
    "dbOutEncoding": "fic",
    "dbOutTranslateFw": "true",
    "dbOutOrderInTrans": "true",
}
SLIMMER_COMPRESSION = {
    "taskClass": "compress_ng",
    "command": "compress",
    "iscName": "baskets-all-1d",
    "algo": "slimMJ-cccoverpartial-usg",
    "estStrategy": "gain",
    "pruneStrategy": "pep",
} | dict.fromkeys(
    ["writeCover", "writeLogFile", "writeCTLogFile", "writeReportFile", "writeProgressToDisk"], "no"
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.short_lists", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--opus", type=Path, help="OPUS Miner: PROGRAM [-l] -k TOP INPUT OUTPUT")
    parser.add_argument("--slimmer", type=Path, help="Slimmer: PROGRAM CONFIGURATION")
    parser.add_argument("--only", choices=["self_sufficient", "compressing", "dependencies"])
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "datasets", "baskets.dat")
        file.parent.mkdir()
        if args.only in (None, "self_sufficient"):
            race_opus(args.data, file, located("OPUS Miner", args.opus))
        if args.only in (None, "compressing"):
            race_slimmer(args.data, file, located("Slimmer", args.slimmer))
    if args.only in (None, "dependencies"):
        dependencies.run(args.data)


def located(name: str, program: Path | None) -> Path | None:
    if program and program.is_file():
        return program.resolve()
    print(f"{name} is absent, so only our own times are given.\n")
    return None


def race_opus(folder: Path, file: Path, program: Path | None) -> None:
    print_heading("Data", "Top", "By", "Listed", "Ours", "OPUS Miner", "Ratio")
    ratios = []
    for name, top, by in SELF_SUFFICIENT:
        write_baskets(folder / name, file)
        mine = partial(wb.self_sufficient, file, top, by=by, threads=1)
        n_listed, ours, theirs = len(mine()), best_seconds(mine), ["", ""]
        if program:
            options = ["-l"] * (by == "lift") + ["-k", str(top)]
            seconds, output = run_peer([program, *options, file, "found.txt"], file.parent)
            ratios.append(seconds / ours)
            theirs = peer_cells(seconds, ours, finished=output is not None)
        print_row(name.partition(".")[0], f"{top:,}", by, f"{n_listed:,}", f"{ours:.3f}", *theirs)
    if ratios:
        print(f"\nGeometric mean {geometric_mean(ratios):.0f}×, least {min(ratios):.1f}×.")
    print()


def race_slimmer(folder: Path, file: Path, program: Path | None) -> None:
    print_heading("Data", "Sets", "Bits", "Ours", "Slimmer", "Ratio", "Slimmer's bits")
    for name, step in COMPRESSING:
        n_items = write_baskets(folder / name, file, step)
        mine = partial(wb.compressing, file, threads=1)
        found, ours, theirs = mine(), best_seconds(mine), ["", "", ""]
        bits = found.summary["bits"]
        if program:
            run_slimmer(program, file, SLIMMER_CONVERSION)
            # Its quickest representation holds 128 items.
            data_type = {"dataType": "bm128" if n_items <= 128 else "uint16"}
            seconds, output = run_slimmer(program, file, SLIMMER_COMPRESSION | data_type)
            theirs[:2] = peer_cells(seconds, ours, finished=output is not None)
            if output is not None:
                their_bits = int(re.findall(r"Result:.*,(\d+)\)", output)[-1])
                theirs[2] = f"{their_bits:,} (ours {bits / their_bits - 1:+.1%})"
        label = name.partition(".")[0] + (f", 1 in {step}" if step > 1 else "")
        print_row(label, f"{len(found):,}", f"{bits:,.0f}", f"{ours:.3f}", *theirs)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        megabytes = pool.submit(peak_megabytes, folder / "BMS-WebView-1.dat.gz").result()
    print(f"\nA process that compresses BMS-WebView-1 peaks at {megabytes:,.0f} MB.\n")


def peak_megabytes(file: Path) -> float:
    wb.compressing(file)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def write_baskets(source: Path, file: Path, step: int = 1) -> int:
    """Write every `step`th basket that has an item, as FIMI. Returns the number of items."""
    db = wb.load(source, **dependencies.READING.get(source.name, {}))
    baskets = [db.encode(basket) for basket in db.to_lists()[::step] if basket]
    file.write_text("".join(" ".join(map(str, basket)) + "\n" for basket in baskets))
    return len(set().union(*baskets))


def run_slimmer(program: Path, file: Path, task: dict[str, str]) -> tuple[float, str | None]:
    folder = file.parent.parent
    settings = task | dict.fromkeys(["dataDir", "expDir", "tempDir"], f"{folder}/")
    lines = [f"{name} = {value}" for name, value in settings.items()]
    (folder / "task.conf").write_text("\n".join([*lines, "EndConfig\n"]))
    return run_peer([program, "task.conf"], folder)


def run_peer(command: list[Path | str], folder: Path) -> tuple[float, str | None]:
    """The best seconds of a few runs, and what it printed: None if it was cut short."""
    seconds: list[float] = []
    while len(seconds) < 3 and sum(seconds) < 1:
        started = perf_counter()
        try:
            output = subprocess.check_output(command, cwd=folder, text=True, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            return PATIENCE, None
        seconds.append(perf_counter() - started)
    return min(seconds), output


def peer_cells(seconds: float, ours: float, finished: bool) -> list[str]:
    over = "" if finished else "over "
    return [f"{over}{seconds:.3f}", f"{over}{seconds / ours:.1f}×"]


def print_heading(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
