"""Plots of the items themselves: how common each is, and which pairs go together."""

import numpy as np
from matplotlib.colors import Colormap, LogNorm, Normalize
from matplotlib.ticker import PercentFormatter

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.labels import Items
from workbench.loading import Source
from workbench.measures import rule_measure
from workbench.patterns import Sets
from workbench.plots.parts import blank, colour_bar, commonest, label_rows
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
from workbench.plots.wrong_input import check_size, checked_baskets
from workbench.transactions import Transactions

# Independent items give 1 for these, and half is as far from 1 as double.
_RATIOS = ("strength", "lift", "odds_ratio", "conviction")


def item_frequencies(db: Source, top: int = 20) -> Plot:
    """The share of baskets that hold each of the `top` commonest items."""
    db = checked_baskets(db, "item_frequencies")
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


def pair_heatmap(
    db: Source, items: Items | None = None, *, top: int = 20, measure: str = "strength"
) -> Plot:
    """A measure of every pair among `items`, or else among the `top` commonest items.

    Items that go together are placed together. A measure that has a direction reads row ⇒ column.
    """
    db = checked_baskets(db, "pair_heatmap")
    chosen = commonest(db, check_size("top", top)) if items is None else db.encode(items)
    codes = np.array(sorted(chosen, key=lambda code: max(code, ~code)), np.int32)
    if len(codes) < 2:
        return blank("A pair needs two items.")
    size = check_size("The number of items", len(codes))
    tables = _pair_counts(db, codes)
    order = _alike_together(rule_measure("correlation", len(db), *tables).reshape(size, size))
    values = rule_measure(measure, len(db), *tables).reshape(size, size)[np.ix_(order, order)]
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
    if measure in _RATIOS:
        colour_bar(axes, image, f"{measure} (1 is independence)", extend="both")
    else:
        colour_bar(axes, image, measure)
    label_axes(axes, f"The {measure} of each pair")
    return figure


def _pair_counts(db: Transactions, codes: Array) -> tuple[Array, Array, Array]:
    """For each cell of the square, row by row: the counts of both, of its row and of its column."""
    counts = db.counts_of(codes)
    row, column = np.triu_indices(len(codes), 1)
    pairs = Sets.from_matrix(np.column_stack([codes[row], codes[column]]))
    both = np.diag(counts)
    both[row, column] = both[column, row] = count_sets(db, pairs)
    return both.ravel(), counts.repeat(len(codes)), np.tile(counts, len(codes))


def _alike_together(correlations: Array) -> Array:
    """The order of the items in a hierarchical clustering."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    distances = 1 - np.nan_to_num(correlations)[np.triu_indices(len(correlations), 1)]
    return np.asarray(leaves_list(linkage(distances.clip(0), "average", optimal_ordering=True)))


def _scale(values: Array, measure: str) -> tuple[Colormap | str, Normalize]:
    """A colour map and a scale that a few extreme pairs do not wash out."""
    finite = values[np.isfinite(values)]
    if measure in _RATIOS:
        distances = np.abs(np.log(np.append(finite[finite > 0], 1)))
        reach = max(np.exp(np.quantile(distances, 0.97)), 1.1)
        return DIVERGING, LogNorm(1 / reach, reach)
    reach = np.abs(finite).max(initial=0) or 1
    if (finite < 0).any():
        return DIVERGING, Normalize(-reach, reach)
    return SEQUENTIAL, Normalize(0, reach)
