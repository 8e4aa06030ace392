"""Results of a sweep: the mean over repeated runs, with their range."""

import math
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes

from workbench.plots.style import (
    BLUE,
    GREEN,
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
    rows = math.ceil(len(groups) / columns)
    series = list(runs[by].unique())
    legend_columns = 1 if any(len(str(name)) > 25 for name in series) else 4
    legend_height = 0.2 * ((len(series) - 1) // legend_columns)
    figure, _ = new_figure(8, 0.9 + 2.9 * rows + legend_height, rows, columns)
    for spare in figure.axes[len(groups) :]:
        spare.remove()
    for axes, (title, panel) in zip(figure.axes, groups, strict=True):
        # Markers shrink from first to last, so that lines which coincide can all be seen.
        looks = zip(cycle(_COLOURS), cycle(MARKERS), cycle([8.5, 5.5, 4.5, 3.5]), strict=False)
        for name, look in zip(series, looks, strict=False):
            mean_and_range(axes, panel[panel[by] == name], x, y, as_text(name), *look)
        set_scale(axes, axes.xaxis, x_scale)
        set_scale(axes, axes.yaxis, y_scale)
        axes.xaxis.set_inverted(falling)
        label_axes(axes, as_text(title), as_text(x), as_text(y))
    key = figure.axes[0].get_legend_handles_labels()
    figure.legend(*key, loc="outside lower center", ncols=legend_columns, frameon=False, fontsize=9)
    return figure


def mean_and_range(
    axes: Axes, runs: pd.DataFrame, x: str, y: str, name: str, colour: str, marker: str, size: float
) -> None:
    """Draw the mean of `y` at each `x` as a line, and its range as a band."""
    spread = runs.groupby(x)[y].agg(["mean", "min", "max"]).dropna()
    axes.fill_between(spread.index, spread["min"], spread["max"], color=colour, alpha=0.14, lw=0)
    axes.plot(spread["mean"], color=colour, marker=marker, markersize=size, lw=1.8, label=name)
