"""The figures that set our results beside the paper's."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.plots.curves import mean_and_range
from workbench.plots.style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    RED,
    as_text,
    label_axes,
    new_figure,
    set_scale,
)
from workbench.studies import paper

_READINGS = {
    "as written": "As the paper is written: noise drops items",
    "closest": "Closest reading: noise keeps items",
}
_CLOSEST_NOTE = "The closest reading was found by comparing with the paper's numbers."
# Each ranking's colour, marker and marker size.
_RANKINGS = {
    "support": (RED, "o", 4.5),
    "support, with single items": (GREEN, "^", 5),
    "collective strength": (BLUE, "s", 5),
}
_IMPURE = "Itemsets that hold a noise item"


def impurity(
    runs: pd.DataFrame,
    x: str,
    *,
    title: str,
    x_label: str,
    x_scale: str = "linear",
    reported: Mapping[float, float] | None = None,
) -> Figure:
    """The paper's Figures 2 and 3, with a panel for each reading and a line for each ranking.

    `reported` holds the points that the paper gives for support.
    """
    readings = runs.groupby("reading", sort=False)
    figure, _ = new_figure(9, 4.6, columns=len(readings), sharey=True)
    for axes, (reading, own) in zip(figure.axes, readings, strict=True):
        for ranking, look in _RANKINGS.items():
            if ranking in own:
                mean_and_range(axes, own, x, ranking, f"ranked by {ranking}", *look)
        if reported:
            _paper_points(axes, reported, "the paper, by support")
        set_scale(axes, axes.xaxis, x_scale, steps=(1,))
        set_scale(axes, axes.yaxis, "share")
        y_label = _IMPURE if axes is figure.axes[0] else ""
        label_axes(axes, _READINGS.get(reading, as_text(reading)), x_label, y_label)
    figure.suptitle(title, x=0.01, ha="left", size=14, weight="bold", color=INK)
    _legend(figure, f"{_seeds_note(runs)} {_CLOSEST_NOTE}")
    return figure


def itemsets_by_level(runs: pd.DataFrame) -> Figure:
    """The paper's Table 5 beside our counts under each reading."""
    figure, axes = new_figure(8, 4.2)
    looks = {"as written": (RED, "o", 5), "closest": (BLUE, "s", 5)}
    for reading, own in runs.groupby("reading", sort=False):
        look = looks.get(reading, (GREEN, "^", 5))
        name = _READINGS.get(reading, as_text(reading))
        mean_and_range(axes, own, "level", "with final pass", name, *look)
    _paper_points(axes, paper.ITEMSETS, "The paper")
    set_scale(axes, axes.yaxis, "log")
    label_axes(axes, "", "Level of collective strength", "Strongly collective itemsets")
    _legend(figure, f"{_seeds_note(runs)} {_CLOSEST_NOTE}")
    return figure


def readings(search: pd.DataFrame, chosen: str) -> Figure:
    """Each reading's two impurity figures, and the paper's. `search` is indexed by reading."""
    figure, axes = new_figure(8, 4.4)
    (low, paper_low), (high, paper_high) = paper.IMPURITY.items()
    x, y = f"impure at {low}", f"impure at {high}"
    keeps = search.index.str.contains("noise_mode=keep")
    for rows, name, colour, marker in (
        (search[~keeps], "noise drops items", RED, "o"),
        (search[keeps], "noise keeps items", BLUE, "s"),
    ):
        if len(rows):
            axes.plot(rows[x], rows[y], marker, color=colour, alpha=0.6, markersize=5, label=name)
    ring = {"markersize": 14, "markerfacecolor": "none", "color": INK}
    axes.plot(search.loc[chosen, x], search.loc[chosen, y], "o", label="chosen", **ring)
    _paper_points(axes, {paper_low: paper_high}, "the paper")
    set_scale(axes, axes.yaxis, "share")
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    label_axes(axes, "", f"Impure at corruption {low}", f"Impure at corruption {high}")
    _legend(figure, "")
    return figure


def scoreboard(runs: pd.DataFrame, scores: Mapping[str, str], marked: str) -> Figure:
    """A row for each method and a panel for each score. `scores` gives their axis labels.

    The row of the `marked` method is shaded.
    """
    methods = list(runs["method"].unique())
    rows = range(len(methods))
    figure, _ = new_figure(9.5, 1.3 + 0.32 * len(methods), columns=len(scores), sharey=True)
    for axes, (score, title) in zip(figure.axes, scores.items(), strict=True):
        spread = runs.groupby("method", sort=False)[score].agg(["mean", "min", "max"])
        if marked in methods:
            axes.axhspan(methods.index(marked) - 0.5, methods.index(marked) + 0.5, color=FAINT)
        axes.hlines(rows, spread["min"], spread["max"], color=BLUE)
        axes.plot(spread["mean"], rows, "o", color=BLUE, markersize=5, clip_on=False)
        set_scale(axes, axes.xaxis, "share")
        axes.set_xticks([0, 0.5, 1])
        label_axes(axes, score.capitalize(), title)
    figure.axes[0].set_yticks(rows, [as_text(method) for method in methods])
    figure.axes[0].set_ylim(len(methods) - 0.5, -0.5)
    return figure


def _paper_points(axes: Axes, points: Mapping[float, float], name: str) -> None:
    x, y = list(points), list(points.values())
    axes.plot(x, y, "D", label=name, color=INK, markerfacecolor="white", markersize=7, zorder=4)


def _seeds_note(runs: pd.DataFrame) -> str:
    n_seeds = runs["seed"].nunique()
    return f"Means and ranges over {n_seeds} seeds." if n_seeds > 1 else "One seed."


def _legend(figure: Figure, note: str) -> None:
    entries = figure.axes[0].get_legend_handles_labels()
    legend = figure.legend(
        *entries, loc="outside lower center", ncols=4, frameon=False, fontsize=9, title=note
    )
    legend.get_title().set(color=GREY, fontsize=9)
