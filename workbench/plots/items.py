"""Plots of the items themselves: how common each is, and which pairs go together."""

from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import PercentFormatter

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.loading import as_baskets
from workbench.measures import rule_measure
from workbench.patterns import Sets
from workbench.plots.parts import blank, check_size, colour_bar, commonest, label_rows
from workbench.plots.style import (
    BLUE,
    DIVERGING,
    FAINT,
    GREY,
    SEQUENTIAL,
    Plot,
    as_text,
    label_axes,
    new_figure,
)

# Independent items give 1 for these, and half is as far from 1 as double.
_RATIOS = ("strength", "lift", "odds_ratio", "conviction")


def item_frequencies(db: Any, top: int = 20) -> Plot:
    """The share of baskets that hold each of the `top` commonest items."""
    db = as_baskets(db)
    codes = commonest(db, check_size("top", top))
    if not len(codes):
        return blank("There are no items.")
    figure, axes = new_figure(height=1.1 + 0.23 * len(codes))
    counts = db.item_counts[codes]
    bars = axes.barh(range(len(codes)), counts / max(len(db), 1), color=BLUE, height=0.7)
    axes.bar_label(bars, [f"{count:,}" for count in counts], padding=3, fontsize=8, color=GREY)
    label_rows(axes, db.decode(codes))
    axes.margins(x=0.1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    title = f"The {len(codes)} commonest of {db.n_items:,} items"
    label_axes(axes, title if len(codes) < db.n_items else "Items", "Share of baskets")
    return figure


def pair_heatmap(db: Any, items: Any = None, *, top: int = 20, measure: str = "strength") -> Plot:
    """A measure of every pair among `items`, or else among the `top` commonest items.

    Items that go together are placed together. A measure that has a direction reads row ⇒ column.
    """
    db = as_baskets(db)
    chosen = commonest(db, check_size("top", top)) if items is None else db.encode(items)
    codes = np.array(sorted(chosen, key=lambda code: max(code, ~code)), np.int32)
    if len(codes) < 2:
        return blank("A pair needs two items.")
    size = check_size("The number of items", len(codes))
    counts, (row, column) = db.counts_of(codes), np.triu_indices(size, 1)
    both = np.diag(counts)
    pairs = Sets.from_matrix(np.column_stack([codes[row], codes[column]]))
    both[row, column] = both[column, row] = count_sets(db, pairs)
    tables = len(db), both.ravel(), counts.repeat(size), np.tile(counts, size)
    order = _alike_together(rule_measure("correlation", *tables).reshape(size, size))
    values = rule_measure(measure, *tables).reshape(size, size)[np.ix_(order, order)]
    np.fill_diagonal(values, np.nan)

    figure, axes = new_figure(max(6.0, 3.5 + 0.2 * size), max(4.2, 2.4 + 0.2 * size))
    colours, scale = _scale(values, measure)
    image = axes.imshow(np.clip(values, scale.vmin, scale.vmax), colours, scale, aspect="auto")
    labels = db.decode(codes[order])
    label_rows(axes, labels, 30)
    names = [as_text(label, 30) for label in labels]
    axes.set_xticks(range(size), names, rotation=50, ha="right", rotation_mode="anchor")
    axes.set_facecolor(FAINT)
    axes.grid(False)
    key = (f"{measure} (1 is independence)", "both") if measure in _RATIOS else (measure,)
    colour_bar(axes, image, *key)
    label_axes(axes, f"The {measure} of each pair")
    return figure


def _alike_together(correlations: Array) -> Array:
    from scipy.cluster.hierarchy import leaves_list, linkage

    distances = 1 - np.nan_to_num(correlations)[np.triu_indices(len(correlations), 1)]
    return np.asarray(leaves_list(linkage(distances.clip(0), "average", optimal_ordering=True)))


def _scale(values: Array, measure: str) -> tuple[Any, Any]:
    """A colour map and a scale that a few extreme pairs do not wash out."""
    finite = values[np.isfinite(values)]
    if measure in _RATIOS:
        reach = np.exp(np.quantile(np.abs(np.log(np.append(finite[finite > 0], 1))), 0.97))
        return DIVERGING, LogNorm(1 / max(reach, 1.1), max(reach, 1.1))
    reach = np.abs(finite).max(initial=0) or 1
    if (finite < 0).any():
        return DIVERGING, Normalize(-reach, reach)
    return SEQUENTIAL, Normalize(0, reach)
