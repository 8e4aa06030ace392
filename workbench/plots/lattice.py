"""The lattice of a small result: its equivalence classes, and its closed and maximal sets."""

from collections import Counter
from itertools import cycle

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from workbench.labels import Not
from workbench.plots.hasse import Node, draw_lattice, tint
from workbench.plots.parts import blank
from workbench.plots.style import COLOURS, GREY, INK, Plot
from workbench.plots.wrong_input import check_result
from workbench.results import Itemsets
from workbench.transactions import Transactions

MAX_ITEMSETS = 100


def lattice(result: Itemsets) -> Plot:
    """Draw up to 100 itemsets, with their counts, each joined to its subsets.

    Itemsets that occur in the same baskets share a colour and a band. Whether a set is closed or
    maximal is judged on the data, so the marks are right on a part of a result too.
    """
    check_result(result, "lattice")
    if not len(result):
        return blank(result.why_empty)
    _check_drawable(result)
    db = result.data
    # A set's count, and its count with each item added, decide all that is drawn.
    counts = {}
    extended_counts = {}
    for itemset in [(), *result]:
        holding = db.take(db.matches(itemset))
        counts[itemset], extended_counts[itemset] = len(holding), holding.item_counts
    least = result.origin.min_count or max(1, min(counts.values()))
    closures = {
        itemset: db.decode(np.flatnonzero(extended_counts[itemset] == count))
        for itemset, count in counts.items()
    }
    shared = [closure for closure, size in Counter(closures.values()).items() if size > 1]
    colours = dict(zip(shared, cycle([*COLOURS, GREY])))
    nodes = {}
    for itemset, count in counts.items():
        n_frequent = np.count_nonzero(extended_counts[itemset] >= least)
        is_maximal = count >= least and n_frequent == len(itemset)
        closure = closures[itemset]
        nodes[itemset] = Node(
            note=f"{count:,} ★" if is_maximal else f"{count:,}",
            colour=colours.get(closure),
            group=closure,
            outlined=closure == itemset,
        )
    figure = draw_lattice(nodes, "Itemsets and their counts")
    key = {
        "closed": Patch(facecolor="white", edgecolor=INK, linewidth=2),
        f"maximal at count {least:,}": Line2D([], [], marker="*", markersize=9, color=INK, lw=0),
        "in the same baskets": Line2D([], [], color=tint(COLOURS[0]), linewidth=7),
    }
    figure.legend(key.values(), key, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def _check_drawable(result: Itemsets) -> None:
    if not isinstance(result, Itemsets):
        raise ValueError("lattice draws the result of an itemset miner. For rules, use network.")
    if len(result) > MAX_ITEMSETS:
        raise ValueError(
            f"A lattice is legible up to {MAX_ITEMSETS} itemsets, and this result has "
            f"{len(result):,}. Draw result.head(30), or mine with include=."
        )
    if not isinstance(result.data, Transactions):
        raise ValueError(
            "lattice needs the baskets, which this result does not hold on this machine. "
            "Draw result.evaluate(db)."
        )
    if any(isinstance(item, Not) for itemset in result for item in itemset):
        raise ValueError("lattice draws itemsets without absences. Mine with negations=False.")
