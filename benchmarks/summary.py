"""Turns a benchmark's runs into ratios, tables and a plot."""

from pathlib import Path

import numpy as np
import pandas as pd

from workbench.plots.style import new_figure

FAMILIES = "frequent", "closed", "maximal", "rules", "non_derivable", "collective"


def ratios(runs: pd.DataFrame, own: pd.Series, full: bool = False) -> pd.DataFrame:
    """For each cell, our run in `own` beside the correct peer that comes closest to it.

    Both have the same starting point: lists, or the file.
    """
    valid = runs["agrees"] & (runs["full"] == full)
    peers = runs[valid & ~runs["contestant"].str.startswith("workbench")]
    table = peers.merge(runs[valid & own], on=["cell", "start"], suffixes=("_peer", ""))
    table["ratio"] = table["seconds_peer"] / table["seconds"]
    return table.loc[table.groupby("cell", sort=False)["ratio"].idxmin()].set_index("cell")


def cell_table(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell. Every ratio is the time of the fastest peer over ours."""
    threads = pd.to_numeric(runs["contestant"].str.extract(r"workbench/(\d+)")[0])
    all_threads, is_current = threads == threads.max(), runs["build"] == "current"
    best = ratios(runs, all_threads & is_current)
    framed = ratios(runs, all_threads & is_current, full=True)
    from_lists = runs[all_threads & is_current & ~runs["full"] & (runs["start"] == "lists")]
    columns = {
        "family": best["family"],
        "patterns": best["patterns"].astype(int),
        "peer": best["contestant_peer"],
        "peer_ms": 1000 * best["seconds_peer"],
        "our_ms": 1000 * best["seconds"],
        "ratio": best["ratio"],
        "ratio_one_thread": ratios(runs, (threads == 1) & is_current)["ratio"],
        "ratio_without_avx512": ratios(runs, runs["build"] == "without AVX-512")["ratio"],
        "ratio_released": ratios(runs, runs["build"] == "released")["ratio"],
        "ratio_to_frame": framed["ratio"],
        "our_mb": from_lists.set_index("cell")["megabytes"],
        "to_frame_mb": framed["megabytes"],
        "pyfim_full_mb": framed["megabytes_peer"],
    }
    return pd.DataFrame(columns, index=best.index)


def summarise(runs: pd.DataFrame, out: Path) -> str:
    """The table of families. It also writes `cells.csv` and `ratios.png`."""
    cells = cell_table(runs)
    if cells.empty:
        return "No peer ran, so there are no ratios. Our own times are in runs.csv."
    cells.round(2).to_csv(out / "cells.csv", lineterminator="\n")
    _plot(cells, out / "ratios.png")
    groups = {name: cells[cells["family"] == name] for name in FAMILIES} | {"all": cells}
    others = ["ratio_one_thread", "ratio_without_avx512", "ratio_released", "ratio_to_frame"]
    rows = []
    for name, group in groups.items():
        if len(group):
            figures = [group["ratio"].median(), _mean(group["ratio"]), group["ratio"].min()]
            figures += [_mean(group[column]) for column in others]
            rows.append([name, len(group), *(f"{figure:.1f}×" for figure in figures)])
    names = ["Family", "Cells", "Median", "Mean", "Worst cell", "One thread", "Without AVX-512"]
    return _markdown([*names, "Released", "`to_frame()`"], rows)


def _mean(ratios: pd.Series) -> float:
    """The geometric mean of those that were measured."""
    return np.exp(np.log(ratios).mean())


def _markdown(names: list[str], rows: list[list[object]]) -> str:
    lines = [names, ["---"] * len(names), *rows]
    cells = (["" if str(x).startswith("nan") else str(x) for x in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _plot(table: pd.DataFrame, path: Path) -> None:
    figure, axes = new_figure(7.5, 3.4)
    families = [name for name in FAMILIES if name in set(table["family"])]
    for row, name in enumerate(families):
        values = table[table["family"] == name]["ratio"].to_numpy()
        spread = np.linspace(-0.18, 0.18, len(values))
        axes.scatter(
            values, row + spread, s=16, alpha=0.7, color="C0", label="one cell" * (not row)
        )
        axes.scatter(
            np.median(values), row, marker="|", s=420, color="black", label="median" * (not row)
        )
    axes.axvline(1, color="grey", linestyle="--")
    axes.set_xscale("log")
    ticks = [tick for tick in (1, 2, 3, 5, 10, 20, 50, 100, 200, 500) if tick < axes.get_xlim()[1]]
    axes.set_xticks(ticks, [f"{tick}×" for tick in ticks])
    axes.set_yticks(range(len(families)), families)
    axes.invert_yaxis()
    axes.set_xlabel("Time of the fastest peer, over ours")
    axes.legend(loc="upper right", markerscale=0.7)
    figure.savefig(path, dpi=130)
