"""Patterns as links between items.

The items stand around a ring, each on a line of its own, so that no label covers another.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from workbench.arrays import Array
from workbench.plots.parts import blank, first_links
from workbench.plots.style import COLOURS, GREY, INK, Plot, as_text, label_axes, new_figure
from workbench.plots.wrong_input import MAX_DRAWN, check_result, check_size
from workbench.results import Result, Rules

# The width that the labels leave for the ring, and the room that a hub likes around it.
_RING_INCHES = 4.5
_HUB_INCHES = 0.4
_NOTES = {
    "itemset": "A line is a pair, and a diamond joins a larger set. Thicker means more baskets.",
    "rule": "Each arrowhead is a rule. Grey lines lead from a diamond to its antecedent.",
}


class _Link(NamedTuple):
    """A pattern's item codes, and those of them to which an arrow points."""

    codes: list[int]
    targets: list[int]


def network(result: Result, top: int = 25) -> Plot:
    """The first `top` patterns of two or more items.

    A pair is a line, a longer pattern is a star, and a rule's arrow points to its consequent.
    Lines are thicker for larger counts, and linked items share a colour.
    """
    check_result(result, "network")
    shown = first_links(result, check_size("top", top))
    if not len(shown):
        return blank(result.why_empty or "No pattern has two or more items.")
    links = [_link_of(shown, row) for row in range(len(shown))]
    group_of = _connected_groups(links)
    if len(group_of) > MAX_DRAWN:
        return blank(f"These patterns hold {len(group_of):,} items, and {MAX_DRAWN} fit.")
    place_of = dict(zip(group_of, _ring(list(group_of.values())), strict=True))
    colour_of = {code: COLOURS[group % len(COLOURS)] for code, group in group_of.items()}

    ring_height = 0.7 + 0.13 * max(len(place_of), min(2 * len(links), 28))
    figure, axes = new_figure(8.5, ring_height + 0.7)
    counts = shown.columns.get("count", np.ones(len(shown)))
    widths = 0.6 + 1.9 * np.sqrt(counts / max(counts.max(), 1))
    ends = [np.array([place_of[code] for code in link.codes]) for link in links]
    middles = _middles(ends, ring_height)
    for link, places, middle, width in zip(links, ends, middles, widths, strict=True):
        _draw_link(axes, link, places, middle, colour_of[link.codes[0]], width)
    for label, code in zip(shown.catalogue.decode(place_of), place_of, strict=True):
        _draw_item(axes, as_text(label, 36), place_of[code], colour_of[code])
    axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03))
    axes.set_axis_off()
    plural = "s" if len(shown) > 1 else ""
    label_axes(axes, f"Items linked by {len(shown)} {shown.noun}{plural}")
    figure.supxlabel(_NOTES[shown.noun], fontsize=8, color=GREY)
    return figure


def _link_of(result: Result, row: int) -> _Link:
    if not isinstance(result, Rules):
        return _Link(result.sides["itemset"][row].tolist(), [])
    targets = result.sides["consequent"][row].tolist()
    return _Link(result.sides["antecedent"][row].tolist() + targets, targets)


def _connected_groups(links: list[_Link]) -> dict[int, int]:
    """The number of each item's group, in a depth-first order that keeps linked items close."""
    neighbours = defaultdict(list)
    for link in links:
        for code in link.codes:
            neighbours[code].append(link.codes)
    group_of: dict[int, int] = {}
    n_groups = 0
    for start in neighbours:
        if start in group_of:
            continue
        stack = [[start]]
        while stack:
            for code in stack.pop():
                if code not in group_of:
                    group_of[code] = n_groups
                    stack += reversed(neighbours[code])
        n_groups += 1
    return group_of


def _ring(groups: list[int]) -> Array:
    """Places down the left of the ring and up its right, evenly spaced in height."""
    size = len(groups)
    # Turn near the middle, and between two groups if possible.
    near_middle = range(max(size // 2 - size // 8, 1), size // 2 + size // 8 + 1)
    turn = min(near_middle, key=lambda at: (groups[at - 1] == groups[at], abs(2 * at - size)))
    halves = []
    for side, count in ((-1, turn), (1, size - turn)):
        y = side * ((2 * np.arange(count) + 1) / count - 1)
        halves.append(np.column_stack([side * _half_width(y), y]))
    return np.concatenate(halves)


def _half_width(y: Array) -> Array:
    return 0.3 + 0.7 * np.sqrt(1 - y**2)


def _middles(ends: list[Array], ring_height: float) -> list[Array]:
    """The point through which each link passes: a star's hub, or the midpoint of a pair's curve.

    Each hub takes the nearest free place, since two that met would read as one pattern.
    """
    x, y = np.meshgrid(np.linspace(-0.85, 0.85, 51), np.linspace(-0.95, 0.95, 101))
    free = np.column_stack([(x * _half_width(y)).ravel(), y.ravel()])
    inches = np.array([_RING_INCHES, ring_height]) / 2
    gap = min(_HUB_INCHES, 0.6 * np.sqrt(_RING_INCHES * ring_height / len(ends)))
    middles = []
    for places in ends:
        # Links that span more of the ring reach further in, so that they nest.
        span = np.ptp(places[:, 1])
        middle = places.mean(axis=0) * [0.8 - 0.5 * span, 0.97]
        if len(places) > 2 and len(free):
            middle = free[np.linalg.norm((free - middle) * inches, axis=1).argmin()]
            free = free[np.linalg.norm((free - middle) * inches, axis=1) > gap]
        middles.append(middle)
    return middles


def _draw_link(
    axes: Axes, link: _Link, places: Array, middle: Array, colour: str, width: float
) -> None:
    def draw(path: Path, is_arrow: bool, colour: str, width: float) -> None:
        style = "-|>" if is_arrow else "-"
        line = FancyArrowPatch(path=path, arrowstyle=style, mutation_scale=15)
        line.set(color=colour, linewidth=width, alpha=0.75)
        axes.add_patch(line)

    if len(places) == 2:
        control = 2 * middle - places.mean(axis=0)
        curve = Path([places[0], control, places[1]], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        draw(curve, bool(link.targets), colour, width)
        return
    for code, place in zip(link.codes, places, strict=True):
        if link.targets and code not in link.targets:
            draw(Path([middle, place]), False, GREY, 0.8)
        else:
            draw(Path([middle, place]), code in link.targets, colour, width)
    axes.plot(*middle, "D", markersize=6, color="white", markeredgecolor=colour, zorder=3)


def _draw_item(axes: Axes, name: str, place: Array, colour: str) -> None:
    x, y = place
    axes.plot(x, y, "o", color=colour, markersize=7, markeredgecolor="white", zorder=3)
    axes.annotate(
        name,
        (x, y),
        xytext=(np.sign(x) * 7, 0),
        textcoords="offset points",
        ha="left" if x > 0 else "right",
        va="center",
        fontsize=8.5,
        color=INK,
    )
