"""Patterns as links between items.

The items stand around a ring, each on a line of its own, so that no label covers another.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from workbench.arrays import Array
from workbench.plots.parts import MAX_DRAWN, blank, check_size
from workbench.plots.style import COLOURS, GREY, INK, Plot, as_text, label_axes, new_figure
from workbench.results import Result


def network(result: Result, top: int = 25) -> Plot:
    """The first `top` patterns of two or more items.

    A pair is a line, a longer pattern is a star, and a rule's arrow points to its consequent.
    Lines are thicker for larger counts, and linked items share a colour.
    """
    shown = first_links(result, check_size("top", top))
    if not len(shown):
        return blank(result.why_empty or "No pattern has two or more items.")
    is_rules = "itemset" not in shown.sides
    names = ["antecedent", "consequent"] if is_rules else ["itemset"]
    patterns = [
        [code for name in names for code in shown.sides[name][row].tolist()]
        for row in range(len(shown))
    ]
    group_of = _walk(patterns)
    if len(group_of) > MAX_DRAWN:
        return blank(f"These patterns hold {len(group_of):,} items, and {MAX_DRAWN} fit.")
    place = dict(zip(group_of, _ring(list(group_of.values())), strict=True))
    colour_of = {code: COLOURS[group % len(COLOURS)] for code, group in group_of.items()}

    figure, axes = new_figure(8.5, 1.4 + 0.13 * max(len(place), min(2 * len(shown), 28)))
    counts = shown.columns.get("count", np.ones(len(shown)))
    widths = 0.6 + 1.9 * np.sqrt(counts / max(counts.max(), 1))
    for row, pattern in enumerate(patterns):
        targets = shown.sides["consequent"][row].tolist() if is_rules else []
        look = {"color": colour_of[pattern[0]], "linewidth": widths[row], "alpha": 0.7}
        _link(axes, np.array([place[c] for c in pattern]), [c in targets for c in pattern], look)
    for label, (code, (x, y)) in zip(shown.catalogue.decode(place), place.items(), strict=True):
        axes.plot(x, y, "o", color=colour_of[code], markersize=7, markeredgecolor="white", zorder=3)
        side = {"xytext": (np.sign(x) * 7, 0), "ha": "left" if x > 0 else "right", "va": "center"}
        text = as_text(label, 36)
        axes.annotate(text, (x, y), textcoords="offset points", fontsize=8.5, color=INK, **side)
    axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03))
    axes.set_axis_off()
    noun = "rule" if is_rules else "itemset"
    label_axes(axes, f"Items linked by {len(shown)} {noun}{'s' * (len(shown) > 1)}")
    note = "A line is a pair, and a star is a larger set. Thicker means more baskets."
    figure.supxlabel(note, fontsize=8, color=GREY)
    return figure


def first_links(result: Result, top: int) -> Result:
    """The first patterns of two or more items, found without sorting a huge result."""
    n = top
    while True:
        first = result.head(n)
        rows = (
            np.flatnonzero(first.sides["itemset"].lengths > 1) if "itemset" in first.sides else None
        )
        if rows is None or len(rows) >= top or n >= len(result):
            return first if rows is None else first.take(rows[:top])
        n = max(8 * n, result.catalogue.n_items + top)


def _walk(patterns: list[list[int]]) -> dict[int, int]:
    """Each item's connected group, in a depth-first order that keeps linked items close."""
    neighbours = defaultdict(list)
    for pattern in patterns:
        for code in pattern:
            neighbours[code].append(pattern)
    group_of: dict[int, int] = {}
    group = -1
    for start in neighbours:
        group += start not in group_of
        stack = [[start]]
        while stack:
            for code in [code for code in stack.pop() if code not in group_of]:
                group_of[code] = group
                stack += reversed(neighbours[code])
    return group_of


def _ring(groups: list[int]) -> Array:
    """Places down the left of the ring and up its right, evenly spaced in height."""
    size, halves = len(groups), []
    near_middle = range(max(size // 2 - size // 8, 1), size // 2 + size // 8 + 1)
    turn = min(near_middle, key=lambda at: (groups[at - 1] == groups[at], abs(2 * at - size)))
    for side, count in ((-1, turn), (1, size - turn)):
        y = side * ((2 * np.arange(count) + 1) / count - 1)
        halves.append(np.column_stack([side * (0.3 + 0.7 * np.sqrt(1 - y**2)), y]))
    return np.concatenate(halves)


def _link(axes: Any, places: Array, is_target: list[bool], look: dict[str, Any]) -> None:
    def draw(points: list[Array], arrow: bool) -> None:
        moves = [
            Path.MOVETO,
            *[Path.CURVE3 if len(points) == 3 else Path.LINETO] * (len(points) - 1),
        ]
        path = Path(np.array(points), moves)
        style = "-|>" if arrow else "-"
        axes.add_patch(FancyArrowPatch(path=path, arrowstyle=style, mutation_scale=15, **look))

    # Links that span more of the ring reach further in, so that they nest and do not pile up.
    middle, span = places.mean(axis=0), np.ptp(places[:, 1])
    if len(places) == 2:
        draw([places[0], middle * [0.7 - span, 0.95], places[1]], is_target[1])
        return
    hub = middle * [0.75 - 0.5 * span, 0.95]
    for place, arrow in zip(places, is_target, strict=True):
        draw([hub, place], arrow)
    axes.plot(*hub, "D", markersize=4.5, color="white", markeredgecolor=look["color"], zorder=3)
