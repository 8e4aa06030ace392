"""Results of a sweep: the mean over repeated runs, with their range."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from workbench.plots.style import (
    BLUE,
    COLOURS,
    FAINT,
    GREY,
    INK,
    MARKERS,
    RED,
    Plot,
    as_text,
    label_axes,
    new_figure,
)

_REPORTED: dict[str, Any] = {"marker": "D", "markerfacecolor": "white", "color": INK, "lw": 0}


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
        for name, colour, marker in zip(series, cycle(COLOURS), cycle(MARKERS)):
            _mean_and_range(axes, panel[panel[by] == name], x, y, colour, marker, as_text(name))
        _set_scale(axes, axes.xaxis, x_scale)
        _set_scale(axes, axes.yaxis, y_scale)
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
    figure, axes = new_figure(8, 4.6)
    ends = runs[runs[x] == runs[x].max()].groupby("ranking")["impure"].mean()
    for name, colour, marker in (("support", RED, "o"), ("collective strength", BLUE, "s")):
        _mean_and_range(axes, runs[runs["ranking"] == name], x, "impure", colour, marker, name)
        # The two labels grow apart from each other, so they cannot collide.
        is_upper = ends.idxmax() == name
        axes.annotate(
            f"{ends[name]:.0%} by\n{name}".replace("e s", "e\ns"),
            (1, max(ends[name], ends.min() + 0.16) if is_upper else ends[name] + 0.035),
            xycoords=("axes fraction", "data"),
            xytext=(2, 0),
            textcoords="offset points",
            va="center",
            color=colour,
            weight="bold",
            size=10,
        )
    if reported:
        (marks,) = axes.plot(list(reported), list(reported.values()), zorder=4, **_REPORTED)
        key = ["by support, as the paper reports it"]
        axes.legend([marks], key, loc="upper left", frameon=False, fontsize=9, handletextpad=0.2)
    _set_scale(axes, axes.xaxis, x_scale)
    _set_scale(axes, axes.yaxis, "share")
    label_axes(axes, "", x_label, "Itemsets that hold a noise item")
    figure.suptitle(title, x=0.012, ha="left", size=13, weight="bold", color=INK)
    axes.set_title(subtitle, loc="left", size=9, color=GREY)
    return figure


def ranges(
    runs: pd.DataFrame, by: str, scales: Mapping[str, str], reported: Mapping[str, float]
) -> Plot:
    """A row for each value of `by` and a panel for each column in `scales`.

    A dashed line marks the `reported` value, and a band the range of the first row.
    """
    names = list(runs[by].unique())
    figure, _ = new_figure(9.5, 1.4 + 0.3 * len(names), 1, len(scales), sharey=True)
    for axes, (column, scale) in zip(figure.axes, scales.items(), strict=True):
        spread = runs.groupby(by, sort=False)[column].agg(["mean", "min", "max"])
        axes.axvspan(*spread.iloc[0][["min", "max"]], color=FAINT)
        axes.hlines(range(len(names)), spread["min"], spread["max"], color=BLUE)
        axes.plot(spread["mean"], range(len(names)), "o", color=BLUE, markersize=5, label="ours")
        axes.axvline(reported[column], color=RED, linestyle="--", linewidth=1.2, label="paper")
        _set_scale(axes, axes.xaxis, scale, steps=(1,))
        label_axes(axes, x=as_text(column))
    figure.axes[0].set_yticks(range(len(names)), map(as_text, names))
    figure.axes[0].invert_yaxis()
    key = figure.axes[0].get_legend_handles_labels()
    figure.legend(*key, loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return figure


def _mean_and_range(
    axes: Axes, runs: pd.DataFrame, x: str, y: str, colour: str, marker: str, name: str
) -> None:
    spread = runs.groupby(x)[y].agg(["mean", "min", "max"])
    axes.fill_between(spread.index, spread["min"], spread["max"], color=colour, alpha=0.18, lw=0)
    axes.plot(spread["mean"], color=colour, marker=marker, markersize=4.5, lw=1.8, label=name)


def _set_scale(axes: Axes, axis: Axis, scale: str, steps: tuple[int, ...] = (1, 2, 5)) -> None:
    name = "x" if axis is axes.xaxis else "y"
    if scale == "share":
        axes.set(**{f"{name}lim": (-0.03, 1.03)})
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    elif scale == "log":
        axes.set(**{f"{name}scale": "log"})
        low, high = sorted(axis.get_view_interval())
        axis.set_major_locator(LogLocator(subs=steps if high < 300 * low else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_formatter(NullFormatter())
    elif scale != "linear":
        raise ValueError(f"A scale is 'linear', 'log' or 'share', not {scale!r}.")
