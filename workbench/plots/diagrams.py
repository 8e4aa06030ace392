"""The chapter's diagrams: the partition of baskets, and the signs and rules that come from it."""

from collections.abc import Sequence
from itertools import combinations

from matplotlib.patches import Circle, Rectangle

from workbench.labels import Items, Label, Not
from workbench.measures.derivation import Bounds, cell_counts, itemset_name
from workbench.plots.hasse import Node, draw_lattice
from workbench.plots.style import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    ORANGE,
    Plot,
    as_text,
    label_axes,
    new_figure,
)
from workbench.transactions import Transactions

MAX_ITEMS = 6
_CIRCLES = [(-0.6, 0.35), (0.6, 0.35), (0.0, -0.65)]
_REGIONS = {
    (0, 0, 0): (1.95, -1.5),
    (1, 0, 0): (-1.12, 0.6),
    (0, 1, 0): (1.12, 0.6),
    (0, 0, 1): (0.0, -1.25),
    (1, 1, 0): (0.0, 0.85),
    (1, 0, 1): (-0.7, -0.42),
    (0, 1, 1): (0.7, -0.42),
    (1, 1, 1): (0.0, 0.0),
}


def partition(db: Transactions, items: Items) -> Plot:
    """A Venn diagram of three items, with the count of each region (Figure 6.2)."""
    labels = db.decode(db.encode(items))
    if len(labels) != 3:
        raise ValueError(f"A Venn diagram takes three different items, not {len(labels)}.")
    cells = cell_counts(db, labels)
    figure, axes = new_figure(7.5, 5.0)
    axes.add_patch(Rectangle((-2.6, -2.25), 5.2, 4.2, fill=False, edgecolor=GREY))
    for centre, colour, label in zip(_CIRCLES, COLOURS, labels, strict=False):
        axes.add_patch(Circle(centre, 1.15, facecolor=(colour, 0.14), edgecolor=colour, lw=1.5))
        x, y = (2.1 * centre[0], 1.62) if centre[0] else (0, -2.08)
        axes.text(x, y, as_text(label, 20), color=colour, weight="bold", size=12, ha="center")
    # Longer names would not fit in a region, where the circles say enough.
    named = len(itemset_name(labels)) == 3
    for cell, (x, y) in _REGIONS.items():
        region = [label if holds else Not(label) for label, holds in zip(labels, cell, strict=True)]
        region.sort(key=lambda label: isinstance(label, Not))
        text = f"{cells[cell]:,}"
        if named:
            text = f"{itemset_name(region)}\n{text}"
        axes.text(x, y, text, ha="center", va="center", size=10, color=INK)
    axes.set(xlim=(-2.65, 2.65), ylim=(-2.3, 2.0), aspect="equal")
    axes.set_axis_off()
    label_axes(axes, f"Three items split the {len(db):,} baskets into eight regions")
    return figure


def signs(db: Transactions, present: Sequence[Label], absent: Sequence[Label]) -> Plot:
    """The terms that inclusion-exclusion adds and takes away for one region (Figure 6.3)."""
    _check_size(len(present) + len(absent))
    nodes = {}
    for size in range(len(absent) + 1):
        for more in combinations(absent, size):
            itemset = db.decode(sorted(db.encode([*present, *more])))
            sign, colour = ("−", ORANGE) if size % 2 else ("+", BLUE)
            nodes[itemset] = Node(f"{sign} {db.count(itemset):,}", colour)
    region = [*present, *map(Not, absent)]
    title = f"The signed counts add up to sup({itemset_name(region)}) = {db.count(region):,}"
    rows = [f"|J \\ X| = {size}" for size in range(len(absent) + 1)]
    return draw_lattice(nodes, as_text(title), rows)


def derivation_rules(bounds: Bounds) -> Plot:
    """The bound that each subset gives as a starting point, the tightest outlined (Figure 6.4)."""
    size = len(bounds.itemset)
    _check_size(size)
    looks = {"upper": ("≤", ORANGE), "lower": ("≥", BLUE)}
    nodes = {}
    for rule in bounds.to_frame().to_dict("records"):
        sign, colour = looks[rule["bound"]]
        nodes[rule["start"]] = Node(f"{sign} {rule['value']:,}", colour, outlined=rule["tightest"])
    title = f"Bounds on sup({itemset_name(bounds.itemset)}) from each starting point"
    rows = ["upper bound" if (size - length) % 2 else "lower bound" for length in range(size + 1)]
    return draw_lattice(nodes, as_text(title), rows)


def _check_size(n_items: int) -> None:
    if n_items > MAX_ITEMS:
        raise ValueError(f"This diagram is legible up to {MAX_ITEMS} items, not {n_items}.")
