"""Results of a sweep: the mean over repeated runs, with their range."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from workbench.plots.style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    Plot,
    as_text,
    label_axes,
    new_figure,
    set_scale,
)

# Thin lines in red and in orange look alike, so orange comes late.
_COLOURS = (BLUE, RED, GREEN, PURPLE, SKY, ORANGE)


def curves(
    runs: pd.DataFrame,
    x: str,
    y: str,
    by: str,
    *,
    panels: str | None = None,
    x_scale: str = "linear",
    y_scale: str = "linear",
    falling: bool = False,
) -> Plot:
    """A line of `y` against `x` for each value of `by`, in a panel for each value of `panels`.

    A scale is "linear", "log" or "share" (0 to 100%). `falling` reverses the x axis.
    """
    groups = list(runs.groupby(panels, sort=False)) if panels else [("", runs)]
    columns = min(len(groups), 2)
    rows = -(-len(groups) // columns)
    figure, _ = new_figure(8, 0.9 + 2.9 * rows, rows, columns)
    series = list(runs[by].unique())
    for spare in figure.axes[len(groups) :]:
        spare.remove()
    for axes, (title, panel) in zip(figure.axes, groups, strict=True):
        # Markers shrink from first to last, so that lines which coincide can all be seen.
        looks = zip(cycle(_COLOURS), cycle(MARKERS), cycle([8.5, 5.5, 4.5, 3.5]), strict=False)
        for name, look in zip(series, looks, strict=False):
            _mean_and_range(axes, panel[panel[by] == name], x, y, as_text(name), *look)
        set_scale(axes, axes.xaxis, x_scale)
        set_scale(axes, axes.yaxis, y_scale)
        axes.xaxis.set_inverted(falling)
        label_axes(axes, as_text(title), as_text(x), as_text(y))
    key = figure.axes[0].get_legend_handles_labels()
    figure.legend(*key, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return figure


def impurity(
    runs: pd.DataFrame,
    x: str,
    *,
    title: str,
    subtitle: str,
    x_label: str,
    x_scale: str = "linear",
    reported: Mapping[float, float] | None = None,
) -> Plot:
    """The paper's Figures 2 and 3. `reported` holds the points that its prose gives for support."""
    figure, axes = new_figure(8.4, 4.7)
    ends = runs[runs[x] == runs[x].max()].groupby("ranking")["impure"].mean()
    for name, colour, marker, size in (
        ("collective strength", BLUE, "s", 6),
        ("support", RED, "o", 4.5),
    ):
        _mean_and_range(
            axes, runs[runs["ranking"] == name], x, "impure", name, colour, marker, size
        )
        # The upper label gives way where the lines end close together.
        height = max(ends[name], ends.min() + 0.17) if ends.idxmax() == name else ends[name]
        share = f"{ends[name]:.0%}" if ends[name] >= 0.1 else f"{100 * ends[name]:.2g}%"
        _note(axes, share, (1, height), (4, 0), colour, size=15, weight="bold")
        _note(axes, f"ranked by\n{name}", (1, height), (4, -3), colour, va="top")
    for place in (reported or {}).items():
        axes.plot(*place, "D", color=INK, markerfacecolor="white", markersize=7, zorder=4)
        text = f"The paper has about\n{place[1]:.0%} by support"
        offset = (-14, 10) if place[1] < 0.5 else (9, -8)
        axes.annotate(text, place, offset, textcoords="offset points", size=9, color=INK)
    set_scale(axes, axes.xaxis, x_scale)
    set_scale(axes, axes.yaxis, "share")
    label_axes(axes, "", x_label, "Itemsets that hold a noise item")
    _note(axes, title, (0, 1.03), (-46, 28), INK, size=14, weight="bold")
    _note(axes, subtitle, (0, 1.03), (-46, 12), GREY)
    return figure


def _note(
    axes: Axes,
    text: str,
    place: tuple[float, float],
    offset: tuple[int, int],
    colour: str,
    **font: Any,
) -> None:
    """Text beside a place whose x is a share of the axes' width, and whose y is a value."""
    font.setdefault("size", 9)
    placing = ("axes fraction", "data"), "offset points"
    axes.annotate(text, place, offset, *placing, annotation_clip=False, color=colour, **font)


def ranges(
    runs: pd.DataFrame, by: str, scales: Mapping[str, str], reported: Mapping[str, float]
) -> Plot:
    """A row for each value of `by` and a panel for each column in `scales`.

    A dashed line marks the `reported` value, and a band the range of the first row.
    """
    names = list(runs[by].unique())
    figure, _ = new_figure(9.5, 1.2 + 0.3 * len(names), 1, len(scales), sharey=True)
    for axes, (column, scale) in zip(figure.axes, scales.items(), strict=True):
        spread = runs.groupby(by, sort=False)[column].agg(["mean", "min", "max"])
        axes.axvspan(*spread.iloc[0][["min", "max"]], color=FAINT)
        axes.hlines(range(len(names)), spread["min"], spread["max"], color=BLUE)
        axes.plot(spread["mean"], range(len(names)), "o", color=BLUE, markersize=5, label="ours")
        axes.axvline(reported[column], color=RED, linestyle="--", linewidth=1.2, label="paper")
        set_scale(axes, axes.xaxis, scale, steps=(1,))
        if scale == "log":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        label_axes(axes, as_text(column))
    figure.axes[0].set_yticks(range(len(names)), map(as_text, names))
    figure.axes[0].invert_yaxis()
    key = figure.axes[0].get_legend_handles_labels()
    figure.legend(*key, loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return figure


def _mean_and_range(
    axes: Axes, runs: pd.DataFrame, x: str, y: str, name: str, colour: str, marker: str, size: float
) -> None:
    spread = runs.groupby(x)[y].agg(["mean", "min", "max"])
    axes.fill_between(spread.index, spread["min"], spread["max"], color=colour, alpha=0.14, lw=0)
    axes.plot(spread["mean"], color=colour, marker=marker, markersize=size, lw=1.8, label=name)
