"""The lattice of a small result: its equivalence classes, and its closed and maximal sets."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from workbench.derivation import itemset_name
from workbench.labels import Label, Not, label_key
from workbench.plots.style import COLOURS, GREY, INK, Plot, as_text, label_axes, new_figure

MAX_ITEMSETS = 100
_LABEL_WIDTH = 18
_INCHES_PER_LETTER, _INCHES_PER_LINE = 0.08, 0.17

Itemset = tuple[Label, ...]


class Node(NamedTuple):
    """How to draw one itemset. Nodes of one `group` are joined by a band of their colour."""

    note: str
    colour: str | None = None
    group: object = None
    outlined: bool = False


def lattice(result: Any) -> Plot:
    """Draw up to 100 itemsets, with their counts, each below its subsets.

    Itemsets that occur in the same baskets share a colour and a band. Whether a set is closed or
    maximal is judged on the data, so the marks are right on a part of a result too.
    """
    itemsets = _drawable(result)
    db = result.data
    within = {itemset: db.take(db.matches(itemset)) for itemset in [(), *itemsets]}
    least = result.origin.min_count or max(1, min(len(part) for part in within.values()))
    closure = {
        itemset: db.decode(np.flatnonzero(part.item_counts == len(part)))
        for itemset, part in within.items()
    }
    classes = list(closure.values())
    shared = [each for each in dict.fromkeys(classes) if classes.count(each) > 1]
    colour = dict(zip(shared, cycle([*COLOURS, GREY])))
    nodes = {}
    for itemset, part in within.items():
        group, count = closure[itemset], len(part)
        maximal = count >= least and np.count_nonzero(part.item_counts >= least) == len(itemset)
        note = f"{count:,}{' ★' if maximal else ''}"
        nodes[itemset] = Node(note, colour.get(group), group, outlined=group == itemset)
    figure, _ = draw_lattice(nodes, "Itemsets and their counts")
    key = {
        "closed": Patch(facecolor="white", edgecolor=INK, linewidth=2),
        f"maximal at count {least:,}": Line2D([], [], marker="*", markersize=9, color=INK, lw=0),
        "in the same baskets": Line2D([], [], color=tint(COLOURS[0]), linewidth=7),
    }
    figure.legend(key.values(), key, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def _drawable(result: Any) -> list[Itemset]:
    if not hasattr(result, "sets"):
        raise ValueError("lattice draws the result of an itemset miner, such as frequent().")
    if not len(result):
        raise ValueError(f"There are no itemsets to draw. {result.why_empty}")
    if len(result) > MAX_ITEMSETS:
        raise ValueError(
            f"A lattice is legible up to {MAX_ITEMSETS} itemsets, and this result has "
            f"{len(result):,}. Draw result.head(30), or mine with include=."
        )
    if result.data is None:
        raise ValueError("lattice needs the baskets, which a reloaded result does not hold.")
    itemsets = list(result)
    if any(isinstance(item, Not) for itemset in itemsets for item in itemset):
        raise ValueError("lattice draws itemsets without absences. Mine with negations=False.")
    return itemsets


def draw_lattice(nodes: Mapping[Itemset, Node], title: str) -> tuple[Plot, Axes]:
    """Draw itemsets in rows by length. Row r is at height -r, and spans 0 to 1."""
    lengths = sorted({len(itemset) for itemset in nodes})
    rows = [[itemset for itemset in nodes if len(itemset) == length] for length in lengths]
    edges = _covering_pairs(list(nodes))
    lines = {itemset: [*_name_lines(itemset), node.note] for itemset, node in nodes.items()}
    room = {s: 0.4 + _INCHES_PER_LETTER * max(map(len, text)) for s, text in lines.items()}
    place = _place(rows, edges, room)
    width = max(sum(map(room.__getitem__, row)) for row in rows)
    row_height = 0.55 + _INCHES_PER_LINE * max(map(len, lines.values()))
    figure, axes = new_figure(max(7.5, width + 0.3), len(rows) * row_height + 0.6)
    for subset, superset in edges:
        ends, node = np.transpose([place[subset], place[superset]]), nodes[subset]
        if node.colour and node.group is not None and node.group == nodes[superset].group:
            axes.plot(*ends, color=tint(node.colour), linewidth=7, zorder=1)
        axes.plot(*ends, color=GREY, linewidth=0.6, alpha=0.6, zorder=2)
    for itemset, node in nodes.items():
        box = {
            "boxstyle": "round,pad=0.4",
            "facecolor": tint(node.colour) if node.colour else "white",
            "edgecolor": INK if node.outlined else GREY,
            "linewidth": 2 if node.outlined else 0.6,
        }
        text = "\n".join(map(as_text, lines[itemset]))
        axes.text(*place[itemset], text, ha="center", va="center", size=9, color=INK, bbox=box)
    axes.set(xlim=(0, 1), ylim=(0.55 - len(rows), 0.45))
    axes.set_axis_off()
    label_axes(axes, title)
    return figure, axes


def tint(colour: str) -> str:
    """A pale form of a colour, to write on."""
    return to_hex(0.62 + 0.38 * np.array(to_rgb(colour)))


def _name_lines(itemset: Itemset) -> list[str]:
    name = itemset_name(itemset)
    if len(name) <= _LABEL_WIDTH // 2:
        return [name]
    names = map(str, itemset)
    return [each if len(each) <= _LABEL_WIDTH else each[: _LABEL_WIDTH - 1] + "…" for each in names]


def _covering_pairs(itemsets: Sequence[Itemset]) -> list[tuple[Itemset, Itemset]]:
    """Each subset and superset with no other of the itemsets between them."""
    inside = np.array([[set(a) < set(b) for b in itemsets] for a in itemsets])
    return [(itemsets[a], itemsets[b]) for a, b in np.argwhere(inside & ~(inside @ inside))]


def _place(
    rows: list[list[Itemset]], edges: list[tuple[Itemset, Itemset]], room: Mapping[Itemset, float]
) -> dict[Itemset, tuple[float, float]]:
    """Spread each row out, in the order of its sets' subsets, which keeps crossings few."""
    place: dict[Itemset, tuple[float, float]] = {}
    for depth, row in enumerate(rows):
        above = {s: np.mean([place[a][0] for a, b in edges if b == s] or [0.5]) for s in row}
        row = sorted(row, key=lambda itemset: (round(above[itemset], 9), label_key(itemset)))
        widths = np.array([room[itemset] for itemset in row])
        centres = (widths.cumsum() - widths / 2) / widths.sum()
        place |= {itemset: (x, -depth) for itemset, x in zip(row, centres, strict=True)}
    return place
