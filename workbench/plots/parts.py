"""Pieces that several plots share."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.ticker import NullLocator

from workbench.arrays import Array
from workbench.labels import Label
from workbench.plots.style import FAINT, GREY, INK, Plot, as_text, new_figure
from workbench.results import Result
from workbench.transactions import Catalogue


def blank(reason: str | None) -> Plot:
    """A figure that says why there is nothing to draw."""
    figure, axes = new_figure(height=1.4)
    axes.set_axis_off()
    message = fill(as_text(f"Nothing to draw. {reason}", 350), 90)
    axes.text(0.5, 0.5, message, ha="center", va="center", color=GREY, fontsize=10)
    return figure


def first_links(result: Result, top: int) -> Result:
    """The first `top` patterns of two or more items, found without sorting a huge result."""
    n = top
    while True:
        first = result.head(n)
        if "itemset" not in first.sides:
            return first
        rows = np.flatnonzero(first.sides["itemset"].lengths > 1)
        if len(rows) >= top or n >= len(result):
            return first.take(rows[:top])
        n = max(8 * n, result.catalogue.n_items + top)


def commonest(catalogue: Catalogue, n: int) -> Array:
    """The codes of the n commonest items."""
    return np.argsort(-catalogue.item_counts, kind="stable")[:n]


def label_rows(axes: Axes, labels: Sequence[Label], width: int = 40) -> None:
    """Name the rows 0, 1, … from the top down."""
    axes.set_yticks(range(len(labels)), [as_text(label, width) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
    axes.grid(axis="x", color=FAINT, linewidth=0.8)


def colour_bar(axes: Axes, drawn: ScalarMappable, label: str, extend: str = "neither") -> None:
    bar = axes.figure.colorbar(drawn, ax=axes, shrink=0.75, aspect=25, pad=0.02, extend=extend)
    if isinstance(drawn.norm, LogNorm):
        low, high = drawn.get_clim()
        ticks = np.geomspace(low, high, 5).tolist()
        bar.set_ticks(
            ticks, labels=[format(tick, ",.0f" if tick >= 100 else ".3g") for tick in ticks]
        )
        bar.ax.yaxis.set_minor_locator(NullLocator())
    bar.set_label(label, color=INK, fontsize=9)
    bar.ax.tick_params(labelsize=8, color=GREY, labelcolor=INK)
    bar.outline.set_visible(False)
