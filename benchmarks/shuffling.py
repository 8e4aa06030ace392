"""How fast `shuffle_baskets` trades, and how many rounds it takes to mix."""

import argparse
from pathlib import Path
from time import perf_counter

import workbench as wb
from workbench.generate import shuffle_baskets
from workbench.generate.shuffling import trading_turns

ROUNDS = 1, 3, 10, 50, 200
SEEDS = range(3)
SUPPORT = 0.001


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shuffling", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="basket files")
    files = parser.parse_args().files
    shuffle_baskets([[1], [2]])  # Loads the kernel.
    print(f"| Data | Rounds | Seconds | Million trades a second | Itemsets at {SUPPORT:.1%} |")
    print("| --- " * 5 + "|")
    for file in files:
        db = wb.load(file)
        for rounds in ROUNDS:
            seconds, sizes = zip(*(_trial(db, rounds, seed) for seed in SEEDS), strict=True)
            trades = rounds * (len(trading_turns(db)) // 2)
            print(
                f"| {file.name} | {rounds} | {min(seconds):.2f} "
                f"| {trades / min(seconds) / 1e6:.1f} | {min(sizes):,} to {max(sizes):,} |"
            )


def _trial(db: wb.Transactions, rounds: int, seed: int) -> tuple[float, int]:
    """The time of one shuffle, and the number of frequent itemsets that it leaves."""
    started = perf_counter()
    shuffled = shuffle_baskets(db, seed, rounds=rounds)
    seconds = perf_counter() - started
    return seconds, len(wb.frequent(shuffled, min_support=SUPPORT))


if __name__ == "__main__":
    main()
