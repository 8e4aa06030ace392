"""The lattice of a small result: its equivalence classes, and its closed and maximal sets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from workbench.labels import Label, Not, label_key
from workbench.measures.derivation import itemset_name
from workbench.plots.style import (
    COLOURS,
    GREY,
    INK,
    Plot,
    as_text,
    label_axes,
    new_figure,
    shortened,
)

MAX_ITEMSETS = 100
_LABEL_WIDTH, _MOST_LINES = 24, 12
_WIDEST_ROW = 10  # inches
_INCHES_PER_LETTER, _INCHES_PER_LINE = 0.08, 0.17

Itemset = tuple[Label, ...]


class Node(NamedTuple):
    """How to draw one itemset. Nodes of one `group` are joined by a band of their colour."""

    note: str
    colour: str | None = None
    group: object = None
    outlined: bool = False


def lattice(result: Any) -> Plot:
    """Draw up to 100 itemsets, with their counts, each joined to its subsets.

    Itemsets that occur in the same baskets share a colour and a band. Whether a set is closed or
    maximal is judged on the data, so the marks are right on a part of a result too.
    """
    itemsets = _drawable(result)
    db = result.data
    # A set's count, and its count with each item added, decide all that is drawn.
    parts = ((itemset, db.take(db.matches(itemset))) for itemset in [(), *itemsets])
    counts = {itemset: (len(part), part.item_counts) for itemset, part in parts}
    least = result.origin.min_count or max(1, min(count for count, _ in counts.values()))
    closure = {s: db.decode(np.flatnonzero(more == count)) for s, (count, more) in counts.items()}
    shared = [group for group, size in Counter(closure.values()).items() if size > 1]
    colour = dict(zip(shared, cycle([*COLOURS, GREY])))
    nodes = {}
    for itemset, (count, more) in counts.items():
        maximal = count >= least and np.count_nonzero(more >= least) == len(itemset)
        note, group = f"{count:,}{' ★' if maximal else ''}", closure[itemset]
        nodes[itemset] = Node(note, colour.get(group), group, outlined=group == itemset)
    figure = draw_lattice(nodes, "Itemsets and their counts")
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


def draw_lattice(nodes: Mapping[Itemset, Node], title: str, row_names: Sequence[str] = ()) -> Plot:
    """Draw itemsets in rows by length or, where a row would be too wide, in columns."""
    lengths = sorted({len(itemset) for itemset in nodes})
    rows = [[itemset for itemset in nodes if len(itemset) == length] for length in lengths]
    edges = _covering_pairs(list(nodes))
    lines = {itemset: [*_name_lines(itemset), node.note] for itemset, node in nodes.items()}
    width = {s: 0.4 + _INCHES_PER_LETTER * max(map(len, text)) for s, text in lines.items()}
    height = {s: 0.15 + _INCHES_PER_LINE * len(text) for s, text in lines.items()}
    sideways = max(sum(width[s] for s in row) for row in rows) > _WIDEST_ROW
    room, depth = (height, width) if sideways else (width, height)
    along = max(sum(room[s] for s in row) for row in rows) + 0.3
    across = len(rows) * (max(depth.values()) + (0.8 if sideways else 0.4))
    inches = (across, along) if sideways else (along, across)
    figure, axes = new_figure(max(7.5, inches[0]), inches[1] + 0.6)

    def turned(first: Any, second: Any) -> tuple[Any, Any]:
        return (second, first) if sideways else (first, second)

    place = {itemset: turned(*spot) for itemset, spot in _place(rows, edges, room).items()}
    for row, name in enumerate(row_names):
        align = "center" if sideways else "left"
        axes.text(*turned(1.01, row), name, ha=align, va="center", size=9, color=GREY)
    # Sideways, a line leaves its column before it slants, or it would pass behind other boxes.
    stubs = [
        max(width[s] - 0.2 for s in row) / 2 * len(rows) / figure.get_figwidth() for row in rows
    ]
    for subset, superset in edges:
        (x0, y0), (x1, y1), node = place[subset], place[superset], nodes[subset]
        out, back = (stubs[int(x0)], stubs[int(x1)]) if sideways else (0, 0)
        ends = [x0, x0 + out, x1 - back, x1], [y0, y0, y1, y1]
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
    x_range, y_range = turned((0, 1), (-0.45, len(rows) - 0.55))
    axes.set(xlim=x_range, ylim=y_range[::-1])
    axes.set_axis_off()
    label_axes(axes, title)
    return figure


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
) -> dict[Itemset, tuple[float, float]]:
    """Spread each row out, in the order of its sets' subsets, which keeps crossings few."""
    place: dict[Itemset, tuple[float, float]] = {}
    for depth, row in enumerate(rows):
        above = {s: np.mean([place[a][0] for a, b in edges if b == s] or [0.5]) for s in row}
        row = sorted(row, key=lambda itemset: (round(above[itemset], 9), label_key(itemset)))
        widths = np.array([room[itemset] for itemset in row])
        centres = (widths.cumsum() - widths / 2) / widths.sum()
        place |= {itemset: (x, depth) for itemset, x in zip(row, centres, strict=True)}
    return place
