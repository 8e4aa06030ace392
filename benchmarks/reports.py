"""How long `workbench report` takes on each of the public data sets, and in how much memory."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.builds import CURRENT
from benchmarks.waits import Wait, time_wait

OPTIONS_FOR = {
    "groceries.csv": [],
    "groceries_wide.csv": [],
    "Groceries_dataset.csv": ["--basket", "Member_number", "Date", "--item", "itemDescription"],
    "online_retail.csv.gz": ["--basket", "InvoiceNo", "--item", "Description"],
    "adult.csv.gz": ["--layout", "table"],
    "vote.arff": [],
    "retail.dat.gz": [],
    "mushroom.dat.gz": [],
}


def run(data: Path) -> None:
    print("| Report | Seconds | Peak MB |\n| --- | --- | --- |")
    with TemporaryDirectory() as scratch:
        for name, options in OPTIONS_FOR.items():
            command = ["report", str(data.resolve() / name), *options, "--out", "report"]
            [(seconds, megabytes)] = time_wait([CURRENT], Wait(name, command), scratch)
            print(f"| {name} | {seconds:.2f} | {megabytes:,} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reports", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of the public data sets")
    run(parser.parse_args().data)
