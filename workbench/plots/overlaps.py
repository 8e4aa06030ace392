"""UpSet-style views: a bar for each combination, over a grid of dots that spells it out."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from workbench.arrays import Array
from workbench.labels import Items, Label
from workbench.loading import Source
from workbench.measures.derivation import cell_counts
from workbench.plots.parts import blank, commonest, first_links, label_rows
from workbench.plots.style import BLUE, FAINT, GREY, INK, Plot, label_axes, new_figure
from workbench.plots.wrong_input import MAX_DRAWN, check_size, checked_baskets
from workbench.results import Result

_DEFAULT_ITEMS = 6


def upset(source: Source | Result, items: Items | None = None, *, top: int = 20) -> Plot:
    """Of baskets: the `top` commonest exact combinations of `items`, or of the 6 commonest items.

    Of a result: its first `top` itemsets of two or more items, with their counts.
    """
    check_size("top", top)
    if isinstance(source, Result):
        return _of_result(source, items, top)
    db = checked_baskets(source, "upset")
    labels = db.decode(commonest(db, _DEFAULT_ITEMS) if items is None else db.encode(items))
    cells = cell_counts(db, labels)
    # Cell 0 holds none of the items, and would dwarf the rest.
    seen = np.flatnonzero(cells.ravel()[1:]) + 1
    if not len(seen):
        return blank("No basket holds any of these items.")
    best = seen[np.argsort(-cells.ravel()[seen], kind="stable")[:top]]
    holds = np.array(np.unravel_index(best, cells.shape), np.bool_)
    title = "Baskets that hold these items and none of the others"
    return _draw(labels, holds, cells.ravel()[best], title, "Baskets")


def _of_result(result: Result, items: Items | None, top: int) -> Plot:
    if "itemset" not in result.sides or items is not None:
        raise ValueError(
            "upset takes itemsets alone, or baskets and some items. For rules, use plots.network."
        )
    shown = first_links(result, top)
    if not len(shown):
        return blank(result.why_empty or "No itemset has two or more items.")
    sets = [set(itemset) for itemset in shown]
    uses = Counter(label for itemset in shown for label in itemset)
    labels = [label for label, _ in uses.most_common()]
    if len(labels) > MAX_DRAWN:
        return blank(f"These itemsets hold {len(labels):,} items, and {MAX_DRAWN} fit.")
    holds = np.array([[label in itemset for itemset in sets] for label in labels])
    if "count" not in shown.columns:
        return _draw(labels, holds, shown.columns["level"], "The level of each itemset", "Level")
    return _draw(labels, holds, shown.columns["count"], "Baskets that hold each itemset", "Baskets")


def _draw(labels: Sequence[Label], holds: Array, heights: Array, title: str, unit: str) -> Plot:
    """`holds` has a row for each label, and a column for each of the bars."""
    columns = np.arange(len(heights))
    width = max(7.5, 2.5 + 0.27 * len(heights))
    grid_height = 0.21 * len(labels) + 0.2
    figure, (above, below) = new_figure(
        width, 2.5 + grid_height, rows=2, sharex=True, height_ratios=[2, grid_height]
    )
    tallest = heights[np.isfinite(heights)].max(initial=1)
    bars = above.bar(columns, np.minimum(heights, 1.1 * tallest), color=BLUE, width=0.7)
    texts = [f"{height:,}" if unit == "Baskets" else f"{height:.3g}" for height in heights.tolist()]
    turn = 90 if len(heights) > 12 and max(map(len, texts)) > 4 else 0
    above.bar_label(bars, texts, padding=2, fontsize=7, color=GREY, rotation=turn)
    above.margins(y=0.25 if turn else 0.12)
    above.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    label_axes(above, title, y=unit)

    rows, each_column = np.indices(holds.shape)
    below.scatter(each_column, rows, 42, np.where(holds, INK, FAINT).ravel(), zorder=2)
    first = holds.argmax(axis=0)
    last = len(labels) - 1 - holds[::-1].argmax(axis=0)
    below.vlines(columns, first, last, color=INK, linewidth=1.4, zorder=3)
    label_rows(below, labels, 32)
    below.set(xticks=[], xlim=(-0.7, max(len(heights), 6) - 0.3))
    below.spines[:].set_visible(False)
    return figure
