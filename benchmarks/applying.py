"""How long it takes to count patterns in other baskets and to predict from rules, and hit rates."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import workbench as wb
from workbench.results import Rules

N_ITEMSETS, N_RULES, N_BASKETS = 1_000_000, 300_000, 20_000
# For each file, the least count and the greatest length of the rules whose hit rate is measured.
HIT_RATES = {"groceries.csv": (10, 3), "online_retail.dat.gz": (20, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.applying", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    folder = parser.parse_args().data

    print("| Data | Task | Seconds |\n| --- | --- | --- |")
    for name in "retail", "online_retail", "T10I4D100K", "connect":
        db = wb.load(folder / f"{name}.dat.gz")
        itemsets = wb.frequent(db, top=N_ITEMSETS)
        rules = wb.rules(db, top=N_RULES)
        baskets = db.take(slice(N_BASKETS)).to_lists()
        tasks = {
            f"Recount {len(itemsets):,} itemsets": partial(itemsets.evaluate, db),
            f"Recount {len(rules):,} rules": partial(rules.evaluate, db),
            f"Predict for {len(baskets):,} baskets": partial(predict_afresh, rules, baskets),
        }
        for task, run in tasks.items():
            print(f"| {name} | {task} | {best_seconds(run):.2f} |", flush=True)

    print("\n| Data | Rules | Hits by rules | Hits by popularity |\n| --- | --- | --- | --- |")
    for name, (min_count, max_length) in HIT_RATES.items():
        mined, held_out = wb.load(folder / name).split(0.8)
        rules = wb.rules(mined, min_count=min_count, max_length=max_length)
        rate = rules.hit_rate(held_out)
        print(f"| {name} | {len(rules):,} | {rate.rules:.1%} | {rate.popularity:.1%} |")


def predict_afresh(rules: Rules, baskets: list[list[object]]) -> None:
    """A result keeps its ranking of the rules, so a copy is made to count that time too."""
    rules.take(slice(None)).predict(baskets)


def best_seconds(run: Callable[[], object], repeats: int = 3) -> float:
    seconds = []
    for _ in range(repeats):
        started = perf_counter()
        run()
        seconds.append(perf_counter() - started)
    return min(seconds)


if __name__ == "__main__":
    main()
