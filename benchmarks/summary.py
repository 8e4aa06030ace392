"""Turns a benchmark's runs into ratios, tables and a plot."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

from workbench.plots.style import new_figure

FAMILIES = "frequent", "closed", "maximal", "rules", "non_derivable", "collective"


def ratios(runs: pd.DataFrame, full: bool) -> pd.DataFrame:
    """For each cell, the correct peer that comes closest to us from its own starting point."""
    runs = runs[runs["agrees"] & (runs["full"] == full)]
    is_ours = runs["contestant"].str.startswith("workbench")
    own, keys = runs[is_ours], ["cell", "start"]
    threads = own["contestant"].str.removeprefix("workbench/").astype(int)
    table = runs[~is_ours].merge(own[threads == threads.max()], on=keys, suffixes=("_peer", ""))
    single = own[threads == 1].set_index(keys)["seconds"].rename("seconds_one_thread")
    table = table.join(single, on=keys)
    # Memory is set beside pyfim's, so it is taken from where pyfim starts.
    from_lists = own[(threads == threads.max()) & (own["start"] == "lists")].set_index("cell")
    table["megabytes"] = table["cell"].map(from_lists["megabytes"])
    table["ratio"] = table["seconds_peer"] / table["seconds"]
    table["ratio_one_thread"] = (
        (table["seconds_peer"] / table["seconds_one_thread"])
        .groupby(table["cell"])
        .transform("min")
    )
    return table.loc[table.groupby("cell", sort=False)["ratio"].idxmin()]


def summarise(runs: pd.DataFrame, out: Path) -> str:
    counted, full = ratios(runs, False), ratios(runs, True)
    if counted.empty:
        return "No peer ran, so there are no ratios. Our own times are in runs.csv."
    groups = [(name, counted[counted["family"] == name]) for name in FAMILIES]
    groups += [("all", counted), ("through to_frame()", full)]
    overview = [
        [
            name,
            len(t),
            *(
                f"{x:.1f}×"
                for x in (gmean(t["ratio"]), t["ratio"].min(), gmean(t["ratio_one_thread"]))
            ),
        ]
        for name, t in groups
        if len(t)
    ]
    framed = full.set_index("cell").reindex(counted["cell"])
    cells = [
        [
            row.cell,
            f"{row.patterns:,.0f}",
            row.contestant_peer,
            *(f"{1000 * x:,.0f}" for x in (row.seconds_peer, row.seconds, row.seconds_one_thread)),
            f"{row.ratio:.1f}×",
            f"{frame.ratio:.1f}×",
            *(f"{x:,.0f}" for x in (row.megabytes, frame.megabytes, frame.megabytes_peer)),
        ]
        for row, frame in zip(counted.itertuples(), framed.itertuples(), strict=True)
    ]
    names = "Cell|Patterns|Fastest peer|Peer, ms|Ours, ms|One thread, ms|Ratio|Frame ratio"
    names += "|Ours, MB|Frame, MB|pyfim full, MB"
    text = _markdown(["Family", "Cells", "Ratio", "Worst cell", "One thread"], overview)
    text += "\n\n" + _markdown(names.split("|"), cells) + "\n"
    (out / "summary.md").write_text(text, encoding="utf-8")
    _plot(counted, out / "ratios.png")
    return text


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
            gmean(values), row, marker="|", s=420, color="black", label="geometric mean" * (not row)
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
