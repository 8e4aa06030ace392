"""Hasse diagrams: itemsets as boxes, each joined to its nearest subsets."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb

from workbench.labels import Label, label_key
from workbench.measures.derivation import itemset_name
from workbench.plots.style import (
    GREY,
    INK,
    Plot,
    as_text,
    label_axes,
    new_figure,
    shortened,
    text_width,
)

_LABEL_WIDTH = 24
_MOST_LINES = 12
_WIDEST_ROW_INCHES = 10
_INCHES_PER_LETTER = 0.08
_INCHES_PER_LINE = 0.17

Itemset = tuple[Label, ...]
Point = tuple[float, float]


class Node(NamedTuple):
    """How to draw one itemset. Nodes of one `group` are joined by a band of their colour."""

    note: str
    colour: str | None = None
    group: object = None
    outlined: bool = False


def draw_lattice(nodes: Mapping[Itemset, Node], title: str, row_names: Sequence[str] = ()) -> Plot:
    """Draw itemsets in rows by length or, where a row would be too wide, in columns."""
    lengths = sorted({len(itemset) for itemset in nodes})
    rows = [[itemset for itemset in nodes if len(itemset) == length] for length in lengths]
    edges = _covering_pairs(list(nodes))
    lines = {itemset: [*_name_lines(itemset), node.note] for itemset, node in nodes.items()}
    widths = {
        itemset: 0.4 + _INCHES_PER_LETTER * max(map(text_width, text))
        for itemset, text in lines.items()
    }
    heights = {itemset: 0.15 + _INCHES_PER_LINE * len(text) for itemset, text in lines.items()}
    sideways = _longest(rows, widths) > _WIDEST_ROW_INCHES

    def turned(along_row: float, across_rows: float) -> Point:
        return (across_rows, along_row) if sideways else (along_row, across_rows)

    room = heights if sideways else widths
    row_spacing = max(widths.values()) + 0.8 if sideways else max(heights.values()) + 0.4
    width, height = turned(_longest(rows, room) + 0.3, len(rows) * row_spacing)
    figure, axes = new_figure(max(7.5, width), height + 0.6)
    place = {itemset: turned(*spot) for itemset, spot in _place(rows, edges, room).items()}
    for row, name in enumerate(row_names):
        align = "center" if sideways else "left"
        axes.text(*turned(1.01, row), name, ha=align, va="center", size=9, color=GREY)
    # Sideways, a line leaves its column before it slants, or it would pass behind other boxes.
    half_widths = [max(widths[itemset] - 0.2 for itemset in row) / 2 for row in rows]
    stubs = np.array(half_widths) * len(rows) / figure.get_figwidth()
    for subset, superset in edges:
        (x0, y0), (x1, y1) = place[subset], place[superset]
        out, back = (stubs[int(x0)], stubs[int(x1)]) if sideways else (0, 0)
        xs, ys = [x0, x0 + out, x1 - back, x1], [y0, y0, y1, y1]
        node = nodes[subset]
        if node.colour and node.group is not None and node.group == nodes[superset].group:
            axes.plot(xs, ys, color=tint(node.colour), linewidth=7, zorder=1)
        axes.plot(xs, ys, color=GREY, linewidth=0.6, alpha=0.6, zorder=2)
    for itemset, node in nodes.items():
        _draw_node(axes, node, lines[itemset], place[itemset])
    left, top = turned(0, -0.45)
    right, bottom = turned(1, len(rows) - 0.55)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    label_axes(axes, title)
    return figure


def _longest(rows: list[list[Itemset]], sizes: Mapping[Itemset, float]) -> float:
    return max(sum(sizes[itemset] for itemset in row) for row in rows)


def _draw_node(axes: Axes, node: Node, lines: list[str], place: Point) -> None:
    box = {
        "boxstyle": "round,pad=0.4",
        "facecolor": tint(node.colour) if node.colour else "white",
        "edgecolor": INK if node.outlined else GREY,
        "linewidth": 2 if node.outlined else 0.6,
    }
    text = "\n".join(map(as_text, lines))
    axes.text(*place, text, ha="center", va="center", size=9, color=INK, bbox=box)


def tint(colour: str) -> str:
    """A pale form of a colour, to write on."""
    return to_hex(0.62 + 0.38 * np.array(to_rgb(colour)))


def _name_lines(itemset: Itemset) -> list[str]:
    name = itemset_name(itemset)
    if len(name) <= 9:
        return [name]
    lines = [shortened(str(label), _LABEL_WIDTH) for label in itemset[:_MOST_LINES]]
    if len(itemset) > _MOST_LINES:
        lines[-1] = f"and {len(itemset) - _MOST_LINES + 1:,} more"
    return lines


def _covering_pairs(itemsets: Sequence[Itemset]) -> list[tuple[Itemset, Itemset]]:
    """Each subset and superset with no other of the itemsets between them."""
    inside = np.array([[set(a) < set(b) for b in itemsets] for a in itemsets])
    return [(itemsets[a], itemsets[b]) for a, b in np.argwhere(inside & ~(inside @ inside))]


def _place(
    rows: list[list[Itemset]], edges: list[tuple[Itemset, Itemset]], room: Mapping[Itemset, float]
) -> dict[Itemset, Point]:
    """Spread each row out, in the order of its sets' subsets, which keeps crossings few."""
    place: dict[Itemset, Point] = {}
    for depth, row in enumerate(rows):
        above = {}
        for itemset in row:
            subsets = [place[subset][0] for subset, superset in edges if superset == itemset]
            above[itemset] = np.mean(subsets or [0.5])
        row = sorted(row, key=lambda itemset: (round(above[itemset], 9), label_key(itemset)))
        widths = np.array([room[itemset] for itemset in row])
        centres = (widths.cumsum() - widths / 2) / widths.sum()
        place |= {itemset: (x, depth) for itemset, x in zip(row, centres, strict=True)}
    return place
